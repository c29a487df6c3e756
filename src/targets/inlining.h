#pragma once

#include <vector>

#include "ir/function.h"

namespace gridloom {

// How a printer shows one instruction.
struct Placement {
  bool isInlined = false; // Printed where it is used, so it needs no statement.
  Id lastUse = 0;         // The last statement that evaluates or assigns it.
};

// A vector with one value in every lane, which is printed once.
bool isSplat(const Instr& instr);

// Chooses the values that can be part of a larger expression without changing what is computed, or
// how often. Values that the user named keep their own statement.
std::vector<Placement> placeValues(const Function& function);

} // namespace gridloom
