#include "library/join/join.h"

#include <algorithm>
#include <cmath>

#include "library/blocks/teams.h"
#include "library/copy/copy.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kMaxJoinedAtOnce = 6;

bool isStack(const Job& job) { return Joining{job.call.operation->variant} == Joining::Stack; }

// The shape of a part within the whole.
Shape shapeAsPart(const Job& job, const Shape& shape, uint32_t axis) {
  if (!isStack(job)) return shape;
  Shape part;
  for (uint32_t i = 0; i <= shape.rank(); ++i)
    part.push(i == axis ? 1 : shape[i < axis ? i : i - 1]);
  return part;
}

// In one launch, which writes in order however the parts interleave.
void joinAtOnce(Job& job, std::span<const Operand> parts, const Array& y, uint32_t rows) {
  uint32_t width = widestLanes(asBits(y), y.length / rows);
  for (const Operand& part : parts)
    width = std::min(width, widestLanes(asBits(part.array), part.array.length / rows));
  const auto inChunks = [&](const Array& x) { return asBits(asBits(x).packed(width)); };
  const Array to = inChunks(y);
  Launch launch(job, "joined");
  launch.list("parts");
  for (const Operand& part : parts)
    if (const Array& x = part.array; x.length != 0)
      launch.object("part")
          .in("x", inChunks(inOrder(job, x)))
          .value("length", x.length / rows / width)
          .close();
  const uint32_t lanes = width == 1 ? lanesToStore(to) : 1;
  const Array packed = to.packed(lanes);
  launch.close()
      .fills("y", packed)
      .value("length", to.length / rows)
      .value("count", to.length)
      .constant("lanes", lanes)
      .run(LaunchSize::threads(packed.length));
}

// Fills `y`, which has `sizes`, from `x`, which has `lengths` and lies at `starts` in it.
void shift(Job& job, const Array& x, const Array& y, const std::array<Shape, 3>& axes, Edge edge) {
  if (job.hasFailed() || y.length == 0) return;
  // Axes that stay as they are count as one. Where nothing is mirrored or repeated, they also join
  // the one before them.
  Shape sizes;
  Shape lengths;
  Shape starts;
  for (uint32_t axis = 0; axis < axes[0].rank(); ++axis) {
    const uint32_t size = axes[0][axis];
    const uint32_t last = sizes.rank() - 1;
    const bool joins =
        axis != 0 && size == axes[1][axis] && axes[2][axis] == 0 &&
        (edge == Edge::Constant || edge == Edge::Wrap || sizes[last] == lengths[last]);
    for (size_t i = 0; Shape* own : {&sizes, &lengths, &starts}) {
      if (joins) (*own)[last] *= size;
      else own->push(axes[i++][axis]);
    }
  }
  static constexpr std::array kEdges{"nowhere", "nearestEdge", "reflected", "mirrored", "wrapped"};
  // Elements move as bits, unless there is a value that only its own type can give.
  const bool hasValue = job.call.has("value") && y.type != kBool;
  const Array to = hasValue ? y : asBits(y);
  const uint32_t lanes = lanesToStore(to);
  const Array packed = to.packed(lanes);
  Launch(job, "padded")
      .namedAfterJob()
      .in("x", hasValue ? inOrder(job, x) : asBits(inOrder(job, x)))
      .fills("y", packed)
      .values("sizes", sizes)
      .values("lengths", lengths)
      .values("starts", starts)
      .value("count", y.length)
      .value("value", to.type, job.call["value"])
      .function("edge", kEdges[std::to_underlying(edge)])
      .flag("isConstant", edge == Edge::Constant)
      .constant("lanes", lanes)
      .run(LaunchSize::threads(packed.length));
}

} // namespace

uint32_t joinedAxis(Job& job) {
  return axisOf(job, shapeAsPart(job, job.call.array("arrays").shape, 0), job.call.number("axis"));
}

double widthOf(const Call& call, uint32_t axis, uint32_t side) {
  return call.number("widths", call["widths"].size() > 2 ? (2 * axis) + side : side);
}

void inferJoin(Job& job) {
  const Array& first = job.call.array("arrays");
  if (!job.require(!isStack(job) || first.shape.rank() < kMaxRank,
                   "a shape has at most 8 axes. Merge some.", code::kLimit))
    return;
  const uint32_t axis = joinedAxis(job);
  if (job.hasFailed()) return;
  double size = 0;
  for (uint32_t i = 0; const auto& [x, number, variable] : job.call["arrays"]) {
    const bool fits = isStack(job) ? x.shape == first.shape
                                   : x.shape.rank() == first.shape.rank() &&
                                         x.shape.with(axis, 0) == first.shape.with(axis, 0);
    if (!fits || x.type != first.type) {
      job.require(
          false,
          concat(
              {"item ", i, " is ", nameOf(x.type), " ", x.shape.text(),
               x.type != first.type
                   ? ", of another type than the first. Convert it with map()."
                   : (isStack(job)
                          ? ", but all need the same shape. Reshape or pad it."
                          : ", but the shapes may differ only along the axis. Reshape or pad it.")})
              .c_str());
      return;
    }
    size += isStack(job) ? 1 : x.shape[axis];
    ++i;
  }
  if (job.require(size <= kMaxLength, "the result is too long for one array. Split it.",
                  code::kLimit))
    job.returns(first.type,
                shapeAsPart(job, first.shape, axis).with(axis, static_cast<uint32_t>(size)));
}

void planJoin(Job& job) {
  const uint32_t axis = joinedAxis(job);
  const Array y = job.result();
  if (y.length == 0) return;
  if (job.call["arrays"].size() <= std::min(kMaxJoinedAtOnce, job.device().maxArrays - 2)) {
    joinAtOnce(job, job.call["arrays"], y, Lines::along(y.shape, axis, axis).outer);
    return;
  }
  std::vector<Array> parts;
  for (const Operand& operand : job.call["arrays"])
    parts.push_back(apartFromResults(job, operand.array));
  for (double begin = 0; const Array& x : parts) {
    const double end = begin + (isStack(job) ? 1 : x.shape[axis]);
    copy(job, x, job.take(sliced(y, std::exchange(begin, end), end, axis)));
  }
}

void inferPad(Job& job) {
  const Call& call = job.call;
  const Array& x = call.array("x");
  const size_t given = call["widths"].size();
  job.require(call.flag("isPerAxis") ? given == size_t{2} * x.shape.rank() : given != 0,
              "give one [before, after] for each axis, or one pair or one number for all.");
  const bool isConstant = call.number("mode") == 0;
  job.require(isConstant || !call.has("value"),
              "value is only for the mode 'constant'. Leave one out.");
  std::vector<double> sizes;
  for (uint32_t axis = 0; axis < x.shape.rank() && !job.hasFailed(); ++axis) {
    for (const uint32_t side : {0, 1})
      job.require(widthOf(call, axis, side) >= 0 && std::fmod(widthOf(call, axis, side), 1) == 0,
                  "the widths must be whole numbers from 0 up. To crop, use slice.");
    sizes.push_back(widthOf(call, axis, 0) + x.shape[axis] + widthOf(call, axis, 1));
    job.require(isConstant || x.shape[axis] != 0 || sizes.back() == 0,
                "an empty axis has nothing to repeat. Use the mode 'constant'.");
  }
  job.returns(x.type, shapeOf(job, sizes));
}

void planPad(Job& job) {
  const Array& x = job.call.array("x");
  const Array y = job.result();
  Shape starts;
  for (uint32_t axis = 0; axis < x.shape.rank(); ++axis)
    starts.push(static_cast<uint32_t>(widthOf(job.call, axis, 0)));
  if (x.length == y.length) copy(job, x, y);
  else
    shift(job, x, y, {y.shape, x.shape, starts},
          Edge{static_cast<uint8_t>(job.call.number("mode"))});
}

void inferRoll(Job& job) {
  const Array& x = job.call.array("x");
  const size_t shifts = job.call["shift"].size();
  job.require(shifts == 1 || shifts == (job.call.has("axis") ? job.call["axis"].size() : 1),
              "give one shift, or one for each axis in a list of axes.");
  if (job.call.has("axis")) axesOf(job, x);
  for (const Operand& shift : job.call["shift"])
    job.require(std::fmod(shift.number, 1) == 0, "a shift must be a whole number.");
  job.returns(x.type, x.shape);
}

void planRoll(Job& job) {
  const Array& x = job.call.array("x");
  if (x.length == 0) return;
  const bool isFlat = !job.call.has("axis") || x.shape.rank() == 0;
  const Shape shape = isFlat ? Shape{x.length} : x.shape;
  const Shape axes = isFlat ? Shape{0} : axesOf(job, x);
  Shape starts;
  while (starts.rank() < shape.rank()) starts.push(0);
  for (uint32_t i = 0; i < axes.rank(); ++i) {
    const double size = shape[axes[i]];
    starts[axes[i]] =
        static_cast<uint32_t>(std::fmod(std::fmod(job.call.number("shift", i), size) + size, size));
  }
  shift(job, x, job.result(), {shape, shape, starts}, Edge::Wrap);
}

} // namespace gridloom
