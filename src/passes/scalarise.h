#pragma once

#include "ir/function.h"

namespace gridloom {

// Turns each private array that is only indexed by constants into Vars, which drivers keep in
// registers. Those indices must be in range.
Function scalarise(Function function);

} // namespace gridloom
