// Chooses how a matrix product is cut up, from its size and the device's limits. A tile is named by
// 1000 times its height plus its width, which tuning caches keep.
#pragma once

#include <vector>

#include "library/launch.h"

namespace gridloom {

struct MatmulSize {
  uint32_t m;
  uint32_t k;
  uint32_t n;
  uint32_t batches;
};

// As tiles.js names them.
struct Tile {
  uint32_t down;
  uint32_t across;
  uint32_t rows;
  uint32_t quads;
  uint32_t depth;
  uint32_t slices = 1;

  uint32_t threads() const { return down * across * slices; }
  uint32_t height() const { return down * rows; }
  uint32_t width() const { return 4 * across * quads; }
  uint64_t countFor(const MatmulSize& size) const;
  void pass(Launch& launch) const;
};

// As tensor.js names them.
struct TensorTile {
  uint32_t down;
  uint32_t across;
  uint32_t rows;
  uint32_t columns;
  uint32_t depth;
  uint32_t side = 16;

  uint32_t height() const { return down * rows * side; }
  uint32_t width() const { return across * columns * side; }
  uint64_t countFor(const MatmulSize& size) const;
};

// The tiles that are worth trying, the default first. They all add in the same order. There are
// none if a thread for each output does better.
std::vector<uint32_t> tilesFor(const MatmulSize& size, const DeviceInfo& device);
Tile tileNamed(uint32_t name);
// How much of k a workgroup takes.
uint32_t spanFor(const MatmulSize& size, const DeviceInfo& device);

// A product with few outputs would leave most of the device waiting for memory. So four times the
// threads share each small tile.
constexpr Tile kSlicedTile{8, 8, 4, 1, 64, 4};
// How much of k a workgroup of those takes, or 0 if other tiles do better.
uint32_t slicedSpanFor(const MatmulSize& size, const DeviceInfo& device);

// The same for the device's own matrices of f16. There are none if it has none, or would idle.
std::vector<uint32_t> tensorTilesFor(const MatmulSize& size, const DeviceInfo& device);
TensorTile tensorTileNamed(uint32_t name, const DeviceInfo& device);

} // namespace gridloom
