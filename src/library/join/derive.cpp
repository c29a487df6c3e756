#include "library/blocks/teams.h"
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/join/join.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

void inferFolding(Job& job) {
  const Array& x = job.call.array("x");
  job.returns(x.type.loaded(),
              x.shape.with(axisOf(job, x), static_cast<uint32_t>(job.call.number("length"))));
}

void planFolding(Job& job) {
  const Array x = inOrder(job, job.call.array("x"));
  const Array y = job.result();
  const uint32_t axis = axisOf(job, x);
  const Edge edge{static_cast<uint8_t>(job.call.number("mode"))};
  Launch(job, "foldedPadding")
      .in("x", x)
      .out("y", y)
      .value("size", x.shape[axis])
      .value("length", y.shape[axis])
      .value("start", static_cast<uint32_t>(job.call.number("start")))
      .factor("inner", Lines::along(x.shape, axis, axis + 1).inner)
      .type("type", y.type)
      .flag("isEdge", edge == Edge::Edge)
      .flag("isMirrored", edge == Edge::Reflect || edge == Edge::Symmetric)
      .flag("repeatsEdge", edge == Edge::Symmetric)
      .run(LaunchSize::threads(y.length));
}

// Along one axis, it keeps `length` elements from `start` on, and adds to each the padding that
// repeats it.
constexpr Operation kFolding{"pad",
                             inferFolding,
                             planFolding,
                             nullptr,
                             {{"x", Attribute::Kind::Array},
                              {"axis", Attribute::Kind::Number},
                              {"start", Attribute::Kind::Number},
                              {"length", Attribute::Kind::Number},
                              {"mode", Attribute::Kind::Number}}};

} // namespace

void deriveJoin(Backward& backward) {
  const Array gradient = backward.gradient();
  const uint32_t axis = joinedAxis(backward);
  double begin = 0;
  for (size_t i = 0; const Operand& part : backward.call["arrays"]) {
    const Shape& shape = part.array.shape;
    const double end = begin + (shape.rank() < gradient.shape.rank() ? 1 : shape[axis]);
    backward.give("arrays", backward.take(sliced(gradient, std::exchange(begin, end), end, axis)),
                  i++);
  }
}

void derivePad(Backward& backward) {
  const Call& call = backward.call;
  const Shape& shape = call.array("x").shape;
  Array gradient = backward.floatsOf(backward.gradient());
  for (uint32_t axis = 0; axis < shape.rank() && !backward.hasFailed(); ++axis) {
    const double start = widthOf(call, axis, 0);
    if (gradient.shape[axis] == shape[axis]) continue;
    if (call.number("mode") == 0)
      gradient = backward.take(sliced(gradient, start, start + shape[axis], axis));
    else
      gradient = backward.recordAll(
          kFolding,
          {{"x", gradient}, {"axis", 1. * axis}, {"start", start}, {"length", 1. * shape[axis]}},
          &call)[0];
  }
  backward.give("x", gradient);
}

void deriveRoll(Backward& backward) {
  const Call& call = backward.call;
  std::vector<Operand> shifts;
  for (const Operand& shift : call["shift"]) shifts.push_back({{}, -shift.number});
  // An empty list of shifts would count as left out.
  if (shifts.empty()) shifts.emplace_back();
  backward.give("x", backward.recordAll(*call.operation,
                                        {{"x", backward.gradient()}, {"shift", shifts}}, &call)[0]);
}

} // namespace gridloom
