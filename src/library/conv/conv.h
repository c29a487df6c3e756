#pragma once

#include "library/job.h"

namespace gridloom {

// `x` is NCHW and `w` is OIHW, as in PyTorch.
void inferConv2d(Job& job);
void planConv2d(Job& job);

} // namespace gridloom
