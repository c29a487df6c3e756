#include "runtime/array.h"

#include <cmath>

namespace gridloom {

Result<Shape> Shape::from(std::span<const double> sizes) {
  if (sizes.size() > kMaxRank)
    return failure(code::kLimit, {"A shape has at most ", kMaxRank, " axes. Merge some."});
  Shape shape;
  for (const double size : sizes) {
    if (size < 0 || size != std::trunc(size))
      return failure(code::kArgument, {"A shape holds whole numbers from 0 up, not ", size, "."});
    if (size > kMaxLength)
      return failure(code::kLimit, {"An axis of ", size, " is over the limit of ", kMaxLength,
                                    ". Split the array."});
    shape.push(static_cast<uint32_t>(size));
  }
  return shape;
}

double Shape::count() const {
  double product = 1;
  for (const uint32_t size : sizes()) product *= size;
  return product;
}

std::string Shape::text() const {
  std::string text = "[";
  for (const uint32_t size : sizes()) append(text, {text.size() == 1 ? "" : ", ", size});
  return text + ']';
}

Result<Array> Array::reshaped(const Shape& other) const {
  if (other.count() != length)
    return failure(code::kArgument, {"reshape: ", shape.text(), " has ", length, " elements, but ",
                                     other.text(), " has ", other.count(), "."});
  return Array{buffer, type, other, length};
}

} // namespace gridloom
