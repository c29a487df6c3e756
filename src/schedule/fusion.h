// Decides which steps become one launch.
//
// 1. An *epilogue* is the element-wise steps that follow a launch of the library and use what it
//    fills. They run at its stores.
// 2. A *prologue* is the element-wise steps that make a temporary for such launches alone. They run
//    at its loads, unless repeating them there would cost more than storing the temporary.
// 3. The remaining element-wise steps join their neighbours.
//
// No fusion changes a result, takes more bindings than the device has, or raises the peak of
// memory.
#pragma once

#include "schedule/fused.h"

namespace gridloom {

Result<void> fuseSteps(Schedule& schedule, FusedKernels& kernels);

} // namespace gridloom
