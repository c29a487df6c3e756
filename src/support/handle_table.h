#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gridloom {

// Owns items under small integers, which are never 0 and are reused.
template <class T> class HandleTable {
public:
  uint32_t add(T item) {
    if (free_.empty()) {
      items_.push_back(std::move(item));
      return static_cast<uint32_t>(items_.size());
    }
    const uint32_t handle = free_.back();
    free_.pop_back();
    (*this)[handle] = std::move(item);
    return handle;
  }

  T take(uint32_t handle) {
    free_.push_back(handle);
    return std::exchange((*this)[handle], T{});
  }

  T& operator[](uint32_t handle) { return items_[handle - 1]; }
  // Those that have been taken are empty.
  std::span<T> all() { return items_; }

private:
  std::vector<T> items_;
  std::vector<uint32_t> free_;
};

} // namespace gridloom
