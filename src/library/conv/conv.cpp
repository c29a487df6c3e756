#include "library/conv/conv.h"

#include <cmath>

#include "library/copy/copy.h"
#include "library/matmul/product.h"

namespace gridloom {
namespace {

constexpr double kMaxStep = 1 << 15;

uint32_t wholeFrom(Job& job, const char* name, uint32_t axis, double least) {
  const double value = job.call.number(name, axis);
  const bool isGood = job.require(
      value >= least && value <= kMaxStep && value == std::trunc(value),
      "stride, dilation and groups are whole numbers from 1 to 32768, and padding from 0.");
  return isGood ? static_cast<uint32_t>(value) : 1;
}

// Along the height, which is axis 0, or the width.
struct Steps {
  Steps(Job& job, uint32_t axis)
      : stride(wholeFrom(job, "stride", axis, 1)), padding(wholeFrom(job, "padding", axis, 0)),
        dilation(wholeFrom(job, "dilation", axis, 1)) {}

  uint32_t stride;
  uint32_t padding;
  uint32_t dilation;
};

} // namespace

void inferConv2d(Job& job) {
  const Array& x = job.call.array("x");
  const Array& w = job.call.array("w");
  job.requireFloats(x);
  job.requireFloats(w);
  job.require(x.shape.rank() == 4 && w.shape.rank() == 4,
              "it takes NCHW images and OIHW filters. Reshape them.");
  const uint32_t groups = wholeFrom(job, "groups", 0, 1);
  job.require(
      x.shape[1] == uint64_t{w.shape[1]} * groups && w.shape[0] % groups == 0,
      "the channels do not fit. Give filters of [O, C / groups, H, W], where groups divides O.");
  Shape shape{x.shape[0], w.shape[0]};
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = Steps(job, axis);
    const uint32_t taps = w.shape[2 + axis];
    const double room = x.shape[2 + axis] + (2. * padding) - ((taps - 1.) * dilation);
    if (!job.require(taps != 0 && room >= 1,
                     "the filter is empty or larger than the padded image. Add padding."))
      return;
    shape.push(static_cast<uint32_t>(std::ceil(room / stride)));
  }
  if (const Array* bias = job.call.optional("bias"); bias != nullptr && job.requireFloats(*bias))
    job.require(bias->shape == Shape{shape[1]}, "bias needs one number for each filter.");
  job.returns(typeOfProduct(job, x.type == w.type ? x.type : kF32, job.call["bias"]), shape);
}

// For each group, the product of its filters and the patches under all the output's pixels.
void planConv2d(Job& job) {
  const Array& x = job.call.array("x");
  const Array& w = job.call.array("w");
  const Array y = job.result();
  const Shape& shape = y.shape;
  Shape geometry;
  Shape filter;
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = Steps(job, axis);
    for (const uint32_t value : {x.shape[2 + axis], shape[2 + axis], stride, padding})
      geometry.push(value);
    for (const uint32_t value : {w.shape[2 + axis], dilation}) filter.push(value);
  }

  Elementwise epilogue;
  if (const Array* bias = job.call.optional("bias")) {
    epilogue = {nullptr, "add", {{job.take(plain(job, *bias).reshaped({shape[1], 1, 1}))}}};
    epilogue.fit(job, shape);
  }
  const uint32_t groups = wholeFrom(job, "groups", 0, 1);
  const uint32_t filters = shape[1] / groups;
  const uint32_t depth = w.shape[1] * w.shape[2] * w.shape[3];
  const uint32_t plane = x.shape[2] * x.shape[3];
  const uint32_t pixels = shape[2] * shape[3];
  const Factor weights{plain(job, w).storage(), true, 0, depth, 1, {filters * depth}};
  const Factor patches{.array = plain(job, x).storage(),
                       .lineStride = x.shape[1] * plane,
                       .depthStride = plane,
                       .batchStrides = {w.shape[1] * plane},
                       .reader = "patches",
                       .isStrided = false,
                       .values = geometry,
                       .constants = filter};
  multiply(job, {{filters, depth, shape[0] * pixels, groups},
                 {groups},
                 weights,
                 patches,
                 y,
                 epilogue,
                 pixels});
}

} // namespace gridloom
