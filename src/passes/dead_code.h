#pragma once

#include "ir/function.h"

namespace gridloom {

// Removes whatever cannot reach an output or a barrier: values, Vars and private arrays that are
// never read, and regions with nothing left in them.
Function removeDeadCode(Function function);

} // namespace gridloom
