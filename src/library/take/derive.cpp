#include "library/blocks/teams.h"
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/take/take.h"

namespace gridloom {
namespace {

void inferPutting(Job& job) {
  const Array& values = job.call.array("values");
  job.returns(
      values.type.loaded(),
      values.shape.with(axisOf(job, values), static_cast<uint32_t>(job.call.number("length"))));
}

void planPutting(Job& job) {
  const Array values = inOrder(job, job.call.array("values"));
  const Array y = job.result();
  Selection selection = Selection::along(job, y.shape, job.call.array("places"), axisOf(job, y));
  selection.isReported = false;
  job.clear(y);
  Launch launch(job, "putSelected");
  selection.pass(launch);
  launch.in("values", values).out("y", y).run(LaunchSize::threads(values.length));
}

// With distinct places there is nothing to add up, which spares what scatterAdd sorts or tabulates.
constexpr Operation kPutting{"putBack",
                             inferPutting,
                             planPutting,
                             nullptr,
                             {{"values", Attribute::Kind::Array},
                              {"places", Attribute::Kind::Array},
                              {"axis", Attribute::Kind::Number},
                              {"length", Attribute::Kind::Number}}};

// The indices of elements as those of their floats, which may have one more axis.
Array indicesOfFloats(Backward& backward, const Array& indices, const Array& floats) {
  Shape shape = indices.shape;
  while (shape.rank() < floats.shape.rank()) shape.push(1);
  return backward.reshape(indices, shape);
}

} // namespace

Array putBack(Backward& backward, const Array& gradient, Array places, uint32_t axis,
              uint32_t length) {
  const Array values = backward.floatsOf(gradient);
  places = indicesOfFloats(backward, places, values);
  return backward.recordAll(
      kPutting,
      {{"values", values}, {"places", places}, {"axis", 1. * axis}, {"length", 1. * length}})[0];
}

void deriveTake(Backward& backward) {
  const Call& call = backward.call;
  const Array& x = call.array("x");
  const Array floats = backward.floatsOf(x);
  Array values = backward.floatsOf(backward.gradient());
  Array indices = call.array("indices");
  Shape shape = floats.shape;
  uint32_t axis = 1;
  if (backward.hasFailed()) return;
  if (Taking{call.operation->variant} == Taking::AlongAxis) {
    axis = axisOf(backward, x);
    indices = indicesOfFloats(backward, indices, floats);
  } else {
    // With these few axes, scatterAdd cannot take it for the reverse of takeAlongAxis.
    const uint32_t first = call.has("axis") ? axisOf(backward, x) : 0;
    const Lines lines = Lines::along(shape, first, call.has("axis") ? first + 1 : x.shape.rank());
    shape = {lines.outer, lines.length, lines.inner};
    indices = backward.reshape(indices, {indices.length});
    values = backward.reshape(values, {lines.outer, indices.length, lines.inner});
  }
  const Array sums = backward.zeros(floats.type.loaded(), shape);
  backward.give("x", backward.record("scatterAdd", {{"target", sums},
                                                    {"indices", indices},
                                                    {"values", values},
                                                    {"axis", 1. * axis},
                                                    {"out", sums}}));
}

} // namespace gridloom
