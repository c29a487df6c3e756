#include "runtime/array.h"

#include <algorithm>
#include <cmath>

#include "support/integers.h"

namespace gridloom {
namespace {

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

bool Array::isAligned(uint32_t lanes) const {
  if (lanes <= 1) return true;
  const Walk own = walk();
  uint32_t all = offset;
  for (uint32_t axis = 0; axis < own.rank(); ++axis)
    all |= axis + 1 < own.rank() ? own.strides[axis] : own.sizes[axis];
  return buffer && buffer->capacity % 16 == 0 && unit == 0 && all % lanes == 0 &&
         own.strides.fromEnd(0) == 1;
}

Array Array::packed(uint32_t lanes) const {
  if (lanes == 1) return *this;
  const auto count = static_cast<uint32_t>(ceilDivide(length, lanes));
  Array vectors{buffer, type, {count}, count, isView, offset / lanes, {1}};
  vectors.type = {type == kBool ? Scalar::U8 : type.scalar, static_cast<uint8_t>(lanes)};
  if (const Walk own = walk(); own.rank() != 0) {
    vectors.shape = own.sizes.endingIn(own.sizes.fromEnd(0) / lanes);
    vectors.strides = own.strides;
    for (uint32_t axis = 0; axis + 1 < own.rank(); ++axis)
      vectors.strides[axis] = signedStride(own.strides[axis]) / static_cast<int32_t>(lanes);
  }
  return vectors;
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
  if (!std::exchange(view.isView, true)) view.strides = shape.rowMajorStrides();
  return view;
}

Array::Reach Array::reach() const {
  if (!isView || length == 0) return {0, uint64_t{length} * type.bytes()};
  Reach reach{byteOffset(), byteOffset() + type.bytes()};
  for (uint32_t axis = 0; axis < shape.rank(); ++axis) {
    const int64_t distance = byteStride(axis) * (shape[axis] - 1);
    (distance < 0 ? reach.begin : reach.end) += distance;
  }
  return reach;
}

uint64_t Array::bytes() const { return roundUp(reach().end, 4); }

// They meet if steps up from the first byte of one and down from the last of the other cover the
// distance between those.
bool Array::overlaps(const Array& other) const {
  if (!buffer || buffer != other.buffer || length == 0 || other.length == 0) return false;
  std::vector<Steps> steps;
  const auto addSteps = [&](uint64_t stride, uint64_t count) {
    const auto at = std::ranges::lower_bound(steps, stride, std::greater{}, &Steps::stride);
    if (at != steps.end() && at->stride == stride) at->count += count;
    else if (stride != 0) steps.insert(at, {stride, count});
  };
  for (const Array& view : {asView(), other.asView()}) {
    addSteps(1, view.type.bytes() - 1);
    for (uint32_t axis = 0; axis < view.shape.rank(); ++axis)
      addSteps(std::abs(view.byteStride(axis)), view.shape[axis] - 1);
  }
  const uint64_t first = reach().begin;
  const uint64_t last = other.reach().end - 1;
  return first <= last && canCover(steps, last - first);
}

Walk Array::walk() const {
  if (!isView || length == 0) return {};
  Walk walk{shape, strides};
  mergeAxes(walk.sizes, {&walk.strides, 1});
  return walk.rank() == 1 && walk.strides[0] == 1 && unit == 0 ? Walk{} : walk;
}

bool Array::isPlain() const {
  return buffer && offset == 0 && walk().rank() == 0 && buffer->canCopyFrom &&
         buffer->capacity % 16 == 0;
}

bool Array::hasElementsOf(const Array& other) const {
  return buffer == other.buffer && type.bytes() == other.type.bytes() && offset == other.offset &&
         length == other.length && unit == other.unit &&
         (!(isView || other.isView) || walk() == other.walk());
}

} // namespace gridloom
