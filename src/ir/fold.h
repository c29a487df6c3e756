#pragma once

#include "ir/builder.h"

namespace gridloom {

// A simpler value that equals the pure `instr` for every input, NaN and -0 included, or kNoId.
// Either way it may put `instr` in a canonical form. No op is left with only constant operands:
// WGSL would evaluate those by its own rules, and reject overflow.
Id fold(Builder& builder, Instr& instr);

} // namespace gridloom
