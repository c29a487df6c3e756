// Counter-based random numbers. An element depends only on the seed and its index.
#pragma once

#include "library/job.h"

namespace gridloom {

// From `low` up to `high`, or as u32 whole words.
void inferUniform(Job& job);
void planUniform(Job& job);
void inferNormal(Job& job);
void planNormal(Job& job);
void inferBernoulli(Job& job);
void planBernoulli(Job& job);

} // namespace gridloom
