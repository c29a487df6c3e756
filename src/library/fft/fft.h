#pragma once

#include "library/job.h"

namespace gridloom {

enum class Direction : uint8_t { Forward, Inverse };

// Along the last axis. It gives the real and the imaginary parts. Only the inverse is scaled.
void inferFft(Job& job);
void planFft(Job& job);

} // namespace gridloom
