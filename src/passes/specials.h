// Handles NaN, the sign of zero and overflow once for a whole tree of Math.min, Math.max or
// Math.hypot on f32, where their polyfills would do so at each op. The tree itself is then made of
// the device's own ops.
#pragma once

#include "ir/function.h"

namespace gridloom {

// The `imm` of an op on floats whose special values are seen to, so that it needs no polyfill.
constexpr uint32_t kNative = 1;

// With `fastMath`, minima and maxima are the device's own already.
Function guardSpecialFloats(Function function, bool fastMath);

} // namespace gridloom
