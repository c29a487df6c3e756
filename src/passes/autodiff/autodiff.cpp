#include "passes/autodiff/autodiff.h"

#include "passes/autodiff/sweeps.h"
#include "passes/autodiff/variables.h"
#include "passes/dead_code.h"

namespace gridloom {
namespace {

TypeSet floatsIn(Type type) {
  TypeSet floats = 0;
  for (const Part& part : partsOf(type))
    if (holdsFractions(part.type.scalar)) floats |= setOf(part.type.scalar);
  return floats;
}

Result<Function> sweep(const Kernel& kernel, const NormalForm& primal, const Ends& ends,
                       Rules& rules) {
  return findActive(primal, ends).and_then([&](const Marks& isActive) {
    return planSweeps(primal, isActive, rules).transform([&](const SweepPlan& plan) {
      return removeDeadCode(Sweeps(kernel, primal, ends, isActive, plan, rules).run());
    });
  });
}

// The first Slope is of a g.grad that has no other inside it.
Result<Function> expandGrad(const Kernel& kernel, const Function& function, Rules& rules) {
  const auto slopesOf = [](const Function& code) {
    std::vector<Id> slopes;
    for (Id id = 0; id < code.size(); ++id)
      if (code[id].op == Op::Slope &&
          (slopes.empty() || code[id].args[0] == code[slopes[0]].args[0]))
        slopes.push_back(id);
      else if (!slopes.empty() && !code.isPure(code[id])) break;
    return slopes;
  };
  const std::vector<Id> slopes = slopesOf(function);
  Id first = slopes[0];
  for (const Id slope : slopes) first = std::min(first, function[slope].args[1]);
  const NormalForm primal = normalForm(function, first, slopes[0]);
  return sweep(kernel, primal, {nullptr, slopesOf(primal.function)}, rules);
}

} // namespace

bool hasFloats(Type type) { return floatsIn(type) != 0; }

Type gradientTypeOf(Type element) {
  return element.isStruct() || element.scalar == Scalar::F64 || !holdsFractions(element.scalar)
             ? element
             : element.with(Scalar::F32);
}

uint32_t numbersPerElement(Type element) {
  return element.isStruct() ? element.bytes() / 4 : element.lanes;
}

Result<Kernel> backwardKernel(std::shared_ptr<const Kernel> primal, std::span<const Usage> usage,
                              Derivative derivative) {
  if (!primal->wgsl.empty())
    return primal->misuse({"A kernel in WGSL has no derivative. Give it one with withGradient."});
  Kernel kernel;
  kernel.name = concat({primal->name, "_backward"});
  kernel.workgroup = primal->workgroup;
  kernel.fastMath = primal->fastMath;
  kernel.unchecked = primal->unchecked;
  kernel.isRaceFree = primal->isRaceFree;
  using enum Parameter::Role;
  const auto own = std::span(primal->parameters).first(derivative.entries.size());
  for (const Parameter& parameter : own) {
    Parameter& copy = kernel.parameters.emplace_back(parameter);
    copy.isCaptured = false; // The primal has settled how it takes its captures.
    if (copy.isArray()) copy.role = Input;
  }

  for (size_t i = 0; i < own.size(); ++i) {
    const auto add = [&](const char* prefix, Parameter::Role role, Type type) {
      kernel.parameters.push_back({concat({prefix, own[i].name}), role, type});
      return static_cast<uint16_t>(kernel.parameters.size() - 1);
    };
    Derivative::Entry& entry = derivative.entries[i];
    const Type type = own[i].type;
    if (!own[i].isArray() || !usage[i].isUsed) continue;
    const TypeSet floats = floatsIn(type);
    const bool isMixed = type.isStruct() && floats != kSingles && floats != kDoubles;
    if (isMixed && (entry.isWanted || entry.isGiven))
      return primal->misuse(
          {"The floats of '", own[i].name,
           "' must be all f32 or all f64 to have gradients. Change their types."});
    entry.isOwn = usage[i].isOnlyAtId && !usage[i].isAtomic;
    if (entry.isOwn) {
      if (entry.isGiven) entry.after = add("after_", Input, gradientTypeOf(type));
      if (entry.isWanted) entry.before = add("grad_", Output, gradientTypeOf(type));
      continue;
    }
    if (floats != 0 && !isMixed && (entry.isWanted || usage[i].isStored))
      entry.after = entry.before = add("grad_", Output, kF32);
    if (usage[i].isStored) entry.journal = add("journal_", Output, kI32);
  }
  kernel.parts.push_back(std::move(primal));
  kernel.derivative = std::make_shared<const Derivative>(std::move(derivative));
  return kernel;
}

bool takesDerivative(const Kernel& kernel, const Function& function) {
  return kernel.derivative || function.has(Op::Vary);
}

Result<Function> differentiate(const Kernel& kernel, Function function) {
  Rules rules(function.workgroup);
  while (function.has(Op::Slope)) {
    Result<Function> expanded = expandGrad(kernel, function, rules);
    if (!expanded) return expanded;
    function = *std::move(expanded);
  }
  if (!kernel.derivative) return withoutMarkers(function);
  const Function kept = keepInVariables(function, *kernel.derivative);
  Result<Function> backward =
      sweep(kernel, normalForm(kept, 0, kept.size()), {kernel.derivative.get()}, rules);
  kernel.traps = kernel.parts[0]->traps;
  return backward.transform(withoutMarkers);
}

} // namespace gridloom
