#include "library/matmul/matmul.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/matmul/product.h"

namespace gridloom {
namespace {

Shape batchOf(const Shape& shape) {
  Shape batch;
  for (uint32_t axis = 0; axis + 2 < shape.rank(); ++axis) batch.push(shape[axis]);
  return batch;
}

// That of the right operand, as a matrix of floats.
Shape rightShape(const Call& call) {
  const Shape& b = call.array("b").shape;
  return call.has("scales") ? Shape{call.array("a").shape.fromEnd(0), b.fromEnd(0)} : b;
}

// Finds the strides of the batch axes, and merges the axes that it can.
void multiplyBatches(Job& job, Product& product, const Array& a, const Array& b) {
  Shape& sizes = product.batchSizes;
  std::array<Shape, 2> strides;
  for (uint32_t fromEnd = sizes.rank() + 1; fromEnd > 1; --fromEnd) {
    strides[0].push(a.shape.fromEnd(fromEnd) == 1 ? 0 : a.strides.fromEnd(fromEnd));
    strides[1].push(b.shape.fromEnd(fromEnd) == 1 ? 0 : b.strides.fromEnd(fromEnd));
  }
  mergeAxes(sizes, strides);
  Shape& aStrides = product.a.batchStrides = strides[0];
  Shape& bStrides = product.b.batchStrides = strides[1];
  // With one b for all, the matrices of a may be just more rows.
  Factor& rows = product.a;
  MatmulSize& size = product.size;
  if (sizes.rank() == 1 && bStrides[0] == 0 && rows.isDeep &&
      (size.m == 1 || aStrides[0] == size.m * rows.lineStride)) {
    if (size.m == 1) rows.lineStride = aStrides[0];
    size.m *= std::exchange(size.batches, 1);
    sizes = aStrides = bStrides = {};
  }
  multiply(job, product);
}

bool checkFormat(Job& job, double bits, double block) {
  job.require(bits == 4 || bits == 8, "bits must be 4 or 8.");
  return job.require(block >= 8 && block <= kMaxLength && std::fmod(block, 8) == 0,
                     "block must be a multiple of 8.");
}

void checkWeights(Job& job) {
  const Call& call = job.call;
  const double bits = call.number("bits");
  if (!checkFormat(job, bits, call.number("block"))) return;
  const Shape shape = rightShape(call);
  const auto holds = [&](const Array& array, Type type, double each) {
    return array.type == type &&
           array.shape == Shape{static_cast<uint32_t>(std::ceil(shape[0] / each)), shape[1]};
  };
  job.require(shape[0] == call.number("k"), "the inner sizes differ. Multiply [m, k] by [k, n].");
  job.require(holds(call.array("b"), kU32, 32 / bits) &&
                  holds(call.array("scales"), kF32, call.number("block")),
              "the values and scales do not fit the weights' shape. Make them with quantize().");
}

} // namespace

void inferMatmul(Job& job) {
  const Call& call = job.call;
  const Array& a = call.array("a");
  const Shape b = rightShape(call);
  const bool isQuantised = call.has("scales");
  if (isQuantised) checkWeights(job);
  else job.requireFloats(call.array("b"));
  job.requireFloats(a);
  job.require(a.shape.rank() != 0 && b.rank() != 0, "each needs an axis. Reshape them.");
  job.require(a.shape.fromEnd(0) == b.fromEnd(b.rank() == 1 ? 0 : 1),
              "the inner sizes differ. Multiply [m, k] by [k, n].");
  Shape shape = broadcastShape(job, batchOf(a.shape), batchOf(b));
  if (a.shape.rank() > 1) shape.push(a.shape.fromEnd(1));
  if (b.rank() > 1) shape.push(b.fromEnd(0));
  if (call.has("inputs")) Elementwise::of(call, "inputs").check(job, shape);
  const Type factors = isQuantised || a.type == call.array("b").type ? a.type : kF32;
  job.returns(typeOfProduct(job, factors, call["inputs"]), shape);
}

void planMatmul(Job& job) {
  const Call& call = job.call;
  Array a = call.array("a");
  Array b = call.array("b");
  const Shape right = rightShape(call);
  const Shape batch = broadcastShape(job, batchOf(a.shape), batchOf(right));
  Product product{{a.shape.fromEnd(1), a.shape.fromEnd(0), right.rank() == 1 ? 1 : right.fromEnd(0),
                   static_cast<uint32_t>(std::min<double>(batch.count(), kMaxLength))},
                  batch,
                  {},
                  {},
                  job.result(),
                  Elementwise::of(call, "inputs")};
  if (job.hasFailed() || product.c.length == 0) return;
  product.epilogue.fit(job, product.c.shape);
  product.a = Factor::of(job, a, false);
  if (call.has("scales")) {
    product.b = {.array = b,
                 .depthStride = right[1],
                 .reader = "quantizedLines",
                 .scales = call.array("scales"),
                 .constants = {static_cast<uint32_t>(call.number("bits")),
                               static_cast<uint32_t>(call.number("block"))}};
  } else {
    product.b = Factor::of(job, b, b.shape.rank() > 1);
  }
  multiplyBatches(job, product, a, b);
}

void inferQuantize(Job& job) {
  const Array& w = job.call.array("w");
  const double bits = job.call.number("bits");
  const double block = job.call.number("block");
  job.requireFloats(w);
  job.require(w.shape.rank() == 2, "it takes a matrix of [k, n]. Reshape the array.");
  if (!checkFormat(job, bits, block)) return;
  job.returns(kU32, {static_cast<uint32_t>(std::ceil(w.shape[0] * bits / 32)), w.shape[1]});
  job.returns(kF32, {static_cast<uint32_t>(std::ceil(w.shape[0] / block)), w.shape[1]});
}

void planQuantize(Job& job) {
  Launch(job, "quantize")
      .in("w", job.call.array("w"))
      .out("values", job.result(0))
      .out("scales", job.result(1))
      .constant("bits", static_cast<uint32_t>(job.call.number("bits")))
      .constant("block", static_cast<uint32_t>(job.call.number("block")))
      .run();
}

} // namespace gridloom
