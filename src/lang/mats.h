// Small matrices, which a thread holds as a vector for each row. shading.js has their arithmetic.
#pragma once

#include "lang/semantics.h"

namespace gridloom {

// From vectors or lists.
Value makeMat(Semantics& in, Arguments rows);
// `a op b`, where either is a matrix.
Value operateOnMats(Semantics& in, Op op, const Value& a, const Value& b);

} // namespace gridloom
