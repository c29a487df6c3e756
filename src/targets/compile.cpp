#include "targets/compile.h"

#include <algorithm>
#include <bit>
#include <cassert>

#include "ir/verify.h"
#include "lower/legalise.h"
#include "lower/memory.h"
#include "lower/structure.h"
#include "passes/barriers.h"
#include "passes/dead_code.h"
#include "passes/hoist.h"
#include "passes/predicate.h"
#include "passes/scalarise.h"
#include "passes/simplify.h"
#include "passes/snap.h"
#include "passes/uniformity.h"
#include "passes/unroll.h"
#include "passes/vectorise.h"
#include "support/integers.h"
#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

// Only what the code uses is bound.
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
  const auto alarm = std::ranges::find(program.arrays, kAlarmParameter, &ArrayBinding::parameter);
  if (alarm != program.arrays.end()) std::rotate(alarm, alarm + 1, program.arrays.end());
  program.sharedBytes = static_cast<uint32_t>(std::min<uint64_t>(sharedBytes, UINT32_MAX));
}

// The kernel again with the device's own matrices, if those can do all that it asks.
std::optional<Elaborated> withOwnMatrices(const Kernel& kernel, const CompileOptions& options,
                                          ElaborateOptions layout) {
  layout.matrices = options.features.matrices;
  if (layout.matrices.empty() || layout.workgroup[0] % options.features.maxSubgroupSize != 0)
    return std::nullopt;
  Result<Elaborated> again = elaborate(kernel, layout);
  if (!again) return std::nullopt;
  markViews(again->function, options.variant.views);
  for (const Instr& instr : again->function.code) {
    if (!instr.accessesMemory() || instr.accessesElement()) continue;
    const Memory& memory = again->function.memories[instr.imm];
    if (memory.isView || memory.isAtomic ||
        (memory.element.isVector() && !options.target->unpacksMatrices))
      return std::nullopt;
  }
  return *std::move(again);
}

Conditions conditionsOf(const Kernel& kernel, const Features& features, bool hasSubgroups) {
  return (kernel.fastMath ? 0 : kStrict) | (hasSubgroups ? kSubgroups : 0) |
         (features.halves ? 0 : kNoHalves) | (features.packedDot ? kPackedDot : 0);
}

Result<Program> lower(const Kernel& kernel, const CompileOptions& options) {
  const Target& target = *options.target;
  const Variant& variant = options.variant;
  const Features& features = options.features;
  std::vector<uint16_t> aliases(variant.sharings.empty() ? 0 : kernel.parameters.size());
  for (size_t i = 0; i < aliases.size(); ++i) aliases[i] = static_cast<uint16_t>(i);
  for (const Sharing sharing : variant.sharings) aliases[sharing.parameter] = sharing.alias;
  const ElaborateOptions layout{
      variant.workgroup, variant.grid == Grid::Line, {}, aliases, variant.captures};
  Result<Elaborated> elaborated = elaborate(kernel, layout);
  if (!elaborated) return Failure(std::move(elaborated.error()));

  for (const Instr& instr : elaborated->function.code)
    if (instr.type == kF64 && target.withoutDoubles != nullptr)
      return failure(
          code::kCompile,
          {target.withoutDoubles, " has no f64. Use g.f32, or g.i64 for large whole numbers."},
          instr.at);

  Program program;
  Function& main = program.module.main;
  Result<void> status;
  const auto become = [&](const char* pass, Function next) {
    main = std::move(next);
    assert(verify(main));
    if (status && options.inspect) status = (*options.inspect)(pass, main);
  };
  const auto take = [&] { return std::exchange(main, {}); };
  const auto begin = [&](Elaborated& start) {
    program.messages = std::move(start.messages);
    program.readsAxes = start.readsAxes;
    become("elaborate", std::move(start.function));
    markViews(main, variant.views);
    const auto isUsers = [&](Span at) { return kernel.sourceAt(at) != nullptr; };
    program.cost = Cost(main, [&](Span at) { return !isUsers(at); });
    const auto isWatched = [&](Span at) { return target.isChecked && isUsers(at); };
    Narrowed narrowed = narrowNumbers(take(), {options.values, isWatched});
    program.preconditions = std::move(narrowed.preconditions);
    become("promote", std::move(narrowed.function));
    become("snap", snapWholes(take(), isUsers));
    readInPlace(main, variant.sharings);
  };

  // These steps do not depend on the device, so every device refuses the same kernels.
  begin(*elaborated);
  program.usage = usageOfParameters(main, kernel.parameters.size());
  program.isCooperative = main.isCooperative();
  if (status && program.isCooperative) status = checkUniformity(main);
  if (!status) return Failure(std::move(status.error()));

  bool hasSubgroups = features.subgroups;
  if (program.isCooperative) {
    if (main.has(Op::Converge)) {
      std::optional<Elaborated> own = withOwnMatrices(kernel, options, layout);
      if (own) begin(*own);
      hasSubgroups = own.has_value(); // Emulated matrices count on subgroups of 32.
    }
    become("predicate",
           predicate(widenBarriers(take(), kernel.isRaceFree),
                     hasSubgroups ? Effect::Subgroup : Effect::Group, target.isChecked));
  } else if (target.isOptimised && layout.isLinear && variant.idInBounds) {
    program.vectorWidth = vectorWidthOf(main);
    if (variant.isVectorised && program.vectorWidth > 1)
      become("vectorise", vectorise(main, program.vectorWidth));
  }

  if (target.isOptimised) {
    become("hoist", hoistInvariants(take(), !kernel.unchecked));
    // Ranges come first: they fold indices for `scalarise`, and need g.id to still be a Position.
    become("simplify",
           simplify(main, {[&](Span at) { return kernel.isChecked(at); }, variant.idInBounds}));
    become("scalarise", removeDeadCode(scalarise(take())));
    become("unroll", unrollLoops(take()));
  }
  if (!variant.views.empty()) become("views", indexViews(main, variant.views, !target.isOptimised));
  shareBindings(main, variant.sharings);
  if (status && target.rules != nullptr) {
    become("memory", packMemory(take(), target.smallNumbers | (features.halves ? kHalves : 0),
                                kernel.isRaceFree));
    Result<Module> module =
        legalise(take(), target.rules(), conditionsOf(kernel, features, hasSubgroups), layout);
    if (!module) return Failure(std::move(module.error()));
    program.module.helpers = std::move(module->helpers);
    become("legalise", std::move(module->main));
  }
  // After the legaliser, since polyfills use positions and early returns too.
  become("positions",
         removeDeadCode(bindPositions(main, {variant.grid, program.isCooperative, hasSubgroups})));
  if (target.rules != nullptr) {
    become("structure", structure(take()));
    if (!features.halves) widenHalves(program.module);
  }
  if (target.finish != nullptr) {
    for (Module::Helper& helper : program.module.helpers)
      helper.function = target.finish(helper.function);
    become("finish", target.finish(main));
  }
  if (features.isSwiftShader) limitPaths(program.module);

  findInterface(program, target, variant.isIndirect);
  if (status && target.print != nullptr) status = target.print(kernel, program);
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
  if (!kernel.wgsl.empty() && (options.target != &kWgsl || !options.variant.views.empty()))
    return kernel.misuse({"A kernel in WGSL runs only on WebGPU, and on arrays that start their "
                          "buffers and are in a row. For a view, call contiguous()."});
  Result<Program> program = kernel.wgsl.empty() ? lower(kernel, options) : describeWgsl(kernel);
  if (!program) return Failure(kernel.explain(std::move(program.error())));
  program->name = kernel.name;
  if (!program->arrays.empty() && program->arrays.back().parameter == kAlarmParameter)
    program->alarm = std::make_shared<const Error>(kernel.alarm);
  return program;
}

} // namespace gridloom
