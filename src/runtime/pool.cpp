#include "runtime/pool.h"

#include <algorithm>
#include <bit>

#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint64_t kMinCapacity = 256;

uint64_t classOf(uint64_t capacity, BufferUse use) { return capacity + std::to_underlying(use); }

} // namespace

// Four sizes to each doubling, so at most a fifth of a buffer is wasted.
uint64_t capacityFor(uint64_t bytes, const DeviceInfo& info) {
  return std::min(bytes <= kMinCapacity ? kMinCapacity : roundUp(bytes, std::bit_floor(bytes) / 4),
                  info.maxArrayBytes);
}

std::shared_ptr<Buffer> Pool::reuse(uint64_t capacity, BufferUse use) {
  std::vector<Buffer*>& idle = idle_[classOf(capacity, use)];
  if (idle.empty()) return nullptr;
  Buffer* buffer = idle.back();
  idle.pop_back();
  pooledBytes_ -= capacity;
  return share(buffer);
}

std::shared_ptr<Buffer> Pool::create(uint64_t capacity, BufferUse use) {
  return share(
      enter({std::make_unique<Buffer>(device_.createBuffer(capacity, use), capacity, use)}));
}

std::shared_ptr<Buffer> Pool::adopt(const Buffer& description) {
  if (has(description.handle)) return find(description.handle);
  return share(enter({std::make_unique<Buffer>(description), {}, true}));
}

void Pool::remake(Buffer& buffer) {
  Entry entry = std::move(entries_[buffer.handle]);
  device_.release(buffer.handle);
  buffer.handle = device_.createBuffer(buffer.capacity, buffer.use);
  enter(std::move(entry));
}

Buffer* Pool::enter(Entry entry) {
  const Handle handle = entry.buffer->handle;
  if (handle >= entries_.size()) entries_.resize(handle + 1);
  entries_[handle] = std::move(entry);
  return entries_[handle].buffer.get();
}

std::shared_ptr<Buffer> Pool::share(Buffer* buffer) {
  Entry& entry = entries_[buffer->handle];
  liveBytes_ += entry.isForeign ? 0 : buffer->capacity;
  ++liveBuffers_;
  std::shared_ptr<Buffer> shared{buffer, [this](Buffer* released) { recycle(*released); }};
  entry.owners = shared;
  return shared;
}

void Pool::recycle(Buffer& buffer) {
  liveBytes_ -= entries_[buffer.handle].isForeign ? 0 : buffer.capacity;
  --liveBuffers_;
  if (buffer.fault || buffer.isExposed) {
    destroy(buffer);
    return;
  }
  buffer = {.handle = buffer.handle,
            .capacity = buffer.capacity,
            .use = buffer.use,
            .lastUse = buffer.lastUse,
            .isZeroed = false,
            .idleSince = period_};
  pooledBytes_ += buffer.capacity;
  idle_[classOf(buffer.capacity, buffer.use)].push_back(&buffer);
  if (!std::exchange(isTrimDue_, true)) device_.schedule(Chore::TrimIdle);
}

void Pool::destroy(Buffer& buffer) {
  const Handle handle = buffer.handle;
  forget_(buffer);
  device_.release(handle);
  entries_[handle] = {};
}

void Pool::trimIdle() {
  for (auto& [sizeClass, idle] : idle_) {
    // The newest are last.
    const auto fresh = std::ranges::find(idle, period_, &Buffer::idleSince);
    for (Buffer* buffer : std::span(idle.begin(), fresh)) {
      pooledBytes_ -= buffer->capacity;
      destroy(*buffer);
    }
    idle.erase(idle.begin(), fresh);
  }
  ++period_;
  isTrimDue_ = pooledBytes_ != 0;
  if (isTrimDue_) device_.schedule(Chore::TrimIdle);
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
