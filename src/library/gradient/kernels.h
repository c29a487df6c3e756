// The derivative of a launch: its backward kernel, and the arrays that this needs.
#pragma once

#include "library/gradient/backward.h"
#include "schedule/schedule.h"

namespace gridloom {

// All three lists are by operand, and an array with no buffer is zeros. From the gradients of what
// the step's arrays hold `after` it, this gives those of what the wanted ones held before.
std::vector<Array> launchBackward(Tracer& tracer, const Step& step, std::span<const Array> after,
                                  std::span<const uint8_t> isWanted);

} // namespace gridloom
