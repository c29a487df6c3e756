// Embind exports that tune and profile.
#include <emscripten/bind.h>

#include "session.h"

namespace gridloom {
namespace {

Tuner& tuner() { return *session().tuner; }
Queue& queue() { return session().runtime->queue; }

// Each label ends in a zero.
std::vector<std::string> split(std::string_view labels) {
  std::vector<std::string> all;
  for (; !labels.empty(); labels.remove_prefix(all.back().size() + 1))
    all.emplace_back(labels.substr(0, labels.find('\0')));
  return all;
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

// Leaves 1 in `numbers` if a search is to start. The user's own work is worth one at once,
// except in a recording, whose arrays may have no memory yet.
uint32_t pickCandidate(const std::string& key, const std::string& labels) {
  session().numbers[0] = 0;
  if (session().recorder->graph() != nullptr)
    return tuner().choiceOf(key, split(labels)).value_or(0);
  const auto [candidate, needsSearch] = tuner().pick(key, split(labels), 1);
  if (needsSearch) session().numbers[0] = 1;
  return candidate;
}

// Takes recordings from `numbers`, with 0 for a candidate that has none.
void search(std::string key, const std::string& labels) {
  std::vector<Tuner::Candidate> candidates;
  for (std::string& label : split(labels)) {
    const auto handle = static_cast<uint32_t>(session().numbers[candidates.size()]);
    Tuner::Candidate& candidate = candidates.emplace_back(std::move(label));
    if (handle != 0)
      candidate.run = [recording = session().recordings.take(handle)](Stream& stream) {
        return recording->sendTo(stream);
      };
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
  queue().setMode(isOn ? Queue::Mode::Profile : Queue::Mode::Plain);
  if (isOn) queue().profiled.clear();
}

// Its name, with its begin and end in `numbers`.
std::string profiledLaunch(uint32_t index) {
  const std::vector<Timing>& timings = queue().profiled;
  session().numbers[0] = timings[index].begin;
  session().numbers[1] = timings[index].end;
  return timings[index].name;
}

} // namespace

EMSCRIPTEN_BINDINGS(tuning) {
  using emscripten::function;
  function("tuningKey", tuningKey);
  function("pickCandidate", pickCandidate);
  function(
      "hasChoice", +[](const std::string& key, const std::string& labels) {
        return tuner().choiceOf(key, split(labels)).has_value();
      });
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
  function("profiledCount", +[] { return queue().profiled.size(); });
  function("profiledLaunch", profiledLaunch);
}

} // namespace gridloom
