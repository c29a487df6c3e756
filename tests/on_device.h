// A fixture for tests of the runtime.
#pragma once

#include "harness.h"

namespace gridloom::test {

inline const Case kSaxpy{"y[g.id] += a * x[g.id];",
                         {scalar("a", kF32), input("x", kF32), output("y", kF32)}};

class OnDevice : public testing::Test {
protected:
  // A pipeline's first launch is submitted alone, so tests of batches begin after it.
  void warmUp() {
    gpu.run(saxpy, {0.0, x, y});
    counts = {};
  }

  Gpu gpu;
  StrictDevice::Counts& counts = gpu.device.counts;
  Runnable saxpy = launchable(kSaxpy);
  Array x = gpu.array(kF32, {1, 2, 3});
  Array y = gpu.zeros(3);
};

} // namespace gridloom::test
