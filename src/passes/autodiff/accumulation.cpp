#include "passes/autodiff/accumulation.h"

namespace gridloom {
namespace {

// Whether no active element that outlives a round is overwritten, or both added to and read.
bool onlyAddsToMemory(const Function& function, const Marks& isActive, Id loop) {
  constexpr uint8_t kRead = 1;
  constexpr uint8_t kAdded = 2;
  constexpr uint8_t kInner = 4;
  std::vector<uint8_t> uses(function.memories.size());
  for (Id id = loop; id < function[loop].imm; ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Declare) uses[instr.imm] = kInner;
    if (!isActive[id] || !instr.accessesMemory()) continue;
    const bool adds = instr.op == Op::AtomicAdd || instr.op == Op::AtomicSub;
    uses[instr.imm] |= (adds ? 0 : kRead) | (instr.writesMemory() ? kAdded : 0);
  }
  return !std::ranges::contains(uses, kRead | kAdded);
}

} // namespace

bool onlyAccumulates(const NormalForm& primal, const Marks& isActive, Id loop) {
  const Function& function = primal.function;
  const Id end = function[loop].imm;
  // For a value that is an outer variable plus something else: which variable.
  std::vector<Id> sums(end, kNoId);
  for (Id id = loop; id < end; ++id)
    if (const Id variable = function[id].args[0];
        function[id].op == Op::Set && variable < loop && isActive[variable])
      sums[variable] = variable;

  for (Id id = loop + 1; id < end; ++id) {
    if (!isActive[id] || function[id].opensRegion()) continue;
    std::array<Id, kMaxLanes> of{kNoId, kNoId, kNoId, kNoId};
    for (size_t i = 0; i < function[id].operandCount(); ++i) of[i] = sums[function[id].args[i]];
    const auto count = kMaxLanes - std::ranges::count(of, kNoId);
    if (count == 0) continue;
    bool isSum = count == 1;
    switch (function[id].op) {
    case Op::Set: isSum = of[0] == of[1]; break;
    case Op::Select: isSum = of[1] == of[2] && of[0] == kNoId; break;
    case Op::Sub: isSum &= of[0] != kNoId; break;
    case Op::Fma: isSum &= of[2] != kNoId; break;
    case Op::Add:
    case Op::Fence:
    case Op::Get:
    case Op::Var: break;
    default: isSum = false;
    }
    if (!isSum) return false;
    sums[id] = std::ranges::min(of);
  }
  return onlyAddsToMemory(function, isActive, loop);
}

} // namespace gridloom
