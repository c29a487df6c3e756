#include "tuning/search.h"

#include <algorithm>
#include <cmath>

namespace gridloom {
namespace {

constexpr double kTrialMilliseconds = 8;
// No trial is lengthened beyond this by the host's clock, which in Firefox has steps of 100 ms.
constexpr double kMaxTrialMilliseconds = 400;
constexpr double kTickMilliseconds = 0.065536; // Of Chrome's timestamps.
constexpr uint32_t kSamples = 4;
// A rival has to be this much quicker than the default, or noise would decide.
constexpr double kMargin = 1.03;

} // namespace

double Search::bestOf(const Candidate& candidate) const {
  return trustsDevice() ? candidate.onDevice : candidate.onHost;
}

uint32_t Search::fastest() const {
  uint32_t fastest = 0;
  for (uint32_t i = 1; i < candidates_.size(); ++i)
    if (bestOf(candidates_[i]) < bestOf(candidates_[fastest])) fastest = i;
  return fastest;
}

std::optional<Search::Trial> Search::next() const {
  if (candidates_.empty()) return std::nullopt;
  const double least = bestOf(candidates_[fastest()]);
  std::optional<Trial> trial;
  uint32_t fewest = kSamples;
  for (uint32_t i = 0; i < candidates_.size(); ++i) {
    const Candidate& candidate = candidates_[i];
    const bool isHopeless = candidate.samples >= 2 && bestOf(candidate) > 2 * least;
    if (candidate.samples >= fewest || isHopeless) continue;
    fewest = candidate.samples;
    trial = {i, candidate.repeats};
  }
  return trial;
}

void Search::report(Trial trial, std::optional<Times> times) {
  Candidate& candidate = candidates_[trial.candidate];
  if (!times) {
    candidate = {.maxRepeats = 0, .samples = kSamples};
    return;
  }
  const auto [begin, end, onHost] = *times;
  const double onDevice = end - begin;
  // Either clock may have been rounded by a millisecond.
  const bool isPossible = begin >= lastEnd_ - 1 && onDevice >= 0 && onDevice <= (2 * onHost) + 2;
  lastEnd_ = end;
  isWrong_ |= !isPossible;
  hasTicked_ |= onDevice > 0;
  candidate.onHost = std::min(candidate.onHost, onHost / trial.repeats);

  const double time = hasTicked_ && !isWrong_ ? onDevice : onHost;
  const double safeGrowth =
      std::max(kMaxTrialMilliseconds / onHost, candidate.safeRepeats / trial.repeats);
  const double growth = std::min({kTrialMilliseconds / time, safeGrowth, 16.});
  if (growth > 2 && candidate.repeats < candidate.maxRepeats) {
    candidate.repeats =
        std::min(candidate.maxRepeats, static_cast<uint32_t>(candidate.repeats * growth));
    // Shorter trials no longer count.
    candidate.samples = 0;
    candidate.onDevice = kNever;
    candidate.worstOnHost = 0;
    return;
  }
  ++candidate.samples;
  candidate.worstOnHost = std::max(candidate.worstOnHost, onHost / trial.repeats);
  // Behind a long queue, trials may stay short. The default gets the benefit of their rounding.
  const bool isMeasured = onDevice >= 4 * kTickMilliseconds;
  hasMeasured_ |= isMeasured;
  if (!isMeasured && trial.candidate != 0) return;
  const double doubt = trial.candidate == 0 ? 0 : kTickMilliseconds;
  candidate.onDevice = std::min(candidate.onDevice, (onDevice + doubt) / trial.repeats);
}

std::optional<uint32_t> Search::winner() const {
  if (candidates_.empty()) return std::nullopt;
  const uint32_t index = fastest();
  const Candidate& rival = candidates_[index];
  if (rival.onHost == kNever) return std::nullopt;
  const Candidate& first = candidates_[0];
  if (first.onHost == kNever) return index;
  // The host's clock is so noisy that by it, a rival has to win every time.
  const double time = trustsDevice() ? rival.onDevice : rival.worstOnHost;
  const bool wins = time * kMargin < bestOf(first) && rival.onHost < 2 * first.onHost;
  return wins ? index : 0;
}

} // namespace gridloom
