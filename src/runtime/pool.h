// Recycles whole buffers. Slabs would not do: WebGPU forbids one buffer being read-only and
// writable in a dispatch, and does not keep its ranges apart.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/buffer.h"

namespace gridloom {

// That of a buffer for so many bytes. It is a multiple of 16.
uint64_t capacityFor(uint64_t bytes, const DeviceInfo& info);

class Pool {
public:
  // `forget` hears of each buffer before it is released.
  Pool(Device& device, std::function<void(const Buffer&)> forget)
      : device_(device), forget_(std::move(forget)) {}

  // Each buffer comes back to the pool with its last owner. This one is null if none is idle.
  std::shared_ptr<Buffer> reuse(uint64_t capacity, BufferUse use);
  std::shared_ptr<Buffer> create(uint64_t capacity, BufferUse use);
  // One of the caller's own buffers, or one that was exposed. A handle always gives the same
  // Buffer.
  std::shared_ptr<Buffer> adopt(const Buffer& description);
  // Has the device make a buffer again, which changes its handle.
  void remake(Buffer& buffer);

  bool has(Handle handle) const { return handle < entries_.size() && entries_[handle].buffer; }
  // Null if it is idle.
  std::shared_ptr<Buffer> find(Handle handle) const { return entries_[handle].owners.lock(); }

  // Releases idle buffers, the longest unused first, until at most `bytes` are left.
  void trim(uint64_t bytes);
  // Releases the buffers that have been idle since the last call.
  void trimIdle();

  uint64_t liveBytes() const { return liveBytes_; }
  uint32_t liveBuffers() const { return liveBuffers_; }
  uint64_t pooledBytes() const { return pooledBytes_; }

private:
  struct Entry {
    std::unique_ptr<Buffer> buffer;
    std::weak_ptr<Buffer> owners = {};
    bool isForeign = false;
  };

  Buffer* enter(Entry entry);
  std::shared_ptr<Buffer> share(Buffer* buffer);
  void recycle(Buffer& buffer);
  void destroy(Buffer& buffer);

  Device& device_;
  std::function<void(const Buffer&)> forget_;
  std::vector<Entry> entries_;                              // By handle.
  std::unordered_map<uint64_t, std::vector<Buffer*>> idle_; // By capacity and use.
  uint64_t liveBytes_ = 0;
  uint64_t pooledBytes_ = 0;
  uint32_t liveBuffers_ = 0;
  uint32_t period_ = 0;
  bool isTrimDue_ = false;
};

} // namespace gridloom
