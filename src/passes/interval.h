// What is known of a number, and how each op changes that.
#pragma once

#include <algorithm>
#include <limits>

#include "ir/ops.h"

namespace gridloom {

// Up to here every whole number is a double.
constexpr double kMaxExact = 0x1p53;
constexpr double kEndless = std::numeric_limits<double>::infinity();

// Rounding never changes the order of two numbers, so ends that are computed as doubles bound what
// JavaScript computes. Only a Number has any of the flags that begin with `may`.
struct Range {
  double lo = -kEndless;
  double hi = kEndless;
  bool mayBeNaN = false;
  bool mayBeFraction = false;
  bool mayBeMinusZero = false;
  bool isSingle = false;  // An f32 holds it exactly, however large it is.
  bool isNonZero = false; // Even if 0 is between the ends.

  static Range of(double value);
  static Range of(Scalar integer) { return {lowest(integer), highest(integer)}; }
  static constexpr Range anyNumber() { return {-kEndless, kEndless, true, true, true}; }

  bool operator==(const Range&) const = default;
  double magnitude() const { return std::max(-lo, hi); }
  // Whether it is a whole number between those two.
  bool within(double least, double most) const {
    return lo >= least && hi <= most && !mayBeNaN && !mayBeFraction;
  }
  bool fits(Scalar integer) const { return within(lowest(integer), highest(integer)); }
  bool isExact() const { return within(-kMaxExact, kMaxExact); }
  bool fitsSingle() const { return !mayBeFraction && (isSingle || magnitude() <= 0x1p24); }
  bool mayBeZero() const { return lo <= 0 && hi >= 0 && !isNonZero; }
  bool mayBeSigned() const { return lo < 0 || mayBeMinusZero; }
};

Range hull(Range a, Range b);

// Of an op on Numbers. An op with one operand ignores `b`.
Range rangeOfNumber(Op op, Range a, Range b);
// Of an op on words, before the result wraps.
Range rangeOfWord(Op op, Range a, Range b);
// Of a comparison or an op on bools, where false is 0 and true is 1.
Range rangeOfTest(Op op, Range a, Range b);

} // namespace gridloom
