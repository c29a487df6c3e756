// Privatisation of atomic adds that nothing can watch. Each workgroup sums them in a table of its
// own, and adds that to the array when it is done. The first element to ask for a slot of the table
// keeps it, and one that finds its slot taken is added to the array at once.
//
// The more rows a table has summed, the more it saves. So a few workgroups do the work of all, in a
// grid-stride loop.
#pragma once

#include "lower/entry.h"

namespace gridloom {

// Enough to fill the largest GPU twice. Any more that are dispatched do nothing.
constexpr uint32_t kPrivatisedGroups = 2048;

// Whether it has such adds, and does not use its workgroup for anything else.
bool canPrivatise(const Function& function);

// The result needs whole workgroups, and itself ends the threads that the launch did not ask for.
// `hasPeers` is whether the target has the ops over peers.
Function privatiseAdds(const Function& function, Grid grid, bool hasSubgroups, bool hasPeers);

} // namespace gridloom
