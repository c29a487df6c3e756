#include "runtime/shape.h"

#include <algorithm>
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

Shape Shape::with(uint32_t axis, uint32_t size) const {
  Shape shape = *this;
  shape.sizes_[axis] = size;
  return shape;
}

bool Shape::broadcastsTo(const Shape& other) const {
  for (uint32_t axis = 0; axis < rank_; ++axis)
    if (fromEnd(axis) != 1 && fromEnd(axis) != other.fromEnd(axis)) return false;
  return rank_ <= other.rank_;
}

std::optional<uint32_t> Shape::axisAt(double given) const {
  const double axis = given < 0 ? given + rank_ : given;
  if (axis >= 0 && axis < rank_ && axis == std::trunc(axis)) return static_cast<uint32_t>(axis);
  return std::nullopt;
}

Shape Shape::rowMajorStrides() const {
  Shape strides = *this;
  for (uint32_t axis = rank_, stride = 1; axis-- > 0; stride *= sizes_[axis])
    strides[axis] = stride;
  return strides;
}

std::string Shape::text() const {
  std::string text = "[";
  for (const uint32_t size : sizes()) append(text, {text.size() == 1 ? "" : ", ", size});
  return text + ']';
}

void mergeAxes(Shape& sizes, std::span<Shape> strides) {
  uint32_t rank = 0;
  for (uint32_t axis = 0; axis < sizes.rank(); ++axis) {
    const uint32_t size = sizes[axis];
    if (size == 1) continue;
    const bool joins = rank != 0 && std::ranges::all_of(strides, [&](const Shape& it) {
                         return it[rank - 1] == size * it[axis];
                       });
    rank += joins ? 0 : 1;
    sizes[rank - 1] = joins ? sizes[rank - 1] * size : size;
    for (Shape& each : strides) each[rank - 1] = each[axis];
  }
  sizes.truncate(rank);
  for (Shape& each : strides) each.truncate(rank);
}

} // namespace gridloom
