// How the threads of a workgroup share the lines along one axis of an array. See teams.js.
#pragma once

#include "library/launch.h"

namespace gridloom {

// An array as [outer, length, inner], whose lines run along the middle.
struct Lines {
  uint32_t outer = 1;
  uint32_t length = 1;
  uint32_t inner = 1;

  // Around the axes from `first` up to `end`.
  static Lines along(const Shape& shape, uint32_t first, uint32_t end);
  static Lines rows(const Shape& shape) { return along(shape, shape.rank() - 1, shape.rank()); }
};

// Workgroups that keep a CPU's cores busy.
constexpr uint32_t kEnoughOnCpu = 128;

// On a CPU, one subgroup walks along a row, which suits the cache and needs no barrier.
uint32_t workgroupFor(const Job& job, Lines lines, uint32_t usual);

struct Teams {
  // As many threads to a line as cover it with `items` each, if the workgroup has them.
  // But first, neighbouring threads take so many `coalesced` lines that lie side by side.
  Teams(Lines lines, uint32_t items, uint32_t workgroup, uint32_t coalesced = 32);

  // Cuts lines that take many steps into chunks, until there are about so many workgroups.
  void split(uint32_t enoughGroups);
  // Cuts them after every step.
  void splitFully();
  // Passes this as `teams`, and launches.
  void run(Launch& launch) const;

  Lines lines;
  uint32_t along;  // The threads of a team.
  uint32_t across; // The teams that lie side by side along the inner axis.
  uint32_t step;   // The elements that a team takes at a time.
  uint32_t span;   // Those of a chunk.
  uint32_t chunks = 1;
  uint64_t groups; // For each chunk.
};

} // namespace gridloom
