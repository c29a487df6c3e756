// The kernels that are made of several steps, each made once.
#pragma once

#include "schedule/schedule.h"

namespace gridloom {

// An array that element-wise steps keep in memory.
struct ChainArray {
  const Step::Operand* operand;
  bool isWritten;
  bool isOnlyAtId;
};

// Steps in their order, with the arrays that they cannot keep in registers. See passes/fuse.h.
struct Chain {
  std::vector<uint32_t> steps = {};
  std::vector<ChainArray> arrays = {};
  uint32_t link = kNoId; // Which operand of its host it makes or takes.
  uint32_t size = 0;     // As in Analysis.
  uint32_t words = 0;    // Of its arguments.
  bool hasTrap = false;
};

// What becomes one launch: a host with its chains, or one chain alone.
struct Group {
  uint32_t host = kNoId;
  std::vector<Chain> chains = {};
};

// Whether each index is the same element of both, whose lanes may be taken as another type.
bool haveSameElements(const Array& a, const Array& b);

class FusedKernels {
public:
  Result<Step> stepFor(const Group& group, const Schedule& schedule);

private:
  struct Entry {
    std::shared_ptr<Launchable> launchable;
    // The key has their addresses, which must not be reused.
    std::vector<std::shared_ptr<const Analysis>> analyses;
  };

  std::unordered_map<uint64_t, Entry> entries_;
};

} // namespace gridloom
