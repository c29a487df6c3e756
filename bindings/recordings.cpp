// Embind exports that record, prepare, tune and profile.
#include <emscripten/bind.h>

#include "session.h"

namespace gridloom {
namespace {

Runtime& runtime() { return *session().runtime; }
Tuner& tuner() { return *session().tuner; }

bool beginRecording() { return session().accept(runtime().beginRecording()); }
uint32_t endRecording() { return session().recordings.add(runtime().endRecording()); }
uint32_t copyRecording(uint32_t recording) {
  return session().recordings.add(session().recordings[recording]);
}
void releaseRecording(uint32_t recording) { session().recordings.take(recording); }

// Numbered from 1 here.
uint32_t findValue(uint32_t recording, const std::string& name) {
  const Result<uint32_t> value = session().recordings[recording].findValue(name);
  return session().accept(value) ? *value + 1 : 0;
}

// The values that change are the first `count` of `numbers`.
bool replay(uint32_t recording, uint32_t count) {
  return session().accept(
      runtime().replay(session().recordings[recording], std::span(session().numbers).first(count)));
}

uint32_t foresee(uint32_t kernel, uint32_t axes) {
  Result<Recording> recording = runtime().foresee(*session().kernels[kernel], axes);
  return session().accept(recording) ? session().recordings.add(*std::move(recording)) : 0;
}

void buildAhead(uint32_t recording) {
  runtime().buildAhead(session().recordings[recording], false);
}

bool isBuilt(uint32_t recording) {
  for (const Command& command : session().recordings[recording].commands)
    if (command.pipeline && command.pipeline->fault)
      return session().accept(command.pipeline->fault);
  return true;
}

// With the types and shapes of the first `count` arrays in `numbers`.
std::string tuningKey(std::string key, uint32_t count) {
  for (const double handle : std::span(session().numbers).first(count)) {
    const Array& array = session().arrays[static_cast<uint32_t>(handle)];
    append(key, {", ", nameOf(array.type)});
    for (const uint32_t size : array.shape.sizes()) Tuner::addToKey(key, size, 1);
  }
  return key;
}

// Leaves the number of calls so far in `numbers`.
std::string useTuning(const std::string& key) {
  const Tuner::Entry& entry = tuner().use(key);
  session().numbers[0] = entry.calls;
  return entry.choice;
}

// Takes recordings from `numbers`, with 0 for a candidate that has none. Their labels each end in a
// zero.
void search(std::string key, const std::string& labels) {
  std::vector<Tuner::Candidate> candidates;
  for (std::string_view rest = labels; !rest.empty(); rest.remove_prefix(rest.find('\0') + 1)) {
    const auto handle = static_cast<uint32_t>(session().numbers[candidates.size()]);
    candidates.push_back({std::string(rest.substr(0, rest.find('\0'))),
                          {},
                          handle != 0 ? session().recordings.take(handle) : Recording{}});
  }
  tuner().search(std::move(key), std::move(candidates));
}

// Each key and its choice, ended by zeros.
std::string listChoices() {
  std::string text;
  for (const Tuner::Entry& entry : tuner().entries())
    if (!entry.choice.empty()) (text.append(entry.key) += '\0').append(entry.choice) += '\0';
  return text;
}

void setProfiling(bool isOn) {
  runtime().queue().setMode(isOn ? Queue::Mode::Profile : Queue::Mode::Plain);
  if (isOn) runtime().queue().profiled.clear();
}

// The kernel's name, with its begin and end in `numbers`.
std::string profiledLaunch(uint32_t index) {
  const std::vector<Timing>& timings = runtime().queue().profiled;
  session().numbers[0] = timings[index].begin;
  session().numbers[1] = timings[index].end;
  return timings[index].kernel;
}

} // namespace

EMSCRIPTEN_BINDINGS(recordings) {
  using emscripten::function;
  function("beginRecording", beginRecording);
  function("endRecording", endRecording);
  function("copyRecording", copyRecording);
  function("releaseRecording", releaseRecording);
  function("findValue", findValue);
  function("replay", replay);
  function("foresee", foresee);
  function("buildAhead", buildAhead);
  function("isBuilt", isBuilt);
  function("tuningKey", tuningKey);
  function("useTuning", useTuning);
  function("search", search);
  function(
      "choose",
      +[](const std::string& key, std::string label) { tuner().choose(key, std::move(label)); });
  function("listChoices", listChoices);
  function(
      "tuneStep", +[](double now, double took, bool isWaiting) {
        return uint32_t{std::to_underlying(tuner().step(now, took, isWaiting))};
      });
  function("stopTuning", +[] { tuner().isEnabled = false; });
  function("setProfiling", setProfiling);
  function("profiledCount", +[] { return runtime().queue().profiled.size(); });
  function("profiledLaunch", profiledLaunch);
}

} // namespace gridloom
