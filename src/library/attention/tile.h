// The tiles of scores that attention and its derivative work on.
#pragma once

#include "library/matmul/tiling.h"

namespace gridloom {

// Every tile takes 64 keys at a time, 4 to a thread, so they all add in the same order.
constexpr uint32_t kKeys = 64;
constexpr uint64_t kEnoughTiles = 256;
constexpr uint32_t kDepth = 16;

inline Tile tileOf(uint32_t queries, uint32_t quads) {
  return {queries == 128 ? 16U : 8U, kKeys / 4, queries == 32 ? 4U : 8U, quads, kDepth};
}

inline bool holdsTiles(const Tile& tile, const DeviceInfo& device) {
  return tile.threads() <= device.maxThreadsInRow() &&
         4 * (((kKeys + kDepth) * (tile.height() + 4)) + (kDepth * (tile.width() + 4))) <=
             device.maxSharedBytes;
}

} // namespace gridloom
