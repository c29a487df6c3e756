// Range analysis: an interval for every integer and bool.
//
// Before promotion the intervals hold true values, which may lie outside their types; after it
// they hold what is stored. Branch conditions narrow them, and a Var has one for its whole life.
#pragma once

#include <limits>
#include <vector>

#include "ir/function.h"

namespace gridloom {

struct Range {
  double lo = -std::numeric_limits<double>::infinity();
  double hi = std::numeric_limits<double>::infinity();
  bool isFloat = false; // Only a float can tell the true value, which may be NaN or infinite.

  bool within(double least, double most) const { return lo >= least && hi <= most; }
  bool fits(Scalar integer) const { return within(lowest(integer), highest(integer)); }
};

// What is known at one instruction.
struct Facts {
  Range result;
  std::array<Range, 2> operands;
  bool isInBounds = false; // Of a memory access.
};

// With `idInBounds`, every array parameter that is indexed by g.id has an element for each thread.
std::vector<Facts> analyseRanges(const Function& function, bool idInBounds = false);

} // namespace gridloom
