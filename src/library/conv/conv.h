#pragma once

#include "library/job.h"

namespace gridloom {

// `x` is NCHW and `w` is OIHW, as in PyTorch.
void inferConv2d(Job& job);
void planConv2d(Job& job);
// Here `w` is IOHW.
void inferConvTranspose2d(Job& job);
void planConvTranspose2d(Job& job);
void deriveConv2d(Backward& backward);
void deriveConvTranspose2d(Backward& backward);

} // namespace gridloom
