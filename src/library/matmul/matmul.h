#pragma once

#include "library/matmul/product.h"

namespace gridloom {

// As NumPy's: a vector counts as a row or a column, and the leading axes broadcast. With `scales`,
// b has weights of [k, n] in blocks along k. See quantize.js. With `parts`, it is `Weights`.
void inferMatmul(Job& job);
void planMatmul(Job& job);
void deriveMatmul(Backward& backward);
// The columns of b, in a call that has `scales`.
Factor quantizedFactor(const Call& call);

// Gives the values and the scales.
void inferQuantize(Job& job);
void planQuantize(Job& job);

} // namespace gridloom
