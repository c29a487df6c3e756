#include "targets/analysis.h"

#include "passes/autodiff/autodiff.h"
#include "passes/dead_code.h"
#include "passes/fuse.h"
#include "passes/narrow.h"
#include "passes/vectorise.h"

namespace gridloom {
namespace {

// WGSL is not read, so it is taken to do all that its signature allows.
Analysis analyseWgsl(const Kernel& kernel, Analysis analysis) {
  for (const Parameter& parameter : kernel.parameters) {
    const bool isWritten = parameter.role == Parameter::Role::Output;
    analysis.usage.push_back({.isUsed = parameter.isArray(),
                              .isStored = isWritten,
                              .isStoredAtId = isWritten,
                              .isOnlyAtId = false});
  }
  return analysis;
}

} // namespace

Result<Analysis> analyse(const Kernel& kernel, const Target& target,
                         Specialisation specialisation) {
  Analysis analysis{std::move(specialisation)};
  if (!kernel.wgsl.empty()) return analyseWgsl(kernel, std::move(analysis));
  const auto& [workgroup, isLinear, captures] = analysis.specialisation;
  Result<Elaborated> elaborated = elaborateFused(kernel, {workgroup, isLinear, {}, {}, captures});
  if (!elaborated) return Failure(kernel.explain(std::move(elaborated.error())));

  const auto isTrusted = [&](Span at) { return kernel.sourceAt(at) == nullptr; };
  const auto isWatched = [&](Span at) { return target.isChecked && !isTrusted(at); };
  // Narrowing shows an index such as `g.id * stride + 0` to be g.id.
  Result<Function> code = narrowNumbers(elaborated->function, {.isWatched = isWatched}).function;
  const bool isDerived = takesDerivative(kernel, *code);
  if (isDerived) code = differentiate(kernel, *std::move(code));
  if (!code) return Failure(kernel.explain(std::move(code.error())));
  const Function function = removeDeadCode(*std::move(code));
  analysis.cost = Cost(isDerived ? function : elaborated->function, isTrusted);
  analysis.usage = usageOfParameters(function, kernel.parameters.size());
  analysis.ranks = elaborated->ranks;
  analysis.readsAxes = elaborated->readsAxes;
  analysis.isCooperative = function.isCooperative();
  if (target.isOptimised && isLinear) analysis.vectorWidth = vectorWidthOf(function);
  analysis.isElementwise =
      isLinear && !analysis.isCooperative && std::ranges::all_of(analysis.usage, [](Usage it) {
        return !it.isAtomic && (!it.isStored || it.isOnlyAtId);
      });
  // A part of a fused kernel is differentiated before it is narrowed.
  analysis.isElementwise &= !kernel.derivative || !elaborated->function.has(Op::Loop);
  for (const Instr& instr : function.code) {
    analysis.size += instr.args[0] != kNoId ? 1 : 0;
    analysis.isElementwise &= instr.op != Op::Position || instr.is(Position::Thread);
    // Its draws are its launch's, and would be another kernel's too if they were fused.
    analysis.isElementwise &= instr.op != Op::Launch ||
                              std::bit_cast<LaunchWord>(instr.imm).kind != LaunchWord::Kind::Seed;
    if (instr.op == Op::Declare)
      analysis.size += function.memories[instr.imm].length * function.memories[instr.imm].stride;
    if (!instr.accessesMemory()) continue;
    analysis.hasLog |= function.memories[instr.imm].parameter == kLogParameter;
    analysis.hasTrap |= function.memories[instr.imm].parameter == kTrapParameter;
  }
  // What a throw has kept from being stored is spoilt all the same.
  for (size_t i = 0; analysis.hasTrap && i < analysis.usage.size(); ++i)
    if (kernel.parameters[i].role == Parameter::Role::Output && !analysis.usage[i].isStored &&
        !kernel.fusion) {
      analysis.usage[i].isUsed = analysis.usage[i].isStored = true;
      analysis.isElementwise = false;
    }
  analysis.elaborated = *std::move(elaborated);
  return analysis;
}

} // namespace gridloom
