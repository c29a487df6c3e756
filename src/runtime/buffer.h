#pragma once

#include "runtime/faults.h"

namespace gridloom {

struct Buffer {
  Handle handle = 0;
  uint64_t capacity = 0;
  BufferUse use = BufferUse::Storage;
  uint64_t usedBytes = 0; // The rest may be left from an earlier owner.
  BatchNumber lastUse = 0;
  bool isZeroed = true;
  // The caller has it too, and may submit work on it at any time.
  bool isExposed = false;
  // One of the caller's own may lack these uses.
  bool canCopyFrom = true;
  bool canCopyTo = true;
  bool isSilent = false; // Its failure is no concern of the user's.
  // Clearing waits for the first use, which often overwrites all of it.
  uint64_t bytesToClear = 0;
  uint32_t idleSince = 0; // The pool's period.
  Fault fault = nullptr;  // If the device could not make it.
  Provenance contents = {};
};

} // namespace gridloom
