// The derivatives of the two convolutions. For the images, each is the other's.
#include "library/conv/conv.h"
#include "library/conv/steps.h"
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

void inferFilterGradient(Job& job) { job.returns(job.call.type(), shapeOf(job)); }

// That of filters which take the `images` to a result whose gradient is `planes`. For each group,
// it is the product of the planes and the patches, along the pixels of all images.
void planFilterGradient(Job& job) {
  const Array w = job.result();
  const Shape& shape = job.call.array("planes").shape;
  const uint32_t groups = wholeFrom(job, "groups", 0, 1);
  const uint32_t filters = shape[1] / groups;
  const uint32_t pixels = shape[2] * shape[3];
  const Shape flat{shape[0], shape[1], pixels};
  Array planes = inOrder(job, job.call.array("planes"));
  if (!reshaped(planes, flat)) planes = contiguous(job, planes);
  const Factor patches = patchesOf(job, job.call.array("images"), w.shape, shape);
  if (job.hasFailed()) return;
  planes = reshaped(planes, flat)->asView();
  const Storage storage(job, planes);
  const Factor lines{.array = storage.array,
                     .isDeep = true,
                     .start = storage.start,
                     .lineStride = planes.strides[1],
                     .depthStride = planes.strides[2],
                     .batchStrides = {filters * planes.strides[1]},
                     .reader = "planeLines",
                     .hasVectors = false,
                     .values = {pixels, planes.strides[0]}};
  multiply(job, {{filters, shape[0] * pixels, w.length / shape[1], groups},
                 {groups},
                 lines,
                 patches.crossed(),
                 w});
}

constexpr Operation kFilterGradient{.name = "the gradient of filters",
                                    .infer = inferFilterGradient,
                                    .plan = planFilterGradient,
                                    .arguments = {{"images", Attribute::Kind::Array},
                                                  {"planes", Attribute::Kind::Array},
                                                  {"shape", Attribute::Kind::Numbers},
                                                  {"type", Attribute::Kind::Type},
                                                  {"stride", Attribute::Kind::Pair, 1},
                                                  {"padding", Attribute::Kind::Pair, 0},
                                                  {"dilation", Attribute::Kind::Pair, 1},
                                                  {"groups", Attribute::Kind::Number, 1}}};

// Gives the gradients of the bias and the filters, and says whether that of `x` is left to give. It
// comes last, so that element-wise work on it can join its launch.
bool deriveParameters(Backward& backward, const Array& images, const Array& planes) {
  const Array& w = backward.call.array("w");
  if (backward.wants("bias"))
    backward.give("bias",
                  backward.record("sum", {{"x", backward.gradient()}, {"axis", Shape{0, 2, 3}}}));
  if (backward.call.array("x").length == 0)
    for (const char* name : {"x", "w"}) backward.give(name, {});
  if (backward.wants("w"))
    backward.give(
        "w", backward.recordAll(
                 kFilterGradient,
                 {{"images", images}, {"planes", planes}, {"shape", w.shape}, {"type", w.type}},
                 &backward.call)[0]);
  return backward.wants("x");
}

// Of the gradient, with the call's other options.
Array convolvedBack(Backward& backward, const char* operation, const Array& w, const Shape& padding,
                    const Shape& outputPadding = {}) {
  return backward.recordAll(operationNamed(operation),
                            {{"x", backward.gradient()},
                             {"w", w},
                             {"padding", padding},
                             {"outputPadding", outputPadding},
                             {"bias", Array{}},
                             {"type", backward.call.array("x").type}},
                            &backward.call)[0];
}

// Each is turned half round, and within each group the channels in and out change places.
Array reversedFilters(Backward& backward) {
  const Array& w = backward.call.array("w");
  const uint32_t groups = wholeFrom(backward, "groups", 0, 1);
  const Shape& shape = w.shape;
  Array view = backward.reshape(w, {groups, shape[0] / groups, shape[1], shape[2], shape[3]});
  view = backward.take(transposed(view, std::array{0., 2., 1., 3., 4.}));
  view = backward.take(flipped(view, std::array{3., 4.}));
  return backward.reshape(backward.record("contiguous", {{"x", view}}),
                          {groups * shape[1], shape[0] / groups, shape[2], shape[3]});
}

} // namespace

void deriveConv2d(Backward& backward) {
  const Array& x = backward.call.array("x");
  const Array& w = backward.call.array("w");
  if (!deriveParameters(backward, x, backward.gradient())) return;
  // With no stride it is a plain convolution too, which needs no scratch array.
  bool isPlain = true;
  Shape paddings;
  Shape overhangs;
  Shape remainders;
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = Steps::of(backward, axis);
    const uint32_t reach = (w.shape[2 + axis] - 1) * dilation;
    isPlain &= stride == 1 && padding <= reach && reach - padding <= kMaxStep;
    paddings.push(padding);
    overhangs.push(reach - padding);
    remainders.push((x.shape[2 + axis] + (2 * padding) - reach - 1) % stride);
  }
  backward.give("x", isPlain
                         ? convolvedBack(backward, "conv2d", reversedFilters(backward), overhangs)
                         : convolvedBack(backward, "convTranspose2d", w, paddings, remainders));
}

void deriveConvTranspose2d(Backward& backward) {
  const Array& x = backward.call.array("x");
  if (!deriveParameters(backward, backward.gradient(), x)) return;
  Array gradient = convolvedBack(backward, "conv2d", backward.call.array("w"),
                                 {Steps::of(backward, 0).padding, Steps::of(backward, 1).padding});
  // An outputPadding of a stride or more makes room for windows that no pixel has.
  for (const uint32_t axis : {2, 3})
    if (gradient.shape[axis] > x.shape[axis])
      gradient = backward.take(sliced(gradient, 0, x.shape[axis], axis));
  backward.give("x", gradient);
}

} // namespace gridloom
