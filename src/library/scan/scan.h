// What combines elements in their order. Totals of chunks come first, then a scan of those, then
// the chunks again, so no workgroup ever waits for another.
#pragma once

#include "library/reduce/reduce.h"

namespace gridloom {

// An associative function and the value that goes before the first element. With no callback, a
// sum.
struct Fold {
  static constexpr std::array<double, size_t{2} * kMaxLanes> kZeros{};

  Callback* callback = nullptr;
  Argument first{kZeros.data()};
  Type state = kVoid;  // What it combines. By default what sums of the array's type are taken in.
  bool isHeld = false; // A result that does not fit rejects the read.
};

Array reduce(Job& job, const Array& x, Fold fold, const Axes& axes = {});
// With no axis, of all the elements in a row.
Array scan(Job& job, const Array& x, Fold fold, std::optional<double> axis = {},
           bool isExclusive = false);
// `x` is plain.
void scanInto(Job& job, const Array& x, Lines lines, const Fold& fold, bool isExclusive,
              const Array& y);

// Gives the elements that pass the test, in front of zeros if `isPadded`, and then their count.
void filter(Job& job, const Array& x, Callback& test, bool isPadded);

} // namespace gridloom
