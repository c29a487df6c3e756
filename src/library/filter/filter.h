// What keeps some elements and closes the gaps. Each gives those, in front of zeros if `isPadded`,
// and then their count.
#pragma once

#include "library/job.h"

namespace gridloom {

// By a function, or by a mask. One with fewer axes than `x` keeps whole rows.
void inferFilter(Job& job);
void planFilter(Job& job);
// The row-major indices of the elements that are not 0.
void inferNonzero(Job& job);
void planNonzero(Job& job);
// Each value once, sorted.
void inferUnique(Job& job);
void planUnique(Job& job);
void deriveFilter(Backward& backward);

} // namespace gridloom
