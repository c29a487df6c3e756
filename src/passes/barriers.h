#pragma once

#include "ir/function.h"

namespace gridloom {

// Makes each barrier order all the memory that threads exchange data through. A device's barrier
// covers one address space, so choosing the wrong one would otherwise be a silent race.
// Two stores count as an exchange too, unless the kernel `storesOnce` to each element.
Function widenBarriers(Function function, bool storesOnce);

} // namespace gridloom
