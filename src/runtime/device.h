// What the runtime needs from a GPU, in WebGPU's terms.
//
// Commands are recorded and run at `submit`. Nothing here reports failure: the device's owner finds
// out later, and tells the Runtime how each buffer, pipeline and batch went.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "targets/compile.h"

namespace gridloom {

// Names an object of the device. Never 0.
using Handle = uint32_t;
// Batches are numbered from 1.
using BatchNumber = uint32_t;

// The launch words of a batch share one uniform buffer, which the device owns. A copy can go to it.
constexpr uint32_t kLaunchBufferBytes = 64 << 10;
constexpr Handle kLaunchBuffer = 0;

// An indirect launch's threads and groups, which are its first launch words, and then what is
// dispatched.
constexpr uint32_t kIndirectWordBytes = 24;

// The defaults are WebGPU's.
struct DeviceInfo {
  const Target* target = &kWgsl;
  Features features = {};
  uint64_t maxArrayBytes = 128 << 20;
  uint32_t maxArrays = 8;
  uint32_t maxSharedBytes = 16 << 10;
  uint32_t maxThreads = 256; // In a workgroup.
  Extent maxWorkgroup = {256, 256, 64};
  uint32_t maxGroups = 65535; // Along an axis.
  uint32_t launchAlignment = 256;
  uint32_t maxLaunchBytes = kLaunchBufferBytes; // Of one launch's words.
  // Enough to spread the cost of a submit, and few enough that the GPU is not left waiting.
  uint32_t maxBatchCommands = 256;
  // Smaller launches could not fill a GPU with fewer threads, and are not worth a second shader.
  uint32_t minVectorised = 1 << 18;
  // How far live memory may grow within one task, in which no forgotten array can be collected.
  uint64_t maxGrowthBytes = uint64_t{2} << 30;
  bool endsTasks = true;      // Otherwise that limits all live memory.
  bool reportsBuffers = true; // Otherwise making one cannot fail.
  bool runsIr = false;        // Then each Shader that it is given is a whole Program.

  // In a workgroup along one axis.
  uint32_t maxThreadsInRow() const { return std::min(maxThreads, maxWorkgroup[0]); }
};

enum class BufferUse : uint8_t { Storage, Readback };

// What the owner is to call on the Runtime.
enum class Chore : uint8_t {
  EndTask,  // Once the current task is done.
  TrimIdle, // In a few seconds.
  Tune,     // In a task of its own, and again whenever that work has been reported.
};

class Device {
public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // The buffer is zeroed.
  virtual Handle createBuffer(uint64_t bytes, BufferUse use) = 0;
  // `writable` has 1 or 0 for each array. The launch words are bound after those, if there are any.
  virtual Handle createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) = 0;
  // It may be built in the background, beside others. It can be used at once: then that work and
  // all after it waits in the device, and the pipeline is reported before the batch is.
  virtual Handle createPipeline(const std::shared_ptr<const Shader>& shader, Handle layout) = 0;
  // `words` says how much of each buffer to bind. If it is empty, that is all of them.
  virtual Handle createBindGroup(Handle layout, std::span<const Handle> buffers,
                                 std::span<const uint32_t> words) = 0;
  // A buffer must not be in the open batch. Other objects may be.
  virtual void release(Handle handle) = 0;

  // With an `indirect` buffer, the groups are read from it at kIndirectWordBytes.
  virtual void dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                        Handle indirect) = 0;
  virtual void clear(Handle buffer, uint64_t offset, uint64_t bytes) = 0;
  virtual void copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
                    uint64_t bytes) = 0;
  // Asks for the times at which the batch that is about to begin starts and ends.
  virtual void timeBatch() = 0;
  // If there is a `trap` buffer, those of its kTrapWords that the batch has set are reported
  // with their values before the batch is, and zeroed.
  virtual void submit(BatchNumber batch, std::span<const uint32_t> launchWords, Handle trap) = 0;
  // All that has been submitted must be in the GPU's queue when this returns, since the user's own
  // commands may follow.
  virtual void catchUp() {}
  // Hands a buffer to the owner's oldest request to write or read one. That overtakes the open
  // batch.
  virtual void transfer(Handle buffer, uint64_t offset) = 0;
  virtual void schedule(Chore chore) = 0;
};

} // namespace gridloom
