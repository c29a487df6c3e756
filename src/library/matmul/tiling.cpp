#include "library/matmul/tiling.h"

#include <algorithm>
#include <cmath>

#include "support/integers.h"

namespace gridloom {
namespace {

constexpr Tile kLarge{16, 16, 8, 2, 16}; // 128 × 128
constexpr Tile kNarrow{16, 8, 8, 2, 16}; // 128 × 64, within WebGPU's default workgroup memory
constexpr Tile kLow{8, 16, 8, 2, 16};    // 64 × 128, the same
constexpr Tile kMedium{8, 16, 8, 1, 16}; // 64 × 64
constexpr Tile kSmall{8, 8, 4, 1, 32};   // 32 × 32
constexpr Tile kFlat{4, 32, 4, 1, 16};   // 16 × 128
constexpr Tile kTall{16, 4, 4, 1, 32};   // 64 × 16
constexpr Tile kBand{4, 32, 8, 1, 16};   // 32 × 128
constexpr std::array kTiles{kLarge, kNarrow, kLow, kMedium, kBand, kSmall, kFlat, kTall};

// In matrices of the device's size.
constexpr std::array<TensorTile, 3> kTensorTiles{
    {{2, 2, 4, 4, 32}, {2, 2, 4, 2, 32}, {2, 2, 2, 2, 64}}};

// WebGPU does not say how large a GPU is. These fill a large one, and cost a small one little.
// The larger tiles need several rounds of workgroups, or a last round that is nearly empty shows.
constexpr uint64_t kOneRound = 192;
constexpr double kFullRound = 448;
constexpr uint64_t kSeveralRounds = 750;
constexpr double kEnoughThreads = 65536;
constexpr uint32_t kMaxDepth = 32;
constexpr uint32_t kMinSpan = 256;

uint32_t nameOf(const auto& tile) { return (1000 * tile.height()) + tile.width(); }

uint64_t countOf(uint32_t height, uint32_t width, const MatmulSize& size) {
  return ceilDivide(size.m, height) * ceilDivide(size.n, width) * size.batches;
}

// The outputs that are computed, with those beyond the edges.
double workOf(const auto& tile, const MatmulSize& size) {
  return static_cast<double>(tile.countFor(size)) * tile.height() * tile.width();
}

bool fits(const Tile& tile, const DeviceInfo& device) {
  return tile.threads() <= device.maxThreadsInRow() &&
         4 * tile.depth * (tile.height() + tile.width() + 8) <= device.maxSharedBytes;
}

// The largest tile that keeps the device busy and wastes little at the edges.
Tile tileFor(const MatmulSize& size, const DeviceInfo& device) {
  if (size.n <= kTall.width() && size.m > kSmall.height()) return kTall;
  if (size.m <= kFlat.height() && size.n > kMedium.width()) return kFlat;
  const auto wastesLittle = [&](const Tile& tile) {
    return workOf(tile, size) <= 1.3 * workOf(kSmall, size);
  };
  for (const Tile& tile : std::span(kTiles).first(3))
    if (fits(tile, device) && tile.countFor(size) >= kSeveralRounds && wastesLittle(tile))
      return tile;
  // Splitting k makes more workgroups too.
  const Tile& middle = workOf(kBand, size) < 0.95 * workOf(kMedium, size) ? kBand : kMedium;
  const uint64_t most = middle.countFor(size) * std::max(size.k / kMinSpan, 1U);
  return most >= kOneRound && wastesLittle(middle) ? middle : kSmall;
}

// The side of the device's square matrices that sum f16 in f32, or 0.
uint32_t sideOf(const DeviceInfo& device) {
  using enum MatrixType::Role;
  for (const uint32_t side : {16, 8}) {
    const auto square = [&](MatrixType::Role role, Scalar scalar) {
      return MatrixType{role, scalar, side, side}.type();
    };
    if (std::ranges::contains(device.features.matrices,
                              MatrixShape{square(Left, Scalar::F16), square(Right, Scalar::F16),
                                          square(Result, Scalar::F32)}))
      return side;
  }
  return 0;
}

// Each thread has to fetch whole pieces of both operands.
bool fits(const TensorTile& tile, const DeviceInfo& device) {
  const uint32_t threads = tile.down * tile.across * device.features.maxSubgroupSize;
  const auto staged = [&](uint32_t lines) {
    return 2 * ((lines * tile.depth) + (8 * std::max(lines, tile.depth)));
  };
  return threads <= device.maxThreadsInRow() && threads % kEmulatedSubgroupSize == 0 &&
         std::min(tile.height(), tile.width()) * tile.depth >= 8 * threads &&
         staged(tile.height()) + staged(tile.width()) +
                 (4 * tile.down * tile.across * tile.side * tile.side) <=
             device.maxSharedBytes;
}

} // namespace

uint64_t Tile::countFor(const MatmulSize& size) const { return countOf(height(), width(), size); }
uint64_t TensorTile::countFor(const MatmulSize& size) const {
  return countOf(height(), width(), size);
}

void Tile::pass(Launch& launch) const {
  launch.constant("down", down)
      .constant("across", across)
      .constant("rows", rows)
      .constant("quads", quads)
      .constant("depth", depth)
      .constant("slices", slices);
}

std::vector<uint32_t> tilesFor(const MatmulSize& size, const DeviceInfo& device) {
  const Tile first = tileFor(size, device);
  const double outputs = static_cast<double>(size.m) * size.n * size.batches;
  if (size.k == 0 || (size.k <= 64 && 4 * outputs <= workOf(first, size))) return {};
  std::vector names{nameOf(first)};
  for (const Tile& tile : kTiles)
    if (fits(tile, device) && nameOf(tile) != names[0] &&
        workOf(tile, size) <= 2 * workOf(first, size))
      names.push_back(nameOf(tile));
  return names;
}

Tile tileNamed(uint32_t name) {
  return *std::ranges::find(kTiles, name, [](const Tile& tile) { return nameOf(tile); });
}

// With few outputs and a long k, k is split, and a second launch sums the slices.
uint32_t spanFor(const MatmulSize& size, const DeviceInfo& device) {
  const Tile tile = tileFor(size, device);
  const auto count = static_cast<double>(tile.countFor(size));
  const double most = std::min(1. * size.k / kMinSpan, std::sqrt(size.k) / 2);
  double splits = std::min(kEnoughThreads / (count * tile.threads()), most);
  // The launch that sums has to pay for itself, which it does sooner with the larger tiles.
  if (tile.rows == 8)
    splits = 2 * count > kFullRound ? 1 : std::min(std::round(kFullRound / count), most);
  else if (splits < 4) splits = 1;
  return static_cast<uint32_t>(roundUp(
      ceilDivide(std::max(size.k, 1U), std::max(static_cast<uint32_t>(splits), 1U)), kMaxDepth));
}

uint32_t slicedSpanFor(const MatmulSize& size, const DeviceInfo& device) {
  // Any more, and larger tiles fill the device. Up to a round of them, k is split too.
  constexpr uint32_t kMaxSlicedTiles = 512;
  constexpr uint32_t kSlicedRound = 192;
  const uint64_t count = kSlicedTile.countFor(size);
  if (!fits(kSlicedTile, device) || count > kMaxSlicedTiles || size.k < 2 * kSlicedTile.depth)
    return 0;
  uint64_t splits = std::clamp<uint64_t>(kSlicedRound / count, 1, ceilDivide(size.k, kMinSpan));
  // The launch that sums has to pay for itself.
  if (size.k - (size.k / splits) < uint64_t{2} * kMinSpan) splits = 1;
  return static_cast<uint32_t>(roundUp(ceilDivide(size.k, splits), kSlicedTile.depth));
}

std::vector<uint32_t> tensorTilesFor(const MatmulSize& size, const DeviceInfo& device) {
  std::vector<uint32_t> names;
  if (sideOf(device) == 0 || size.k < 16 || std::min(size.m, size.n) < 8) return names;
  bool hasDefault = false;
  uint64_t count = 0;
  for (TensorTile tile : kTensorTiles) {
    tile.side = sideOf(device);
    if (!fits(tile, device)) continue;
    count = tile.countFor(size);
    names.insert(hasDefault ? names.end() : names.begin(), nameOf(tile));
    hasDefault |= count >= kOneRound;
  }
  // So few tiles are better off split along k.
  if (count < 16 && size.k > 16 * kMinSpan) names.clear();
  return names;
}

TensorTile tensorTileNamed(uint32_t name, const DeviceInfo& device) {
  for (TensorTile tile : kTensorTiles) {
    tile.side = sideOf(device);
    if (tile.side != 0 && nameOf(tile) == name) return tile;
  }
  std::unreachable();
}

} // namespace gridloom
