#include "targets/interface.h"

#include <bit>

#include "support/integers.h"

namespace gridloom {

void findInterface(Program& program, const Target& target, bool isIndirect) {
  const Function& main = program.module.main;
  enum Use : uint8_t { Unused, Read, Written };
  std::vector<Use> uses(main.memories.size(), Unused);
  std::vector<uint32_t> words;
  for (const LaunchWord::Kind kind : {LaunchWord::Kind::Threads, LaunchWord::Kind::Groups})
    for (uint8_t axis = 0; isIndirect && axis < 3; ++axis)
      words.push_back(std::bit_cast<uint32_t>(LaunchWord{kind, axis}));
  for (const Instr& instr : main.code) {
    if (instr.accessesMemory())
      uses[instr.imm] =
          std::max(uses[instr.imm], instr.writesMemory() || instr.isAtomic() ? Written : Read);
    if (instr.op == Op::Launch && !std::ranges::contains(words, instr.imm))
      words.push_back(instr.imm);
  }
  for (const uint32_t word : words) program.words.push_back(std::bit_cast<LaunchWord>(word));
  uint64_t sharedBytes = 0;
  for (uint32_t i = 0; i < uses.size(); ++i) {
    const Memory& memory = main.memories[i];
    if (uses[i] == Unused) continue;
    if (memory.space == Space::Shared)
      sharedBytes += roundUp(uint64_t{memory.length} *
                                 (memory.element == kBool ? 4 : std::bit_ceil(memory.stride)),
                             16);
    if (!memory.isParameter()) continue;
    auto binding = std::ranges::find(program.arrays, memory.parameter, &ArrayBinding::parameter);
    if (binding == program.arrays.end()) {
      binding = program.arrays.insert(binding, {i, memory.parameter, false});
      // The interpreter checks bounds by itself.
      if (!target.isOptimised && memory.length == 0)
        program.words.push_back(LaunchWord{LaunchWord::Kind::Length, 0, memory.parameter});
    }
    binding->isWritten |= uses[i] == Written;
  }
  const auto trap = std::ranges::find(program.arrays, kTrapParameter, &ArrayBinding::parameter);
  if (trap != program.arrays.end()) std::rotate(trap, trap + 1, program.arrays.end());
  program.sharedBytes = static_cast<uint32_t>(std::min<uint64_t>(sharedBytes, UINT32_MAX));
}

} // namespace gridloom
