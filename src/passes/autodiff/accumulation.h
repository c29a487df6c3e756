#pragma once

#include "passes/normal_form.h"

namespace gridloom {

// Whether all that one round of the loop does to later ones, as far as it is active, is to add to
// sums that nothing else there reads. Then the gradient of a sum is the same in every round, and
// the rounds can be reversed in any order.
bool onlyAccumulates(const NormalForm& primal, const Marks& isActive, Id loop);

} // namespace gridloom
