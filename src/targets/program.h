// A shader with what it was compiled from, for listings, the interpreter and the checker.
#pragma once

#include <algorithm>

#include "lang/kernel.h"
#include "passes/usage.h"
#include "targets/shader.h"

namespace gridloom {

struct Program : Shader {
  Module module = {};                   // What the code was printed from.
  std::vector<LineOrigin> origins = {}; // In the order of the code.
  std::vector<Field> fields = {};       // What the code calls each word.
  std::vector<Usage> usage = {};        // By parameter.
  bool isCooperative = false;
  // If it is to be checked. A launch may run after its kernel is gone.
  std::shared_ptr<const Kernel> origin = nullptr;
};

} // namespace gridloom
