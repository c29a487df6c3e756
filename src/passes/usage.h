// How a kernel uses its arrays, as far as that decides how it can be launched.
#pragma once

#include <vector>

#include "ir/function.h"

namespace gridloom {

struct Usage {
  bool isUsed = false;
  bool isStored = false;
  bool isAtId = false;        // Some access is at g.id.
  bool isStoredAtId = false;  // Some store is.
  bool isOnlyAtId = true;     // Every access is.
  bool isOverwritten = false; // And the first is a store that every thread reaches.
  bool isReadFirst = true;    // No store to any parameter can come before a load.
  bool isAtomic = false;

  // Even an atomic load takes a writable binding.
  bool needsWriting() const { return isStored || (isUsed && isAtomic); }
};

// For each memory.
std::vector<Usage> usageOfMemories(const Function& function);
// For each of the first `count` parameters, over all its parts.
std::vector<Usage> usageOfParameters(const Function& function, size_t count);

} // namespace gridloom
