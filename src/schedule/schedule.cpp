#include "schedule/schedule.h"

namespace gridloom {

void Step::listArguments(std::vector<Argument>& arguments) const {
  arguments.clear();
  for (const Operand& operand : operands) {
    Argument& argument = arguments.emplace_back(numbers.data() + operand.firstNumber);
    if (operand.array.buffer) argument.array = &operand.array;
    argument.variables = variables.data() + operand.firstNumber;
    argument.fill = operand.fill;
  }
}

Result<void> Step::sendTo(Stream& stream) const {
  if (!launchable) {
    stream.clear(operands[0].array);
    return {};
  }
  std::vector<Argument> arguments;
  listArguments(arguments);
  return stream.launch(launchable, arguments, options);
}

Usage Step::usageOf(size_t operand) const {
  // The counts of an indirect launch are no parameter.
  if (launchable && (!checked.isIndirect || operand + 1 != operands.size()))
    return checked.analysis->usage[operand];
  return {.isUsed = true, .isStored = !launchable, .isOnlyAtId = false};
}

bool Step::overwrites(size_t operand) const {
  return usageOf(operand).isStored && (!launchable || operands[operand].fill == Fill::Once ||
                                       checked.overwrites(operand, operands[operand].array));
}

Failure cannotRecord(std::string_view what) {
  return failure(code::kArgument,
                 {what, " cannot be recorded. Do it before or after gpu.record or grad."});
}

uint32_t Schedule::placeOf(const std::shared_ptr<Buffer>& buffer) {
  const auto [entry, isNew] =
      places_.try_emplace(buffer.get(), static_cast<uint32_t>(buffers.size()));
  if (isNew) buffers.push_back(buffer);
  return entry->second;
}

Result<Array> Schedule::allocate(Type type, const Shape& shape) {
  Result<Array> array = describeArray(type, shape, runtime.info);
  if (!array) return array;
  array->buffer = placeholder(Buffer::Kind::Temporary, capacityFor(array->bytes(), runtime.info));
  array->buffer->usedBytes = array->bytes();
  return array;
}

void Schedule::clear(const Array& array) {
  steps.emplace_back().operands.push_back({array, placeOf(array.buffer)});
}

Result<void> Schedule::launch(const std::shared_ptr<Launchable>& launchable,
                              std::span<const Argument> arguments, const LaunchOptions& options) {
  Result<Checked> checked = runtime.launcher.check(*launchable, arguments, options.size);
  if (!checked) return Failure(std::move(checked.error()));
  if (checked->analysis->hasLog) return cannotRecord("A kernel with console.log");
  Step& step = steps.emplace_back(launchable, options, *std::move(checked));
  step.operands.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    if (argument.array != nullptr) {
      step.operands.push_back({*argument.array, placeOf(argument.array->buffer), 0, argument.fill});
      continue;
    }
    const Parameter& parameter = launchable->kernel.parameters[step.operands.size()];
    step.operands.emplace_back().firstNumber = static_cast<uint32_t>(step.numbers.size());
    for (size_t i = 0; i < parameter.numbers.size(); ++i) {
      step.numbers.push_back(argument[i]);
      step.variables.push_back(argument.variables != nullptr ? argument.variables[i] : 0);
    }
  }
  return {};
}

std::vector<Lifetime> Schedule::lifetimes() const {
  std::vector<Lifetime> lives(buffers.size());
  const auto count = static_cast<uint32_t>(steps.size());
  for (uint32_t at = 0; at < count; ++at)
    for (size_t i = 0; i < steps[at].operands.size(); ++i) {
      if (!steps[at].usageOf(i).isUsed) continue;
      const uint32_t buffer = steps[at].operands[i].buffer;
      lives[buffer] = {std::min(lives[buffer].first, at),
                       buffers[buffer]->kind == Buffer::Kind::Result ? count : at};
    }
  return lives;
}

void removeDeadSteps(Schedule& schedule) {
  // Whether what each buffer holds after the current step will be seen.
  std::vector<uint32_t> isLive;
  isLive.reserve(schedule.buffers.size());
  for (const std::shared_ptr<Buffer>& buffer : schedule.buffers)
    isLive.push_back(buffer->kind != Buffer::Kind::Temporary ? 1 : 0);

  for (size_t at = schedule.steps.size(); at-- > 0;) {
    Step& step = schedule.steps[at];
    const size_t count = step.operands.size();
    bool isNeeded = false;
    for (size_t i = 0; i < count; ++i)
      isNeeded |= step.usageOf(i).isStored && isLive[step.operands[i].buffer] != 0;
    if (!isNeeded || (step.launchable && step.threads() == 0)) {
      step.operands.clear();
      continue;
    }
    for (size_t i = 0; i < count; ++i)
      if (step.overwrites(i)) isLive[step.operands[i].buffer] = 0;
    for (size_t i = 0; i < count; ++i)
      if (step.usageOf(i).isUsed && !step.overwrites(i)) isLive[step.operands[i].buffer] = 1;
  }
  std::erase_if(schedule.steps, [](const Step& step) { return step.operands.empty(); });
}

} // namespace gridloom
