// PyTorch's AdamW, for a list of parameters that share one array of state.
//
// The state has vectors of four f32: one for what a step's launches share, then the first moments
// of each parameter in turn, then the second ones.
#pragma once

#include "library/job.h"

namespace gridloom {

// It gives a new state for `params`, which must lie apart from each other and from the `others`.
// With `grads`, which match them, and with the `state`, which is `out` too, it takes a step. Then
// the parameters are further results.
void inferAdamw(Job& job);
void planAdamw(Job& job);

} // namespace gridloom
