#include "library/matmul/matmul.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/matmul/product.h"
#include "support/integers.h"

namespace gridloom {
namespace {

Shape batchOf(const Shape& shape) {
  Shape batch;
  for (uint32_t axis = 0; axis + 2 < shape.rank(); ++axis) batch.push(shape[axis]);
  return batch;
}

// The sizes and the result of a product with a matrix or vector of that shape.
Product productOf(Job& job, const Array& a, const Shape& b, Type type, Elementwise epilogue) {
  const bool bIsVector = b.rank() == 1;
  job.requireFloats(a);
  job.require(a.shape.rank() != 0 && b.rank() != 0, "each needs an axis. Reshape them.");
  job.require(a.shape.fromEnd(0) == b.fromEnd(bIsVector ? 0 : 1),
              "the inner sizes differ. Multiply [m, k] by [k, n].");
  const Shape batch = broadcastShape(job, batchOf(a.shape), batchOf(b));
  const MatmulSize size{a.shape.fromEnd(1), a.shape.fromEnd(0), bIsVector ? 1 : b.fromEnd(0),
                        static_cast<uint32_t>(std::min<double>(batch.count(), kMaxLength))};
  Shape shape = batch;
  if (a.shape.rank() > 1) shape.push(size.m);
  if (!bIsVector) shape.push(size.n);
  epilogue.fit(job, shape);
  return {size,
          batch,
          {},
          {},
          job.result(typeOfProduct(job, type, epilogue), shape),
          std::move(epilogue)};
}

// Finds the strides of the batch axes, and merges the axes that it can.
void multiplyBatches(Job& job, Product& product, const Array& a, const Array& b) {
  const Shape batch = std::exchange(product.batchSizes, {});
  const auto strideOf = [&](const Array& x, uint32_t axis) {
    const uint32_t fromEnd = batch.rank() + 1 - axis;
    return x.shape.fromEnd(fromEnd) == 1 ? 0 : x.strides.fromEnd(fromEnd);
  };
  Shape& sizes = product.batchSizes;
  Shape& aStrides = product.a.batchStrides;
  Shape& bStrides = product.b.batchStrides;
  for (uint32_t axis = 0; axis < batch.rank(); ++axis) {
    if (batch[axis] == 1) continue;
    const uint32_t ofA = strideOf(a, axis);
    const uint32_t ofB = strideOf(b, axis);
    if (sizes.rank() != 0 && aStrides.fromEnd(0) == ofA * batch[axis] &&
        bStrides.fromEnd(0) == ofB * batch[axis]) {
      sizes = sizes.endingIn(sizes.fromEnd(0) * batch[axis]);
      aStrides = aStrides.endingIn(ofA);
      bStrides = bStrides.endingIn(ofB);
    } else {
      sizes.push(batch[axis]);
      aStrides.push(ofA);
      bStrides.push(ofB);
    }
  }
  // With one b for all, the matrices of a may be just more rows.
  Factor& rows = product.a;
  MatmulSize& size = product.size;
  if (sizes.rank() == 1 && bStrides[0] == 0 && rows.layout == Factor::kDeep &&
      (size.m == 1 || aStrides[0] == size.m * rows.lineStride)) {
    rows.lineStride = aStrides[0] / size.m;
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

} // namespace

Array matmul(Job& job, Array a, Array b, Elementwise epilogue) {
  job.requireFloats(b);
  Product product =
      productOf(job, a, b.shape, a.type == b.type ? a.type : kF32, std::move(epilogue));
  if (job.hasFailed() || product.c.length == 0) return product.c;
  product.a = Factor::of(job, a, false);
  product.b = Factor::of(job, b, b.shape.rank() > 1);
  multiplyBatches(job, product, a, b);
  return product.c;
}

Array matmul(Job& job, Array a, const Quantized& b, Elementwise epilogue) {
  if (!checkFormat(job, b.bits, b.block)) return {};
  const Shape format{static_cast<uint32_t>(b.bits), static_cast<uint32_t>(b.block)};
  const uint32_t k = a.shape.fromEnd(0);
  const uint32_t n = b.values.shape.fromEnd(0);
  const auto holds = [&](const Array& array, Type type, uint32_t each) {
    return array.type == type &&
           array.shape == Shape{static_cast<uint32_t>(ceilDivide(k, each)), n};
  };
  job.require(k == b.k, "the inner sizes differ. Multiply [m, k] by [k, n].");
  job.require(holds(b.values, kU32, 32 / format[0]) && holds(b.scales, kF32, format[1]),
              "the values and scales do not fit the weights' shape. Make them with quantize().");
  Product product = productOf(job, a, {k, n}, a.type, std::move(epilogue));
  if (job.hasFailed() || product.c.length == 0) return product.c;
  product.a = Factor::of(job, a, false);
  product.b = {.array = plain(job, b.values).storage(),
               .depthStride = n,
               .reader = "quantizedLines",
               .scales = plain(job, b.scales).storage(),
               .constants = format};
  multiplyBatches(job, product, a, {});
  return product.c;
}

void quantize(Job& job, const Array& w, double bits, double block) {
  job.requireFloats(w);
  job.require(w.shape.rank() == 2, "it takes a matrix of [k, n]. Reshape the array.");
  if (!checkFormat(job, bits, block)) return;
  const auto resultWith = [&](Type type, double each) {
    return job.result(type, {static_cast<uint32_t>(std::ceil(w.shape[0] / each)), w.shape[1]});
  };
  const Array values = resultWith(kU32, 32 / bits);
  const Array scales = resultWith(kF32, block);
  Call(job, "quantize")
      .in("w", w)
      .out("values", values)
      .out("scales", scales)
      .constant("bits", static_cast<uint32_t>(bits))
      .constant("block", static_cast<uint32_t>(block))
      .launch();
}

} // namespace gridloom
