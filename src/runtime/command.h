#pragma once

#include <memory>
#include <vector>

#include "runtime/buffer.h"
#include "runtime/shaders.h"

namespace gridloom {

// The user's name for some work, in profiles.
using Label = std::shared_ptr<const std::string>;

// One piece of work for the device, with all checks behind it.
struct Command {
  enum class Kind : uint8_t {
    Dispatch, // On all the buffers.
    Clear,    // Of the first `bytes` of the buffer.
    Copy,     // From the first buffer to the second.
    Write,    // By the host, at `toOffset`.
    Read,     // By the host.
    Taint,    // The buffer rests on the last launch that may trap, though that has not bound it.
  };

  Kind kind = Kind::Dispatch;
  std::vector<std::shared_ptr<Buffer>> buffers = {};
  // A bit for each of the first buffers, set if nothing that it held before matters afterwards.
  uint32_t replaced = 0;
  uint64_t bytes = 0;
  uint64_t fromOffset = 0;
  uint64_t toOffset = 0;

  std::shared_ptr<Pipeline> pipeline = nullptr;
  std::vector<uint32_t> words = {};
  std::vector<uint32_t> boundWords = {}; // As for Device::createBindGroup.
  Extent groups = {};
  bool isIndirect = false; // Then the last buffer gives the groups, and is not bound.

  // As `replaced`, for buffers that several commands fill. Only their failures are forgotten.
  uint32_t renewed = 0;

  Work work = {}; // Of a dispatch.
  Label label = nullptr;
  uint32_t draw = 0; // See LaunchOptions.

  static Command clear(std::shared_ptr<Buffer> buffer, uint64_t bytes) {
    return {Kind::Clear, {std::move(buffer)}, 1, bytes};
  }

  bool renews(size_t buffer) const { return buffer < 32 && (renewed >> buffer & 1) != 0; }
  bool replaces(size_t buffer) const { return buffer < 32 && (replaced >> buffer & 1) != 0; }
  bool writes(size_t buffer) const {
    if (kind != Kind::Dispatch) return kind != Kind::Read && buffer + 1 == buffers.size();
    const std::vector<ArrayBinding>& arrays = pipeline->shader->arrays;
    return buffer < arrays.size() && arrays[buffer].isWritten;
  }
};

// Where commands go, and where the buffers come from that only they use.
struct CommandSink {
  FunctionRef<Result<std::shared_ptr<Buffer>>(uint64_t bytes)> acquire;
  FunctionRef<void(const Command&)> issue;
};

} // namespace gridloom
