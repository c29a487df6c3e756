// Fits a kernel to how devices launch it.
#pragma once

#include "ir/function.h"

namespace gridloom {

// How workgroups are dispatched. Devices limit each axis, usually to 65,535.
enum class Grid : uint8_t {
  Line,      // One axis, dispatched as rows.
  Box,       // Up to three axes, dispatched as they are.
  FoldedBox, // Up to three axes, numbered and dispatched as rows.
};

constexpr Grid gridFor(uint32_t axes, Extent workgroup) {
  return axes == 1 && workgroup[0] == volumeOf(workgroup) ? Grid::Line : Grid::Box;
}

struct Entry {
  Grid grid;
  bool isCooperative; // Then the runtime launches only whole workgroups.
  bool hasSubgroups;
};

// Computes every Position from Hardware ops and every Fence from a launch word, and ends the
// threads that the launch did not ask for.
Function bindPositions(const Function& function, Entry entry);

} // namespace gridloom
