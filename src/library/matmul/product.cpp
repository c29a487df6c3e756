#include "library/matmul/product.h"

#include <algorithm>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Below this the launch takes longer than the product.
constexpr double kMinTunedProducts = 1 << 24;
// Up to this many rows or columns, a product only streams the other matrix.
constexpr uint32_t kMaxVectors = 4;
constexpr uint32_t kMaxUnrolledTaps = 49;
constexpr uint32_t kEnoughVectorGroups = 2048;
// Such a product is one launch, unless it has fewer workgroups than this, and each thread more
// steps.
constexpr uint32_t kMinVectorGroups = 128;
constexpr uint32_t kMaxVectorSteps = 32;
constexpr uint32_t kEnoughVectorThreads = 1 << 17;
constexpr double kMaxNormedWeights = 1 << 26;

constexpr uint32_t kMinNarrow = 1 << 17;
constexpr uint32_t kMaxNarrowDepth = 128;
constexpr uint32_t kMaxUnrolledDepth = 32;
constexpr uint32_t kPlainRows = 4;

// Whether one matrix is so small that the product only streams the other, and tiles would be mostly
// empty. Only a large product repays a kernel of its own.
bool isNarrow(const Product& product) {
  const auto [m, k, n, batches] = product.size;
  const bool isShallow = k <= kMaxUnrolledDepth && (n <= 32 || std::min(m, k) <= 8);
  return (isShallow || (k <= kMaxNarrowDepth && n <= kMaxVectors)) && k != 0 &&
         product.c.length >= kMinNarrow && product.pixels == 0 && product.b.run == 1;
}

uint32_t lanesOf(const Factor& factor, uint32_t lines) {
  return !factor.isDeep && factor.isAligned(4, lines) ? 4 : 1;
}

// Has `run` fill c with `lanes` at a time. With several splits it fills a slice for each, and
// the epilogue follows their sum.
void fill(Job& job, const Product& product, Launch& launch, uint32_t splits, uint32_t lanes,
          FunctionRef<void()> run) {
  const auto& [size, batchSizes, a, b, c, epilogue, pixels, norm] = product;
  const Array slices = splits == 1 ? c : job.allocate(kF32, {splits, c.length});
  launch.fills("c", slices.packed(lanes))
      .value("m", size.m)
      .value("n", size.n)
      .value("batches", size.batches)
      .values("batchSizes", batchSizes);
  // A short filter's loop unrolls, and the places of its taps fold.
  if ((pixels != 0 && size.k <= kMaxUnrolledTaps) ||
      (isNarrow(product) && size.k <= kMaxUnrolledDepth))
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
  product.b.pass(launch, "b", lanes == 4 ? lanesOf(product.b, size.n) : 1);
  launch.value("bands", bands)
      .value("width", width)
      .constant("rows", rows)
      .constant("lanes", lanes)
      .constant("runs", runs);
  fill(job, product, launch, 1, lanes,
       [&] { launch.run(LaunchSize::threads(1. * size.batches * bands * width)); });
}

uint32_t knob(const Job& job, size_t i, uint32_t usual) { // KNOB
  const Label& label = job.call.label;
  return label && label->size() > i + 1 && (*label)[0] == '#' && (*label)[i + 1] != '_'
             ? 1U << ((*label)[i + 1] - 'a')
             : usual;
}

bool hasFewVectors(const Product& product) {
  const MatmulSize& size = product.size;
  return size.k >= 32 && product.pixels == 0 && !isNarrow(product) &&
         (product.b.run > 1 ? size.m : std::min(size.m, size.n)) <= kMaxVectors;
}

// How vectors.js shares out a product that `hasFewVectors`.
class VectorProduct {
public:
  VectorProduct(const Job& job, const Product& product)
      : product_(product), isFlipped_(product.size.n < product.size.m && product.b.run == 1),
        large_(isFlipped_ ? product.a : product.b), small_(isFlipped_ ? product.b : product.a),
        lines_(isFlipped_ ? product.size.m : product.size.n),
        lanes_(large_.panel != 0 ? 4 : lanesOf(large_, lines_)), runs_(readsAtOnce()),
        run_(large_.run > 1 ? large_.run : runs_),
        loads_(knob(job, 0, std::clamp(16 / run_, 1U, large_.run > 1 ? 2U : 4U))),
        panel_(large_.panel != 0 || large_.isDeep ? std::max(large_.panel, 1U) : lines_),
        workgroup_(job.workgroup()), teams_(share(job)) {}

  // Each team repeats the norm, so for a huge matrix a launch of its own is quicker.
  bool takesNorm() const {
    return !isFlipped_ && teams_.chunks == 1 && 1. * lines_ * product_.size.k <= kMaxNormedWeights;
  }

  void run(Job& job) const {
    const MatmulSize& size = product_.size;
    Launch launch(job, "vectorProduct", workgroup_);
    large_.pass(launch, isFlipped_ ? "a" : "b", large_.isDeep ? runs_ : lanes_);
    small_.pass(launch, isFlipped_ ? "b" : "a", runs_);
    if (const Call* norm = product_.norm) {
      launch.real("rootEpsilon", kF32, std::sqrt(norm->number("epsilon")));
      if (norm->has("weight")) launch.in("gains", norm->array("weight").packed(runs_));
    }
    launch.constant("vectors", (isFlipped_ ? size.n : size.m) == 1 ? 1 : kMaxVectors)
        .constant("loads", loads_)
        .constant("run", run_)
        .constant("runs", runs_)
        .value("panel", panel_)
        .value("panels", panels())
        .flag("isRagged", size.k % run_ != 0)
        .flag("isFlipped", isFlipped_);
    fill(job, product_, launch, teams_.chunks, 1, [&] { teams_.run(launch); });
  }

private:
  uint32_t panels() const { return static_cast<uint32_t>(ceilDivide(lines_, panel_)); }

  uint32_t readsAtOnce() const {
    const uint32_t k = product_.size.k;
    const Array* gains = product_.norm != nullptr ? product_.norm->optional("weight") : nullptr;
    const bool isAligned =
        small_.isDeep && small_.isAligned(4, k) && (gains == nullptr || gains->isAligned(4));
    return isAligned && (large_.isDeep ? large_.isAligned(4, k) : large_.run > 1) ? 4 : 1;
  }

  // Also sets the workgroup.
  Teams share(const Job& job) {
    const Lines lines{product_.size.batches * panels(),
                      static_cast<uint32_t>(ceilDivide(product_.size.k, run_)), panel_ / lanes_};
    uint32_t items = loads_;
    uint32_t across = 32;
    const auto teams = [&] { return Teams(lines, items, workgroup_, across); };
    // Fewer lines to a workgroup make more workgroups, down to reads of 64 bytes.
    while (across * lanes_ * large_.array.type.bytes() > knob(job, 4, 64) &&
           teams().groups < knob(job, 1, kMinVectorGroups))
      across /= 2;
    if (knob(job, 3, 0) ||
        (2 * teams().groups < kMinVectorGroups && lines.length > kMaxVectorSteps * teams().step)) {
      Teams split(lines, items, workgroup_);
      split.split(kEnoughVectorGroups);
      return split;
    }
    // Too few threads leave the memory idle, and too many spend their time on adding up.
    const uint32_t most =
        std::min(job.device().maxThreadsInRow(), job.device().maxSharedBytes / 24);
    while (teams().groups * workgroup_ < knob(job, 2, kEnoughVectorThreads) &&
           2 * workgroup_ <= most && lines.length > teams().step)
      workgroup_ *= 2;
    while (large_.run > 1 &&
           teams().groups * workgroup_ >= 2 * knob(job, 2, kEnoughVectorThreads) &&
           teams().along > 8)
      items *= 2;
    return teams();
  }

  const Product& product_;
  bool isFlipped_;
  const Factor& large_;
  const Factor& small_;
  uint32_t lines_;
  uint32_t lanes_;
  uint32_t runs_;
  uint32_t run_;
  uint32_t loads_;
  uint32_t panel_;
  uint32_t workgroup_;
  Teams teams_;
};

void multiplyTiles(Job& job, const Product& product, const Tile& tile, uint32_t span) {
  const MatmulSize& size = product.size;
  const auto splits = static_cast<uint32_t>(ceilDivide(size.k, span));
  const uint32_t width = lanesOf(product.b, size.n);
  const bool hasQuads =
      size.n % 4 == 0 && (width == 4 || product.b.isDeep) && product.c.isAligned(4);
  Launch launch(job, "tiledProduct", tile.threads());
  product.a.pass(launch, "a", lanesOf(product.a, size.m));
  product.b.pass(launch, "b", width);
  tile.pass(launch);
  launch.constant("lanes", hasQuads ? 4 : 1).flag("isShallow", size.k < tile.depth);
  if (splits > 1) launch.value("span", span);
  fill(job, product, launch, splits, hasQuads ? 4 : 1,
       [&] { launch.runGroups(tile.countFor(size) * splits); });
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
  fill(job, product, launch, 1, 4, [&] { launch.runGroups(tile.countFor(product.size)); });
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
  if (scales.buffer) launch.in("scales", scales.packed(lanes));
  if (steps.rank() != 0) launch.value("rowStep", steps[0]).factor("columnStep", steps[1]);
  launch.list("batchStrides");
  for (const uint32_t stride : batchStrides.sizes()) launch.value("", inVectors(stride));
  launch.close().constants("constants", constants).close();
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
  return hasFewVectors(product) && !knob(job, 5, 0) && VectorProduct(job, product).takesNorm();
}

void multiply(Job& job, const Product& product) {
  if (job.hasFailed() || product.c.length == 0) return;
  const MatmulSize& size = product.size;
  const DeviceInfo& device = job.device();
  if (isNarrow(product)) {
    multiplyPlainly(job, product);
    return;
  }
  if (hasFewVectors(product)) {
    VectorProduct(job, product).run(job);
    return;
  }
  const bool usesTensors = size.n % 4 == 0 && product.c.isAligned(4) &&
                           suitsTensors(product.a, size.m, size.k) &&
                           suitsTensors(product.b, size.n, size.k);
  std::vector<uint32_t> options =
      usesTensors ? tensorTilesFor(size, device) : std::vector<uint32_t>{};
  if (const uint32_t span =
          options.empty() ? slicedSpanFor(size, device, knob(job, 0, 512), knob(job, 1, 256)) : 0) {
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
                      (9 * lanesOf(product.b, size.n))});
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
