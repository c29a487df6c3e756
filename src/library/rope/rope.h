// Rotary position embeddings, of Su and others (2021).
#pragma once

#include "library/job.h"

namespace gridloom {

enum class Turning : uint8_t { Forward, Backward };

// `x` is [..., length, depth].
void inferRope(Job& job);
void planRope(Job& job);
void deriveRope(Backward& backward);

} // namespace gridloom
