// Reductions. Their order of operations depends only on the shape and the device, and is not tuned.
#pragma once

#include "library/blocks/teams.h"

namespace gridloom {

enum class Reduction : uint8_t { Sum, Prod, Mean, Min, Max, Argmin, Argmax };

// An array with the axes to reduce side by side.
struct Reducible {
  Array x;
  Lines lines;
};

// These follow the call's `axis` and `keepDims`.
uint32_t reducedAxes(Job& job, const Array& x); // A bit for each.
Shape reducedShape(Job& job, const Array& x);
Reducible reducibleOf(Job& job, const Array& x);
Reducible reducedLast(Job& job, const Array& x);
// What sums of this type are taken in.
Type accumulatorOf(Type type);
// What they give, unless the caller asks for another type.
Type totalOf(Job& job, Type type);
// Whether a sum of so many may not fit.
bool mayOverflow(Type type, uint32_t count, Type total);
// The same for a result of any type. Of the floats, only f16 has so small a range.
bool totalMayOverflow(Type type, uint32_t count, Type total);
// Whether such a state has to be converted before it is stored. See `narrowed` in held.js.
bool narrows(Type state, Type result);

void inferReduction(Job& job);
void planReduction(Job& job);
void inferVariance(Job& job);
void planVariance(Job& job);
void deriveReduction(Backward& backward);
void deriveVariance(Backward& backward);

// With a reducer of the kernel text, whose states have that type. If it `isHeld`, a
// result that does not fit rejects the read. The `divisor` is the reducer's to use.
void reduceInto(Job& job, const char* reducer, Type state, Array x, Lines lines, const Array& y,
                bool isHeld = false, double divisor = 1);

} // namespace gridloom
