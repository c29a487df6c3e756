// Functions that scale each row of the last axis by what they find in it.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferRows(Job& job);
void inferLayerNorm(Job& job);
void planSoftmax(Job& job);
void planLayerNorm(Job& job);

} // namespace gridloom
