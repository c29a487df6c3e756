// Range analysis: an interval for every word, bool and Number. A vector has one for all its lanes.
//
// Branch conditions narrow the intervals, and a Var has one for its whole life. That of a Number
// which a loop only adds to follows from how often the loop can run.
#pragma once

#include <span>
#include <vector>

#include "ir/function.h"
#include "passes/interval.h"

namespace gridloom {

// Says that a launch word, read as its own type, is between two ends. The host tests it at each
// launch.
struct Precondition {
  LaunchWord word;
  double lo;
  double hi;

  bool allows(double value) const { return value >= lo && value <= hi; }
};

struct Assumptions {
  // Every array parameter that is indexed by g.id has an element for each thread.
  bool idInBounds = false;
  std::span<const Precondition> preconditions = {};
};

// What is known at one instruction.
struct Facts {
  Range result;
  std::array<Range, 2> operands;
  bool isInBounds = false; // Of a memory access.
};

std::vector<Facts> analyseRanges(const Function& function, Assumptions assumptions = {});

} // namespace gridloom
