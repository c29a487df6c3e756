// Gives out buffers within the limits on memory. A device says only later that it had no room for
// one. So while that might happen, the queue is held, and the buffer can be made again before any
// command has used it.
#pragma once

#include "runtime/pool.h"
#include "runtime/queue.h"

namespace gridloom {

class Allocator {
public:
  Allocator(Device& device, const DeviceInfo& info, Queue& queue);

  Pool pool;

  Result<std::shared_ptr<Buffer>> acquire(uint64_t bytes, BufferUse use = BufferUse::Storage);
  // What the device reports of a buffer. True if one that the user cares about has failed for good.
  bool confirm(Handle handle, const Fault& fault);
  // Lets the queue go on, unless a buffer is still in doubt.
  void resumeIfConfirmed();
  void endTask();

private:
  Result<std::shared_ptr<Buffer>> create(uint64_t capacity, BufferUse use);

  Device& device_;
  const DeviceInfo& info_;
  Queue& queue_;
  // As they were when the last task ended.
  uint64_t settledBytes_ = 0;
  uint32_t settledBuffers_ = 0;
  // Those that the queue is held for, which get a second try.
  std::vector<Handle> unconfirmed_;
  // The idle bytes that could still be released to make room for them.
  uint64_t retryBytes_ = 0;
};

} // namespace gridloom
