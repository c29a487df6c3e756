#pragma once

#include "library/library.h"

namespace gridloom {

// As NumPy's: a vector is a row on the left and a column on the right, and the axes before the last
// two are batches that broadcast.
Result<Array> matmul(Library& library, const Array& a, const Array& b, const Array* out = nullptr);

} // namespace gridloom
