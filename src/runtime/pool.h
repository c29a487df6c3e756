// Recycles whole buffers. Slabs would not do: WebGPU forbids one buffer being read-only and
// writable in a dispatch, and does not keep its ranges apart.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/batch.h"
#include "runtime/bind_groups.h"
#include "runtime/faults.h"

namespace gridloom {

struct Buffer {
  Handle handle = 0;
  uint64_t capacity = 0;
  BufferUse use = BufferUse::Storage;
  BatchNumber lastUse = 0;
  bool isZeroed = true;
  Fault fault = nullptr; // If the device could not make it.
  Provenance contents = {};
};

class Pool {
public:
  Pool(Device& device, const DeviceInfo& info, Batch& batch, BindGroups& bindGroups)
      : device_(device), maxBytes_(info.maxArrayBytes), batch_(batch), bindGroups_(bindGroups) {}

  // The buffer comes back to the pool with its last owner. Its capacity is a multiple of 16.
  std::shared_ptr<Buffer> acquire(uint64_t bytes, BufferUse use);
  // Whether the handle is a buffer's. If so, that buffer is never used again.
  bool condemn(Handle handle, const Fault& fault);
  // Releases idle buffers, the longest unused first, until at most `bytes` are left.
  void trim(uint64_t bytes);

  uint64_t liveBytes() const { return liveBytes_; }
  uint64_t pooledBytes() const { return pooledBytes_; }

private:
  void recycle(Buffer& buffer);
  void destroy(Buffer& buffer);

  Device& device_;
  uint64_t maxBytes_;
  Batch& batch_;
  BindGroups& bindGroups_;
  std::vector<std::unique_ptr<Buffer>> buffers_;            // By handle.
  std::unordered_map<uint64_t, std::vector<Buffer*>> idle_; // By capacity and use.
  uint64_t liveBytes_ = 0;
  uint64_t pooledBytes_ = 0;
};

} // namespace gridloom
