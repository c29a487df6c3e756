#include "runtime/array.h"

#include <algorithm>
#include <cmath>

#include "support/integers.h"

namespace gridloom {
namespace {

Shape rowMajorStrides(const Shape& shape) {
  Shape strides;
  for (uint32_t axis = 0; axis < shape.rank(); ++axis) {
    uint32_t stride = 1;
    for (const uint32_t size : shape.sizes().subspan(axis + 1)) stride *= size;
    strides.push(stride);
  }
  return strides;
}

Failure notInRow() {
  return failure(code::kArgument,
                 {"reshape: the elements of this view are not in a row. Call contiguous() first."});
}

// Up to `count` strides of so many bytes.
struct Steps {
  uint64_t stride;
  uint64_t count;
};

// Whether some of the steps, whose strides descend, add up to `distance`.
bool canCover(std::span<const Steps> steps, uint64_t distance) {
  if (steps.empty()) return distance == 0;
  const auto [stride, count] = steps[0];
  uint64_t rest = 0;
  for (const Steps& later : steps.subspan(1)) rest += later.stride * later.count;
  for (uint64_t taken = ceilDivide(distance - std::min(rest, distance), stride);
       taken <= std::min(count, distance / stride); ++taken)
    if (canCover(steps.subspan(1), distance - (taken * stride))) return true;
  return false;
}

} // namespace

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

Shape Shape::endingIn(uint32_t size) const {
  Shape shape = *this;
  shape.sizes_[rank_ - 1] = size;
  return shape;
}

std::string Shape::text() const {
  std::string text = "[";
  for (const uint32_t size : sizes()) append(text, {text.size() == 1 ? "" : ", ", size});
  return text + ']';
}

Result<Array> Array::takenOf(const Array& other) const {
  Array view = other.isView ? asView() : *this;
  view.buffer = other.buffer;
  const Walk walk = other.walk();
  if (walk.rank() == 0 || length == 0) {
    view.offset += other.offset;
    return view;
  }
  // Steps through the whole array are steps through `other`, unless they carry over one of its
  // axes.
  std::array<uint64_t, kMaxRank> reach{};
  const auto distanceOf = [&](uint32_t step, uint32_t times) {
    uint32_t distance = 0;
    for (uint32_t axis = walk.rank(); axis-- > 0; step /= walk.sizes[axis]) {
      reach[axis] += uint64_t{step % walk.sizes[axis]} * times;
      distance += step % walk.sizes[axis] * walk.strides[axis];
    }
    return distance;
  };
  view.offset = other.offset + distanceOf(offset, 1);
  for (uint32_t axis = 0; axis < shape.rank(); ++axis)
    view.strides[axis] = distanceOf(view.strides[axis], shape[axis] - 1);
  for (uint32_t axis = 0; axis < walk.rank(); ++axis)
    if (reach[axis] >= walk.sizes[axis]) return notInRow();
  return view;
}

Result<Array> Array::reshaped(const Shape& other) const {
  if (other.count() != length)
    return failure(code::kArgument, {"reshape: ", shape.text(), " has ", length, " elements, but ",
                                     other.text(), " has ", other.count(), "."});
  if (walk().rank() != 0) return notInRow();
  return Array{buffer, type, other, length, isView, offset, rowMajorStrides(other)};
}

Result<Array> Array::transposed(std::span<const double> axes) const {
  const Array from = asView();
  Array view = from;
  view.shape = view.strides = {};
  const uint32_t rank = shape.rank();
  uint32_t seen = 0;
  for (uint32_t i = 0; i < rank && (axes.empty() || axes.size() == rank); ++i) {
    double given = axes.empty() ? rank - 1 - i : axes[i];
    if (given < 0) given += rank;
    if (given < 0 || given >= rank || given != std::trunc(given)) break;
    const auto axis = static_cast<uint32_t>(given);
    seen |= 1U << axis;
    view.shape.push(shape[axis]);
    view.strides.push(from.strides[axis]);
  }
  if (seen + 1 == 1U << rank && axes.size() <= rank) return view;
  return failure(code::kArgument, {"transpose: list each of the ", rank, " axes of ", shape.text(),
                                   " once, counted from 0."});
}

Result<Array> Array::sliced(double begin, double end) const {
  if (shape.rank() == 0 || begin != std::trunc(begin) || end != std::trunc(end))
    return failure(code::kArgument,
                   {"slice needs whole numbers and an array with an axis, but got ", begin, " and ",
                    end, " for ", shape.text(), "."});
  const auto placeOf = [&](double bound) {
    return static_cast<uint32_t>(
        std::clamp<double>(bound < 0 ? bound + shape[0] : bound, 0, shape[0]));
  };
  Array view = asView();
  view.shape = {std::max(placeOf(end), placeOf(begin)) - placeOf(begin)};
  for (const uint32_t size : shape.sizes().subspan(1)) view.shape.push(size);
  view.length = static_cast<uint32_t>(view.shape.count());
  view.offset = view.length == 0 ? 0 : offset + (placeOf(begin) * view.strides[0]);
  return view;
}

Array Array::packed(uint32_t lanes) const {
  if (lanes == 1) return *this;
  return {buffer, {type.scalar, static_cast<uint8_t>(lanes)}, {length / lanes}, length / lanes};
}

Array Array::storage() const {
  const auto count = static_cast<uint32_t>(std::min<uint64_t>(bytes() / type.bytes(), kMaxLength));
  return {buffer, type, {count}, count};
}

Array Array::broadcast(const Shape& other) const {
  if (other.count() == length) return *this;
  Array view = asView();
  const Shape own = std::exchange(view.strides, {});
  for (uint32_t axis = other.rank(); axis-- > 0;)
    view.strides.push(shape.fromEnd(axis) == 1 ? 0 : own.fromEnd(axis));
  view.shape = other;
  view.length = static_cast<uint32_t>(std::min<double>(other.count(), kMaxLength));
  return view;
}

Array Array::asView() const {
  Array view = *this;
  if (!std::exchange(view.isView, true)) view.strides = rowMajorStrides(shape);
  return view;
}

uint64_t Array::bytes() const {
  uint64_t end = isView && length != 0 ? offset + 1 : length;
  for (uint32_t axis = 0; isView && length != 0 && axis < shape.rank(); ++axis)
    end += uint64_t{shape[axis] - 1} * strides[axis];
  return roundUp(end * type.bytes(), 4);
}

// They meet if steps up from the first byte of one and down from the last of the other cover the
// distance between those.
bool Array::overlaps(const Array& other) const {
  if (!buffer || buffer != other.buffer || length == 0 || other.length == 0) return false;
  std::vector<Steps> steps;
  const auto addSteps = [&](uint64_t stride, uint64_t count) {
    const auto at = std::ranges::lower_bound(steps, stride, std::greater{}, &Steps::stride);
    if (at != steps.end() && at->stride == stride) at->count += count;
    else if (stride != 0) steps.insert(at, {stride, count});
    return stride * count;
  };
  // Gives the place of its last byte.
  const auto addAxes = [&](const Array& view) {
    const uint64_t size = view.type.bytes();
    uint64_t last = (view.offset * size) + addSteps(1, size - 1);
    for (uint32_t axis = 0; axis < view.shape.rank(); ++axis)
      last += addSteps(view.strides[axis] * size, view.shape[axis] - 1);
    return last;
  };
  addAxes(asView());
  const uint64_t first = uint64_t{offset} * type.bytes();
  const uint64_t last = addAxes(other.asView());
  return first <= last && canCover(steps, last - first);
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

Walk Array::walk() const {
  if (!isView || length == 0) return {};
  Walk walk{shape, strides};
  mergeAxes(walk.sizes, {&walk.strides, 1});
  return walk.rank() == 1 && walk.strides[0] == 1 ? Walk{} : walk;
}

bool Array::isPlain() const {
  return buffer && offset == 0 && walk().rank() == 0 && buffer->canCopyFrom &&
         buffer->capacity % 16 == 0;
}

bool Array::hasElementsOf(const Array& other) const {
  return buffer == other.buffer && type.bytes() == other.type.bytes() && offset == other.offset &&
         length == other.length && (!(isView || other.isView) || walk() == other.walk());
}

} // namespace gridloom
