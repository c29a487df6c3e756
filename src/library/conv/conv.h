#pragma once

#include "library/matmul/product.h"

namespace gridloom {

// `x` is NCHW and `w` is OIHW, as in PyTorch.
void inferConv2d(Job& job);
void planConv2d(Job& job);
// Here `w` is IOHW.
void inferConvTranspose2d(Job& job);
void planConvTranspose2d(Job& job);
void deriveConv2d(Backward& backward);
void deriveConvTranspose2d(Backward& backward);

// What filters of the shape `w` meet in the images, with the call's steps: a line for each pixel of
// a result of the shape `y`, and a batch for each group.
Factor patchesOf(Job& job, const Array& images, const Shape& w, const Shape& y);

} // namespace gridloom
