// Arrays that are put together from others.
#pragma once

#include "library/job.h"

namespace gridloom {

// Along an axis that they have, or along a new one.
enum class Joining : uint8_t { Concat, Stack };

// What lies beyond the edges, with NumPy's names. See `padded` in join.js.
constexpr const char* kPadModes = "constant edge reflect symmetric wrap";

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
