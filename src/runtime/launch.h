// What a launch is given, and the checks that need no device.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/array.h"
#include "runtime/device.h"

namespace gridloom {

// For a parameter that is not a constant: an array, or a value's numbers.
struct Argument {
  Argument(const Array& array) : array(&array) {}
  Argument(double value) : lanes{value} {}
  Argument(std::array<double, kMaxLanes> lanes) : lanes(lanes) {}
  explicit Argument(const double* numbers) : elsewhere(numbers) {}

  double operator[](size_t i) const { return elsewhere != nullptr ? elsewhere[i] : lanes[i]; }

  const Array* array = nullptr;
  const double* elsewhere = nullptr;
  std::array<double, kMaxLanes> lanes{};
  bool isRenewed = false; // What the array held does not matter, nor whether that had failed.
};

struct LaunchSize {
  // Elements are threads that were given as the shape of an array.
  enum class Unit : uint8_t { Implied, Threads, Groups, Elements };

  Unit unit = Unit::Implied;
  uint32_t axes = 1;
  std::array<double, 3> counts = {1, 1, 1};
  const Array* indirect = nullptr; // In place of the counts. See kIndirectWordBytes.

  static LaunchSize groups(double count) { return {Unit::Groups, 1, {count, 1, 1}}; }
  static LaunchSize threads(double count) { return {Unit::Threads, 1, {count, 1, 1}}; }
};

// A launch size worked out for one workgroup.
struct Geometry {
  Extent threads;
  Extent groups;
  Extent dispatched;
  Grid grid;
  uint32_t elements = 0; // See LaunchWord.
};

Result<void> checkValue(const Parameter& parameter, const Argument& argument);
Result<void> checkArguments(const Kernel& kernel, std::span<const Argument> arguments);
Result<void> checkLimits(const Kernel& kernel, const Program& program, const DeviceInfo& info);
Result<Geometry> geometryOf(const Kernel& kernel, const LaunchSize& size, Extent workgroup,
                            const DeviceInfo& info);
Result<void> checkWholeGroups(const Kernel& kernel, const Program& program, const LaunchSize& size,
                              const Geometry& geometry);
// Refuses threads that are the shape of the result, which would give g.x its first axis.
Result<void> checkOrder(const Kernel& kernel, const Program& program,
                        std::span<const Argument> arguments, const LaunchSize& size);
// One thread for each element of the array that the kernel stores to.
Result<LaunchSize> impliedSize(const Kernel& kernel, const Program& program,
                               std::span<const Argument> arguments);
// A word that the arguments give, before anything is derived from it.
double valueOf(LaunchWord word, std::span<const Argument> arguments);
// `threads` are as the kernel's text sees them, if the host
// knows.
Work workOf(const Program& program, std::span<const Argument> arguments,
            std::optional<Extent> threads);
// A word of a launch value, from the number that it is of.
uint32_t scalarWord(const Parameter& parameter, LaunchWord word, double number);
// Fills `words` with the values that the program reads.
Result<void> packWords(const Kernel& kernel, const Program& program,
                       std::span<const Argument> arguments, const Geometry& geometry,
                       std::vector<uint32_t>& words);

} // namespace gridloom
