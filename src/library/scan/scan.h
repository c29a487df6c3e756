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

void inferReduce(Job& job);
void planReduce(Job& job);
// With no axis, of all the elements in a row. With no function, of sums.
void inferScan(Job& job);
void planScan(Job& job);
void deriveCumsum(Backward& backward);
void scanInto(Job& job, const Array& x, Lines lines, const Fold& fold, bool isExclusive,
              const Array& y);

} // namespace gridloom
