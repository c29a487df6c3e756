#pragma once

#include "ir/function.h"

namespace gridloom {

// Leaves only the control flow that C-like languages have, where Break leaves the innermost Loop or
// Block. Early exits become `else` arms where that nests little, and flags elsewhere.
Function structure(Function function);

} // namespace gridloom
