// What a pure op computes. The constant folder and the interpreter both ask here, so they agree.
#pragma once

#include <array>
#include <cstdint>

#include "ir/function.h"

namespace gridloom {

// The bits of a value, lane by lane. A 64-bit number takes two lanes.
using Lanes = std::array<uint32_t, kMaxLanes>;
using Operands = std::array<Lanes, kMaxLanes>;

// `from` is the type of the first operand.
Lanes evaluate(const Instr& instr, Type from, const Operands& operands);

// The number in every lane. A 64-bit integer takes the nearest.
Lanes lanesOf(Type type, double value);
double valueOfNumber(const Lanes& bits);
// The value that `combiner` leaves others unchanged by.
double identityOf(Op combiner, Type type);

} // namespace gridloom
