#pragma once

#include "library/job.h"

namespace gridloom {

// Counts in equal bins over `range`, as in NumPy. With no range, that of the finite values.
void inferHistogram(Job& job);
void planHistogram(Job& job);

} // namespace gridloom
