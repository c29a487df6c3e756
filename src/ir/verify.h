#pragma once

#include "ir/function.h"

namespace gridloom {

// Checks nesting, visibility and types. A failure is a fault in the compiler, not in the kernel.
Result<void> verify(const Function& function);

} // namespace gridloom
