#include <algorithm>

#include "library/gradient/backward.h"
#include "library/reduce/reduce.h"

namespace gridloom {
namespace {

// A reduction's arrays as floats. Its result and gradient keep their axes, and so broadcast with x.
struct Reduced {
  explicit Reduced(Backward& backward)
      : backward(backward), x(backward.floatsOf(backward.call.array("x"))), type(x.type.loaded()),
        shape(x.shape) {
    const uint32_t reduced = reducedAxes(backward, backward.call.array("x"));
    for (uint32_t axis = 0; axis < shape.rank(); ++axis)
      if ((reduced >> axis & 1) != 0) {
        axes.push(axis);
        count *= std::exchange(shape[axis], 1);
      }
    gradient = backward.convert(withAxes(backward.gradient()), type);
  }

  Array withAxes(const Array& y) const { return backward.reshape(backward.floatsOf(y), shape); }
  Array map(const char* function, std::initializer_list<Operand> operands) const {
    return backward.map(function, operands, type);
  }
  // Another reduction along the same axes.
  Array by(const char* reduction, const Array& terms) const {
    if (axes.rank() == 0) return terms;
    return backward.record(reduction, {{"x", terms}, {"axis", axes}, {"keepDims", 1}});
  }

  Backward& backward;
  Array x;
  Type type; // That the rule computes in.
  Shape shape;
  Shape axes;
  double count = 1;
  Array gradient;
};

Array gradientOfElements(const Reduced& it, Reduction reduction) {
  const Array& x = it.x;
  if (reduction == Reduction::Sum) return it.gradient;
  if (reduction == Reduction::Mean)
    return it.map("timesFactor", {{it.gradient}, {{}, 1 / it.count}});
  if (reduction == Reduction::Prod) {
    const Array zeros = it.by("sum", it.map("oneIfTied", {{x}, {{}, 0}}));
    const Array product = it.by("prod", it.map("oneForZero", {{x}}));
    return it.map("gradientOfFactor", {{it.gradient}, {x}, {product}, {zeros}});
  }
  const Array best = it.withAxes(it.backward.call.results[0]);
  const Array ties = it.by("sum", it.map("oneIfTied", {{x}, {best}}));
  return it.map("gradientOfBest", {{it.gradient}, {x}, {best}, {ties}});
}

} // namespace

void deriveReduction(Backward& backward) {
  backward.give("x",
                gradientOfElements(Reduced(backward), Reduction{backward.call.operation->variant}));
}

void deriveVariance(Backward& backward) {
  const Reduced it(backward);
  const Array mean = it.by("mean", backward.convert(it.x, it.type));
  // What rounding has cost a large mean.
  const Array rest = it.by("mean", it.map("deviationFrom", {{it.x}, {mean}}));
  const double factor = 2 / std::max(it.count - backward.call.number("ddof"), 0.);
  backward.give(
      "x", it.map("gradientOfDeviation", {{it.gradient}, {it.x}, {mean}, {rest}, {{}, factor}}));
}

} // namespace gridloom
