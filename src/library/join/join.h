// Arrays that are put together from others.
#pragma once

#include "library/job.h"

namespace gridloom {

// Along an axis that they have, or along a new one.
enum class Joining : uint8_t { Concat, Stack };

// What lies beyond the edges, with NumPy's names. See `padded` in join.js.
constexpr const char* kPadModes = "constant edge reflect symmetric wrap";
enum class Edge : uint8_t { Constant, Edge, Reflect, Symmetric, Wrap };

// Of the result.
uint32_t joinedAxis(Job& job);
// The padding before an axis, or on `side` 1 after it.
double widthOf(const Call& call, uint32_t axis, uint32_t side);

void inferJoin(Job& job);
void planJoin(Job& job);
void inferPad(Job& job);
void planPad(Job& job);
void inferRoll(Job& job);
void planRoll(Job& job);
void deriveJoin(Backward& backward);
void derivePad(Backward& backward);
void deriveRoll(Backward& backward);

} // namespace gridloom
