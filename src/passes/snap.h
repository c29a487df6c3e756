#pragma once

#include "ir/function.h"
#include "support/function_ref.h"

namespace gridloom {

// A device's quotients and roots may be a step off, so that 82 / 41 rounds down to 1. This makes
// those that are whole numbers or halves exact, if they are on their way to being rounded, or
// tested for equality, at a place in the text that `isWanted`.
// With `keepsDerivatives`, a snapped value has that of the one that it replaces.
Function snapWholes(Function function, FunctionRef<bool(Span)> isWanted, bool keepsDerivatives);

} // namespace gridloom
