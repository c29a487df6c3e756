// Last passes, which leave only the integer ops that the next compiler gets right.
#pragma once

#include "ir/function.h"

namespace gridloom {

// For dialects of C++, where signed overflow, long shifts and some divisions are undefined.
Function defineIntegers(const Function& function);

// For WGSL. It defines all that, but Safari passes signed overflow on to Metal, and naga passes a
// negative remainder on to Vulkan, where they are undefined.
Function defineSignedWords(const Function& function);

} // namespace gridloom
