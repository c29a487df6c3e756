// The type of the array that holds what a user's function returns.
#pragma once

#include <span>

#include "lang/elaborate.h"

namespace gridloom {

// The function's own type. It takes the small type of the `arrays` that it reads only if they agree
// on one, and that is sure to hold every result. It is Number for whole numbers that come of 64-bit
// integers, which are stored as i64 but, unlike BigInts, must not wrap.
Type typeOfResult(const Returned& returned, std::span<const Type> arrays);

} // namespace gridloom
