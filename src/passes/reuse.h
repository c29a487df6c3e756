#pragma once

#include "ir/function.h"

namespace gridloom {

// Gives a private array the memory of an earlier one of its type that is no longer used. A memory
// may then have several Declares, in any regions, which other passes do not expect.
Function reuseArrays(Function function);

} // namespace gridloom
