// Stable sorts along the last axis, in the order of typed arrays.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferSort(Job& job);
void planSort(Job& job);
void inferArgsort(Job& job);
void planArgsort(Job& job);
void inferSortPairs(Job& job);
void planSortPairs(Job& job);
void inferTopk(Job& job);
void planTopk(Job& job);

} // namespace gridloom
