#include "runtime/shaders.h"

#include <cassert>
#include <cmath>

#include "runtime/launch.h"

namespace gridloom {
namespace {

// Beyond this many, pipelines that no kernel holds are released.
constexpr size_t kMaxPipelines = 512;
constexpr size_t kMaxVariants = 256; // Of one kernel.
// A kernel whose values have broken the preconditions of so many variants gets one with none.
constexpr size_t kMaxGuesses = 32;

} // namespace

Result<std::shared_ptr<const Analysis>>
Shaders::analysisOf(Launchable& launchable, const Specialisation& specialisation) const {
  std::vector<std::shared_ptr<const Analysis>>& analyses = launchable.analyses;
  for (const std::shared_ptr<const Analysis>& analysis : analyses)
    if (analysis->specialisation == specialisation) return analysis;
  if (analyses.size() == kMaxVariants) analyses.erase(analyses.begin());
  return analyse(launchable.kernel, *info_.target, specialisation).transform([&](Analysis&& found) {
    return analyses.emplace_back(std::make_shared<const Analysis>(std::move(found)));
  });
}

Result<Compiled*> Shaders::variantOf(Launchable& launchable, const Analysis& analysis,
                                     const Variant& variant, WordValues values) {
  const auto holds = [&](const Precondition& it) {
    return it.allows(values(it.word).value_or(NAN));
  };
  std::vector<Compiled>& variants = launchable.variants;
  size_t alike = 0;
  for (Compiled& compiled : variants) {
    if (compiled.variant != variant) continue;
    if (std::ranges::all_of(compiled.shader->preconditions, holds) &&
        compiled.shader->reach.holds(values))
      return &compiled;
    ++alike;
  }
  if (variants.size() == kMaxVariants) variants.erase(variants.begin());
  CompileOptions options{info_.target, variant, info_.features, {}, {}, &analysis};
  if (alike < kMaxGuesses) options.values = values;
  Result<Program> shader = compile(launchable.kernel, options);
  assert(!shader || std::ranges::all_of(shader->preconditions, holds));
  if (!shader) return Failure(std::move(shader.error()));
  if (Result<void> fits = checkLimits(launchable.kernel, *shader, info_); !fits)
    return Failure(std::move(fits.error()));
  return &variants.emplace_back(
      variant, info_.runsIr ? std::make_shared<const Program>(*std::move(shader))
                            : std::make_shared<const Shader>(std::move<Shader&>(*shader)));
}

const std::shared_ptr<Pipeline>& Shaders::pipelineOf(Compiled& compiled) {
  if (compiled.pipeline) return compiled.pipeline;
  const Shader& shader = *compiled.shader;
  const Handle layout = bindGroups_.layoutFor(shader);
  for (const std::shared_ptr<Pipeline>& other : pipelines_)
    if (!shader.code.empty() && other->layout == layout && other->shader->code == shader.code &&
        other->shader->name == shader.name &&
        (!shader.traps || std::ranges::equal(*other->shader->traps, *shader.traps, {},
                                             &Error::message, &Error::message)))
      return compiled.pipeline = other;

  if (pipelines_.size() >= kMaxPipelines) {
    std::erase_if(pipelines_, [&](const std::shared_ptr<Pipeline>& pipeline) {
      const bool isIdle = pipeline.use_count() == 1;
      if (isIdle && pipeline->handle != 0) device_.release(pipeline->handle);
      return isIdle;
    });
  }
  return compiled.pipeline =
             pipelines_.emplace_back(std::make_shared<Pipeline>(compiled.shader, layout));
}

void Shaders::begin(Pipeline& pipeline) {
  if (pipeline.state != Pipeline::State::Unbuilt) return;
  pipeline.state = Pipeline::State::Building;
  pipeline.handle = device_.createPipeline(pipeline.shader, pipeline.layout);
}

bool Shaders::use(Pipeline& pipeline) {
  begin(pipeline);
  return std::exchange(pipeline.state, Pipeline::State::Built) != Pipeline::State::Built;
}

bool Shaders::confirm(Handle pipeline, const Fault& fault) {
  for (const std::shared_ptr<Pipeline>& candidate : pipelines_) {
    if (candidate->handle != pipeline) continue;
    candidate->fault = fault;
    return std::exchange(candidate->state, Pipeline::State::Built) == Pipeline::State::Built &&
           fault;
  }
  return false;
}

} // namespace gridloom
