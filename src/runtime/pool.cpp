#include "runtime/pool.h"

#include <algorithm>
#include <bit>

#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint64_t kMinCapacity = 256;
// Idle buffers may hold this much, or as much as the live ones do.
constexpr uint64_t kIdleAllowance = 256 << 20;

// Four sizes to each doubling, so at most a fifth of a buffer is wasted.
uint64_t capacityFor(uint64_t bytes) {
  return bytes <= kMinCapacity ? kMinCapacity : roundUp(bytes, std::bit_floor(bytes) / 4);
}

uint64_t classOf(uint64_t capacity, BufferUse use) { return capacity + std::to_underlying(use); }

} // namespace

std::shared_ptr<Buffer> Pool::acquire(uint64_t bytes, BufferUse use) {
  const uint64_t capacity = std::min(capacityFor(bytes), maxBytes_);
  Buffer* buffer = nullptr;
  if (std::vector<Buffer*>& idle = idle_[classOf(capacity, use)]; !idle.empty()) {
    buffer = idle.back();
    idle.pop_back();
    pooledBytes_ -= capacity;
  } else {
    trim(std::max(kIdleAllowance, liveBytes_));
    const Handle handle = device_.createBuffer(capacity, use);
    if (handle >= buffers_.size()) buffers_.resize(handle + 1);
    buffers_[handle] = std::make_unique<Buffer>(handle, capacity, use);
    buffer = buffers_[handle].get();
  }
  liveBytes_ += capacity;
  return {buffer, [this](Buffer* released) { recycle(*released); }};
}

void Pool::recycle(Buffer& buffer) {
  liveBytes_ -= buffer.capacity;
  buffer.isZeroed = false;
  buffer.contents = {};
  if (buffer.fault) {
    destroy(buffer);
    return;
  }
  pooledBytes_ += buffer.capacity;
  idle_[classOf(buffer.capacity, buffer.use)].push_back(&buffer);
}

void Pool::destroy(Buffer& buffer) {
  if (buffer.lastUse == batch_.number()) batch_.flush();
  bindGroups_.forget(buffer.handle);
  device_.release(buffer.handle);
  buffers_[buffer.handle].reset();
}

bool Pool::condemn(Handle handle, const Fault& fault) {
  if (handle >= buffers_.size() || !buffers_[handle]) return false;
  buffers_[handle]->fault = fault;
  trim(0); // It may be idle, and memory is evidently short.
  return true;
}

void Pool::trim(uint64_t bytes) {
  while (pooledBytes_ > bytes) {
    std::vector<Buffer*>* oldest = nullptr;
    for (auto& [sizeClass, idle] : idle_)
      if (!idle.empty() && (oldest == nullptr || idle[0]->lastUse < (*oldest)[0]->lastUse))
        oldest = &idle;
    if (oldest == nullptr) return;
    Buffer& buffer = *oldest->front();
    oldest->erase(oldest->begin());
    pooledBytes_ -= buffer.capacity;
    destroy(buffer);
  }
}

} // namespace gridloom
