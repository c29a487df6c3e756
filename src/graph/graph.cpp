#include "graph/graph.h"

#include <bit>

namespace gridloom {
namespace {

Result<void> replace(Array& array, const Graph::Substitution& substitution) {
  if (!array.buffer) return {};
  return substitution.arrays(array).transform([&](Array&& other) { array = std::move(other); });
}

void replace(double& number, uint32_t& variable, const Graph::Substitution& substitution) {
  if (variable == 0) return;
  number = substitution.numbers[variable - 1];
  variable = substitution.variables[variable - 1];
}

Result<void> emitStep(Stream& stream, Step step, const Graph::Substitution& substitution) {
  for (Step::Operand& operand : step.operands)
    if (Result<void> status = replace(operand.array, substitution); !status) return status;
  for (size_t i = 0; i < step.numbers.size(); ++i)
    replace(step.numbers[i], step.variables[i], substitution);
  if (step.options.draw != 0 && substitution.outer != nullptr)
    step.options.draw += substitution.outer->draws;
  return step.sendTo(stream);
}

} // namespace

Array Graph::addInput(std::string name, const Array& array) {
  const Array whole{nullptr, array.type, array.shape, array.length};
  const Input& input = inputs.emplace_back(
      std::move(name), array,
      placeholder(Buffer::Kind::Input, capacityFor(whole.bytes(), runtime.info)));
  return {input.placeholder, array.type, array.shape, array.length};
}

uint32_t Graph::addValue(Parameter parameter, const Argument& argument, bool isInput) {
  const auto first = static_cast<uint32_t>(numbers.size());
  for (size_t i = 0; i < parameter.numbers.size(); ++i) numbers.push_back(argument[i]);
  values.push_back({std::move(parameter), first, isInput});
  return static_cast<uint32_t>(values.size() - 1);
}

Result<uint32_t> Graph::findValue(std::string_view name) const {
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (values[i].isInput || values[i].parameter.name != name) continue;
    if (!values[i].isAmbiguous) return i;
    return failure(
        code::kArgument,
        {"replay: the recorded launches gave '", name,
         "' different values or types. Make the one that changes an input of gpu.record."});
  }
  return failure(code::kArgument,
                 {"replay: '", name,
                  "' is no input of this recording, and no launch was given a fixed value under "
                  "that name. List it among the inputs of gpu.record."});
}

Result<void> Graph::add(Call call) {
  if (!call.operation->isRecordable) return cannotRecord("An image");
  for (Operand& operand : call.operands) {
    if (operand.array.buffer) uses.try_emplace(operand.array.buffer.get(), false);
    if (operand.variable == Operand::kRandom) {
      numbers.push_back(operand.number);
      drawn.push_back(operand.variable = static_cast<uint32_t>(numbers.size()));
    } else if (operand.variable != 0 && !std::ranges::contains(callOperands, operand.variable)) {
      callOperands.push_back(operand.variable);
    }
  }
  for (const Array& result : call.results) uses[result.buffer.get()] = true;
  calls_.emplace_back(steps.size(), std::move(call));
  return {};
}

Result<void> Graph::launch(const std::shared_ptr<Launchable>& launchable,
                           std::span<const Argument> arguments, const LaunchOptions& options) {
  if (Result<void> status = Schedule::launch(launchable, arguments, options); !status)
    return status;
  Step& step = steps.back();
  const Kernel& kernel = launchable->kernel;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const Array* array = arguments[i].array) {
      uses[array->buffer.get()] |= step.usageOf(i).isStored;
      continue;
    }
    const Parameter& parameter = kernel.parameters[i];
    const auto variables =
        std::span(step.variables).subspan(step.operands[i].firstNumber, parameter.numbers.size());
    if (kernel.imports != nullptr || !kernel.parts.empty() || parameter.isCaptured ||
        std::ranges::max(variables) != 0)
      continue;
    const auto known = std::ranges::find_if(values, [&](const Value& it) {
      return !it.isInput && it.parameter.name == parameter.name;
    });
    Value& value =
        known != values.end() ? *known : values[addValue(parameter, arguments[i], false)];
    bool isSame = value.parameter.type == parameter.type;
    for (size_t k = 0; isSame && k < variables.size(); ++k)
      isSame = std::bit_cast<uint64_t>(numbers[value.first + k]) ==
               std::bit_cast<uint64_t>(arguments[i][k]);
    value.isAmbiguous |= !isSame;
    for (uint32_t k = 0; isSame && k < variables.size(); ++k) variables[k] = value.first + k + 1;
  }
  return {};
}

Result<Array> Graph::copyOf(const Array& array, const char* operation) {
  Call call{&operationNamed(operation), {{array}}, {1}};
  return makeResults(library, *this, call).and_then([&] { return add(call); }).transform([&] {
    return call.results[0];
  });
}

std::vector<Graph::Node> Graph::cut(Position first) {
  std::vector<Node> nodes;
  size_t call = first.calls;
  for (size_t step = first.steps; step <= steps.size(); ++step) {
    for (; call < calls_.size() && calls_[call].first == step; ++call)
      nodes.push_back({std::move(calls_[call].second)});
    if (step < steps.size()) nodes.push_back({{}, std::move(steps[step])});
  }
  steps.resize(first.steps);
  calls_.resize(first.calls);
  return nodes;
}

Result<void> Graph::add(Node node) {
  return node.call.operation != nullptr ? add(std::move(node.call)) : node.step.sendTo(*this);
}

Result<Call> Graph::substitute(Call call, const Substitution& substitution) const {
  if (call.draw != 0 && substitution.outer != nullptr) call.draw += substitution.outer->draws;
  Result<void> status;
  bool mayDiffer = false;
  for (auto& [array, number, variable] : call.operands) {
    if (status) status = replace(array, substitution);
    mayDiffer |= variable != 0;
    replace(number, variable, substitution);
  }
  for (std::vector<Array>* arrays : {&call.outs, &call.results})
    for (Array& array : *arrays)
      if (status) status = replace(array, substitution);
  if (!status) return Failure(std::move(status.error()));
  // Other numbers may give another type, and two outs may have become one array.
  if (!mayDiffer && call.results.size() == 1) return call;
  // Floats stay floats when a rate comes to be whole.
  if (mayDiffer && call.results[0].type.isFloat()) call.outs[0] = call.results[0];
  const Result<std::vector<Array>> results = infer(library, call);
  if (!results) return Failure(results.error());
  if (const Type type = (*results)[0].type; type != call.results[0].type)
    return failure(code::kArgument,
                   {"replay: with these numbers, ", call.operation->name, " would give ",
                    nameOf(type), " where it gave ", nameOf(call.results[0].type),
                    " when it was recorded. Give that call { type: ", nameOf(type), " }."});
  return call;
}

Result<void> Graph::emit(Stream& stream, FunctionRef<Result<void>(Call)> take,
                         const Substitution& substitution) const {
  Result<void> status;
  auto call = calls_.begin();
  // A rule by hand runs only in a gradient, which takes it out. An outer graph may yet have one.
  uint32_t rules = 0;
  for (size_t step = 0; status && step <= steps.size(); ++step) {
    for (; status && call != calls_.end() && call->first == step; ++call) {
      if (substitution.outer == nullptr)
        rules += (call->second.is("beginRule") ? 1 : 0) - (call->second.is("endRule") ? 1 : 0);
      if (rules == 0) status = substitute(call->second, substitution).and_then(take);
    }
    if (status && step < steps.size() && rules == 0)
      status = emitStep(stream, steps[step], substitution);
  }
  return status;
}

} // namespace gridloom
