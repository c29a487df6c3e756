// What a kernel's body gets from its Kernel: constants, arrays, and values passed at launch.
#pragma once

#include "lang/builtins.h"

namespace gridloom {

struct KernelEntry {
  Value body;
  std::array<Value, 2> arguments; // The signature's object, and g.
};

KernelEntry importKernel(Semantics& semantics, Builtins& builtins, const Kernel& kernel);

} // namespace gridloom
