// The statements of a kernel file that are passed over must not change the constants that were
// read. With only tokens to go by, each mention of a name counts as a change unless it has one of a
// few harmless forms.
#pragma once

#include "lang/file_scope.h"

namespace gridloom {

// Checks what `scope` has used. `compiled` has where each of the kernel's functions begins and
// ends.
Result<void> refuseChanges(Outline& outline, FileScope& scope,
                           const std::map<Span, Span>& compiled);

} // namespace gridloom
