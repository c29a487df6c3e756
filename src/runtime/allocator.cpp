#include "runtime/allocator.h"

#include <algorithm>

namespace gridloom {
namespace {

// Idle buffers may hold this much, or as much as the live ones do.
constexpr uint64_t kIdleAllowance = 256 << 20;
// With less than this to give back, a second try at a buffer is not worth holding the queue for.
constexpr uint64_t kMinRetryBytes = 1 << 20;
// A few huge arrays are no sign of a loop that forgets to dispose, and very many small ones are.
constexpr uint32_t kFewBuffers = 16;
constexpr uint32_t kMaxNewBuffers = 1 << 16;

} // namespace

Allocator::Allocator(Device& device, const DeviceInfo& info, Queue& queue)
    : pool(device,
           [this](const Buffer& buffer) {
             queue_.forget(buffer);
             // The device says nothing more of a buffer that is gone.
             if (std::erase(unconfirmed_, buffer.handle) != 0) device_.schedule(Chore::EndTask);
           }),
      device_(device), info_(info), queue_(queue) {}

Result<std::shared_ptr<Buffer>> Allocator::acquire(uint64_t bytes, BufferUse use) {
  const uint64_t capacity = capacityFor(bytes, info_);
  Result<std::shared_ptr<Buffer>> buffer = pool.reuse(capacity, use);
  if (!*buffer && retryBytes_ == 0) {
    // Held commands keep their buffers alive. No second try is left, so run them to free those.
    queue_.resume();
    buffer = pool.reuse(capacity, use);
  }
  if (!*buffer) buffer = create(capacity, use);
  if (buffer) (*buffer)->usedBytes = bytes;
  return buffer;
}

Result<std::shared_ptr<Buffer>> Allocator::create(uint64_t capacity, BufferUse use) {
  const uint32_t buffers = pool.liveBuffers();
  const uint64_t bytes = pool.liveBytes();
  if (buffers >= settledBuffers_ + kMaxNewBuffers ||
      (buffers >= settledBuffers_ + kFewBuffers &&
       bytes + capacity > settledBytes_ + info_.maxGrowthBytes))
    return failure(code::kOutOfMemory,
                   {buffers - settledBuffers_, " arrays of ",
                    bytes - std::min(settledBytes_, bytes), " bytes in all were made",
                    info_.endsTasks ? " with no await between them," : "",
                    " and not disposed of. Call dispose() or use gpu.scope(). ",
                    info_.endsTasks ? "If all are needed, await gpu.sync() now and then."
                                    : "The CPU back end has no room for more."});
  device_.schedule(Chore::EndTask);
  pool.trim(std::max(kIdleAllowance, bytes));

  if (queue_.isHolding()) {
    retryBytes_ -= std::min(retryBytes_, capacity);
  } else {
    unconfirmed_.clear();
    retryBytes_ = pool.pooledBytes();
    if (retryBytes_ >= kMinRetryBytes && info_.reportsBuffers) queue_.hold();
  }
  std::shared_ptr<Buffer> buffer = pool.create(capacity, use);
  if (queue_.isHolding()) unconfirmed_.push_back(buffer->handle);
  return buffer;
}

bool Allocator::confirm(Handle handle, const Fault& fault) {
  const bool mayRetry = std::erase(unconfirmed_, handle) != 0 && queue_.isHolding();
  const std::shared_ptr<Buffer> failed = fault ? pool.find(handle) : nullptr;
  if (fault) pool.trim(0); // It may be idle itself, and memory is evidently short.
  if (failed && mayRetry) pool.remake(*failed);
  else if (failed) failed->fault = fault;
  resumeIfConfirmed();
  return failed && !mayRetry && !failed->isSilent;
}

void Allocator::resumeIfConfirmed() {
  if (unconfirmed_.empty()) queue_.resume();
}

void Allocator::endTask() {
  resumeIfConfirmed();
  settledBytes_ = pool.liveBytes();
  settledBuffers_ = pool.liveBuffers();
}

} // namespace gridloom
