// Last passes for kernels that declare more than a thread has room for. Each lets a declaration
// take the place of an earlier one of its type that is no longer used.
#pragma once

#include "ir/function.h"

namespace gridloom {

// A private array may then have several Declares, in any regions, which other passes do not expect.
Function reuseArrays(Function function);

// The Vars that remain are all declared at the start.
Function reuseVariables(const Function& function);

} // namespace gridloom
