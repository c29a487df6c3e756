#include "runtime/recording.h"

#include <algorithm>

namespace gridloom {

std::vector<Argument> Recording::Launch::arguments() const {
  std::vector<Argument> all;
  all.reserve(arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i)
    all.push_back(arrays[i].buffer ? Argument(arrays[i]) : Argument(numbers[i].data()));
  return all;
}

bool Recording::Launch::meetsPreconditions() const {
  return std::ranges::all_of(program->preconditions, [&](const Precondition& it) {
    return it.word.kind != LaunchWord::Kind::Scalar ||
           it.allows(numbers[it.word.parameter][it.word.index]);
  });
}

void Recording::noteLaunch(Launchable& launchable, std::shared_ptr<const Program> program,
                           std::span<const Argument> arguments, LaunchSize size,
                           std::optional<Extent> threads, uint32_t first) {
  const Kernel& kernel = launchable.kernel;
  const auto isValue = [](const Parameter& it) {
    return it.role == Parameter::Role::Value && !it.isCaptured;
  };
  if (kernel.imports != nullptr || std::ranges::none_of(kernel.parameters, isValue)) return;
  if (!launchable.kept) launchable.kept = std::make_shared<Launchable>(kernel);
  const auto end = static_cast<uint32_t>(commands.size());
  Launch& launch = launches.emplace_back(launchable.kept, std::vector<Array>(arguments.size()),
                                         std::vector<std::vector<double>>(arguments.size()), size,
                                         std::nullopt, first, end, std::move(program), threads);
  if (size.indirect != nullptr) launch.counts = *size.indirect;
  uint32_t dispatch = first;
  while (dispatch < end && !commands[dispatch].pipeline) ++dispatch;

  for (uint32_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.isArray()) launch.arrays[i] = *arguments[i].array;
    std::vector<double>& numbers = launch.numbers[i];
    while (numbers.size() < parameter.numbers.size())
      numbers.push_back(arguments[i][numbers.size()]);
    if (!isValue(parameter)) continue;
    auto value = std::ranges::find_if(
        values_, [&](const Value& it) { return it.parameter.name == parameter.name; });
    if (value == values_.end()) value = values_.insert(value, {parameter, numbers});
    else
      value->isAmbiguous |= value->parameter.type != parameter.type || value->recorded != numbers;
    value->uses.push_back(
        {static_cast<uint32_t>(launches.size() - 1), i, dispatch < end ? dispatch : kNoId});
  }
}

Result<uint32_t> Recording::findValue(std::string_view name) const {
  for (uint32_t i = 0; i < values_.size(); ++i) {
    if (values_[i].parameter.name != name) continue;
    if (!values_[i].isAmbiguous) return i;
    return failure(code::kArgument,
                   {"replay: the recorded launches gave '", name,
                    "' different values or types. Give the one that changes a name of its own."});
  }
  return failure(code::kArgument, {"replay: no recorded launch takes a value '", name,
                                   "'. To change an array, write to it."});
}

void Recording::patch(const Value& value, std::span<const double> numbers) {
  for (const auto [launch, parameter, dispatch] : value.uses) {
    std::ranges::copy(numbers.first(value.recorded.size()),
                      launches[launch].numbers[parameter].begin());
    if (dispatch == kNoId) continue;
    Command& command = commands[dispatch];
    if (const Launch& it = launches[launch]; it.program->cost.dependsOnValues())
      command.work = workOf(*it.program, it.arguments(), it.threads);
    for (size_t i = 0; i < command.words.size(); ++i)
      if (const LaunchWord word = launches[launch].program->words[i];
          word.kind == LaunchWord::Kind::Scalar && word.parameter == parameter)
        command.words[i] = scalarWord(value.parameter, word, numbers[word.index]);
  }
}

Result<void> Recording::setValue(uint32_t value, std::span<const double>& numbers) {
  Value& changed = values_[value];
  Result<void> status = checkValue(changed.parameter, Argument(numbers.data()));
  if (status) patch(changed, numbers);
  changed.isChanged = true;
  numbers = numbers.subspan(changed.recorded.size());
  return status;
}

void Recording::resetValues() {
  for (Value& value : values_)
    if (std::exchange(value.isChanged, false)) patch(value, value.recorded);
}

} // namespace gridloom
