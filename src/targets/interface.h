#pragma once

#include "targets/target.h"

namespace gridloom {

// Lists the arrays and launch words that the program's lowered code uses, since only those are
// bound, and counts its workgroup memory.
void findInterface(Program& program, const Target& target, bool isIndirect);

} // namespace gridloom
