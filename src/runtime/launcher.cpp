#include "runtime/launcher.h"

#include <algorithm>

#include "runtime/arrangement.h"
#include "support/integers.h"

namespace gridloom {

Result<std::shared_ptr<const Analysis>> Launcher::analysisAlong(Launchable& launchable,
                                                                uint32_t axes) {
  specialisation_.workgroup = workgroupFor(launchable.kernel, axes, info_.maxThreadsInRow());
  specialisation_.isLinear = gridFor(axes, specialisation_.workgroup) == Grid::Line;
  return shaders_.analysisOf(launchable, specialisation_);
}

Result<Checked> Launcher::check(Launchable& launchable, std::span<const Argument> arguments,
                                LaunchSize size) {
  const Kernel& kernel = launchable.kernel;
  if (size.isIndirect) arguments = arguments.first(arguments.size() - 1);
  if (Result<void> status = checkArguments(kernel, arguments); !status)
    return Failure(std::move(status.error()));
  launchable.captures.choose(kernel, arguments,
                             workgroupFor(kernel, size.axes, info_.maxThreadsInRow()),
                             specialisation_.captures);
  Result<std::shared_ptr<const Analysis>> analysis = analysisAlong(launchable, size.axes);
  if (analysis && size.unit == LaunchSize::Unit::Implied) {
    const Result<LaunchSize> implied = impliedSize(kernel, **analysis, arguments);
    if (!implied) return Failure(implied.error());
    size = *implied;
    if (size.axes > 1) analysis = analysisAlong(launchable, size.axes);
  }
  if (!analysis) return Failure(std::move(analysis.error()));

  const Result<Geometry> geometry = geometryOf(kernel, size, specialisation_.workgroup, info_);
  if (!geometry) return Failure(geometry.error());
  Result<void> status = checkOrder(kernel, **analysis, arguments, size);
  if (status) status = checkRanks(kernel, **analysis, arguments);
  if (status) status = checkWholeGroups(kernel, **analysis, size, *geometry);
  if (!status) return Failure(std::move(status.error()));
  return Checked{*std::move(analysis), *geometry, size.isIndirect};
}

// All of `variant_` but its sharings.
void Launcher::chooseVariant(std::span<const Argument> arguments, const Checked& checked) {
  const Analysis& analysis = *checked.analysis;
  const uint32_t threads = volumeOf(checked.geometry.threads);
  variant_.workgroup = analysis.specialisation.workgroup;
  variant_.captures = analysis.specialisation.captures;
  variant_.grid = checked.geometry.grid;
  variant_.isIndirect = checked.isIndirect;
  variant_.idInBounds = !checked.isIndirect;
  variant_.views.clear();
  bool hasWholeVectors = true;
  bool gainsFromVectors = threads >= info_.minVectorised;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Array* array = arguments[i].array;
    if (array == nullptr) continue;
    const Usage usage = analysis.usage[i];
    variant_.idInBounds &= !usage.isAtId || array->length >= threads;
    hasWholeVectors &= array->buffer->capacity % 16 == 0;
    // Small numbers would otherwise be stored with atomics.
    gainsFromVectors |= usage.isStored && array->type.bytes() < 4;
  }
  variant_.isVectorised =
      analysis.vectorWidth > 1 && variant_.idInBounds && hasWholeVectors && gainsFromVectors;

  for (size_t i = 0; i < arguments.size(); ++i) {
    const Array* array = arguments[i].array;
    if (array == nullptr || !array->isView) continue;
    const auto axes = static_cast<uint8_t>(array->walk().rank());
    const bool shares = std::ranges::any_of(
        variant_.sharings, [&](Sharing it) { return it.parameter == i && !it.isInPlace; });
    if (axes == 0 && array->offset == 0 && array->unit == 0 && !shares) continue;
    // A vector is loaded once and stored whole, so no other parameter may have a part of it.
    const bool isAligned =
        variant_.isVectorised && analysis.usage[i].isOnlyAtId &&
        array->isAligned(analysis.vectorWidth) &&
        (!shares || (threads % analysis.vectorWidth == 0 && isAlone(i, arguments)));
    variant_.views.push_back({static_cast<uint16_t>(i), axes, array->unit, isAligned});
  }
}

// Whether no other parameter has any of its bytes, apart from an input that is read in place.
bool Launcher::isAlone(size_t parameter, std::span<const Argument> arguments) const {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (i != parameter && arguments[i].array != nullptr &&
        arguments[i].array->overlaps(*arguments[parameter].array) &&
        std::ranges::none_of(variant_.sharings, [&](Sharing it) {
          return it.isInPlace && it.parameter == i && it.host == parameter;
        }))
      return false;
  return true;
}

// Gives `command_` its buffers.
Result<void> Launcher::bind(const Shader& shader, std::span<const Argument> arguments,
                            const Checked& checked, const CommandSink& sink) {
  command_.replaced = command_.renewed = 0;
  command_.boundWords.clear();
  for (const ArrayBinding& binding : shader.arrays) {
    if (binding.parameter == kTrapParameter) continue; // The queue has it.
    if (binding.parameter == kLogParameter) {
      Result<std::shared_ptr<Buffer>> words = sink.acquire(uint64_t{4} * kLogWords);
      if (!words) return Failure(std::move(words.error()));
      sink.issue(Command::clear(*words, uint64_t{4} * kLogWords));
      command_.buffers.push_back(*words);
      log_.emplace(Array{*words, kU32, {kLogWords}, kLogWords}, command_.pipeline->shader);
      continue;
    }
    const Array& array = *arguments[binding.parameter].array;
    const uint32_t bit = command_.buffers.size() < 32 ? 1U << command_.buffers.size() : 0;
    if (checked.overwrites(binding.parameter, array) &&
        !std::ranges::contains(variant_.sharings, binding.parameter, &Sharing::host))
      command_.replaced |= bit;
    if (arguments[binding.parameter].fill != Fill::Unknown) command_.renewed |= bit;
    command_.buffers.push_back(array.buffer);
    // WGSL's `arrayLength` counts all that is bound.
    if (shader.isRaw)
      command_.boundWords.push_back(
          static_cast<uint32_t>(std::max(array.bytes(), roundUp(array.type.bytes(), 4)) / 4));
  }
  return {};
}

Result<void> Launcher::encode(Launchable& launchable, std::span<const Argument> arguments,
                              const Checked& checked, const LaunchOptions& options,
                              const CommandSink& sink) {
  const Kernel& kernel = launchable.kernel;
  const Analysis& analysis = *checked.analysis;
  const Array* counts = checked.isIndirect ? arguments.back().array : nullptr;
  if (counts != nullptr) arguments = arguments.first(arguments.size() - 1);
  log_.reset();

  Arrangement arrangement;
  if (needsArranging(analysis, arguments, info_)) {
    Result<Arrangement> arranged = arrange(kernel, analysis, arguments, info_, sink);
    if (!arranged) return Failure(std::move(arranged.error()));
    arrangement = *std::move(arranged);
    arguments = arrangement.arguments;
  }
  variant_.sharings = arrangement.sharings;
  chooseVariant(arguments, checked);

  Geometry geometry = checked.geometry;
  const auto threads = counts == nullptr ? std::optional(geometry.threads) : std::nullopt;
  const Result<Compiled*> compiled = shaders_.variantOf(
      launchable, analysis, variant_, [&](LaunchWord word) -> std::optional<double> {
        if (word.kind >= LaunchWord::Kind::Trap) return std::nullopt;
        if (word.kind != LaunchWord::Kind::Threads) return valueOf(word, arguments);
        return threads ? std::optional((*threads)[word.index]) : std::nullopt;
      });
  if (!compiled) return Failure(compiled.error());
  const Shader& shader = *(*compiled)->shader;
  if (const uint32_t elements = geometry.threads[0]; shader.vectorWidth > 1) {
    const auto fewer = static_cast<double>(ceilDivide(elements, shader.vectorWidth));
    geometry = *geometryOf(kernel, LaunchSize::threads(fewer), variant_.workgroup, info_);
    geometry.elements = elements;
  }

  if (shader.maxGroups != 0 && volumeOf(geometry.groups) > shader.maxGroups)
    geometry.dispatched = {shader.maxGroups, 1, 1};

  command_.pipeline = shaders_.pipelineOf(**compiled);
  command_.groups = geometry.dispatched;
  command_.isIndirect = checked.isIndirect;
  command_.label = options.label;
  command_.draw = options.draw;
  Result<void> status = packWords(kernel, shader, arguments, geometry, command_.words);
  if (Compiled& last = **compiled;
      !threads || last.groups != geometry.groups || last.words != command_.words) {
    last.words = command_.words;
    last.groups = geometry.groups;
    last.work = workOf(shader.cost, arguments, threads);
  }
  command_.work = (*compiled)->work;
  if (status) status = bind(shader, arguments, checked, sink);
  if (status && volumeOf(geometry.threads) != 0) {
    if (counts != nullptr) command_.buffers.push_back(counts->buffer);
    for (const Command& copy : arrangement.before) sink.issue(copy);
    sink.issue(command_);
    // A throw that every thread reaches leaves the stores after it dead, and their arrays unbound.
    for (size_t i = 0; shader.traps && i < arguments.size(); ++i)
      if (analysis.usage[i].isStored && std::ranges::none_of(shader.arrays, [&](ArrayBinding it) {
            return it.parameter == i && it.isWritten;
          }))
        sink.issue({Command::Kind::Taint, {arguments[i].array->buffer}});
    for (const Command& copy : arrangement.after) sink.issue(copy);
  }
  command_.buffers.clear();
  return status;
}

Result<std::vector<std::shared_ptr<Pipeline>>> Launcher::likelyPipelines(Launchable& launchable,
                                                                         uint32_t axes) {
  specialisation_.captures.clear();
  const Result<std::shared_ptr<const Analysis>> analysis = analysisAlong(launchable, axes);
  if (!analysis) return Failure(analysis.error());
  const Extent workgroup = specialisation_.workgroup;
  // The loosest preconditions that such values allow suit most launches.
  const auto likely = [&](LaunchWord word) -> std::optional<double> {
    if (word.kind >= LaunchWord::Kind::Trap) return std::nullopt;
    return word.kind == LaunchWord::Kind::Threads && word.index >= axes ? 1 : 2;
  };
  std::vector<std::shared_ptr<Pipeline>> pipelines;
  for (const bool isVectorised : {false, true}) {
    const Result<Compiled*> compiled = shaders_.variantOf(
        launchable, **analysis, {workgroup, gridFor(axes, workgroup), true, isVectorised}, likely);
    if (!compiled) return Failure(compiled.error());
    pipelines.push_back(shaders_.pipelineOf(**compiled));
    if ((*analysis)->vectorWidth == 1) break;
  }
  return pipelines;
}

} // namespace gridloom
