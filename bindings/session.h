// The state of one instance of the wasm module, which serves one device.
//
// Functions that TypeScript calls return 0 on failure, and leave the reason for `takeError`. Lists
// of numbers travel through `numbers`, and bytes through `words`.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "graph/recorder.h"
#include "support/handle_table.h"

namespace gridloom {

struct Session {
  std::unique_ptr<Device> device;
  std::optional<Runtime> runtime;
  std::optional<Tuner> tuner;
  std::optional<Library> library;
  std::optional<Recorder> recorder;
  HandleTable<Array> arrays;
  HandleTable<std::shared_ptr<Launchable>> kernels;
  HandleTable<std::shared_ptr<Buffer>> reads;
  HandleTable<std::shared_ptr<Callback>> callbacks;
  HandleTable<Log> logs;
  HandleTable<std::shared_ptr<Recording>> recordings;
  HandleTable<std::vector<std::shared_ptr<Pipeline>>> builds;
  std::array<double, Kernel::kMaxNumbers> numbers{};
  // While a function is recorded: for each of the numbers, as Argument::variables.
  std::array<uint32_t, Kernel::kMaxNumbers> variables{};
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

// An array is described in `numbers` by its handle, its type, its rank and its sizes.
constexpr uint32_t kNumbersPerArray = 3 + kMaxRank;
// Returns a new handle, and describes the array as the one at that place in a list.
uint32_t publish(Result<Array> array, uint32_t place = 0);

// What `launch` returns for a launch that has a log.
constexpr uint32_t kHasLog = 2;

// The features, by their bits in the code that TypeScript gives.
constexpr std::array kFeatureNames{"subgroups", "f16", "packedDot", "matrices"};

inline Features featuresFromCode(uint32_t code) {
  return {(code & 1) != 0, (code & 2) != 0, (code & 4) != 0};
}

} // namespace gridloom
