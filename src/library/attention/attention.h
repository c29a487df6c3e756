#pragma once

#include "library/job.h"

namespace gridloom {

// softmax(scale × q kᵀ) v, of [batch, heads, length, depth]. Several heads of q may share one of k
// and v. sight.h says which keys a query sees.
void inferAttention(Job& job);
void planAttention(Job& job);
void deriveAttention(Backward& backward);

double scaleOfScores(const Call& call);

} // namespace gridloom
