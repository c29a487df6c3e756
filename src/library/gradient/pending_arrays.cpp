// Rules that are yet to be written. A gradient through one is refused.
#include "library/gradient/backward.h"

namespace gridloom {

void deriveJoin(Backward&) {}
void derivePad(Backward&) {}
void deriveRoll(Backward&) {}
void deriveTake(Backward&) {}
void deriveScatterAdd(Backward&) {}
void deriveBincount(Backward&) {}
void deriveFilter(Backward&) {}
void deriveReduction(Backward&) {}
void deriveVariance(Backward&) {}
void deriveCumsum(Backward&) {}
void deriveSort(Backward&) {}
void deriveSortPairs(Backward&) {}
void deriveTopk(Backward&) {}
void deriveQuantile(Backward&) {}
void deriveFft(Backward&) {}

} // namespace gridloom
