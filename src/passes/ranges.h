// Range analysis: an interval for every word, bool and Number. A vector has one for all its lanes.
//
// Branch conditions narrow the intervals, and a Var has one for its whole life. That of a Number
// which a loop only adds to follows from how often the loop can run.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/function.h"
#include "passes/interval.h"
#include "support/function_ref.h"

namespace gridloom {

// Says that a launch word, read as its own type, is between two ends. The host tests it at each
// launch.
struct Precondition {
  LaunchWord word;
  double lo;
  double hi;

  bool allows(double value) const { return value >= lo && value <= hi; }
};

// What a launch word is in the launch that is being compiled for, if the host knows.
using WordValues = FunctionRef<std::optional<double>(LaunchWord)>;

struct Assumptions {
  // Every array parameter that is indexed by g.id has an element for each thread.
  bool idInBounds = false;
  std::span<const Precondition> preconditions = {};
};

// What is known at one instruction.
struct Facts {
  Range result;
  std::array<Range, 2> operands;
  // For each operand, a value that it is less than: a launch word, or one plus a constant.
  std::array<Id, 2> below = {kNoId, kNoId};
  bool isInBounds = false; // Of a memory access.
};

std::vector<Facts> analyseRanges(const Function& function, Assumptions assumptions = {});

} // namespace gridloom
