#pragma once

#include "library/map/map.h"

namespace gridloom {

// As NumPy's: a vector counts as a row or a column, and the leading axes broadcast. With `scales`,
// b has weights of [k, n] in blocks along k. See quantize.js. With `parts`, it is `Weights`.
void inferMatmul(Job& job);
void planMatmul(Job& job);

// Gives the values and the scales.
void inferQuantize(Job& job);
void planQuantize(Job& job);
void deriveMatmul(Backward& backward);

} // namespace gridloom
