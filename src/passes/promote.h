// Gives integers JavaScript's answer wherever they become floats or are compared by value.
//
// Elaboration leaves every integer with a *true value*: what JavaScript would compute, of which the
// 32 stored bits are the low end. Add, Sub, Mul, Select and Vars pass it on. These ops deal in it:
//
//   Convert to f32      gives the true value, so `1 / (i * i)` does not wrap.
//   Whole(float)        an integer whose true value is a rounded float, maybe huge or NaN.
//   Wrap(integer)       forgets the true value, as `x | 0` does.
//   Index(integer)      is out of range if the true value is.
//   kByValue            makes a comparison, Min, Max or Abs look at true values.
//
// Where range analysis shows that the bits hold the true value, none of this costs anything.
// Elsewhere the integer gets a *twin*: the same computation in floats, which is near the true value
// where the bits are exact but ambiguous. Together they give it. Twins that nothing needs are left
// for dead code removal. Afterwards integers simply wrap, and only Wrap from a float remains.
#pragma once

#include "ir/function.h"

namespace gridloom {

Function promote(const Function& function);

} // namespace gridloom
