// Draws a token from each row of logits. See sample.js.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferSample(Job& job);
void planSample(Job& job);

} // namespace gridloom
