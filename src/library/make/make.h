// Arrays that are made from a few numbers.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferFull(Job& job);
void planFull(Job& job);
// These two give equal steps: `arange` of a size, and `linspace` of a number.
void inferRamp(Job& job);
void planRamp(Job& job);
void inferEye(Job& job);
void planEye(Job& job);

} // namespace gridloom
