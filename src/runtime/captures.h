// Decides which of the numbers in a kernel's `fn` lists are compiled in.
//
// Each starts as a constant, which gives the best code. Once it has changed it is passed at launch,
// unless the kernel needs it at compile time, as the count of g.unroll for example.
#pragma once

#include <span>
#include <vector>

#include "lang/elaborate.h"
#include "runtime/argument.h"

namespace gridloom {

class Captures {
public:
  // Fills `chosen` for this launch, by parameter. It stays empty until a number has changed.
  void choose(const Kernel& kernel, std::span<const Argument> arguments, Extent workgroup,
              std::vector<Capture>& chosen);

private:
  // The types that a number has been passed as.
  struct History {
    TypeSet tried = 0;
    TypeSet refused = 0;
  };

  std::vector<History> histories_;
};

} // namespace gridloom
