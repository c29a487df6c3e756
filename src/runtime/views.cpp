#include "runtime/views.h"

#include <algorithm>
#include <cmath>

#include "ir/layout.h"

namespace gridloom {
namespace {

// Where the elements of a view are, in bytes.
struct Placement {
  explicit Placement(const Array& x) : offset(static_cast<int64_t>(x.byteOffset())) {
    const Array view = x.asView();
    for (uint32_t axis = 0; axis < x.shape.rank(); ++axis) strides[axis] = view.byteStride(axis);
  }

  int64_t offset;
  std::array<int64_t, kMaxRank> strides{};
};

// `x` has its new type and shape already.
Result<Array> placed(Array x, Placement at) {
  const int64_t size = x.type.bytes();
  if (x.length == 0) at.offset = 0;
  int64_t bits = at.offset | 16;
  bool areWhole = at.offset % size == 0;
  for (uint32_t axis = 0; axis < x.shape.rank(); ++axis) {
    if (x.shape[axis] == 1 || x.length == 0) at.strides[axis] = 0;
    bits |= at.strides[axis];
    areWhole &= at.strides[axis] % size == 0;
  }
  const int64_t step = areWhole ? size : bits & -bits;
  if (const int64_t least = x.type.isStruct() ? 4 : std::min(x.type.lane().bytes(), 4U);
      step < least)
    return failure(code::kArgument,
                   {"view: an element of ", nameOf(x.type), " has to start at a multiple of ",
                    least, " bytes, which these do not. Call contiguous() first."});
  x.isView = true;
  x.unit = static_cast<uint8_t>(areWhole ? 0 : step);
  x.offset = static_cast<uint32_t>(at.offset / step);
  x.strides = {};
  for (uint32_t axis = 0; axis < x.shape.rank(); ++axis)
    x.strides.push(static_cast<uint32_t>(at.strides[axis] / step));
  // Kernels index with an i32.
  if (x.reach().end / step > INT32_MAX)
    return failure(code::kLimit, {"A view of such small numbers reaches at most 2 GiB into its "
                                  "buffer. Split the array."});
  return x;
}

Array withShape(Array x, const Shape& shape) {
  x.shape = shape;
  x.length = static_cast<uint32_t>(shape.count());
  return x;
}

Failure notInRow() {
  return failure(code::kArgument,
                 {"reshape: the elements of this view are not in a row. Call contiguous() first."});
}

Failure noAxis(const char* method, const Array& x, double axis) {
  return failure(code::kArgument, {method, ": ", x.shape.text(), " has no axis ", axis,
                                   ". Count from 0, or back from -1."});
}

Failure tooLong(const char* method) {
  return failure(code::kLimit,
                 {method, ": an array has at most ", kMaxLength, " elements. Split it."});
}

} // namespace

Failure readOnly(std::string_view what) {
  return failure(code::kArgument, {what, " is a view from broadcastTo, which is read-only. Call "
                                         "contiguous() for a copy that can be written."});
}

Result<Array> reshaped(const Array& x, std::span<const double> sizes) {
  std::vector<double> all(sizes.begin(), sizes.end());
  if (const auto open = std::ranges::find(all, -1); open != all.end()) {
    *open = 1;
    if (std::ranges::contains(all, -1))
      return failure(code::kArgument, {"reshape: only one size can be -1. Give the others."});
    const Result<Shape> rest = Shape::from(all);
    if (!rest) return Failure(rest.error());
    *open = x.length / rest->count();
    if (!std::isfinite(*open) || *open != std::trunc(*open))
      return failure(code::kArgument,
                     {"reshape: ", x.shape.text(), " has ", x.length,
                      " elements, and the sizes beside -1 multiply to ", rest->count(),
                      ", which leaves no one size for it. Check those."});
  }
  return Shape::from(all).and_then([&](const Shape& shape) { return reshaped(x, shape); });
}

Result<Array> reshaped(const Array& x, const Shape& shape) {
  if (shape.count() != x.length)
    return failure(code::kArgument, {"reshape: ", x.shape.text(), " has ", x.length,
                                     " elements, but ", shape.text(), " has ", shape.count(), "."});
  Array view = withShape(x, shape);
  view.strides = shape.rowMajorStrides();
  // Each new axis has to lie within one of the walk's.
  const Walk walk = x.walk();
  uint32_t own = walk.rank() - 1;
  uint32_t taken = 1;
  for (uint32_t axis = shape.rank(); walk.rank() != 0 && axis-- > 0;) {
    if (taken == walk.sizes[own] && own != 0) {
      --own;
      taken = 1;
    }
    view.strides[axis] = taken * walk.strides[own];
    taken *= shape[axis];
    if (walk.sizes[own] % taken != 0) return notInRow();
  }
  return view;
}

Result<Array> transposed(const Array& x, std::span<const double> axes) {
  const Array from = x.asView();
  Array view = from;
  const uint32_t rank = x.shape.rank();
  uint32_t seen = 0;
  for (uint32_t i = 0; i < rank && (axes.empty() || axes.size() == rank); ++i) {
    const std::optional<uint32_t> axis = x.shape.axisAt(axes.empty() ? rank - 1 - i : axes[i]);
    if (!axis) break;
    seen |= 1U << *axis;
    view.shape[i] = x.shape[*axis];
    view.strides[i] = from.strides[*axis];
  }
  if (seen + 1 == 1U << rank && axes.size() <= rank) return view;
  return failure(code::kArgument, {"transpose: list each of the ", rank, " axes of ",
                                   x.shape.text(), " once, counted from 0."});
}

Result<Array> sliced(const Array& x, double begin, double end, double axis, double step) {
  if (x.shape.rank() == 0 || begin != std::trunc(begin) || end != std::trunc(end))
    return failure(code::kArgument,
                   {"slice needs whole numbers and an array with an axis, but got ", begin, " and ",
                    end, " for ", x.shape.text(), "."});
  if (step == 0 || std::fmod(step, 1) != 0)
    return failure(code::kArgument,
                   {"slice: step must be a whole number other than 0, not ", step, "."});
  const std::optional<uint32_t> own = x.shape.axisAt(axis);
  if (!own) return noAxis("slice", x, axis);
  const double size = x.shape[*own];
  const double least = step < 0 ? -1 : 0;
  const auto placeOf = [&](double bound) {
    return std::clamp(bound < 0 ? bound + size : bound, least, least + size);
  };
  const double count = std::max(std::ceil((placeOf(end) - placeOf(begin)) / step), 0.);
  Placement at(x);
  at.offset += static_cast<int64_t>(placeOf(begin)) * at.strides[*own];
  at.strides[*own] *= static_cast<int64_t>(std::clamp(step, -size, size));
  return placed(withShape(x, x.shape.with(*own, static_cast<uint32_t>(count))), at);
}

Result<Array> flipped(const Array& x, std::span<const double> axes) {
  Placement at(x);
  uint32_t seen = 0;
  for (const double given : axes) {
    const std::optional<uint32_t> axis = x.shape.axisAt(given);
    if (!axis) return noAxis("flip", x, given);
    if ((seen >> *axis & 1) != 0)
      return failure(code::kArgument, {"flip: an axis is listed twice. List each once."});
    seen |= 1U << *axis;
    at.offset += (int64_t{x.shape[*axis]} - 1) * at.strides[*axis];
    at.strides[*axis] *= -1;
  }
  return placed(x, at);
}

Result<Array> broadcastTo(const Array& x, const Shape& shape) {
  if (!x.shape.broadcastsTo(shape))
    return failure(code::kArgument,
                   {"broadcastTo: ", x.shape.text(), " does not broadcast to ", shape.text(),
                    ". From the last axis back, each of its sizes has to be the same, or 1."});
  if (shape.count() > kMaxLength) return tooLong("broadcastTo");
  const Array view = x.broadcast(shape);
  Array result = *reshaped(view, shape);
  result.isReadOnly = true;
  return result;
}

Result<Array> reinterpreted(const Array& x, Type type) {
  Array view = x;
  view.type = type;
  const int64_t size = type.bytes();
  Placement at(x);
  if (const int64_t own = x.type.bytes(); own != size) {
    const uint32_t last = x.shape.rank() - 1;
    const int64_t rowBytes = x.shape.fromEnd(0) * own;
    if (x.shape.rank() == 0 || rowBytes % size != 0)
      return failure(code::kArgument,
                     {"view: the last axis of ", nameOf(x.type), " ", x.shape.text(),
                      " does not make whole elements of ", nameOf(type), ", which has ", size,
                      " bytes. Reshape or slice the array."});
    if (x.length != 0 && x.shape[last] > 1 && at.strides[last] != own)
      return failure(code::kArgument, {"view: a type of another size needs the last axis to be in "
                                       "a row. Call contiguous() first."});
    if (std::max<int64_t>(rowBytes, x.length * own) / size > kMaxLength) return tooLong("view");
    view = withShape(view, x.shape.endingIn(static_cast<uint32_t>(rowBytes / size)));
    at.strides[last] = size;
  }
  return x.isView ? placed(view, at) : view;
}

Result<Array> fieldOf(const Array& x, uint32_t field) {
  const Field& own = structOf(x.type).fields[field];
  Array view = x;
  view.type = own.type;
  Placement at(x);
  at.offset += own.offset;
  return placed(view, at);
}

Result<Array> retaken(const Array& view, const Array& other) {
  Array moved = view;
  moved.buffer = other.buffer;
  moved.isReadOnly |= other.isReadOnly;
  if (!other.isView || view.length == 0) return moved;

  // The axes of `other` in bytes, from the last. The first is its innermost run.
  struct Axis {
    int64_t size;
    int64_t stride;
    int64_t least = 0; // The coordinates that the view reaches.
    int64_t most = 0;
  };
  const Walk walk = other.walk();
  std::vector<Axis> axes{{int64_t{other.type.bytes()} * (walk.rank() == 0 ? other.length : 1), 1}};
  for (uint32_t axis = walk.rank(); axis-- > 0;) {
    const int64_t stride = int64_t{signedStride(walk.strides[axis])} * other.step();
    if (axes.size() == 1 && stride == axes[0].size) axes[0].size *= walk.sizes[axis];
    else axes.push_back({walk.sizes[axis], stride});
  }
  // Steps through the whole array are steps through `other`, unless they carry over one of its
  // axes.
  const auto distanceOf = [&](int64_t step, int64_t times) {
    int64_t distance = 0;
    for (Axis& axis : axes) {
      const int64_t coordinate = step % axis.size;
      (step < 0 ? axis.least : axis.most) += coordinate * times;
      distance += coordinate * axis.stride;
      step /= axis.size;
    }
    return distance;
  };
  Placement at(view);
  at.offset = static_cast<int64_t>(other.byteOffset()) + distanceOf(at.offset, 1);
  for (Axis& axis : axes) axis.least = axis.most;
  axes[0].most += view.type.bytes() - 1;
  for (uint32_t axis = 0; axis < view.shape.rank(); ++axis)
    at.strides[axis] = distanceOf(at.strides[axis], view.shape[axis] - 1);
  for (const Axis& axis : axes)
    if (axis.least < 0 || axis.most >= axis.size) return notInRow();
  return placed(moved, at);
}

} // namespace gridloom
