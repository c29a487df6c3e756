#include "targets/compile.h"

#include <algorithm>
#include <cassert>

#include "ir/verify.h"
#include "lower/legalise.h"
#include "lower/memory.h"
#include "lower/privatise.h"
#include "lower/structure.h"
#include "passes/autodiff/autodiff.h"
#include "passes/barriers.h"
#include "passes/dead_code.h"
#include "passes/fuse.h"
#include "passes/hoist.h"
#include "passes/peel.h"
#include "passes/predicate.h"
#include "passes/scalarise.h"
#include "passes/simplify.h"
#include "passes/snap.h"
#include "passes/specials.h"
#include "passes/uniformity.h"
#include "passes/unroll.h"
#include "passes/vectorise.h"
#include "targets/interface.h"
#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

constexpr double kMinLargeLaunch = 1 << 16;

// The passes in their order. Each stage takes the IR that the one before it leaves.
class Passes {
public:
  Passes(const Kernel& kernel, const CompileOptions& options)
      : kernel_(kernel), options_(options), target_(*options.target), variant_(options.variant),
        hasSubgroups_(options.features.subgroups) {
    for (size_t i = 0; !variant_.sharings.empty() && i < kernel.parameters.size(); ++i)
      aliases_.push_back(static_cast<uint16_t>(i));
    for (const Sharing sharing : variant_.sharings) aliases_[sharing.parameter] = sharing.alias;
    elaborating_ = {
        variant_.workgroup, variant_.grid == Grid::Line, {}, aliases_, variant_.captures};
  }

  Result<Program> run() {
    return check()
        .and_then([&] {
          if (program_.isCooperative) cooperate();
          else if (variant_.isVectorised && idInBounds_) widen();
          if (target_.isOptimised) optimise();
          return lower();
        })
        .and_then([&] {
          findInterface(program_, target_, variant_.isIndirect);
          return target_.print != nullptr ? target_.print(kernel_, program_) : Result<void>{};
        })
        .transform([&] { return std::move(program_); });
  }

private:
  Function take() { return std::exchange(main_, {}); }

  void after(const char* pass, Function next) {
    main_ = std::move(next);
    assert(verify(main_));
    if (options_.inspect) (*options_.inspect)(pass, main_);
  }

  Result<Elaborated> elaborated() const {
    const Analysis* analysis = options_.analysis;
    if (analysis != nullptr && analysis->elaborated && aliases_.empty())
      return *std::exchange(analysis->elaborated, {});
    return elaborateFused(kernel_, elaborating_);
  }

  // Nothing here depends on the device, so every device refuses the same kernels.
  Result<void> check() {
    Result<Elaborated> start = elaborated();
    if (!start) return Failure(std::move(start.error()));
    if (Result<void> status = specialise(*std::move(start)); !status) return status;

    program_.usage = usageOfParameters(main_, kernel_.parameters.size());
    idInBounds_ = variant_.idInBounds;
    // Preconditions may show one more index to be g.id. Nobody has tested that array's length.
    for (size_t i = 0; options_.analysis != nullptr && i < program_.usage.size(); ++i)
      if (const Usage tested = options_.analysis->usage[i]; tested.isUsed && !tested.isAtId)
        idInBounds_ &= !program_.usage[i].isAtId;
    program_.isCooperative = main_.isCooperative();
    return program_.isCooperative ? checkUniformity(main_) : Result<void>{};
  }

  // To the launch's views and values.
  Result<void> specialise(Elaborated start) {
    program_.messages = std::move(start.messages);
    after("elaborate", std::move(start.function));
    markViews(main_, variant_.views);
    const auto isUsers = [&](Span at) { return kernel_.sourceAt(at) != nullptr; };
    const auto isWatched = [&](Span at) { return target_.isChecked && isUsers(at); };
    program_.cost = Cost(main_, [&](Span at) { return !isUsers(at); });
    Narrowed narrowed = narrowNumbers(take(), {options_.values, isWatched});
    program_.preconditions = std::move(narrowed.preconditions);
    after("promote", std::move(narrowed.function));
    const bool isDerived = takesDerivative(kernel_, main_);
    after("snap", snapWholes(take(), isUsers, isDerived));
    if (isDerived) {
      Result<Function> derived = differentiate(kernel_, take());
      if (!derived) return Failure(std::move(derived.error()));
      after("gradient", *std::move(derived));
      markViews(main_, variant_.views);
      program_.cost = Cost(main_, [&](Span at) { return !isUsers(at); });
    }
    readInPlace(main_, variant_.sharings);
    return {};
  }

  // The kernel again with the device's own matrices, if those can do all that it asks.
  std::optional<Elaborated> withOwnMatrices() const {
    ElaborateOptions options = elaborating_;
    options.matrices = options_.features.matrices;
    if (options.matrices.empty() || kernel_.derivative ||
        options.workgroup[0] % options_.features.maxSubgroupSize != 0)
      return std::nullopt;
    Result<Elaborated> again = elaborateFused(kernel_, options);
    if (!again || again->function.has(Op::Vary)) return std::nullopt;
    markViews(again->function, variant_.views);
    for (const Instr& instr : again->function.code) {
      if (!instr.accessesMemory() || instr.accessesElement()) continue;
      const Memory& memory = again->function.memories[instr.imm];
      if (memory.isView || memory.isAtomic ||
          (memory.element.isVector() && !target_.unpacksMatrices))
        return std::nullopt;
    }
    return *std::move(again);
  }

  void cooperate() {
    if (main_.has(Op::Converge)) {
      std::optional<Elaborated> own = withOwnMatrices();
      hasSubgroups_ = own.has_value();              // Emulated matrices count on subgroups of 32.
      if (own) specialise(*std::move(own)).value(); // Only a derivative can be refused.
    }
    after("predicate",
          predicate(widenBarriers(take(), kernel_.isRaceFree),
                    hasSubgroups_ ? Effect::Subgroup : Effect::Group, target_.isChecked));
  }

  void widen() {
    if (!target_.isOptimised || !elaborating_.isLinear) return;
    std::vector<View> unaligned = variant_.views;
    std::erase_if(unaligned, [](View it) { return it.isAligned; });
    markViews(main_, unaligned);
    uint32_t& width = program_.vectorWidth = vectorWidthOf(main_);
    if (options_.analysis != nullptr) width = std::min(width, options_.analysis->vectorWidth);
    if (width > 1) after("vectorise", vectorise(main_, width));
    markViews(main_, variant_.views);
  }

  // Whether a launch's bounds checks cost more than it does to test its reach. Only the runtime,
  // which has an analysis, tests that.
  bool isLarge() const {
    if (options_.analysis == nullptr || !options_.values || program_.vectorWidth > 1) return false;
    double threads = 1;
    for (uint8_t axis = 0; axis < 3; ++axis)
      threads *= (*options_.values)(LaunchWord{LaunchWord::Kind::Threads, axis}).value_or(0);
    return threads >= kMinLargeLaunch;
  }

  void optimise() {
    after("hoist", hoistInvariants(peelLoops(take()), !kernel_.unchecked));
    // Ranges come first: they fold indices for `scalarise`, and need g.id to still be a Position.
    const auto isChecked = [&](Span at) { return kernel_.isChecked(at); };
    after("simplify",
          simplify(main_, {isChecked, idInBounds_, program_.preconditions,
                           isLarge() ? options_.values : std::nullopt, &program_.reach}));
    after("scalarise", removeDeadCode(scalarise(take())));
    after("unroll", unrollLoops(take()));
  }

  Conditions conditions() const {
    const Features& features = options_.features;
    return (kernel_.fastMath ? 0 : kStrict) | (hasSubgroups_ ? kSubgroups : 0) |
           (features.halves ? 0 : kNoHalves) | (features.packedDot ? kPackedDot : 0);
  }

  // To what the target can say.
  Result<void> lower() {
    const bool hasHalves = options_.features.halves;
    if (!variant_.views.empty())
      after("views", indexViews(main_, variant_.views, !target_.isOptimised));
    shareBindings(main_, variant_.sharings);
    if (target_.rules != nullptr) {
      if (!target_.isCpu && canPrivatise(main_)) {
        program_.maxGroups = kPrivatisedGroups;
        after("privatise", privatiseAdds(main_, variant_.grid, hasSubgroups_,
                                         hasSubgroups_ && &target_ == &kWgsl));
      }
      after("specials", guardSpecialFloats(take(), kernel_.fastMath));
      after("memory", packMemory(take(), target_.smallNumbers | (hasHalves ? kHalves : 0),
                                 kernel_.isRaceFree));
      Result<Module> module = legalise(take(), target_.rules(), conditions(), elaborating_);
      if (!module) return Failure(std::move(module.error()));
      program_.module.helpers = std::move(module->helpers);
      after("legalise", std::move(module->main));
    }
    // After the legaliser, since polyfills use positions and early returns too.
    const bool needsWholeGroups = program_.isCooperative || program_.maxGroups != 0;
    after("positions",
          removeDeadCode(bindPositions(main_, {variant_.grid, needsWholeGroups, hasSubgroups_})));
    if (target_.rules != nullptr) {
      if (!target_.isCpu) after("structure", structure(take()));
      if (!hasHalves) widenHalves(program_.module);
    }
    if (target_.finish != nullptr) {
      for (Module::Helper& helper : program_.module.helpers)
        helper.function = target_.finish(helper.function);
      after("finish", target_.finish(main_));
    }
    if (options_.features.isSwiftShader) limitPaths(program_.module);
    program_.workgroup = main_.workgroup;
    return {};
  }

  const Kernel& kernel_;
  const CompileOptions& options_;
  const Target& target_;
  const Variant& variant_;
  std::vector<uint16_t> aliases_;
  ElaborateOptions elaborating_{};
  bool hasSubgroups_;
  bool idInBounds_ = false;
  Program program_;
  Function& main_ = program_.module.main;
};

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
  Result<Program> program =
      kernel.wgsl.empty() ? Passes(kernel, options).run() : describeWgsl(kernel);
  if (!program) return Failure(kernel.explain(std::move(program.error())));
  program->name = kernel.name;
  if (!program->arrays.empty() && program->arrays.back().parameter == kTrapParameter)
    program->traps = std::make_shared<const std::vector<Error>>(kernel.traps);
  return program;
}

} // namespace gridloom
