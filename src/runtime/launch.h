// What a launch is given, and the checks that need no device.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/argument.h"
#include "runtime/command.h"

namespace gridloom {

struct LaunchSize {
  // Elements are threads that were given as the shape of an array.
  enum class Unit : uint8_t { Implied, Threads, Groups, Elements };

  Unit unit = Unit::Implied;
  uint32_t axes = 1;
  std::array<double, 3> counts = {1, 1, 1};
  // Then one more argument follows the kernel's, and has the counts. See kIndirectWordBytes.
  bool isIndirect = false;

  static LaunchSize groups(double count) { return {Unit::Groups, 1, {count, 1, 1}}; }
  static LaunchSize threads(double count) { return {Unit::Threads, 1, {count, 1, 1}}; }
};

struct LaunchOptions {
  LaunchSize size = {};
  Label label = nullptr;
  // In a replay, launches with the same number here, if it is not 0, draw the same random numbers.
  uint32_t draw = 0;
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
Result<void> checkLimits(const Kernel& kernel, const Shader& shader, const DeviceInfo& info);
Result<Geometry> geometryOf(const Kernel& kernel, const LaunchSize& size, Extent workgroup,
                            const DeviceInfo& info);
// That each array has as many axes as the kernel gives indices to its `get` and `set`.
Result<void> checkRanks(const Kernel& kernel, const Analysis& analysis,
                        std::span<const Argument> arguments);
Result<void> checkWholeGroups(const Kernel& kernel, const Analysis& analysis,
                              const LaunchSize& size, const Geometry& geometry);
// Refuses threads that are the shape of the result, which would give g.x its first axis.
Result<void> checkOrder(const Kernel& kernel, const Analysis& analysis,
                        std::span<const Argument> arguments, const LaunchSize& size);
// One thread for each element of the array that the kernel stores to.
Result<LaunchSize> impliedSize(const Kernel& kernel, const Analysis& analysis,
                               std::span<const Argument> arguments);
// A word that the arguments give, before anything is derived from it.
double valueOf(LaunchWord word, std::span<const Argument> arguments);
// `threads` are as the kernel's text sees them, if the host knows.
Work workOf(const Cost& cost, std::span<const Argument> arguments, std::optional<Extent> threads);
// Fills `words` with the values that the shader reads.
Result<void> packWords(const Kernel& kernel, const Shader& shader,
                       std::span<const Argument> arguments, const Geometry& geometry,
                       std::vector<uint32_t>& words);

} // namespace gridloom
