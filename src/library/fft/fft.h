#pragma once

#include "library/job.h"

namespace gridloom {

// The real transforms have only the first half of the spectrum along their last axis.
enum class Transform : uint8_t { Forward, Inverse, FromReal, ToReal };

// Along each axis in `axis`. A complex result has two parts. Only the inverses are scaled.
void inferFft(Job& job);
void planFft(Job& job);
void deriveFft(Backward& backward);

} // namespace gridloom
