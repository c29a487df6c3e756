#pragma once

#include "ir/function.h"

namespace gridloom {

// Refuses a barrier or collective op that only some threads of a workgroup may reach. Chrome would
// reject such a shader in its own terms, and Firefox would run it and give wrong results.
Result<void> checkUniformity(const Function& function);

} // namespace gridloom
