#include "library/matmul/matmul.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/matmul/weights.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

Shape batchOf(const Shape& shape) {
  Shape batch;
  for (uint32_t axis = 0; axis + 2 < shape.rank(); ++axis) batch.push(shape[axis]);
  return batch;
}

// That of the right operand, as a matrix of floats.
Shape rightShape(const Call& call) {
  if (call.has("parts")) return {Weights(call).depth, Weights(call).rows};
  const Shape& b = call.array("b").shape;
  return call.has("scales") ? Shape{call.array("a").shape.fromEnd(0), b.fromEnd(0)} : b;
}

// Finds the strides of the batch axes, and merges the axes that it can.
Product withLeft(Job& job, Product product, Array a, const Array& b) {
  product.a = Factor::of(job, a, false);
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
  return product;
}

// The call that made `a`, if that is an rmsNorm of its rows which a product could take over.
const Call* normOf(const Call& call) {
  const Call* norm = call.producer;
  if (norm == nullptr || !norm->is("rmsNorm")) return nullptr;
  const Array& x = norm->array("x");
  const bool isOfRows = x.shape.axisAt(norm->number("axis")) == x.shape.rank() - 1 &&
                        x.shape.fromEnd(0) == call.array("a").shape.fromEnd(0);
  return isOfRows && norm->results[0].type == kF32 ? norm : nullptr;
}

// The product has all but its left factor.
void multiplyBy(Job& job, Product product, const Array& a, const Array& b) {
  product.norm = normOf(job.call);
  if (product.norm != nullptr)
    if (const Result<Array> x = reshaped(product.norm->array("x"), a.shape))
      if (const Product whole = withLeft(job, product, *x, b); takesNorm(job, whole)) {
        multiply(job, whole);
        return;
      }
  product.norm = nullptr;
  multiply(job, withLeft(job, product, a, b));
}

// Each part fills some columns.
void multiplyByWeights(Job& job, Product product) {
  const Weights weights(job.call);
  const Array& a = job.call.array("a");
  if (weights.parts.size() == 1) {
    weights.eachPart([&](const Factor& part, uint32_t, uint32_t) { product.b = part; });
    multiplyBy(job, product, a, {});
    return;
  }
  const Array c = product.c;
  const Elementwise epilogue = std::exchange(product.epilogue, {});
  const Array sums = epilogue ? job.allocate(kF32, c.shape) : c;
  const Array left = apartFromResults(job, a);
  weights.eachPart([&](const Factor& part, uint32_t first, uint32_t count) {
    if (job.hasFailed()) return;
    product.b = part;
    product.size.n = count;
    product.c = job.take(sliced(sums, first, first + count, -1));
    multiply(job, withLeft(job, product, left, {}));
  });
  if (epilogue) finishProduct(job, epilogue, sums, c);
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

Factor quantizedFactor(const Call& call) {
  const auto bits = static_cast<uint32_t>(call.number("bits"));
  return {.array = call.array("b"),
          .depthStride = call.array("b").shape[1],
          .reader = "quantizedLines",
          .run = 32 / bits,
          .scales = call.array("scales"),
          .constants = {bits, static_cast<uint32_t>(call.number("block"))}};
}

void inferMatmul(Job& job) {
  const Call& call = job.call;
  const Array& a = call.array("a");
  const Shape b = rightShape(call);
  const bool isQuantised = call.has("scales") || call.has("parts");
  if (call.has("scales")) checkWeights(job);
  if (!isQuantised) job.requireFloats(call.array("b"));
  if (call.has("parts") && (!call.flag("isTransposed") || a.shape.fromEnd(0) != b[0]))
    job.check(
        failure(code::kArgument, {"matmul of ", a.shape.text(), ": weights of ",
                                  Weights(call).text(), " take rows of ", b[0],
                                  ", as in matmul(x, w.transpose()). For any other product, use "
                                  "dequantize(w)."}));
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
  const Array& a = call.array("a");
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
  if (call.has("parts")) {
    multiplyByWeights(job, product);
    return;
  }
  Array b = call.array("b");
  product.b = call.has("scales") ? quantizedFactor(call) : Factor::of(job, b, b.shape.rank() > 1);
  multiplyBy(job, product, a, b);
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
