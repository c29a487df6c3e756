// Launches that have been checked and are kept, to be optimised and run later. Their new arrays
// have placeholders for buffers.
#pragma once

#include <unordered_map>

#include "runtime/runtime.h"

namespace gridloom {

// A launch with its own copy of its arguments, or the clearing of one array.
struct Step {
  struct Operand {
    Array array;              // It has no buffer if the parameter is a value.
    uint32_t buffer = 0;      // Its place in Schedule::buffers.
    uint32_t firstNumber = 0; // Of a value.
    Fill fill = Fill::Unknown;
  };

  std::shared_ptr<Launchable> launchable = nullptr;
  LaunchOptions options = {};
  Checked checked = {};
  std::vector<Operand> operands = {};
  std::vector<double> numbers = {};
  std::vector<uint32_t> variables = {}; // For each number. See Argument.

  // They point into the step.
  void listArguments(std::vector<Argument>& arguments) const;
  Result<void> sendTo(Stream& stream) const;
  Usage usageOf(size_t operand) const;
  // Whether it writes all of the operand's buffer, and does not read that through the operand.
  bool overwrites(size_t operand) const;
  uint32_t threads() const { return volumeOf(checked.geometry.threads); }
};

// The steps that first and last use a buffer. A result is in use to the end.
struct Lifetime {
  uint32_t first = kNoId;
  uint32_t last = 0;
};

class Schedule : public Stream {
public:
  explicit Schedule(Runtime& runtime) : runtime(runtime) {}

  Runtime& runtime;
  std::vector<Step> steps;
  std::vector<std::shared_ptr<Buffer>> buffers; // Each that a step names, once.

  Result<Array> allocate(Type type, const Shape& shape) override;
  void clear(const Array& array) override;
  Result<void> launch(const std::shared_ptr<Launchable>& launchable,
                      std::span<const Argument> arguments, const LaunchOptions& options) override;

  // By buffer.
  std::vector<Lifetime> lifetimes() const;

private:
  uint32_t placeOf(const std::shared_ptr<Buffer>& buffer);

  std::unordered_map<const Buffer*, uint32_t> places_;
};

// The error for something that only a device can do.
Failure cannotRecord(std::string_view what);

// Drops the steps whose results nobody can see.
void removeDeadSteps(Schedule& schedule);

} // namespace gridloom
