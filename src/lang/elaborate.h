// From JavaScript to IR. Elaboration runs what is known at compile time (helpers, g.unroll,
// branches on constants) and emits the rest.
#pragma once

#include <span>

#include "ir/function.h"
#include "lang/kernel.h"

namespace gridloom {

// How threads are laid out, as far as the compiler needs to know.
struct Layout {
  Extent workgroup;
  bool isLinear; // The launch and the workgroup both have one axis.
};

Result<Function> elaborate(const Kernel& kernel, Layout layout);

// Calls `function` with Argument ops of the given types, then `g`. The code ends in a Yield.
Result<Function> elaborateCall(const Node& function, std::span<const Type> operands, Type result,
                               Layout layout);

} // namespace gridloom
