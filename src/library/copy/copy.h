// Copies that put the elements of a view in a row.
#pragma once

#include "library/job.h"

namespace gridloom {

void inferContiguous(Job& job);
void planContiguous(Job& job);

void copy(Job& job, const Array& from, const Array& to);
// A new array with the same elements, in a row.
Array contiguous(Job& job, const Array& x);
// `x` itself unless it is transposed: two passes in order are quicker than one out of order.
Array inOrder(Job& job, const Array& x);
// `x` itself if it is plain.
Array plain(Job& job, const Array& x);

} // namespace gridloom
