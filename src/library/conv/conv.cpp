#include "library/conv/conv.h"

#include <algorithm>
#include <cmath>

#include "library/conv/steps.h"
#include "library/copy/copy.h"
#include "library/matmul/product.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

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
// Of the scratch array of a transposed convolution.
constexpr double kMaxTermBytes = 1 << 27;

// With so few channels in or out, a product's tiles would be mostly empty.
bool isThin(Job& job, const Product& product) {
  const Shape& w = job.call.array("w").shape;
  const Steps down = Steps::of(job, 0);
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
      .constant("strideY", Steps::of(job, 0).stride)
      .run(LaunchSize::threads(threadsFor(filters, rows)));
}

// Checks what both kinds of convolution take, and gives the groups.
uint32_t checkImages(Job& job, const char* layouts) {
  for (const char* name : {"x", "w"}) {
    job.requireFloats(job.call.array(name));
    job.require(job.call.array(name).shape.rank() == 4, layouts);
  }
  return wholeFrom(job, "groups", 0, 1);
}

void returnsImages(Job& job, const Shape& shape) {
  const Call& call = job.call;
  if (const Array* bias = call.optional("bias"); bias != nullptr && job.requireFloats(*bias))
    job.require(bias->shape == Shape{shape[1]}, "bias needs one number for each filter.");
  job.require(call.callback || !call.has("inputs"), "'inputs' needs an epilogue. Pass both.");
  const Elementwise epilogue = Elementwise::of(call, "inputs");
  epilogue.check(job, shape);
  std::vector<Operand> inputs = epilogue.operands;
  if (call.has("bias")) inputs.push_back(call["bias"][0]);
  const Type type = call.array("x").type;
  job.returns(typeOfProduct(job, type == call.array("w").type ? type : kF32, inputs), shape);
}

Elementwise epilogueFor(Job& job, const Shape& shape) {
  Elementwise epilogue = Elementwise::of(job.call, "inputs");
  epilogue.fit(job, shape);
  return epilogue;
}

// For each group, the product of its filters and the patches under all the output's pixels.
void convolve(Job& job, const Array& y, const Elementwise& epilogue) {
  const Array& w = job.call.array("w");
  const Shape& shape = y.shape;
  const uint32_t groups = wholeFrom(job, "groups", 0, 1);
  const uint32_t filters = shape[1] / groups;
  const uint32_t depth = w.shape[1] * w.shape[2] * w.shape[3];
  const uint32_t pixels = shape[2] * shape[3];
  const Factor weights{inOrder(job, w), true, 0, depth, 1, {filters * depth}};
  const Factor patches = patchesOf(job, job.call.array("x"), w.shape, shape);
  const Product product{
      {filters, depth, shape[0] * pixels, groups}, {groups}, weights, patches, y, epilogue, pixels};
  if (isThin(job, product)) convolveDirectly(job, product);
  else multiply(job, product);
}

} // namespace

Factor patchesOf(Job& job, const Array& images, const Shape& w, const Shape& y) {
  const Array x = inOrder(job, images).asView();
  const Storage storage(job, x);
  Shape geometry;
  Shape filter;
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = Steps::of(job, axis);
    for (const uint32_t value : {x.shape[2 + axis], y[2 + axis], stride, padding})
      geometry.push(value);
    for (const uint32_t value : {w[2 + axis], dilation}) filter.push(value);
  }
  return {.array = storage.array,
          .start = storage.start,
          .lineStride = x.strides[0],
          .depthStride = x.strides[1],
          .batchStrides = {w[1] * x.strides[1]},
          .reader = "patches",
          .hasVectors = false,
          .values = geometry,
          .constants = filter,
          .steps = {x.strides[2], x.shape[3] == 1 ? 1 : x.strides[3]}};
}

void inferConv2d(Job& job) {
  const Shape& x = job.call.array("x").shape;
  const Shape& w = job.call.array("w").shape;
  const uint32_t groups = checkImages(job, "it takes NCHW images and OIHW filters. Reshape them.");
  job.require(x[1] == uint64_t{w[1]} * groups && w[0] % groups == 0,
              "the channels do not fit. Give images of [N, C, H, W] and filters of [O, C / groups, "
              "H, W], where groups divides O.");
  Shape shape{x[0], w[0]};
  for (const uint32_t axis : {0, 1})
    shape.push(Steps::of(job, axis).placesFor(job, x[2 + axis], w[2 + axis]));
  returnsImages(job, shape);
}

void planConv2d(Job& job) {
  const Array y = job.result();
  if (y.length == 0) return;
  Elementwise epilogue = epilogueFor(job, y.shape);
  if (const Array* bias = job.call.optional("bias")) {
    const Array planes = job.take(reshaped(*bias, Shape{y.shape[1], 1, 1}));
    epilogue.exported = "add";
    epilogue.operands.insert(epilogue.operands.begin(), {planes.broadcast(y.shape)});
  }
  convolve(job, y, epilogue);
}

void inferConvTranspose2d(Job& job) {
  const Shape& x = job.call.array("x").shape;
  const Shape& w = job.call.array("w").shape;
  const uint32_t groups = checkImages(job, "it takes NCHW images and IOHW filters. Reshape them.");
  job.require(x[1] == w[0] && w[0] % groups == 0,
              "the channels do not fit. Give images of [N, C, H, W] and filters of [C, O / groups, "
              "H, W], where groups divides C.");
  std::array<double, 4> sizes{1. * x[0], 1. * w[1] * groups};
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = Steps::of(job, axis);
    const uint32_t extra = wholeFrom(job, "outputPadding", axis, 0);
    job.require(extra < std::max(stride, dilation),
                "outputPadding must be less than the stride or the dilation.");
    sizes[2 + axis] = ((x[2 + axis] - 1.) * stride) + ((w[2 + axis] - 1.) * dilation) + 1 + extra -
                      (2. * padding);
    job.require(x[2 + axis] != 0 && w[2 + axis] != 0 && sizes[2 + axis] >= 1,
                "the image or the filter is empty, or the padding leaves nothing. Use less of it.");
  }
  returnsImages(job, shapeOf(job, sizes));
}

// A product gives what each pixel adds through each tap, and then each pixel of the result gathers
// its terms. Unlike a convolution of a spread-out image, this multiplies no zeros.
void planConvTranspose2d(Job& job) {
  const Array y = job.result();
  if (y.length == 0) return;
  const Array x = inOrder(job, job.call.array("x"));
  const Array w = inOrder(job, job.call.array("w"));
  const Elementwise epilogue = epilogueFor(job, y.shape);
  const uint32_t images = x.shape[0];
  const uint32_t groups = wholeFrom(job, "groups", 0, 1);
  const uint32_t depth = w.shape[0] / groups;
  const uint32_t filters = w.shape[1];
  const uint32_t taps = w.shape[2] * w.shape[3];
  const uint32_t pixels = x.shape[2] * x.shape[3];
  Shape geometry;
  Shape filter;
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = Steps::of(job, axis);
    for (const uint32_t value : {x.shape[2 + axis], padding}) geometry.push(value);
    for (const uint32_t value : {w.shape[2 + axis], stride, dilation}) filter.push(value);
  }

  // The terms outnumber the result, so they may be made for some of the filters at a time.
  const double room = std::min(kMaxTermBytes, static_cast<double>(job.device().maxArrayBytes));
  const auto most = static_cast<uint32_t>(
      std::clamp(room / (4. * images * groups * taps * pixels), 1., 1. * filters));
  const Array target = most == filters ? y : job.allocate(y.type, y.shape);
  for (uint32_t first = 0; first < filters; first += most) {
    const uint32_t count = std::min(most, filters - first);
    const Array terms = job.allocate(kF32, {images, groups, count * taps, pixels});
    multiply(job, {{count * taps, depth, pixels, images * groups},
                   {images, groups},
                   {w, false, first * taps, 1, filters * taps, {0, depth * filters * taps}},
                   {x, false, 0, 1, pixels, {groups * depth * pixels, depth * pixels}},
                   terms});
    Launch launch(job, "gatherTerms");
    if (const Array* bias = job.call.optional("bias")) launch.in("bias", *bias);
    if (epilogue) epilogue.pass(launch);
    if (!job.call.has("type")) launch.holding(y.type);
    if (most == filters) launch.fills("y", target);
    else launch.out("y", target);
    launch.in("terms", terms)
        .values("sizes", {images, groups, count, y.shape[2], y.shape[3]})
        .values("geometry", geometry)
        .constants("filter", filter)
        .value("first", first)
        .value("filters", filters)
        .run(LaunchSize::threads(1. * y.length / filters * count));
  }
  if (most != filters) copy(job, target, y);
}

} // namespace gridloom
