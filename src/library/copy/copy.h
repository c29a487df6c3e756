// Copies between arrays of any layout.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferContiguous(Job& job);
void planContiguous(Job& job);
// To the elements of `out` from `offset` on.
void inferWrite(Job& job);
void planWrite(Job& job);
void deriveCopy(Backward& backward);
void deriveStop(Backward& backward);

// Whether it is large, and its neighbours lie far apart in memory while others lie close.
bool isTransposed(const Array& x);
// They have the same length.
void copy(Job& job, const Array& from, const Array& to);
// A new array with the same elements, in a row.
Array contiguous(Job& job, const Array& x);
// `x` itself unless it is transposed: two passes in order are quicker than one out of order.
Array inOrder(Job& job, const Array& x);
// `x` itself unless it overlaps a result, which may then be written before `x` has been read.
Array apartFromResults(Job& job, const Array& x);

// The memory of an array as elements in a row, for a kernel that follows the strides itself.
struct Storage {
  Storage(const Job& job, const Array& x);

  Array array;
  uint32_t start; // Of its first element.
};

// The most scalars, up to 16 bytes, that it can be moved in, where it is made of runs of that
// length.
uint32_t widestLanes(const Array& x, uint32_t run);
// A thread that stores several numbers at once keeps the memory busier, and fills whole words.
uint32_t lanesToStore(const Array& y);
// How many small numbers make a word of `wordsOf(y)`, or 1 if they cannot be stored that way. See
// blocks/packing.js.
uint32_t numbersPerWord(const Array& y);
Array wordsOf(const Array& y);

} // namespace gridloom
