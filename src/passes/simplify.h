#pragma once

#include "ir/function.h"
#include "passes/reach.h"
#include "support/function_ref.h"

namespace gridloom {

struct BoundsChecks {
  // For an access at this place in the text. If not, it is checked only if its index is constant.
  FunctionRef<bool(Span)> areWanted;
  bool idInBounds = false; // See analyseRanges.
  std::span<const Precondition> preconditions = {};
  // With these, checks that no thread of this launch can fail are added to `reach` instead.
  std::optional<WordValues> values = {};
  Reach* reach = nullptr;
};

// Acts on range analysis. Values with one possible result become constants, division of natural
// numbers becomes unsigned or a shift, that by a launch value a multiplication, and each access
// that may be out of range gets its check.
Function simplify(const Function& function, BoundsChecks checks);

} // namespace gridloom
