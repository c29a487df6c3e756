// A value is *active* if it depends on what varies, and what is differentiated depends on it.
#pragma once

#include "passes/autodiff/autodiff.h"
#include "passes/normal_form.h"

namespace gridloom {

// What varies and what is differentiated: the arrays of a backward kernel, or else the operands of
// the Slopes of one g.grad.
struct Ends {
  const Derivative* derivative;
  std::vector<Id> slopes = {};
};

// Whether a value of this type can have a gradient.
inline bool isReal(Type type) { return contains(kFloats | kReals, type); }

// Marks the active values, the writes and barriers that have to be reversed, and the regions that
// hold any of those. It refuses what a gradient cannot follow.
Result<Marks> findActive(const NormalForm& primal, const Ends& ends);

// "A gradient cannot follow ...", at that instruction.
Failure cannotFollow(const Instr& instr, std::initializer_list<Piece> what);

} // namespace gridloom
