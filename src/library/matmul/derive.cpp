// The derivative of a product is two more, of the gradient and the other factor transposed.
#include "library/gradient/backward.h"
#include "library/matmul/matmul.h"
#include "library/matmul/weights.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

// It gives [parts, rows, k]: what each part of the weights adds to the gradient of `a`.
void inferThroughWeights(Job& job) {
  const Call& call = job.call;
  job.returns(kF32, {std::max(static_cast<uint32_t>(call["parts"].size()), 1U),
                     call.array("gradient").shape[0], static_cast<uint32_t>(call.number("k"))});
}

// The weights are decoded as they are read, and never stored as floats.
void planThroughWeights(Job& job) {
  const Call& call = job.call;
  const Array y = job.result();
  uint32_t done = 0;
  const auto multiplyPart = [&](const Factor& part, uint32_t first, uint32_t count) {
    Array gradient = job.take(sliced(call.array("gradient"), first, first + count, 1));
    const Array c = y.shape[0] == 1 ? y : job.take(sliced(y, done, done + 1));
    ++done;
    if (!job.hasFailed())
      multiply(job, {{y.shape[1], count, y.shape[2], 1},
                     {},
                     Factor::of(job, gradient, false),
                     part.crossed(),
                     c});
  };
  if (call.has("parts")) Weights(call).eachPart(multiplyPart);
  else multiplyPart(quantizedFactor(call), 0, call.array("gradient").shape[1]);
}

constexpr Operation kThroughWeights{.name = "the gradient of matmul",
                                    .infer = inferThroughWeights,
                                    .plan = planThroughWeights,
                                    .arguments = {{"gradient", Attribute::Kind::Array},
                                                  {"k", Attribute::Kind::Number},
                                                  {"b", Attribute::Kind::Array},
                                                  {"parts", Attribute::Kind::Arrays},
                                                  {"format", Attribute::Kind::Number},
                                                  {"sizes", Attribute::Kind::Numbers},
                                                  {"scales", Attribute::Kind::Array},
                                                  {"bits", Attribute::Kind::Number},
                                                  {"block", Attribute::Kind::Number}}};

void deriveThroughWeights(Backward& backward) {
  backward.require(!backward.wants("scales"),
                   "quantised weights have no gradient. Pass their scales through stopGradient, "
                   "or train weights of floats.");
  const Array gradient = backward.gradient();
  const uint32_t n = gradient.shape.fromEnd(0);
  const Array parts =
      backward.recordAll(kThroughWeights,
                         {{"gradient", backward.reshape(gradient, {gradient.length / n, n})},
                          {"k", 1. * backward.call.array("a").shape.fromEnd(0)}},
                         &backward.call)[0];
  backward.give("a",
                parts.shape[0] == 1 ? parts : backward.record("sum", {{"x", parts}, {"axis", 0.}}));
}

Array transposedMatrices(const Array& x) { return withAxisLast(x, x.shape.rank() - 2); }

// The gradient of a factor, which is leftᵀ × right, summed along the batch axes that the factor
// lacks. Those join the inner axis, so that the product takes the sum. All three have one rank.
Array factorGradient(Backward& backward, const Array& factor, const Array& left,
                     const Array& right) {
  const uint32_t inner = factor.shape.rank() - 2;
  const auto folded = [&](const Array& x) {
    std::vector<double> order;
    Shape shape;
    uint32_t depth = x.shape[inner];
    for (uint32_t axis = 0; axis < inner; ++axis) {
      const bool isSummed = factor.shape[axis] == 1;
      order.insert(isSummed ? order.end() : order.begin() + shape.rank(), axis);
      if (isSummed) depth *= x.shape[axis];
      else shape.push(x.shape[axis]);
    }
    order.insert(order.end(), {1. * inner, inner + 1.});
    shape.push(depth);
    shape.push(x.shape[inner + 1]);
    return backward.reshape(backward.take(transposed(x, order)), shape);
  };
  // A factor that lies in columns, as w.transpose() does, gets a gradient that lies so too.
  const bool isInColumns = factor.isView && factor.strides[inner] == 1;
  const Array a = folded(isInColumns ? right : left);
  const Array b = folded(isInColumns ? left : right);
  if (backward.hasFailed()) return {};
  const Array product =
      backward.record("matmul", {{"a", transposedMatrices(a)}, {"b", b}, {"type", factor.type}});
  return isInColumns && product.buffer ? transposedMatrices(product) : product;
}

} // namespace

void deriveMatmul(Backward& backward) {
  const Call& call = backward.call;
  if (call.has("scales") || call.has("parts")) {
    deriveThroughWeights(backward);
    return;
  }
  // All become matrices, with as many batch axes.
  const Shape& left = call.array("a").shape;
  Shape right = call.array("b").shape;
  if (right.rank() == 1) right.push(1);
  std::array<Shape, 3> shapes;
  for (uint32_t axis = std::max(left.rank(), right.rank()); axis-- > 0;) {
    const auto [ofA, ofB] = std::pair{left.fromEnd(axis), right.fromEnd(axis)};
    shapes[0].push(ofA);
    shapes[1].push(ofB);
    shapes[2].push(axis == 0 || (axis > 1 && ofA == 1) ? ofB : ofA);
  }
  const Array a = backward.reshape(call.array("a"), shapes[0]);
  const Array b = backward.reshape(call.array("b"), shapes[1]);
  const Array gradient = backward.reshape(backward.gradient(), shapes[2]);
  if (backward.hasFailed()) return;
  // That of `a` is last, so that element-wise work on it can join its launch.
  if (backward.wants("b")) backward.give("b", factorGradient(backward, b, a, gradient));
  if (backward.wants("a"))
    backward.give("a",
                  factorGradient(backward, a, transposedMatrices(gradient), transposedMatrices(b)));
}

} // namespace gridloom
