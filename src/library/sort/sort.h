// Stable sorts along an axis, in the order of typed arrays.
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
void deriveSort(Backward& backward);
void deriveSortPairs(Backward& backward);
void deriveTopk(Backward& backward);

void requireKeys(Job& job, const Array& keys);
// The elements in row-major order as rows of that length, each sorted upwards.
Array sortedRows(Job& job, const Array& keys, uint32_t length);
// Sorts u32s that have only so many bits, and gives the place that each came from.
void sortWords(Job& job, const Array& keys, const Array& sorted, const Array& places,
               uint32_t bits);

} // namespace gridloom
