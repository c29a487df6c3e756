#include "runtime/tuner.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/integers.h"

namespace gridloom {
namespace {

// Encoding a trial blocks the page for a few milliseconds at most.
constexpr size_t kMaxTrialCommands = 2048;
// Each job keeps its arrays alive until its turn has come.
constexpr size_t kMaxJobs = 16;
// Of the program's own work. It is half of a tenth, since a rival may be slower than its estimate.
constexpr double kShare = 0.05;
// A search that is waiting for its share ends if its key has had no call for this long.
constexpr double kMaxIdleMilliseconds = 5000;

double workOf(const Recording& recording) {
  double work = 0;
  for (const Command& command : recording.commands)
    work += command.work.operations + (kWorkPerByte * static_cast<double>(command.bytes));
  return work;
}

} // namespace

void Tuner::addToKey(std::string& key, uint32_t size, uint32_t steps) {
  append(key, {" ", roundUp(size, std::max(std::bit_floor(size) / steps, 1U))});
}

Tuner::Entry& Tuner::entryOf(const std::string& key) {
  const auto [place, isNew] = places_.try_emplace(key, static_cast<uint32_t>(entries_.size()));
  if (isNew) entries_.push_back({key});
  return entries_[place->second];
}

const Tuner::Entry& Tuner::use(const std::string& key) {
  Entry& entry = entryOf(key);
  if (!isEnabled) return entry;
  ++entry.calls;
  // The owner fetches its stored choices before its first turn.
  if (!std::exchange(isInUse_, true)) device_.schedule(Chore::Tune);
  return entry;
}

void Tuner::search(std::string key, std::vector<Candidate> candidates) {
  if (jobs_.size() == kMaxJobs) {
    entryOf(key).calls = 0; // So that later calls ask again.
    return;
  }
  jobs_.push_back({std::move(key), std::move(candidates)});
  device_.schedule(Chore::Tune);
}

Result<void> Tuner::isolate(Job& job, std::shared_ptr<Buffer>& buffer) {
  for (const auto& [original, copy] : job.copies)
    if (buffer == original || buffer == copy) return {};
  Result<std::shared_ptr<Buffer>> copy =
      runtime_.pool().acquire(buffer->capacity, BufferUse::Storage);
  if (!copy) return Failure(std::move(copy.error()));
  (*copy)->isSilent = true;
  const uint64_t bytes = std::min(buffer->capacity, (*copy)->capacity);
  runtime_.queue().issue(buffer->canCopyFrom
                             ? Command{Command::Kind::Copy, {buffer, *copy}, 2, bytes}
                             : Command{Command::Kind::Clear, {*copy}, 1, bytes});
  job.copies.emplace_back(buffer, *std::move(copy));
  return {};
}

Result<void> Tuner::prepare(Job& job, Candidate& candidate) {
  Recording& recording = candidate.recording;
  if (candidate.run) {
    Result<void> status = runtime_.beginRecording().and_then(candidate.run);
    recording = runtime_.endRecording();
    if (!status) return status;
  }
  for (Command& command : recording.commands)
    for (size_t i = 0; i < command.buffers.size(); ++i)
      if (command.writes(i) && !std::ranges::contains(recording.made, command.buffers[i]))
        if (Result<void> status = isolate(job, command.buffers[i]); !status) return status;
  for (Command& command : recording.commands)
    for (std::shared_ptr<Buffer>& buffer : command.buffers)
      for (const auto& [original, copy] : job.copies)
        if (buffer == original) buffer = copy;
  runtime_.buildAhead(recording, true);
  return {};
}

std::optional<Search::Times> Tuner::outcomeOf(const Recording& recording, double took) {
  const std::vector<Timing> timings = std::exchange(runtime_.queue().trialled, {});
  if (timings.empty() || !timings.back().isKnown) return std::nullopt;
  for (const Command& command : recording.commands)
    for (const std::shared_ptr<Buffer>& buffer : command.buffers)
      if (runtime_.faultOf(*buffer)) return std::nullopt;
  return Search::Times{timings.front().begin, timings.back().end, took};
}

Tuner::Next Tuner::advance(Job& job, double took, double allowance) {
  if (job.prepared < job.candidates.size()) {
    // That covers the copies of any arrays, and spares a brief program the rivals' shaders.
    if (allowance < kMaxBatchWork) return Next::Later;
    Candidate& candidate = job.candidates[job.prepared++];
    if (!prepare(job, candidate)) candidate.recording = {};
    const size_t commands = candidate.recording.commands.size();
    job.search.add(
        static_cast<uint32_t>(ceilDivide(kMaxTrialCommands, std::max<size_t>(commands, 1))),
        kMaxBatchWork / workOf(candidate.recording));
    return Next::Soon;
  }
  if (job.trial)
    job.search.report(*job.trial, outcomeOf(job.candidates[job.trial->candidate].recording, took));
  job.trial = job.search.next();
  if (!job.trial) {
    if (const std::optional<uint32_t> winner = job.search.winner())
      choose(job.key, job.candidates[*winner].label);
    return Next::Never;
  }
  const std::vector<Command>& commands = job.candidates[job.trial->candidate].recording.commands;
  // A rejected shader would spoil the copies that the other candidates need.
  if (std::ranges::any_of(commands,
                          [](const Command& it) { return it.pipeline && it.pipeline->fault; }))
    return Next::Soon;
  if (workOf(job.candidates[job.trial->candidate].recording) * job.trial->repeats > allowance) {
    job.trial.reset();
    return Next::Later;
  }
  for (uint32_t i = 0; i < job.trial->repeats; ++i)
    for (const Command& command : commands) runtime_.queue().issue(command);
  return Next::Soon;
}

// Such a search might wait for ever, and keep its arrays alive.
void Tuner::dropUnused(double now) {
  for (size_t i = jobs_.size(); i-- > 0;) {
    Job& job = jobs_[i];
    uint32_t& calls = entryOf(job.key).calls;
    if (std::exchange(job.calls, calls) != calls) job.calledAt = now;
    if (now - job.calledAt < kMaxIdleMilliseconds) continue;
    calls = 0; // So that later calls ask again.
    jobs_.erase(jobs_.begin() + static_cast<ptrdiff_t>(i));
  }
}

Tuner::Next Tuner::step(double now, double took, bool isWaiting) {
  if (jobs_.empty()) return Next::Never;
  Queue& queue = runtime_.queue();
  Job job = std::move(jobs_.front()); // Its candidates may ask for searches of their own.
  const Queue::Mode mode = queue.setMode(Queue::Mode::Trial);
  const double before = queue.totalWork();
  const double allowance = isWaiting ? INFINITY : (kShare * (before - ownWork_)) - spent_;
  // A stored choice may have arrived in the meantime.
  const Next next = entryOf(job.key).choice.empty() ? advance(job, took, allowance) : Next::Never;
  queue.setMode(mode);
  const double work = queue.totalWork() - before;
  ownWork_ += work;
  if (!isWaiting) spent_ += work;

  if (next == Next::Never) {
    jobs_.erase(jobs_.begin());
    queue.trialled.clear();
  } else {
    jobs_.front() = std::move(job);
  }
  if (next == Next::Later) dropUnused(now);
  if (jobs_.empty()) return Next::Never;
  return next == Next::Later ? next : Next::Soon;
}

} // namespace gridloom
