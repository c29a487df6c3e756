// Exports that record, replay and build ahead.
#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include "session.h"

namespace gridloom {
namespace {

using Pipelines = std::vector<std::shared_ptr<Pipeline>>;

Recorder& recorder() { return *session().recorder; }

void beginAll(const Pipelines& pipelines) {
  for (const std::shared_ptr<Pipeline>& pipeline : pipelines)
    session().runtime->shaders.begin(*pipeline);
}

bool beginRecording(bool runsOnce) { return session().accept(recorder().begin(runsOnce)); }

// Returns the array that stands for it.
uint32_t addArrayInput(std::string name, uint32_t array) {
  return publish(recorder().graph()->addInput(std::move(name), session().arrays[array]));
}

// For an input as a value of this type, which is in `numbers` from `first` on. Returns its place
// among the graph's values.
uint32_t addNumberInput(std::string name, uint32_t code, uint32_t first) {
  const Type type = Type::fromCode(code);
  return recorder().graph()->addValue(
      {.name = std::move(name), .type = type, .numbers = numbersOf(type)},
      Argument(&session().numbers[first]), true);
}

uint32_t variableOf(uint32_t value) { return recorder().graph()->values[value].first + 1; }

void cancelRecording() { recorder().end(false); }

// The arrays of the graph that still have a handle are its results.
uint32_t endRecording(bool isOptimised) {
  Result<void> status;
  for (Array& array : session().arrays.all())
    if (array.buffer && status) status = recorder().keep(array);
  std::shared_ptr<Recording> recording = recorder().end(isOptimised);
  if (!session().accept(status)) return 0;
  // Planning it now shows its mistakes.
  if (!session().accept(recording->pipelines())) return 0;
  return session().recordings.add(std::move(recording));
}

void releaseRecording(uint32_t recording) { session().recordings.take(recording); }

// Returns its place among the graph's values, counted from 1, and leaves its type in `numbers`.
uint32_t findValue(uint32_t recording, const std::string& name) {
  const Graph& graph = session().recordings[recording]->graph();
  const Result<uint32_t> value = graph.findValue(name);
  if (!session().accept(value)) return 0;
  session().numbers[0] = graph.values[*value].parameter.type.code();
  return *value + 1;
}

bool beginGradient() { return session().accept(recorder().beginGradient()); }

// Returns the array that stands for it.
uint32_t vary(uint32_t array) { return publish(recorder().tape()->vary(session().arrays[array])); }

// Afterwards `gradientOf` has the gradient of this value.
bool differentiateValue(uint32_t value) {
  return session().accept(recorder().tape()->differentiate(session().arrays[value]));
}

// By the order of the calls of `vary`.
uint32_t gradientOf(uint32_t place) { return publish(recorder().tape()->gradientOf(place)); }

void endGradient() { recorder().endGradient(); }

// Starts to build them in the background, and returns a ticket for `endBuild`.
uint32_t beginBuild(Result<Pipelines> pipelines) {
  if (!session().accept(pipelines)) return 0;
  beginAll(*pipelines);
  return session().builds.add(*std::move(pipelines));
}

uint32_t buildKernel(uint32_t kernel, uint32_t axes) {
  return beginBuild(session().runtime->launcher.likelyPipelines(*session().kernels[kernel], axes));
}

uint32_t buildRecording(uint32_t recording) {
  return beginBuild(session().recordings[recording]->pipelines());
}

bool endBuild(uint32_t ticket) {
  return std::ranges::all_of(session().builds.take(ticket), [](const auto& pipeline) {
    return session().accept(pipeline->fault);
  });
}

} // namespace

// The first `count` of `numbers` are the handle of each input array or 0, and then the values that
// change, as Recording::Replacements has them.
extern "C" EMSCRIPTEN_KEEPALIVE bool replay(uint32_t handle, uint32_t count) {
  static std::vector<const Array*> arrays;
  Session& state = session();
  Recording& recording = *state.recordings[handle];
  const size_t inputs = recording.graph().inputs.size();
  arrays.clear();
  for (const double array : std::span(state.numbers).first(inputs))
    arrays.push_back(array != 0 ? &state.arrays[static_cast<uint32_t>(array)] : nullptr);
  return state.accept(
      recording.replay({arrays, std::span(state.numbers).first(count).subspan(inputs),
                        std::span(state.variables).subspan(inputs)},
                       recorder().graph()));
}

EMSCRIPTEN_BINDINGS(recordings) {
  using emscripten::function;
  function("beginRecording", beginRecording);
  function("addArrayInput", addArrayInput);
  function("addNumberInput", addNumberInput);
  function("variableOf", variableOf);
  function("cancelRecording", cancelRecording);
  function("endRecording", endRecording);
  function("releaseRecording", releaseRecording);
  function("findValue", findValue);
  function("beginGradient", beginGradient);
  function("vary", vary);
  function("differentiate", differentiateValue);
  function("gradientOf", gradientOf);
  function("endGradient", endGradient);
  function("buildKernel", buildKernel);
  function("buildRecording", buildRecording);
  function("endBuild", endBuild);
}

} // namespace gridloom
