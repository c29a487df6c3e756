#include "library/matmul/product.h"

#include <algorithm>

#include "library/copy/copy.h"
#include "library/matmul/vectors.h"
#include "library/reduce/reduce.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Below this the launch takes longer than the product.
constexpr double kMinTunedProducts = 1 << 24;
constexpr uint32_t kMaxUnrolledTaps = 49;

constexpr uint32_t kMinNarrow = 1 << 17;
constexpr uint32_t kMaxNarrowDepth = 128;
constexpr uint32_t kMaxUnrolledDepth = 32;
constexpr uint32_t kPlainRows = 4;
constexpr uint32_t kMinPanelWork = 64;

// Whether one matrix is so small that the product only streams the other, and tiles would be mostly
// empty. Only a large product repays a kernel of its own.
bool isNarrow(const Product& product) {
  const auto [m, k, n, batches] = product.size;
  const bool isShallow = k <= kMaxUnrolledDepth && (n <= 32 || std::min(m, k) <= 8);
  return (isShallow || (k <= kMaxNarrowDepth && n <= kMaxVectors)) && k != 0 &&
         product.c.length >= kMinNarrow && product.pixels == 0 && product.b.run == 1;
}

void multiplyPlainly(Job& job, const Product& product) {
  const MatmulSize& size = product.size;
  const bool isLarge = isNarrow(product);
  const uint32_t lanes = isLarge && size.n % 4 == 0 && product.c.isAligned(4) ? 4 : 1;
  // Rows share what is read of the small matrix, but long ones crowd each other out of the cache.
  const uint32_t rows =
      isLarge && (size.k <= 16 || size.n > kMaxVectors) ? std::min(size.m, kPlainRows) : 1;
  const uint32_t runs = isLarge && product.a.isDeep && product.a.isAligned(4, size.k) ? 4 : 1;
  const auto bands = static_cast<uint32_t>(ceilDivide(size.m, rows));
  const uint32_t width = size.n / lanes;
  Launch launch(job, "plainProduct");
  product.a.pass(launch, "a", runs);
  product.b.pass(launch, "b", lanes == 4 ? product.b.lanesFor(size.n) : 1);
  launch.value("bands", bands)
      .value("width", width)
      .constant("rows", rows)
      .constant("lanes", lanes)
      .constant("runs", runs);
  product.fill(job, launch, 1, lanes,
               [&] { launch.run(LaunchSize::threads(1. * size.batches * bands * width)); });
}

bool hasFewVectors(const Product& product) {
  const MatmulSize& size = product.size;
  return size.k >= 32 && product.pixels == 0 && !isNarrow(product) &&
         (product.b.run > 1 ? size.m : std::min(size.m, size.n)) <= kMaxVectors;
}

void multiplyTiles(Job& job, const Product& product, const Tile& tile, uint32_t span) {
  const MatmulSize& size = product.size;
  const auto splits = static_cast<uint32_t>(ceilDivide(size.k, span));
  const uint32_t width = product.b.lanesFor(size.n);
  const bool hasQuads =
      size.n % 4 == 0 && (width == 4 || product.b.isDeep) && product.c.isAligned(4);
  Launch launch(job, "tiledProduct", tile.threads());
  product.a.pass(launch, "a", product.a.lanesFor(size.m));
  product.b.pass(launch, "b", width);
  tile.pass(launch);
  launch.constant("lanes", hasQuads ? 4 : 1).flag("isShallow", size.k < tile.depth);
  if (splits > 1) launch.value("span", span);
  product.fill(job, launch, splits, hasQuads ? 4 : 1,
               [&] { launch.runGroups(tile.countFor(size) * splits); });
}

// See panels.js.
void multiplyPanels(Job& job, const Product& product) {
  constexpr uint32_t kColumns = 4;
  constexpr uint32_t kMaxSide = 256;
  const auto [m, k, n, batches] = product.size;
  const uint32_t lanes = job.device().features.maxSubgroupSize;
  // The arrays are zeroed for each workgroup, so small products have smaller ones.
  const uint32_t side = std::max(m, k) <= kMaxSide / 4 ? kMaxSide / 4 : kMaxSide;
  Launch launch(job, "panelProduct", lanes);
  product.a.pass(launch, "a", 1);
  product.b.pass(launch, "b", 1);
  launch.constant("side", side).constant("columns", kColumns);
  product.fill(job, launch, 1, 1, [&] {
    launch.runGroups(batches * ceilDivide(m, side) * ceilDivide(n, uint64_t{kColumns} * lanes));
  });
}

// Whether a CPU does best to sweep b row by row.
bool isSwept(const Job& job, const Product& product) {
  return job.device().target->isCpu && hasFewVectors(product) && product.size.n > kMaxVectors &&
         !product.b.isDeep && product.b.run == 1;
}

void multiplySweeping(Job& job, const Product& product) {
  constexpr uint32_t kColumns = 256;
  const auto [m, k, n, batches] = product.size;
  const uint32_t lanes = job.device().features.maxSubgroupSize;
  Launch launch(job, "sweptProduct", lanes);
  product.a.pass(launch, "a", 1);
  product.b.pass(launch, "b", 1);
  launch.constant("columns", kColumns);
  product.fill(job, launch, 1, 1,
               [&] { launch.runGroups(ceilDivide(n, uint64_t{kColumns} * lanes) * m * batches); });
}

bool suitsTensors(const Factor& factor, uint32_t lines, uint32_t depth) {
  return factor.array.type == kF16 && factor.isAligned(8, factor.isDeep ? depth : lines);
}

void multiplyTensors(Job& job, const Product& product, const TensorTile& tile) {
  Launch launch(job, "tensorProduct",
                tile.down * tile.across * job.device().features.maxSubgroupSize);
  product.a.pass(launch, "a", 8);
  product.b.pass(launch, "b", 8);
  launch.constant("down", tile.down)
      .constant("across", tile.across)
      .constant("rows", tile.rows)
      .constant("columns", tile.columns)
      .constant("depth", tile.depth)
      .constant("side", tile.side);
  product.fill(job, launch, 1, 4, [&] { launch.runGroups(tile.countFor(product.size)); });
}

} // namespace

Factor Factor::of(Job& job, Array& x, bool areColumns) {
  x = x.asView();
  const auto strideOf = [&](uint32_t axis) {
    return x.shape.fromEnd(axis) == 1 ? 0 : x.strides.fromEnd(axis);
  };
  const auto isInRow = [&](uint32_t axis) {
    return x.shape.fromEnd(axis) == 1 || strideOf(axis) == 1;
  };
  const uint32_t lineAxis = areColumns ? 0 : 1;
  const uint32_t depthAxis = 1 - lineAxis;
  const bool isDeep =
      isInRow(0) || isInRow(1) ? strideOf(depthAxis) == 1 || !isInRow(lineAxis) : !areColumns;
  const Storage storage(job, x);
  Factor factor{storage.array, isDeep, storage.start, strideOf(lineAxis), strideOf(depthAxis)};
  if (!isInRow(0) && !isInRow(1)) {
    factor.reader = "spreadLines";
    factor.hasVectors = false;
  }
  return factor;
}

Factor Factor::crossed() const {
  Factor other = *this;
  other.inner = std::exchange(other.reader, "crossedLines");
  other.isDeep = !isDeep;
  other.hasVectors = false;
  other.run = 1;
  other.panel = 0;
  return other;
}

bool Factor::isAligned(uint32_t lanes, uint32_t extent) const {
  uint32_t all = start | extent | (isDeep ? lineStride : depthStride);
  for (const uint32_t stride : batchStrides.sizes()) all |= stride;
  return hasVectors && all % lanes == 0 && array.isAligned(lanes) &&
         (!scales.buffer || scales.isAligned(lanes));
}

void Factor::pass(Launch& launch, const char* name, uint32_t lanes) const {
  Array packed = array.packed(lanes);
  if (lanes == 8) packed.type = {Scalar::U32, 4};
  const auto inVectors = [&](uint32_t stride) {
    return static_cast<uint32_t>(signedStride(stride) / static_cast<int32_t>(lanes));
  };
  launch.object(name)
      .in("array", packed)
      .value("start", start / lanes)
      .value("lineStride", inVectors(lineStride))
      .value("depthStride", inVectors(depthStride))
      .values("values", values)
      .function("reader", reader)
      .flag("isDeep", isDeep)
      .flag("isWide", lanes > 1 && !isDeep);
  if (inner != nullptr) launch.function("inner", inner);
  if (scales.buffer) launch.in("scales", scales.packed(lanes));
  if (steps.rank() != 0) launch.value("rowStep", steps[0]).factor("columnStep", steps[1]);
  launch.list("batchStrides");
  for (const uint32_t stride : batchStrides.sizes()) launch.value("", inVectors(stride));
  launch.close().constants("constants", constants).close();
}

void Product::fill(Job& job, Launch& launch, uint32_t splits, uint32_t lanes,
                   FunctionRef<void()> run) const {
  const Array slices = splits == 1 ? c : job.allocate(kF32, {splits, c.length});
  launch.fills("c", slices.packed(lanes))
      .value("m", size.m)
      .value("n", size.n)
      .value("batches", size.batches)
      .values("batchSizes", batchSizes);
  // A short filter's loop unrolls, and the places of its taps fold.
  if ((pixels != 0 && size.k <= kMaxUnrolledTaps) ||
      (isNarrow(*this) && size.k <= kMaxUnrolledDepth))
    launch.constant("k", size.k);
  else launch.value("k", size.k);
  if (pixels != 0) launch.value("pixels", pixels).value("length", c.length);
  const bool isHeld = job.call.type() == kVoid;
  if (epilogue && splits == 1) epilogue.pass(launch);
  if (isHeld && splits == 1) launch.holding(c.type);
  run();
  if (splits == 1) return;
  const Array sums = epilogue ? job.allocate(kF32, c.shape) : c;
  reduceInto(job, "summing", kF32, slices, {1, splits, c.length}, sums, isHeld);
  if (epilogue) finishProduct(job, epilogue, sums, c);
}

Type typeOfProduct(Job& job, Type factors, std::span<const Operand> inputs) {
  bool agree = true;
  for (const auto& [array, number, variable] : inputs) {
    job.require(
        array.type.scalar != Scalar::F64,
        "a product is computed in f32, so its inputs cannot be f64. Convert them with map().");
    agree &= !array.buffer || array.type == factors || array.type == kBool;
  }
  const Type type = job.resultType(agree ? factors : kF32, factors);
  job.require(contains(kFractions, type) && !type.isVector(), "type must be f32, f16 or bf16.");
  return job.hasFailed() ? kF32 : type;
}

void finishProduct(Job& job, Elementwise epilogue, const Array& sums, const Array& c) {
  epilogue.operands.insert(epilogue.operands.begin(), {sums});
  mapInto(job, epilogue, c, job.call.type() == kVoid ? c.type : kVoid);
}

bool takesNorm(const Job& job, const Product& product) {
  return hasFewVectors(product) && !isSwept(job, product) && vectorsTakeNorm(job, product);
}

void multiply(Job& job, const Product& product) {
  if (job.hasFailed() || product.c.length == 0) return;
  const MatmulSize& size = product.size;
  const DeviceInfo& device = job.device();
  const bool isCpu = device.target->isCpu;
  if (isNarrow(product) ||
      (isCpu && uint64_t{size.m} * size.k < kMinPanelWork && !hasFewVectors(product))) {
    multiplyPlainly(job, product);
    return;
  }
  if (isSwept(job, product)) {
    multiplySweeping(job, product);
    return;
  }
  if (hasFewVectors(product)) {
    multiplyVectors(job, product);
    return;
  }
  if (isCpu) {
    multiplyPanels(job, product);
    return;
  }
  const bool usesTensors = size.n % 4 == 0 && product.c.isAligned(4) &&
                           suitsTensors(product.a, size.m, size.k) &&
                           suitsTensors(product.b, size.n, size.k);
  std::vector<uint32_t> options =
      usesTensors ? tensorTilesFor(size, device) : std::vector<uint32_t>{};
  if (const uint32_t span = options.empty() ? slicedSpanFor(size, device) : 0) {
    multiplyTiles(job, product, kSlicedTile, span);
    return;
  }
  const uint32_t span = options.empty() ? spanFor(size, device) : 0;
  if (span != 0) options = tilesFor(size, device);
  if (options.empty()) {
    multiplyPlainly(job, product);
    return;
  }

  std::string key;
  if (1. * product.c.length * size.k < kMinTunedProducts) {
    options.resize(1);
  } else {
    // Stored choices have these keys.
    key = concat({job.name(), " ", span == 0 ? "tensors " : "", nameOf(product.a.array.type), " ",
                  nameOf(product.b.array.type), " ",
                  (product.a.isDeep ? 0 : 2) + (product.b.isDeep ? 0 : 6) +
                      (9 * product.b.lanesFor(size.n))});
    if (product.b.panel != 0) append(key, {" format ", product.b.constants[0]});
    for (const uint32_t extent : {size.batches, size.m, size.k, size.n})
      Tuner::addToKey(key, extent, 8);
  }
  job.tuned(std::move(key), options, [product, span](Job& own, uint32_t option) {
    if (span == 0) multiplyTensors(own, product, tensorTileNamed(option, own.device()));
    else multiplyTiles(own, product, tileNamed(option), span);
  });
}

} // namespace gridloom
