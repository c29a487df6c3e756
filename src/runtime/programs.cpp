#include "runtime/programs.h"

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

Result<Compiled*> Programs::variantOf(Launchable& launchable, const Variant& variant,
                                      WordValues values) {
  const auto holds = [&](const Precondition& it) {
    return it.allows(values(it.word).value_or(NAN));
  };
  std::vector<Compiled>& variants = launchable.variants;
  size_t alike = 0;
  for (Compiled& compiled : variants) {
    if (compiled.variant != variant) continue;
    if (std::ranges::all_of(compiled.program->preconditions, holds)) return &compiled;
    ++alike;
  }
  if (variants.size() == kMaxVariants) variants.erase(variants.begin());
  CompileOptions options{info_.target, variant, info_.features};
  if (alike < kMaxGuesses) options.values = values;
  Result<Program> program = compile(launchable.kernel, options);
  assert(!program || std::ranges::all_of(program->preconditions, holds));
  if (!program) return Failure(std::move(program.error()));
  if (Result<void> fits = checkLimits(launchable.kernel, *program, info_); !fits)
    return Failure(std::move(fits.error()));
  return &launchable.variants.emplace_back(variant,
                                           std::make_shared<const Program>(std::move(*program)));
}

const std::shared_ptr<Pipeline>& Programs::pipelineOf(Compiled& compiled) {
  if (compiled.pipeline) return compiled.pipeline;
  const Program& program = *compiled.program;
  const Handle layout = bindGroups_.layoutFor(program);
  for (const std::shared_ptr<Pipeline>& other : pipelines_)
    if (!program.code.empty() && other->layout == layout && other->program->code == program.code &&
        other->program->name == program.name &&
        (!program.alarm || other->program->alarm->message == program.alarm->message))
      return compiled.pipeline = other;

  if (pipelines_.size() >= kMaxPipelines) {
    std::erase_if(pipelines_, [&](const std::shared_ptr<Pipeline>& pipeline) {
      const bool isIdle = pipeline.use_count() == 1;
      if (isIdle && pipeline->handle != 0) device_.release(pipeline->handle);
      return isIdle;
    });
  }
  return compiled.pipeline =
             pipelines_.emplace_back(std::make_shared<Pipeline>(compiled.program, layout));
}

void Programs::begin(Pipeline& pipeline) {
  if (pipeline.state != Pipeline::State::Unbuilt) return;
  pipeline.state = Pipeline::State::Building;
  pipeline.handle = device_.createPipeline(pipeline.program, pipeline.layout, true);
}

bool Programs::finish(Pipeline& pipeline) {
  if (std::exchange(pipeline.state, Pipeline::State::Built) == Pipeline::State::Built) return false;
  if (pipeline.handle != 0) device_.release(pipeline.handle);
  pipeline.handle = device_.createPipeline(pipeline.program, pipeline.layout, false);
  return true;
}

bool Programs::confirm(Handle pipeline, const Fault& fault) {
  for (const std::shared_ptr<Pipeline>& candidate : pipelines_) {
    if (candidate->handle != pipeline) continue;
    candidate->fault = fault;
    return std::exchange(candidate->state, Pipeline::State::Built) == Pipeline::State::Built &&
           fault;
  }
  return false;
}

} // namespace gridloom
