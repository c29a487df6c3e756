#include "library/conv/conv.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/matmul/product.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr double kMaxStep = 1 << 15;
// A thread of the direct kernel has up to so many filters and rows, while that leaves enough
// threads.
constexpr uint32_t kDirectFilters = 4;
constexpr uint32_t kDirectRows = 8;
constexpr uint32_t kFewChannels = 4;
constexpr uint32_t kMaxDirectUnrolled = 25;
constexpr uint32_t kMaxDirectHeight = 11; // Of a filter, whose columns are unrolled.
constexpr uint32_t kEnoughDirectThreads = 1 << 16;
// With few threads, a longer sum is better split among them, as a product's is.
constexpr uint32_t kShortDepth = 256;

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

// With so few channels in or out, a product's tiles would be mostly empty.
bool isThin(Job& job, const Product& product) {
  const Shape& w = job.call.array("w").shape;
  const Steps down(job, 0);
  const bool isBusy =
      product.size.k <= kShortDepth ||
      product.c.length / std::min(product.size.m, kDirectFilters) >= kEnoughDirectThreads;
  return (product.size.m <= 2 * kDirectFilters || w[1] <= kFewChannels) && w[1] != 0 &&
         w[2] <= kMaxDirectHeight && std::max(down.stride, down.dilation) <= 4 && isBusy;
}

void convolveDirectly(Job& job, const Product& product) {
  const Shape& shape = product.c.shape;
  const Shape& w = job.call.array("w").shape;
  const auto threadsFor = [&](uint32_t filters, uint32_t rows) {
    return 1. * shape[0] * product.size.batches * shape[3] *
           static_cast<double>(ceilDivide(product.size.m, filters) * ceilDivide(shape[2], rows));
  };
  const bool hasPlenty = product.size.m % (2 * kDirectFilters) == 0 &&
                         threadsFor(2 * kDirectFilters, kDirectRows) >= 2 * kEnoughDirectThreads;
  const uint32_t filters =
      std::min(product.size.m, hasPlenty ? 2 * kDirectFilters : kDirectFilters);
  const auto blocks = static_cast<uint32_t>(ceilDivide(product.size.m, filters));
  // The larger the filter, the more its rows have to share.
  const bool isUnrolled = w[2] * w[3] <= kMaxDirectUnrolled;
  uint32_t rows = kDirectRows;
  while (rows > 1 && (rows > shape[2] ||
                      threadsFor(filters, rows) < (isUnrolled ? 1 : 0.25) * kEnoughDirectThreads))
    rows /= 2;
  Launch launch(job, "directConvolution");
  product.a.pass(launch, "a");
  product.b.pass(launch, "b");
  if (product.epilogue) product.epilogue.pass(launch);
  if (!job.call.has("type")) launch.holding(product.c.type);
  launch.fills("c", product.c)
      .values("sizes", {shape[0], product.size.batches,
                        static_cast<uint32_t>(ceilDivide(shape[2], rows)), blocks, shape[3]})
      .value("m", product.size.m)
      .factor("channels", w[1])
      .constant("filters", filters)
      .constant("rows", rows)
      .flag("isUnrolled", isUnrolled)
      .constant("strideY", Steps(job, 0).stride)
      .run(LaunchSize::threads(threadsFor(filters, rows)));
}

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
  const Array& w = job.call.array("w");
  const Array y = job.result();
  const Shape& shape = y.shape;
  if (y.length == 0) return;
  const Array x = inOrder(job, job.call.array("x")).asView();
  const Storage storage(job, x);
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
    epilogue = {nullptr, "add", {{job.take(reshaped(*bias, Shape{shape[1], 1, 1}))}}};
    epilogue.fit(job, shape);
  }
  const uint32_t groups = wholeFrom(job, "groups", 0, 1);
  const uint32_t filters = shape[1] / groups;
  const uint32_t depth = w.shape[1] * w.shape[2] * w.shape[3];
  const uint32_t pixels = shape[2] * shape[3];
  const Factor weights{inOrder(job, w), true, 0, depth, 1, {filters * depth}};
  const Factor patches{.array = storage.array,
                       .start = storage.start,
                       .lineStride = x.strides[0],
                       .depthStride = x.strides[1],
                       .batchStrides = {w.shape[1] * x.strides[1]},
                       .reader = "patches",
                       .hasVectors = false,
                       .values = geometry,
                       .constants = filter,
                       .steps = {x.strides[2], x.shape[3] == 1 ? 1 : x.strides[3]}};
  const Product product{
      {filters, depth, shape[0] * pixels, groups}, {groups}, weights, patches, y, epilogue, pixels};
  if (isThin(job, product)) convolveDirectly(job, product);
  else multiply(job, product);
}

} // namespace gridloom
