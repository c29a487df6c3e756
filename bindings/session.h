// The state of one instance of the wasm module, which serves one device.
//
// Functions that TypeScript calls return 0 on failure, and leave the reason for `takeError`. Lists
// of numbers travel through `numbers`, and bytes through `words`.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "library/job.h"
#include "support/handle_table.h"

namespace gridloom {

struct Session {
  std::unique_ptr<Device> device;
  std::optional<Runtime> runtime;
  std::optional<Tuner> tuner;
  std::optional<Library> library;
  HandleTable<Array> arrays;
  HandleTable<std::unique_ptr<Launchable>> kernels;
  HandleTable<std::shared_ptr<Buffer>> reads;
  HandleTable<std::shared_ptr<Callback>> callbacks;
  // See library.cpp.
  std::array<uint32_t, 2> outs{};
  Type wanted;
  std::vector<Operand> captured;
  std::vector<Array> results;
  HandleTable<Log> logs;
  HandleTable<Recording> recordings;
  std::array<double, Kernel::kMaxNumbers> numbers{};
  std::array<uint32_t, kLogWords> words{};
  Error error;

  template <class T> bool accept(const Result<T>& result) {
    if (!result) error = result.error();
    return result.has_value();
  }
  bool accept(const Fault& fault) {
    if (fault) error = *fault;
    return !fault;
  }
};

Session& session();

void openDevice(std::unique_ptr<Device> device, const DeviceInfo& info);

// Returns a handle, and leaves the array's rank and sizes in `numbers`.
uint32_t publish(Result<Array> array);

// TypeScript gives subgroups, halves and packed dot products a bit each.
inline Features featuresFromCode(uint32_t code) {
  return {(code & 1) != 0, (code & 2) != 0, (code & 4) != 0};
}

// TypeScript numbers a type as its scalar plus 256 times its lanes.
inline Type typeFromCode(uint32_t code) {
  return {static_cast<Scalar>(code & 255), static_cast<uint8_t>(code >> 8)};
}

inline uint32_t codeOf(Type type) { return std::to_underlying(type.scalar) + (256U * type.lanes); }

} // namespace gridloom
