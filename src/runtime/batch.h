// Gathers commands into one submit, and their launch words into one upload.
#pragma once

#include <span>
#include <vector>

#include "runtime/device.h"

namespace gridloom {

// Work is estimated as in passes/cost.h. This much takes an H100 about 2 ms, and so a device that
// is 100 times slower well under the 2 s after which Windows resets it.
constexpr double kMaxBatchWork = 0x1p36;
// Of clearing or copying.
constexpr double kWorkPerByte = 16;

class Batch {
public:
  Batch(Device& device, const DeviceInfo& info)
      : device_(device), alignment_(info.launchAlignment / 4), maxCommands_(info.maxBatchCommands) {
  }

  Handle trap = 0; // For the open batch. See Device::submit.

  // Of the batch that is open.
  BatchNumber number() const { return number_; }

  // Makes room for a command with this work and these launch words, which may begin a new batch.
  // Returns their offset in bytes. If the device will change them, they are `isPrivate` to the
  // command.
  uint32_t prepare(double work, std::span<const uint32_t> words = {}, bool isPrivate = false);
  void flush();
  // The device will have run out of work before more comes. Batches then start small, so that it
  // need not wait until the host has encoded a whole one.
  void expectIdle() { commandsSinceIdle_ = 0; }

private:
  Device& device_;
  size_t alignment_; // In words, and a power of two.
  uint32_t maxCommands_;
  BatchNumber number_ = 1;
  uint32_t commands_ = 0;
  // Of earlier batches. The first ones wait for pipelines, and gain nothing by being small.
  uint64_t commandsSinceIdle_ = UINT32_MAX;
  double work_ = 0;
  std::vector<uint32_t> words_ = std::vector<uint32_t>(kLaunchBufferBytes / 4);
  size_t end_ = 0;
  size_t lastOffset_ = 0;
};

} // namespace gridloom
