// The meaning of each op in ops.def, as code that can be inlined.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "ir/minifloat.h"
#include "ir/ops.h"

namespace gridloom::meanings {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

inline uint32_t wordOf(double a) { return encode(Scalar::U32, a); }
inline uint64_t lowBits(Integer a, int width) {
  return static_cast<uint64_t>(a) & UINT64_MAX >> (64 - width);
}

// Two u64 values can overflow an Integer.
inline Integer product(Integer a, Integer b) {
  __extension__ using Bits = unsigned __int128;
  return static_cast<Integer>(static_cast<Bits>(a) * static_cast<Bits>(b));
}

inline uint64_t reversed(Integer a, int width) {
  uint64_t result = 0;
  for (int bit = 0; bit < width; ++bit) result = (2 * result) + (lowBits(a, width) >> bit & 1);
  return result;
}

template <class Byte> int dotOfBytes(Integer a, Integer b) {
  int sum = 0;
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<Byte>(lowBits(a, 32) >> shift) * static_cast<Byte>(lowBits(b, 32) >> shift);
  return sum;
}

// By a series with only positive terms. The C library's erf would add 2 KB to the download.
inline double errorFunction(double a) {
  if (std::abs(a) > 6) return std::copysign(1, a);
  double sum = a;
  double term = a;
  for (int k = 3; k < 256; k += 2) sum += term *= 2 * a * a / k;
  return 2 * std::numbers::inv_sqrtpi * std::exp(-a * a) * sum;
}

inline double jsMin(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return kNaN;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

// The C library's may be a step off for a cube.
inline double cubeRoot(double a) {
  const double near = std::copysign(std::floor(std::cbrt(std::abs(a)) + 0.5), a);
  return near * near * near == a ? near : std::cbrt(a);
}

inline double jsRound(double a) {
  const double below = std::floor(a);
  return std::copysign(a - below >= 0.5 ? below + 1 : below, a);
}

inline double jsPow(double a, double b) {
  return std::abs(a) == 1 && !std::isfinite(b) ? kNaN : std::pow(a, b);
}

struct None {};

template <Op> struct Meaning;

#define NONE None()
#define FOLD(...)
#define OP(op, name, operands, typing, accepts, effect, floats, integers)                          \
  template <> struct Meaning<Op::op> {                                                             \
    static auto onFloats([[maybe_unused]] double a, [[maybe_unused]] double b,                     \
                         [[maybe_unused]] double c) {                                              \
      return floats;                                                                               \
    }                                                                                              \
    template <class Wide>                                                                          \
    static auto onIntegers([[maybe_unused]] Wide a, [[maybe_unused]] Wide b,                       \
                           [[maybe_unused]] int n) {                                               \
      return integers;                                                                             \
    }                                                                                              \
  };
#include "ir/ops.def"
#undef OP
#undef FOLD
#undef NONE

} // namespace gridloom::meanings
