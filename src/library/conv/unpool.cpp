// The derivative of pooling. Each pixel gathers from the windows that hold it, so it needs no
// atomics.
#include "library/conv/pool.h"
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/launch.h"

namespace gridloom {
namespace {

void planPoolGradient(Job& job) {
  const Array y = job.result();
  const Array gradient = inOrder(job, job.call.array("gradient"));
  Shape window;
  for (const uint32_t axis : {0, 1}) {
    window.push(wholeFrom(job, "size", axis, 1));
    window.push(poolingSteps(job, axis).stride);
  }
  const auto pass = [&](Launch& launch) -> Launch& {
    return launch.values("geometry", poolingGeometry(job, y.shape, gradient.shape))
        .constants("window", window);
  };
  Launch launch(job, "poolGradient");
  if (job.call.flag("isMax")) {
    const Array peaks = job.allocate(kI32, gradient.shape);
    Launch finding(job, "poolPeaks");
    pass(finding)
        .in("x", inOrder(job, job.call.array("x")))
        .fills("y", peaks)
        .run(LaunchSize::threads(peaks.length));
    launch.in("peaks", peaks);
  }
  pass(launch).in("gradient", gradient).fills("y", y).run(LaunchSize::threads(y.length));
}

constexpr Operation kPoolGradient{.name = "the gradient of pooling",
                                  .infer = inferContiguous,
                                  .plan = planPoolGradient,
                                  .arguments = {{"x", Attribute::Kind::Array},
                                                {"gradient", Attribute::Kind::Array},
                                                {"isMax", Attribute::Kind::Flag},
                                                {"size", Attribute::Kind::Pair},
                                                {"stride", Attribute::Kind::Pair},
                                                {"padding", Attribute::Kind::Pair, 0}}};

} // namespace

void derivePool2d(Backward& backward) {
  const bool isMax = Pooling{backward.call.operation->variant} == Pooling::Max;
  backward.give("x",
                backward.recordAll(kPoolGradient,
                                   {{"gradient", backward.gradient()}, {"isMax", isMax ? 1. : 0.}},
                                   &backward.call)[0]);
}

} // namespace gridloom
