#include "library/take/take.h"

#include "library/copy/copy.h"
#include "library/matmul/weights.h"

namespace gridloom {
namespace {

// A selection with as few axes as it can have.
struct Merged {
  explicit Merged(const Selection& selection)
      : sizes(selection.shape), strides{selection.strides, selection.indices.strides} {
    mergeAxes(sizes, strides);
  }

  Shape sizes;
  std::array<Shape, 2> strides; // Of the array, and of the indices.
};

Selection selectionOf(Job& job) {
  const Array& x = job.call.array("x");
  const Array& indices = job.call.array("indices");
  if (Taking{job.call.operation->variant} == Taking::AlongAxis)
    return Selection::along(job, x.shape, indices, axisOf(job, x));
  return Selection::taken(job, x.shape, indices,
                          job.call.has("axis") ? std::optional(axisOf(job, x)) : std::nullopt);
}

void finish(Selection& selection) {
  selection.indices.shape = selection.shape;
  selection.indices.length =
      static_cast<uint32_t>(std::min<double>(selection.shape.count(), kMaxLength));
}

} // namespace

Selection Selection::taken(Job& job, const Shape& of, const Array& indices,
                           std::optional<uint32_t> axis) {
  const Shape whole = axis ? of : Shape{static_cast<uint32_t>(of.count())};
  const uint32_t own = axis.value_or(0);
  const Array view = indices.asView();
  Selection selection{.shape = {}, .indices = view, .strides = {}};
  if (!job.require(whole.rank() + indices.shape.rank() <= kMaxRank + 1,
                   "the result would have more than 8 axes. Merge some.", code::kLimit))
    return selection;
  const Shape strides = whole.rowMajorStrides();
  selection.length = whole[own];
  selection.stride = strides[own];
  selection.indices.strides = {};
  const auto add = [&](uint32_t size, uint32_t inArray, uint32_t inIndices) {
    selection.shape.push(size);
    selection.strides.push(inArray);
    selection.indices.strides.push(inIndices);
  };
  for (uint32_t i = 0; i < whole.rank(); ++i) {
    if (i != own) add(whole[i], strides[i], 0);
    for (uint32_t k = 0; i == own && k < view.shape.rank(); ++k)
      add(view.shape[k], 0, view.strides[k]);
  }
  finish(selection);
  return selection;
}

Selection Selection::along(Job& job, const Shape& of, const Array& indices, uint32_t axis) {
  Selection selection{indices.shape, indices.asView(), of.rowMajorStrides()};
  if (!job.require(indices.shape.rank() == of.rank(),
                   "the indices need as many axes as the array. Reshape them, or use take."))
    return selection;
  selection.length = of[axis];
  selection.stride = std::exchange(selection.strides[axis], 0);
  for (uint32_t i = 0; i < of.rank(); ++i) {
    if (i == axis) continue;
    job.require(
        of[i] == indices.shape[i] || of[i] == 1 || indices.shape[i] == 1,
        "the shapes do not broadcast along the other axes. Make each pair equal or one of it 1.");
    if (of[i] == 1) selection.strides[i] = 0;
    else selection.shape[i] = of[i];
    if (indices.shape[i] == 1) selection.indices.strides[i] = 0;
  }
  finish(selection);
  return selection;
}

uint32_t Selection::run() const {
  const auto [sizes, all] = Merged(*this);
  return all[0].fromEnd(0) == 1 && all[1].fromEnd(0) == 0 ? sizes.fromEnd(0) : 1;
}

void Selection::pass(Launch& launch, uint32_t lanes) const {
  auto [sizes, all] = Merged(*this);
  Array view = indices;
  uint32_t step = stride;
  if (lanes > 1) {
    step /= lanes;
    view.length /= lanes;
    sizes[sizes.rank() - 1] /= lanes;
    for (uint32_t axis = 0; axis + 1 < sizes.rank(); ++axis) all[0][axis] /= lanes;
  }
  view.shape = sizes;
  view.strides = all[1];
  mergeAxes(sizes, {all.data(), 1});
  launch.object("selection")
      .in("indices", view)
      .values("sizes", sizes)
      .values("strides", all[0])
      .value("length", length)
      .factor("stride", step)
      .flag("isReported", isReported)
      .close()
      .namedAfterJob();
}

void requireIndices(Job& job, const Array& indices) {
  const Type type = indices.type;
  job.require(!type.isStruct() && !type.isVector() && !holdsFractions(type.scalar) && type != kBool,
              type == kBool ? "the indices are bools. For a mask, use filter."
                            : "the indices must be integers. Make them with { type: i32 }.");
}

void inferTake(Job& job) {
  requireIndices(job, job.call.array("indices"));
  if (job.call.has("parts")) inferDequantize(job);
  else job.returns(job.call.array("x").type, selectionOf(job).shape);
}

void planTake(Job& job) {
  if (job.call.has("parts")) planDequantize(job);
  else gather(job, job.call.array("x"), selectionOf(job), job.result());
}

void gather(Job& job, const Array& x, const Selection& selection, const Array& y) {
  if (job.hasFailed() || y.length == 0) return;
  const Array from = asBits(x);
  const Array to = asBits(y);
  const uint32_t run = selection.run() | selection.stride;
  const uint32_t width = std::min(widestLanes(from, run), widestLanes(to, run));
  const Array chunks = asBits(to.packed(width));
  const uint32_t lanes = width == 1 ? lanesToStore(chunks) : 1;
  const Array packed = chunks.packed(lanes);
  Launch launch(job, "gather");
  selection.pass(launch, width);
  if (x.length != 0) launch.in("x", asBits(from.packed(width)));
  launch.fills("y", packed)
      .value("count", chunks.length)
      .type("type", chunks.type)
      .constant("lanes", lanes)
      .run(LaunchSize::threads(packed.length));
}

} // namespace gridloom
