#pragma once

#include "library/library.h"

namespace gridloom {

// The sum of all elements. Its order of operations depends only on the length and the device.
Result<Array> sum(Library& library, const Array& x, const Array* out = nullptr);

// out[i] = x[i] + x[out.length + i] + ...
Result<void> sumSlices(Library& library, const Array& x, const Array& out);

} // namespace gridloom
