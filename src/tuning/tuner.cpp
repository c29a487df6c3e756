#include "tuning/tuner.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "schedule/plan.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Encoding a trial blocks the page for a few milliseconds at most.
constexpr size_t kMaxTrialCommands = 2048;
// Each contest keeps its arrays alive until its turn has come.
constexpr size_t kMaxContests = 16;
// Of the program's own work. It is half of a tenth, since a rival may be slower than its estimate.
constexpr double kShare = 0.05;
// A search that is waiting for its share ends if its key has had no call for this long.
constexpr double kMaxIdleMilliseconds = 5000;

double workOf(const Tuner::Candidate& candidate) {
  double work = 0;
  for (const Command& command : candidate.commands)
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

std::optional<uint32_t> Tuner::choiceOf(const std::string& key,
                                        std::span<const std::string> labels) {
  const auto chosen = std::ranges::find(labels, entryOf(key).choice);
  return chosen != labels.end() ? std::optional<uint32_t>(chosen - labels.begin()) : std::nullopt;
}

Tuner::Pick Tuner::pick(const std::string& key, std::span<const std::string> labels,
                        uint32_t minCalls) {
  const std::optional<uint32_t> choice = choiceOf(key, labels);
  // The owner fetches its stored choices before its first turn.
  if (isEnabled && !std::exchange(isInUse_, true)) device_.schedule(Chore::Tune);
  return {choice.value_or(0),
          isEnabled && ++entryOf(key).calls == minCalls && !choice && labels.size() > 1};
}

void Tuner::search(std::string key, std::vector<Candidate> candidates) {
  if (contests_.size() == kMaxContests) {
    entryOf(key).calls = 0; // So that later calls ask again.
    return;
  }
  contests_.push_back({std::move(key), std::move(candidates)});
  device_.schedule(Chore::Tune);
}

Result<void> Tuner::isolate(Contest& contest, std::shared_ptr<Buffer>& buffer) {
  for (const auto& [original, copy] : contest.copies)
    if (buffer == original || buffer == copy) return {};
  Result<std::shared_ptr<Buffer>> copy = runtime_.allocator.acquire(buffer->capacity);
  if (!copy) return Failure(std::move(copy.error()));
  (*copy)->isSilent = true;
  const uint64_t bytes = std::min(buffer->capacity, (*copy)->capacity);
  runtime_.queue.issue(buffer->canCopyFrom ? Command{Command::Kind::Copy, {buffer, *copy}, 2, bytes}
                                           : Command{Command::Kind::Clear, {*copy}, 1, bytes});
  contest.copies.emplace_back(buffer, *std::move(copy));
  return {};
}

Result<void> Tuner::prepare(Contest& contest, Candidate& candidate) {
  if (!candidate.run) return {};
  Schedule schedule(runtime_);
  if (Result<void> status = candidate.run(schedule); !status) return status;
  // The placeholders and variables of a recording stand for nothing here.
  for (Step& step : schedule.steps) std::ranges::fill(step.variables, 0);
  for (std::shared_ptr<Buffer>& buffer : schedule.buffers)
    if (buffer->kind != Buffer::Kind::Real)
      buffer = placeholder(Buffer::Kind::Temporary, buffer->capacity);

  std::vector<std::shared_ptr<Buffer>> own;
  const auto acquire = [&](uint64_t bytes) {
    Result<std::shared_ptr<Buffer>> buffer = runtime_.allocator.acquire(bytes);
    if (buffer) own.emplace_back(*buffer)->isSilent = true;
    return buffer;
  };
  const auto keep = [&](const Command& command) { candidate.commands.push_back(command); };
  Result<void> status = Plan::of(schedule, Plan::Building::Later).and_then([&](Plan&& plan) {
    return plan.run(runtime_.launcher, {}, {acquire, keep});
  });
  for (Command& command : candidate.commands)
    for (size_t i = 0; status && i < command.buffers.size(); ++i)
      if (command.writes(i) && !std::ranges::contains(own, command.buffers[i]))
        status = isolate(contest, command.buffers[i]);
  if (!status) return status;
  for (Command& command : candidate.commands) {
    for (std::shared_ptr<Buffer>& buffer : command.buffers)
      for (const auto& [original, copy] : contest.copies)
        if (buffer == original) buffer = copy;
    if (command.pipeline) runtime_.shaders.begin(*command.pipeline);
  }
  return {};
}

std::optional<Search::Times> Tuner::outcomeOf(const Candidate& candidate, double took) {
  const std::vector<Timing> timings = std::exchange(runtime_.queue.trialled, {});
  if (timings.empty() || !timings.back().isKnown) return std::nullopt;
  for (const Command& command : candidate.commands)
    for (const std::shared_ptr<Buffer>& buffer : command.buffers)
      if (runtime_.faultOf(*buffer)) return std::nullopt;
  return Search::Times{timings.front().begin, timings.back().end, took};
}

Tuner::Next Tuner::advance(Contest& contest, double took, double allowance) {
  if (contest.prepared < contest.candidates.size()) {
    // That covers the copies of any arrays, and spares a brief program the rivals' shaders.
    if (allowance < kMaxBatchWork) return Next::Later;
    Candidate& candidate = contest.candidates[contest.prepared++];
    if (!prepare(contest, candidate)) candidate.commands.clear();
    const size_t commands = candidate.commands.size();
    contest.search.add(
        static_cast<uint32_t>(ceilDivide(kMaxTrialCommands, std::max<size_t>(commands, 1))),
        kMaxBatchWork / workOf(candidate));
    return Next::Soon;
  }
  if (contest.trial)
    contest.search.report(*contest.trial,
                          outcomeOf(contest.candidates[contest.trial->candidate], took));
  contest.trial = contest.search.next();
  if (!contest.trial) {
    if (const std::optional<uint32_t> winner = contest.search.winner())
      choose(contest.key, contest.candidates[*winner].label);
    return Next::Never;
  }
  const std::vector<Command>& commands = contest.candidates[contest.trial->candidate].commands;
  // A rejected shader would spoil the copies that the other candidates need.
  if (std::ranges::any_of(commands,
                          [](const Command& it) { return it.pipeline && it.pipeline->fault; }))
    return Next::Soon;
  if (workOf(contest.candidates[contest.trial->candidate]) * contest.trial->repeats > allowance) {
    contest.trial.reset();
    return Next::Later;
  }
  for (uint32_t i = 0; i < contest.trial->repeats; ++i)
    for (const Command& command : commands) runtime_.queue.issue(command);
  return Next::Soon;
}

// Such a search might wait for ever, and keep its arrays alive.
void Tuner::dropUnused(double now) {
  for (size_t i = contests_.size(); i-- > 0;) {
    Contest& contest = contests_[i];
    uint32_t& calls = entryOf(contest.key).calls;
    if (std::exchange(contest.calls, calls) != calls) contest.calledAt = now;
    if (now - contest.calledAt < kMaxIdleMilliseconds) continue;
    calls = 0; // So that later calls ask again.
    contests_.erase(contests_.begin() + static_cast<ptrdiff_t>(i));
  }
}

Tuner::Next Tuner::step(double now, double took, bool isWaiting) {
  if (contests_.empty()) return Next::Never;
  Queue& queue = runtime_.queue;
  Contest contest =
      std::move(contests_.front()); // Its candidates may ask for searches of their own.
  const Queue::Mode mode = queue.setMode(Queue::Mode::Trial);
  const double before = queue.totalWork();
  const double allowance = isWaiting ? INFINITY : (kShare * (before - ownWork_)) - spent_;
  // A stored choice may have arrived in the meantime.
  const bool isSettled =
      std::ranges::contains(contest.candidates, entryOf(contest.key).choice, &Candidate::label);
  const Next next = isSettled ? Next::Never : advance(contest, took, allowance);
  queue.setMode(mode);
  const double work = queue.totalWork() - before;
  ownWork_ += work;
  if (!isWaiting) spent_ += work;

  if (next == Next::Never) {
    contests_.erase(contests_.begin());
    queue.trialled.clear();
  } else {
    contests_.front() = std::move(contest);
  }
  if (next == Next::Later) dropUnused(now);
  if (contests_.empty()) return Next::Never;
  return next == Next::Later ? next : Next::Soon;
}

} // namespace gridloom
