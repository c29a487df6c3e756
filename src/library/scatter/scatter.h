// Adding at the user's indices. The sums have the same bits on every run.
#pragma once

#include "library/job.h"

namespace gridloom {

// The result is the target itself, unless the caller gives another `out`.
void inferScatterAdd(Job& job);
void planScatterAdd(Job& job);
void inferBincount(Job& job);
void planBincount(Job& job);
void deriveScatterAdd(Backward& backward);
void deriveBincount(Backward& backward);

} // namespace gridloom
