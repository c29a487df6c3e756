// What has to be computed again for the way back, and how each loop is reversed.
//
// A loop whose rounds only add to sums is reversed in its own order. Any other goes from its last
// round to its first, and each round needs the state that it began with. That of a counter follows
// from the round's number. The rest is computed again from checkpoints.
#pragma once

#include "passes/autodiff/activity.h"
#include "passes/autodiff/rules.h"

namespace gridloom {

// A *slice* marks the instructions and memories that the way back through some code needs, with all
// that those depend on there.
using Slice = Marks;

struct LoopPlan {
  // An outer variable or an array that the slice reads.
  struct State {
    Id entry = kNoId;        // Of a variable, the Get before the loop.
    uint32_t memory = kNoId; // Of an array, which is listed if it is written here or later.
    bool changes = false;    // In the loop, and not as a counter.
    Id step = kNoId;         // Of a counter, its Add or Sub.
    uint32_t length = 1;     // How many elements each thread saves.
  };

  Id loop;
  bool keepsOrder;
  Slice slice = {};
  std::vector<State> states = {};
  uint32_t checkpoints = 0;
};

struct SweepPlan {
  Slice slice; // Of all that is differentiated.
  std::vector<LoopPlan> loops;

  const LoopPlan& of(Id loop) const { return *std::ranges::find(loops, loop, &LoopPlan::loop); }
};

Result<SweepPlan> planSweeps(const NormalForm& primal, const Marks& isActive, Rules& rules);

} // namespace gridloom
