// The interpreter, made as demanding as WebGPU. It fails the test when one of WebGPU's rules is
// broken, counts what it is asked for, and can be told to fail as devices do: late, and silently.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "runtime/cpu_device.h"
#include "runtime/runtime.h"

namespace gridloom::test {

class StrictDevice : public CpuDevice {
public:
  struct Counts {
    int buffers = 0; // For storage.
    int liveBuffers = 0;
    int layouts = 0;
    int pipelines = 0;
    int bindGroups = 0;
    int dispatches = 0;
    int clears = 0;
    int submits = 0;
    int taskEndRequests = 0;
    int trimRequests = 0;
  };

  explicit StrictDevice(DeviceInfo info) : info_(std::move(info)) {}

  Counts counts;
  // The next object of that kind fails, with this message.
  std::string nextBufferFails;
  std::string nextPipelineFails;
  std::string nextBatchFails;

  // Buffers that would take it past this many bytes fail.
  uint64_t memory = UINT64_MAX;
  // How long a dispatch takes, in milliseconds, and the steps of the clock that times batches.
  std::function<double(const Program&)> costOf = [](const Program&) { return 1.0; };
  double clockStep = 0.065536;
  // The true time for which it has been busy, and that of its longest batch.
  double clock = 0;
  double longestBatch = 0;
  // May change what is reported as a batch's begin and end.
  std::function<void(double&, double&)> distortTimes = [](double&, double&) {};
  // Then launches take their time and compute nothing, so they can be of any size.
  bool skipsLaunches = false;
  // The host's requests to write or read a buffer, oldest first.
  std::deque<std::function<void(std::span<std::byte>)>> visitors;

  // Tells the runtime how everything that it has asked for so far went. False if there was nothing.
  bool report(Runtime& runtime);

  Handle createBuffer(uint64_t bytes, BufferUse use) override;
  Handle createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) override;
  Handle createPipeline(const std::shared_ptr<const Shader>& shader, Handle layout) override;
  Handle createBindGroup(Handle layout, std::span<const Handle> buffers,
                         std::span<const uint32_t> words) override;
  void release(Handle handle) override;
  void dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                Handle indirect) override;
  void clear(Handle buffer, uint64_t offset, uint64_t bytes) override;
  void copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
            uint64_t bytes) override;
  void timeBatch() override { isTimed_ = true; }
  void submit(BatchNumber batch, std::span<const uint32_t> launchWords, Handle trap) override;
  void transfer(Handle buffer, uint64_t offset) override;
  void schedule(Chore chore) override;

protected:
  std::optional<Fault> runElsewhere(const Program& /*program*/, Extent /*groups*/,
                                    std::span<const uint32_t> /*values*/,
                                    std::span<const Handle> /*buffers*/) override {
    return skipsLaunches ? std::optional<Fault>(nullptr) : std::nullopt;
  }

private:
  struct Object {
    uint64_t bytes = 0; // Of a buffer, or of a layout's launch words.
    bool isBuffer = false;
    bool isInvalid = false;
    Handle layout = 0;
    std::vector<uint32_t> entries = {}; // A layout's `writable`, or a bind group's buffers.
    std::shared_ptr<const Program> program = nullptr;
    uint64_t serial = 0; // Handles are reused.
  };

  Handle track(Handle handle, Object object);
  // For the kinds of object that are reported.
  Handle watch(Handle handle, Object object, const std::string& failure);
  const Object& use(Handle handle);

  DeviceInfo info_;
  std::map<Handle, Object> live_;
  uint64_t serial_ = 0;
  uint64_t usedMemory_ = 0;
  std::set<Handle> buffersInBatch_;
  bool batchIsInvalid_ = false;
  bool isTimed_ = false;
  double batchCost_ = 0;
  BatchNumber submitted_ = 0;
  std::vector<std::function<void(Runtime&)>> reports_;
};

} // namespace gridloom::test
