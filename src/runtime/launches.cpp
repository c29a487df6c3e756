// The part of Runtime that turns a launch into a command.
#include <algorithm>

#include "runtime/arrangement.h"
#include "runtime/runtime.h"
#include "support/integers.h"

namespace gridloom {

// The program for `variant_`, with preconditions that these arguments and `threads_` meet.
Result<Compiled*> Runtime::variantFor(Launchable& launchable, std::span<const Argument> arguments) {
  return programs_.variantOf(launchable, variant_, [&](LaunchWord word) -> std::optional<double> {
    if (word.kind != LaunchWord::Kind::Threads) return valueOf(word, arguments);
    return threads_ ? std::optional((*threads_)[word.index]) : std::nullopt;
  });
}

// The same, at this size.
Result<Compiled*> Runtime::fit(Launchable& launchable, std::span<const Argument> arguments,
                               const LaunchSize& size) {
  const Result<Geometry> geometry = geometryOf(launchable.kernel, size, variant_.workgroup, info_);
  if (!geometry) return Failure(geometry.error());
  geometry_ = *geometry;
  variant_.grid = geometry_.grid;
  if (size.indirect != nullptr) threads_.reset();
  else if (!variant_.isVectorised) threads_ = geometry_.threads;
  return variantFor(launchable, arguments);
}

// A variant along one axis says which arrays the kernel stores to.
Result<LaunchSize> Runtime::implySize(Launchable& launchable, std::span<const Argument> arguments) {
  const Kernel& kernel = launchable.kernel;
  variant_.workgroup = workgroupFor(kernel, 1, info_.maxThreadsInRow());
  variant_.grid = gridFor(1, variant_.workgroup);
  for (const Compiled& compiled : launchable.variants)
    if (compiled.variant == variant_) return impliedSize(kernel, *compiled.program, arguments);
  // Most likely it is the one that will run, so it is made for the longest output.
  threads_ = {0, 1, 1};
  for (size_t i = 0; i < arguments.size(); ++i)
    if (kernel.parameters[i].role == Parameter::Role::Output)
      (*threads_)[0] = std::max((*threads_)[0], arguments[i].array->length);
  return variantFor(launchable, arguments).and_then([&](const Compiled* compiled) {
    return impliedSize(kernel, *compiled->program, arguments);
  });
}

void Runtime::noteViews(std::span<const Argument> arguments) {
  variant_.views.clear();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Array* array = arguments[i].array;
    if (array == nullptr || !array->isView) continue;
    const auto parameter = static_cast<uint16_t>(i);
    const auto axes = static_cast<uint8_t>(array->walk().rank());
    const bool shares = std::ranges::any_of(
        variant_.sharings, [&](Sharing it) { return it.parameter == i && !it.isInPlace; });
    if (axes != 0 || array->offset != 0 || shares) variant_.views.push_back({parameter, axes});
  }
}

// Settles the size, if it was left out.
Result<Compiled*> Runtime::choose(Launchable& launchable, std::span<const Argument> arguments,
                                  LaunchSize& size) {
  const Kernel& kernel = launchable.kernel;
  variant_.workgroup = workgroupFor(kernel, size.axes, info_.maxThreadsInRow());
  variant_.isIndirect = size.indirect != nullptr;
  variant_.idInBounds = !variant_.isIndirect;
  variant_.isVectorised = false;
  variant_.sharings.clear();
  noteViews(arguments);

  launchable.captures.choose(kernel, arguments, variant_.workgroup, variant_.captures);

  if (size.unit == LaunchSize::Unit::Implied) {
    const Result<LaunchSize> implied = implySize(launchable, arguments);
    if (!implied) return Failure(implied.error());
    size = *implied;
    variant_.workgroup = workgroupFor(kernel, size.axes, info_.maxThreadsInRow());
  }
  // This variant has no bounds checks at g.id. It lists the arrays that must be long enough.
  Result<Compiled*> compiled = fit(launchable, arguments, size);
  if (!compiled) return compiled;

  const Program& program = *(*compiled)->program;
  if (Result<void> status = checkOrder(kernel, program, arguments, size).and_then([&] {
        return checkWholeGroups(kernel, program, size, geometry_);
      });
      !status)
    return Failure(std::move(status.error()));
  for (size_t i = 0; i < arguments.size() && variant_.idInBounds; ++i) {
    if (!program.usage[i].isAtId || arguments[i].array->length >= volumeOf(geometry_.threads))
      continue;
    variant_.idInBounds = false;
    compiled = fit(launchable, arguments, size);
    break;
  }
  return compiled;
}

// The vectorised variant, if that is of use.
Result<Compiled*> Runtime::widen(Launchable& launchable, Compiled& compiled,
                                 std::span<const Argument> arguments) {
  const uint32_t threads = geometry_.threads[0];
  const uint32_t width = compiled.program->vectorWidth;
  const auto isRagged = [](const Argument& it) {
    return it.array != nullptr && it.array->buffer->capacity % 16 != 0;
  };
  if (width == 1 || std::ranges::any_of(arguments, isRagged)) return &compiled;
  // Small numbers would otherwise be stored with atomics.
  bool isWorthIt = threads >= info_.minVectorised;
  for (size_t i = 0; i < arguments.size(); ++i)
    isWorthIt |= compiled.program->usage[i].isStored && arguments[i].array->type.bytes() < 4;
  if (!isWorthIt) return &compiled;
  variant_.isVectorised = true;
  Result<Compiled*> wide = fit(
      launchable, arguments, LaunchSize::threads(static_cast<double>(ceilDivide(threads, width))));
  geometry_.elements = threads;
  return wide;
}

Result<void> Runtime::bind(const Kernel& kernel, Compiled& compiled,
                           std::span<const Argument> arguments, const LaunchSize& size) {
  const Program& program = *compiled.program;
  const uint32_t threads = variant_.isVectorised ? geometry_.elements : volumeOf(geometry_.threads);
  command_.replaced = command_.renewed = 0;
  command_.boundWords.clear();
  for (const ArrayBinding& binding : program.arrays) {
    if (binding.parameter == kAlarmParameter) continue; // The queue has it.
    if (binding.parameter == kLogParameter) {
      Result<Array> words = refuseIfRecording("A kernel with console.log").and_then([&] {
        return zeros(kU32, {kLogWords});
      });
      if (!words) return Failure(std::move(words.error()));
      command_.buffers.push_back(log_.emplace(*std::move(words), compiled.program).words.buffer);
      continue;
    }
    const Array& array = *arguments[binding.parameter].array;
    if (program.usage[binding.parameter].isOverwritten && !array.isView &&
        size.indirect == nullptr && threads >= array.length && command_.buffers.size() < 32)
      command_.replaced |= 1U << command_.buffers.size();
    if (arguments[binding.parameter].isRenewed && command_.buffers.size() < 32)
      command_.renewed |= 1U << command_.buffers.size();
    command_.buffers.push_back(array.buffer);
    // WGSL's `arrayLength` counts all that is bound.
    if (program.isRaw)
      command_.boundWords.push_back(
          static_cast<uint32_t>(std::max(array.bytes(), roundUp(array.type.bytes(), 4)) / 4));
  }
  command_.isIndirect = size.indirect != nullptr;
  if (command_.isIndirect) command_.buffers.push_back(size.indirect->buffer);
  command_.groups = geometry_.dispatched;
  command_.work = workOf(program, arguments, threads_);
  command_.pipeline = programs_.pipelineOf(compiled);
  return packWords(kernel, program, arguments, geometry_, command_.words);
}

Result<void> Runtime::launch(Launchable& launchable, std::span<const Argument> arguments,
                             LaunchSize size) {
  const Kernel& kernel = launchable.kernel;
  log_.reset();
  if (Result<void> status = checkArguments(kernel, arguments); !status) return status;
  Result<Compiled*> compiled = choose(launchable, arguments, size);

  const std::span<const Argument> given = arguments;
  Arrangement arrangement;
  if (compiled && needsArranging(*(*compiled)->program, arguments, info_)) {
    Result<Arrangement> arranged = arrange(kernel, *(*compiled)->program, arguments, info_, pool_);
    if (!arranged) return Failure(std::move(arranged.error()));
    arrangement = *std::move(arranged);
    arguments = arrangement.arguments;
    variant_.sharings = arrangement.sharings;
    noteViews(arguments);
    compiled = fit(launchable, arguments, size);
  }
  if (compiled) compiled = widen(launchable, **compiled, arguments);
  if (!compiled) return Failure(std::move(compiled.error()));

  Result<void> status = bind(kernel, **compiled, arguments, size);
  const auto first = static_cast<uint32_t>(recording_ ? recording_->commands.size() : 0);
  if (status && volumeOf(geometry_.threads) != 0) {
    for (const Command& copy : arrangement.before) issue(copy);
    issue(command_);
    for (const Command& copy : arrangement.after) issue(copy);
    queue_.settle();
  }
  if (status && recording_)
    recording_->noteLaunch(launchable, (*compiled)->program, given, size, threads_, first);
  command_.buffers.clear();
  return status;
}

Result<Recording> Runtime::foresee(Launchable& launchable, uint32_t axes) {
  const Extent workgroup = workgroupFor(launchable.kernel, axes, info_.maxThreadsInRow());
  // The loosest preconditions that such values allow suit most launches.
  const auto likely = [&](LaunchWord word) -> std::optional<double> {
    return word.kind == LaunchWord::Kind::Threads && word.index >= axes ? 1 : 2;
  };
  Recording recording;
  for (const bool isVectorised : {false, true}) {
    const Result<Compiled*> compiled = programs_.variantOf(
        launchable, {workgroup, gridFor(axes, workgroup), true, isVectorised}, likely);
    if (!compiled) return Failure(compiled.error());
    recording.commands.push_back({.pipeline = programs_.pipelineOf(**compiled)});
    if ((*compiled)->program->vectorWidth == 1) break;
  }
  return recording;
}

} // namespace gridloom
