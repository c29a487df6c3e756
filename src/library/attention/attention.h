#pragma once

#include "library/job.h"

namespace gridloom {

// softmax(scale × q kᵀ) v, of [batch, heads, length, depth]. Several heads of q may share one of k
// and v. If it is causal, query i sees the keys up to offset + i.
void inferAttention(Job& job);
void planAttention(Job& job);

} // namespace gridloom
