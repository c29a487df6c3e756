#pragma once

#include "runtime/array.h"

namespace gridloom {

// What a launch promises of an array that it writes.
enum class Fill : uint8_t {
  Unknown,
  Renews, // What the array held does not matter, nor whether that had failed.
  Once,   // That, and it stores each element exactly once and loads none.
};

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
  // In a recording, for each number: the variable that replays take it from, counted from 1, or 0.
  const uint32_t* variables = nullptr;
  Fill fill = Fill::Unknown;
};

} // namespace gridloom
