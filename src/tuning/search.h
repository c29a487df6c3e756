// Ranks candidates by trials on a clock that may be coarse, late, noisy or wrong.
//
// A trial repeats one candidate until that takes long enough to drown the clock's steps. Candidates
// take turns, so that a GPU that is warming up favours none, and each counts by its best trial.
//
// The host's clock includes the delay of a report and any work that was queued before, but never
// shows less than the truth. So it limits how long trials get, and takes the place of timestamps
// that contradict it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace gridloom {

class Search {
public:
  struct Trial {
    uint32_t candidate;
    uint32_t repeats;
  };
  // In milliseconds.
  struct Times {
    double begin; // These two are the device's.
    double end;
    double onHost; // From before the trial's first command to after its report.
  };

  // The first is the default. So many `safeRepeats` are known to be brief on any device.
  void add(uint32_t maxRepeats, double safeRepeats) {
    candidates_.push_back({maxRepeats, safeRepeats});
  }
  // None when the search is over.
  std::optional<Trial> next() const;
  // With no times, the candidate has failed.
  void report(Trial trial, std::optional<Times> times);
  // None if all have failed.
  std::optional<uint32_t> winner() const;

private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  struct Candidate {
    uint32_t maxRepeats;
    double safeRepeats = 0;
    uint32_t repeats = 1;
    uint32_t samples = 0;
    // The best times of one repeat.
    double onDevice = kNever;
    double onHost = kNever;
    double worstOnHost = 0; // Of its samples.
  };

  bool trustsDevice() const { return hasMeasured_ && !isWrong_; }
  double bestOf(const Candidate& candidate) const;
  uint32_t fastest() const;

  std::vector<Candidate> candidates_;
  double lastEnd_ = -kNever;
  bool hasTicked_ = false;   // The device's clock has shown a time above 0.
  bool hasMeasured_ = false; // It has shown one that is more than rounding.
  bool isWrong_ = false;     // It has shown one that cannot be.
};

} // namespace gridloom
