// The state of one instance of the wasm module, which serves one device.
//
// Functions that TypeScript calls return 0 on failure, and leave the reason for `takeError`. Lists
// of numbers travel through `numbers`.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "library/library.h"
#include "support/handle_table.h"

namespace gridloom {

struct Session {
  std::unique_ptr<Device> device;
  std::optional<Runtime> runtime;
  std::optional<Library> library;
  HandleTable<Array> arrays;
  HandleTable<std::unique_ptr<Launchable>> kernels;
  HandleTable<std::shared_ptr<Buffer>> reads;
  std::array<double, Kernel::kMaxParameters * kMaxLanes> numbers{};
  Error error;

  template <class T> bool accept(Result<T>& result) {
    if (!result) error = std::move(result.error());
    return result.has_value();
  }
};

Session& session();

// TypeScript numbers a type as its scalar plus 256 times its lanes.
inline Type typeFromCode(uint32_t code) {
  return {static_cast<Scalar>(code & 255), static_cast<uint8_t>(code >> 8)};
}

} // namespace gridloom
