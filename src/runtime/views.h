// Other arrays over the same memory. The arguments come from the user, and are checked.
#pragma once

#include "runtime/array.h"

namespace gridloom {

// One of the sizes may be -1, for whatever makes the length come out.
Result<Array> reshaped(const Array& x, std::span<const double> sizes);
Result<Array> reshaped(const Array& x, const Shape& shape);
// With no axes, they are reversed.
Result<Array> transposed(const Array& x, std::span<const double> axes);
// The bounds count back from the end if they are negative, and are clamped, as in Python.
Result<Array> sliced(const Array& x, double begin, double end, double axis = 0, double step = 1);
Result<Array> flipped(const Array& x, std::span<const double> axes);
Result<Array> broadcastTo(const Array& x, const Shape& shape);
// The same bytes as another type. If its size differs, so does the length of the last axis.
Result<Array> reinterpreted(const Array& x, Type type);
// One field of each struct, by its place among the fields.
Result<Array> fieldOf(const Array& x, uint32_t field);

// What this view of a whole array would be if it had been taken of `other`, which has that array's
// type and shape.
Result<Array> retaken(const Array& view, const Array& other);

Failure readOnly(std::string_view what);

} // namespace gridloom
