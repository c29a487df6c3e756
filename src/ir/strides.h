// Addressing in arrays with strides, for views and for the library's kernels.
#pragma once

#include <span>

#include "ir/builder.h"

namespace gridloom {

struct StridedAxis {
  Id size; // That of the first axis is not used.
  Id stride;
};

// Where the element at a row-major index lies, counted from `start`. All values are words of one
// type. `divide` gives the quotient of its argument by the size of that axis.
Id stridedOffset(Builder& out, Id start, Id index, std::span<const StridedAxis> axes,
                 FunctionRef<Id(Id, size_t axis)> divide);

} // namespace gridloom
