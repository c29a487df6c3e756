// The statements of a kernel's files that are passed over must not change the constants that were
// read. With only tokens to go by, each mention of a name counts as a change unless it has one of a
// few harmless forms, or is in a function that only kernels can call.
#pragma once

#include "lang/file_scope.h"

namespace gridloom {

// Checks what `scope` has used. If one of those may change, this notes it and gives false.
// `compiled` has where functions begin and end that are known to be the kernel's.
bool refuseChanges(FileScope& scope, const std::map<Span, Span>& compiled, Refusals& refusals);

} // namespace gridloom
