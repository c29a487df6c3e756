// Rules that are yet to be written. A gradient through one is refused.
#include "library/gradient/backward.h"

namespace gridloom {

void deriveMatmul(Backward&) {}
void deriveConv2d(Backward&) {}
void deriveConvTranspose2d(Backward&) {}
void derivePool2d(Backward&) {}
void deriveAttention(Backward&) {}
void deriveSoftmax(Backward&) {}
void deriveLogSoftmax(Backward&) {}
void deriveLayerNorm(Backward&) {}
void deriveRmsNorm(Backward&) {}
void deriveCrossEntropy(Backward&) {}
void deriveRope(Backward&) {}

} // namespace gridloom
