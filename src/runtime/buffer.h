#pragma once

#include "runtime/faults.h"

namespace gridloom {

struct Buffer {
  // All but the first are placeholders, which work that is kept for later has in place of memory.
  enum class Kind : uint8_t {
    Real,
    Temporary, // Its contents end with the work.
    Result,    // They outlive it.
    Input,     // It stands for whichever buffer each run is given.
  };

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

  Kind kind = Kind::Real;
  std::shared_ptr<Buffer> bound = nullptr; // What a placeholder stands for at present.
};

inline std::shared_ptr<Buffer> placeholder(Buffer::Kind kind, uint64_t capacity) {
  return std::make_shared<Buffer>(Buffer{.capacity = capacity, .kind = kind});
}

inline const std::shared_ptr<Buffer>& resolved(const std::shared_ptr<Buffer>& buffer) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): A copy would cost each launch.
  return buffer->kind == Buffer::Kind::Real ? buffer : buffer->bound;
}

} // namespace gridloom
