// Runs commands in order, and keeps track of what each buffer's contents rest on.
#pragma once

#include <string>
#include <vector>

#include "runtime/batch.h"
#include "runtime/bind_groups.h"
#include "runtime/command.h"
#include "support/integers.h"

namespace gridloom {

// When a batch ran, in milliseconds.
struct Timing {
  BatchNumber batch;
  std::string name; // Of its first launch.
  double begin = 0;
  double end = 0;
  bool isKnown = false;
};

class Queue {
public:
  enum class Mode : uint8_t {
    Plain,
    Profile, // Each dispatch is a timed batch.
    Trial,   // Batches are timed, and their failures are no concern of the user's.
  };

  Queue(Device& device, const DeviceInfo& info, BindGroups& bindGroups, Shaders& shaders)
      : device_(device), bindGroups_(bindGroups), shaders_(shaders), batch_(device, info) {}

  Faults faults;
  std::vector<Timing> profiled;
  std::vector<Timing> trialled;

  void issue(const Command& command);
  // Starts the keys of Math.random afresh.
  void seed(uint64_t seed) { random_ = mixHash(mixHash(1, seed), seed); }
  // Call before a replay. See LaunchOptions::draw.
  void forgetDraws() { draws_.clear(); }
  // Call at the end of each of the user's calls. Work on an exposed buffer must not be left
  // waiting.
  void settle();
  // Submits all that is not held.
  void flush() { batch_.flush(); }
  // The host is about to wait for all that has been submitted.
  void expectIdle() { batch_.expectIdle(); }
  BatchNumber openBatch() const { return batch_.number(); }
  // As estimated, of all commands that have gone to the device.
  double totalWork() const { return totalWork_; }
  Mode setMode(Mode mode);

  // Commands wait from `hold` to `resume`, so that a buffer can be made again before any has used
  // it.
  void hold() { isHolding_ = true; }
  void resume();
  bool isHolding() const { return isHolding_; }

  // Shares the buffer with the caller. What an earlier owner left in it is zeroed.
  void expose(Buffer& buffer);
  // Call before the buffer is released.
  void forget(const Buffer& buffer);
  const Provenance& provenanceOf(Buffer& buffer) const;
  void batchTimed(BatchNumber batch, double begin, double end);
  void batchFinished(BatchNumber batch, Fault fault);

private:
  // A launch that goes alone and is timed, since its work is a guess.
  struct Probe {
    BatchNumber batch;
    std::shared_ptr<Pipeline> pipeline;
    double work;
  };

  Command seeded(Command command);
  double tally(double work);
  void execute(const Command& command);
  void encode(const Command& command);
  void dispatch(const Command& command);
  void clear(Buffer& buffer, uint64_t offset, uint64_t bytes);

  Device& device_;
  BindGroups& bindGroups_;
  Shaders& shaders_;
  Batch batch_;
  Mode mode_ = Mode::Plain;
  bool isHolding_ = false;
  bool isDue_ = false;
  std::vector<Command> held_;
  std::vector<Probe> probes_; // Oldest first.
  double totalWork_ = 0;
  uint64_t random_ = 0;         // Counts the launches that draw, from the seed.
  std::vector<uint64_t> draws_; // The key of each draw so far, or 0.
  Provenance lastTrapping_;
  Handle trap_ = 0; // Made when a launch first needs it.
  // Kept so that a dispatch allocates nothing.
  std::vector<Handle> handles_;
  std::vector<uint32_t> words_;
};

} // namespace gridloom
