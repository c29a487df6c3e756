// What a kernel does with its arrays and its threads. It is found once and before any variant is
// compiled, and decides how the kernel is launched and what it can be fused with.
#pragma once

#include "lang/elaborate.h"
#include "passes/cost.h"
#include "passes/usage.h"
#include "targets/target.h"

namespace gridloom {

// What a kernel's text can see of a launch.
struct Specialisation {
  Extent workgroup = {256, 1, 1};
  bool isLinear = true;
  std::vector<Capture> captures = {};

  bool operator==(const Specialisation&) const = default;
};

struct Analysis {
  Specialisation specialisation;
  std::vector<Usage> usage = {}; // By parameter.
  Cost cost = {};
  uint32_t size = 0;      // Its instructions, and the bytes of its private arrays.
  bool readsAxes = false; // g.x, g.y or g.z.
  bool isCooperative = false;
  // Each thread stores only at g.id, and knows no other position.
  bool isElementwise = false;
  uint32_t vectorWidth = 1; // The elements that a thread can take, where no view is in the way.
  bool hasLog = false;
  bool hasTrap = false;
  std::vector<Rank> ranks = {};
  // Is handed to the first variant, which then need not elaborate the kernel again.
  mutable std::optional<Elaborated> elaborated = {};
};

Result<Analysis> analyse(const Kernel& kernel, const Target& target, Specialisation specialisation);

} // namespace gridloom
