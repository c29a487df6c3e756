#include "library/conv/conv.h"

#include <cmath>

#include "library/copy/copy.h"
#include "library/matmul/product.h"

namespace gridloom {
namespace {

constexpr double kMaxStep = 1 << 15;

uint32_t wholeFrom(Job& job, double value, double least) {
  const bool isGood = job.require(
      value >= least && value <= kMaxStep && value == std::trunc(value),
      "stride, dilation and groups are whole numbers from 1 to 32768, and padding from 0.");
  return isGood ? static_cast<uint32_t>(value) : 1;
}

} // namespace

// For each group, the product of its filters and the patches under all the output's pixels.
Array conv2d(Job& job, const Array& x, const Array& w, const ConvOptions& options) {
  job.requireFloats(x);
  job.requireFloats(w);
  job.require(x.shape.rank() == 4 && w.shape.rank() == 4,
              "it takes NCHW images and OIHW filters. Reshape them.");
  const uint32_t groups = wholeFrom(job, options.groups, 1);
  job.require(
      x.shape[1] == uint64_t{w.shape[1]} * groups && w.shape[0] % groups == 0,
      "the channels do not fit. Give filters of [O, C / groups, H, W], where groups divides O.");
  Shape shape{x.shape[0], w.shape[0]};
  Shape geometry;
  Shape filter;
  for (const uint32_t axis : {0, 1}) {
    const uint32_t stride = wholeFrom(job, options.stride[axis], 1);
    const uint32_t padding = wholeFrom(job, options.padding[axis], 0);
    const uint32_t dilation = wholeFrom(job, options.dilation[axis], 1);
    const uint32_t taps = w.shape[2 + axis];
    const double room = x.shape[2 + axis] + (2. * padding) - ((taps - 1.) * dilation);
    if (!job.require(taps != 0 && room >= 1,
                     "the filter is empty or larger than the padded image. Add padding."))
      return {};
    shape.push(static_cast<uint32_t>(std::ceil(room / stride)));
    for (const uint32_t value : {x.shape[2 + axis], shape[2 + axis], stride, padding})
      geometry.push(value);
    for (const uint32_t value : {taps, dilation}) filter.push(value);
  }

  Elementwise epilogue;
  if (options.bias != nullptr) {
    job.requireFloats(*options.bias);
    if (!job.require(options.bias->shape == Shape{shape[1]},
                     "bias needs one number for each filter."))
      return {};
    epilogue = {nullptr, "add", {{job.take(plain(job, *options.bias).reshaped({shape[1], 1, 1}))}}};
    epilogue.fit(job, shape);
  }
  Array y = job.result(typeOfProduct(job, x.type == w.type ? x.type : kF32, epilogue), shape);
  const uint32_t filters = shape[1] / groups;
  const uint32_t depth = w.shape[1] * w.shape[2] * w.shape[3];
  const uint32_t plane = x.shape[2] * x.shape[3];
  const uint32_t pixels = shape[2] * shape[3];
  const Factor weights{plain(job, w).storage(), Factor::kDeep, 0, depth, 1, {filters * depth}};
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
  return y;
}

} // namespace gridloom
