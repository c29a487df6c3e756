#include "targets/compile.h"

#include <algorithm>
#include <bit>

#include "ir/print.h"
#include "ir/verify.h"
#include "lang/elaborate.h"
#include "lower/legalise.h"
#include "lower/structure.h"
#include "passes/barriers.h"
#include "passes/dead_code.h"
#include "passes/promote.h"
#include "passes/scalarise.h"
#include "passes/simplify.h"
#include "passes/uniformity.h"
#include "support/integers.h"
#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

void findAccessesAtId(const Function& function, Program& program) {
  const auto note = [](std::vector<uint16_t>& parameters, uint16_t parameter) {
    if (!std::ranges::contains(parameters, parameter)) parameters.push_back(parameter);
  };
  for (const Instr& instr : function.code) {
    if (!instr.accessesMemory() || !function[instr.args[0]].is(Position::Thread)) continue;
    const Memory& memory = function.memories[instr.imm];
    if (memory.isParameter()) note(program.accessedAtId, memory.parameter);
    if (memory.isParameter() && instr.op == Op::Store) note(program.storedAtId, memory.parameter);
  }
}

// Only what the code uses is bound.
void findInterface(Program& program, Target target) {
  const Function& main = program.module.main;
  enum Use : uint8_t { Unused, Read, Written };
  std::vector<Use> uses(main.memories.size(), Unused);
  std::vector<uint32_t> words;
  for (const Instr& instr : main.code) {
    if (instr.accessesMemory())
      uses[instr.imm] = std::max(uses[instr.imm], instr.op == Op::Store ? Written : Read);
    if (instr.op == Op::Launch && !std::ranges::contains(words, instr.imm))
      words.push_back(instr.imm);
  }
  for (const uint32_t word : words) program.words.push_back(std::bit_cast<LaunchWord>(word));
  uint64_t sharedBytes = 0;
  for (uint32_t i = 0; i < uses.size(); ++i) {
    const Memory& memory = main.memories[i];
    if (uses[i] == Unused) continue;
    if (memory.isParameter()) program.arrays.push_back({i, memory.parameter, uses[i] == Written});
    // The interpreter checks bounds by itself.
    if (memory.isParameter() && target == Target::Reference)
      program.words.push_back({LaunchWord::Kind::Length, 0, memory.parameter});
    if (memory.space == Space::Shared)
      sharedBytes += roundUp(uint64_t{memory.length} * std::bit_ceil(memory.element.bytes()), 16);
  }
  program.sharedBytes = static_cast<uint32_t>(std::min<uint64_t>(sharedBytes, UINT32_MAX));
}

Result<Program> lower(const Kernel& kernel, const CompileOptions& options) {
  const Layout layout{options.variant.workgroup, options.variant.grid == Grid::Line};
  Result<Function> elaborated = elaborate(kernel, layout);
  if (!elaborated) return Failure(std::move(elaborated.error()));

  Program program;
  Function& main = program.module.main;
  Result<void> status;
  const auto become = [&](Function next) {
    main = std::move(next);
    if (status && options.verifiesPasses) status = verify(main);
  };
  const auto take = [&] { return std::exchange(main, {}); };

  // These steps do not depend on the device, so every device refuses the same kernels.
  become(std::move(*elaborated));
  become(promote(main));
  findAccessesAtId(main, program);
  program.isCooperative = main.isCooperative();
  if (status && program.isCooperative) status = checkUniformity(main);

  if (program.isCooperative) become(widenBarriers(take()));

  if (options.target != Target::Reference) {
    // Ranges come first: they fold indices for `scalarise`, and need g.id to still be a Position.
    become(simplify(main, {!kernel.unchecked, options.variant.idInBounds}));
    become(removeDeadCode(scalarise(take())));
  }
  if (status && options.target == Target::Wgsl) {
    const auto conditions = static_cast<Conditions>((kernel.fastMath ? 0 : kStrict) |
                                                    (options.hasSubgroups ? kSubgroups : 0));
    Result<Module> module = legalise(take(), wgslRules(), conditions, layout);
    if (!module) return Failure(std::move(module.error()));
    program.module = std::move(*module);
    become(packVectors(take()));
  }
  // After the legaliser, since polyfills use positions and early returns too.
  become(removeDeadCode(
      bindPositions(main, {options.variant.grid, program.isCooperative, options.hasSubgroups})));
  if (options.target == Target::Wgsl) become(structure(take()));
  if (status) status = verify(main);

  findInterface(program, options.target);
  if (status && options.target == Target::Wgsl) status = printWgsl(kernel, program);
  if (options.target == Target::Ir) program.code = printIr(main);
  if (!status) return Failure(std::move(status.error()));
  return program;
}

} // namespace

Extent workgroupFor(const Kernel& kernel, uint32_t axes, uint32_t maxThreads) {
  if (kernel.workgroup[0] != 0) return kernel.workgroup;
  const uint32_t threads = std::min(256U, maxThreads);
  if (axes == 1) return {threads, 1, 1};
  return axes == 2 ? Extent{16, threads / 16, 1} : Extent{8, 8, threads / 64};
}

Result<Program> compile(const Kernel& kernel, const CompileOptions& options) {
  Result<Program> program = lower(kernel, options);
  if (!program) return Failure(kernel.explain(std::move(program.error())));
  return program;
}

} // namespace gridloom
