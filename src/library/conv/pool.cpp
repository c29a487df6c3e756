#include "library/conv/pool.h"

#include "library/copy/copy.h"
#include "library/launch.h"

namespace gridloom {
namespace {

// Up to this many taps, the size of a window is compiled in, so that its loads go out together.
constexpr uint32_t kMaxUnrolledWindow = 64;

} // namespace

Steps poolingSteps(Job& job, uint32_t axis) {
  return {wholeFrom(job, job.call.has("stride") ? "stride" : "size", axis, 1),
          wholeFrom(job, "padding", axis, 0), 1};
}

Shape poolingGeometry(Job& job, const Shape& x, const Shape& y) {
  Shape geometry;
  for (const uint32_t axis : {0, 1}) {
    const auto [stride, padding, dilation] = poolingSteps(job, axis);
    for (const uint32_t value : {x.fromEnd(1 - axis), y.fromEnd(1 - axis), stride, padding})
      geometry.push(value);
  }
  return geometry;
}

void inferPool2d(Job& job) {
  const Array& x = job.call.array("x");
  job.requireFloats(x);
  if (!job.require(x.shape.rank() >= 2 && x.shape.fromEnd(0) != 0 && x.shape.fromEnd(1) != 0,
                   "it takes [..., height, width], with at least one pixel. Reshape the array."))
    return;
  Shape shape = x.shape;
  for (const uint32_t axis : {0, 1}) {
    const uint32_t taps = wholeFrom(job, "size", axis, 1);
    const Steps steps = poolingSteps(job, axis);
    job.require(2 * steps.padding <= taps, "padding can be at most half the size of the window.");
    shape[shape.rank() - 2 + axis] = steps.placesFor(job, x.shape.fromEnd(1 - axis), taps);
  }
  job.returns(x.type, shape);
}

void planPool2d(Job& job) {
  const Array y = job.result();
  if (y.length == 0) return;
  const Array x = inOrder(job, job.call.array("x"));
  const Shape window{wholeFrom(job, "size", 0, 1), wholeFrom(job, "size", 1, 1)};
  const bool isUnrolled = window.count() <= kMaxUnrolledWindow;
  Launch launch(job, "pool");
  if (isUnrolled) launch.constants("window", window);
  else launch.values("window", window);
  launch.in("x", x)
      .fills("y", y)
      .values("geometry", poolingGeometry(job, x.shape, y.shape))
      .flag("isUnrolled", isUnrolled)
      .flag("isMax", Pooling{job.call.operation->variant} == Pooling::Max)
      .run(LaunchSize::threads(y.length));
}

} // namespace gridloom
