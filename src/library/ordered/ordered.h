// What is looked up among sorted values.
#pragma once

#include "library/job.h"

namespace gridloom {

constexpr const char* kSides = "left right";

void inferSearchsorted(Job& job);
void planSearchsorted(Job& job);
// If `q` `isList`, the result has a first axis for it.
void inferQuantile(Job& job);
void planQuantile(Job& job);
void deriveQuantile(Backward& backward);

} // namespace gridloom
