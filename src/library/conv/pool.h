#pragma once

#include "library/job.h"

namespace gridloom {

enum class Pooling : uint8_t { Max, Average };

// `x` is [..., height, width].
void inferPool2d(Job& job);
void planPool2d(Job& job);
void derivePool2d(Backward& backward);

} // namespace gridloom
