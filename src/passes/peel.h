#pragma once

#include "ir/function.h"

namespace gridloom {

// Completely unrolls the loops over a small private array, if an inner one starts from an outer
// one's counter, as in an insertion sort. Drivers leave those alone, and then index the array at
// run time. Afterwards its indices are constants, for `scalarise`.
Function peelLoops(Function function);

} // namespace gridloom
