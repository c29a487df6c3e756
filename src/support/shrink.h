#pragma once

#include <cstddef>
#include <vector>

namespace gridloom {

// Drops the items from `size` on. `resize` would also bring the code to grow, for each type.
template <class T> void shrink(std::vector<T>& items, size_t size) {
  while (items.size() > size) items.pop_back();
}

} // namespace gridloom
