// Moves bounds checks from each thread to the host. An index such as `clamp(y + 1, 0, n - 1) * n +
// x` is bounded only by launch values, so the host can work out its interval for each launch.
#pragma once

#include "passes/ranges.h"

namespace gridloom {

// Says that some indices stay below the sizes of their arrays.
class Reach {
public:
  class Finder;

  bool holds(WordValues values) const;

private:
  // An op on intervals, whose operands are earlier terms. A Const is just its limit, a Nop is its
  // first operand, a Lt is the part of that below its second, and a Stray tests that this is all.
  struct Term {
    Op op = Op::Const;
    Scalar type = Scalar::I32;
    std::array<uint32_t, 2> args = {};
    LaunchWord word = {};
    Range limit = {}; // What it is within in any launch.
    mutable Range range = {};
  };

  Range evaluate(const Term& term, WordValues values) const;

  std::vector<Term> terms_;
  mutable bool didHold_ = true; // For the values that the terms were last evaluated for.
};

class Reach::Finder {
public:
  Finder(Reach& reach, const Function& function, const std::vector<Facts>& facts, WordValues values)
      : reach_(reach), function_(function), facts_(facts), values_(values),
        known_(function.size(), kNoId) {}

  // Of an access, or of an unsigned `index < size`: whether it is in range throughout this launch.
  // If so, the Reach demands that of every launch.
  bool assume(Id id);

private:
  uint32_t add(const Term& term);
  uint32_t wordTerm(LaunchWord word);
  uint32_t operandTerm(Id user, size_t operand, int depth);
  bool isAssumed(Id condition) const;
  Term floatTerm(const Instr& instr, int depth);
  uint32_t termOf(Id id, int depth);

  Reach& reach_;
  const Function& function_;
  const std::vector<Facts>& facts_;
  WordValues values_;
  std::vector<uint32_t> known_; // Terms, by instruction.
  std::vector<Id> newlyKnown_;
  std::vector<Id> assumed_; // Tests.
};

} // namespace gridloom
