#pragma once

#include "library/conv/steps.h"

namespace gridloom {

enum class Pooling : uint8_t { Max, Average };

// `x` is [..., height, width].
void inferPool2d(Job& job);
void planPool2d(Job& job);
void derivePool2d(Backward& backward);

Steps poolingSteps(Job& job, uint32_t axis);
// For each of the two axes: its size in `x` and in `y`, the stride and the padding.
Shape poolingGeometry(Job& job, const Shape& x, const Shape& y);

} // namespace gridloom
