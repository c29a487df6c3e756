#include "library/attention/attention.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/attention/sight.h"
#include "library/attention/tile.h"
#include "library/copy/copy.h"
#include "library/matmul/product.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// A workgroup for each query suits very few queries, or a few whose keys are quickly read so often.
constexpr uint32_t kVeryFewQueries = 4;
constexpr uint32_t kFewQueries = 32;
constexpr double kQuickBytes = 16 << 20;
constexpr uint32_t kMaxDepthOfOne = 256;
// One workgroup of an H100 reads this in about the time of a second launch. A cache is mostly far
// from full, so it has to be longer before several share it.
constexpr double kLongKeyBytes = 256 << 10;
constexpr double kLongCacheBytes = 2 << 20;

// What both kernels are given.
struct Attention {
  Sight sight;
  double scale;
  Array y;

  uint32_t heads() const { return y.shape[0] * y.shape[1]; } // Of all batches.

  // Where the kernel stores. If several workgroups share the keys, each leaves a part to be joined.
  Array partsFor(Job& job, uint32_t splits) const {
    return splits == 1 ? y : job.allocate(kF32, {splits, y.length});
  }

  void run(Job& job, Launch& launch, uint64_t groups, uint32_t splits, const Array& parts,
           uint32_t lanes) const {
    const Array totals =
        splits == 1 ? Array{} : job.allocate({Scalar::F32, 2}, {splits, heads(), sight.queries});
    sight.pass(launch);
    if (splits > 1) launch.value("splits", splits).out("totals", totals);
    launch.fills("y", parts.packed(lanes))
        .value("scale", kF32, scale)
        .fastMath()
        .runGroups(groups * splits);
    if (splits > 1)
      Launch(job, "joinAttention", 64)
          .in("parts", parts)
          .in("totals", totals)
          .fills("y", y)
          .value("width", y.shape[3])
          .run();
  }
};

struct TiledAttention {
  Attention all;
  std::array<Factor, 3> factors;
  Shape heads;     // Batch, heads of k, and heads of q for each of those.
  MatmulSize size; // Queries, their depth, and that of the values.
  uint32_t splits = 1;
  uint32_t quads = 1;

  void run(Job& job, uint32_t queries) const {
    const Sight& sight = all.sight;
    const Tile tile = tileOf(queries, quads);
    const Array parts = all.partsFor(job, splits);
    // Each thread has a column in each 16. Those beyond the values' depth are left out, which
    // vectors do not allow.
    const auto columns =
        static_cast<uint32_t>(ceilDivide(std::min(size.n, tile.width()), tile.across));
    const bool isWide = columns == 4 * quads && !factors[2].isDeep &&
                        factors[2].isAligned(4, size.n) && parts.isAligned(4);
    Launch launch(job, "attention", tile.threads());
    factors[0].pass(launch, "q");
    factors[1].pass(launch, "k");
    factors[2].pass(launch, "v", isWide ? 4 : 1);
    tile.pass(launch);
    launch.values("batchSizes", heads)
        .values("sizes", {size.batches, all.y.shape[1], size.k, size.n})
        .constant("columns", isWide || factors[2].isDeep ? 4 * quads : columns)
        .flag("isPadded", !sight.isUneven() && (sight.length || sight.keys % kKeys != 0))
        .constant("padding", (size.k - 1) % kDepth < kDepth / 2 ? kDepth / 2 : 0)
        .flag("isShallow", size.k < kDepth);
    all.run(job, launch, tile.countFor(size), splits, parts, isWide ? 4 : 1);
  }
};

void attendInTiles(Job& job, const Attention& all, Array q, Array k, Array v) {
  const uint32_t shared = q.shape[1] / k.shape[1];
  TiledAttention plan{
      all,
      {Factor::of(job, q, false), Factor::of(job, k, false), Factor::of(job, v, true)},
      {q.shape[0], k.shape[1], shared},
      {q.shape[2], q.shape[3], v.shape[3], all.heads()}};
  plan.factors[0].batchStrides = {q.strides[0], shared * q.strides[1], q.strides[1]};
  plan.factors[1].batchStrides = {k.strides[0], k.strides[1], 0};
  plan.factors[2].batchStrides = {v.strides[0], v.strides[1], 0};
  if (plan.size.n > kKeys && holdsTiles(tileOf(32, 2), job.device())) plan.quads = 2;

  // With few queries, workgroups share the keys.
  const uint64_t least = tileOf(32, plan.quads).countFor(plan.size);
  const uint32_t reach = all.sight.reach();
  const uint64_t span = std::max<uint64_t>(
      roundUp(ceilDivide(reach, std::max<uint64_t>(kEnoughTiles / least, 1)), kKeys),
      uint64_t{2} * kKeys);
  plan.splits = static_cast<uint32_t>(ceilDivide(reach, span));
  std::vector<uint32_t> heights{32};
  for (const uint32_t queries : {64, 128}) {
    const Tile tile = tileOf(queries, plan.quads);
    if (!holdsTiles(tile, job.device()) || plan.size.m <= queries / 2 || least < kEnoughTiles)
      continue;
    heights.insert(queries == 64 && tile.countFor(plan.size) >= kEnoughTiles ? heights.begin()
                                                                             : heights.end(),
                   queries);
  }
  std::string key = concat({"attention ", nameOf(k.type), all.sight.isCausal ? " causal" : ""});
  for (const uint32_t extent : {plan.size.batches, plan.size.m, reach, plan.size.k, plan.size.n})
    Tuner::addToKey(key, extent, 4);
  job.tuned(std::move(key), heights,
            [plan](Job& own, uint32_t queries) { plan.run(own, queries); });
}

// `bytes` is the most that a query reads of the keys and values.
void attendOneByOne(Job& job, const Attention& all, const Array& q, const Array& k, const Array& v,
                    double bytes) {
  const Sight& sight = all.sight;
  const DeviceInfo& device = job.device();
  const uint32_t shared = q.shape[1] / k.shape[1];
  const uint32_t lanes = std::bit_ceil(std::max({q.shape[3], v.shape[3], 16U})) / 4;
  const uint32_t lines = all.heads() * sight.queries;
  const bool isCache = sight.length || (sight.offset && sight.window == 0);
  const bool isLong = bytes > (isCache ? kLongCacheBytes : kLongKeyBytes);
  // Heads that share their keys read them together, unless that leaves too few workgroups.
  uint32_t rows = 4;
  while (rows > 1 && (shared % rows != 0 || (!isLong && lines / rows < kEnoughTiles / 2))) --rows;
  const uint32_t groups = lines / rows;
  const auto splits = static_cast<uint32_t>(
      isLong
          ? std::max<uint64_t>(std::min<uint64_t>(kEnoughTiles / groups, sight.reach() / kKeys), 1)
          : 1);

  // Few workgroups need more threads to keep the memory busy. A step takes 4 keys for each team.
  const uint32_t teams = std::bit_ceil(std::min((sight.reach() + 3) / 4, 64U));
  uint32_t threads = rows == 1 && uint64_t{groups} * splits <= kEnoughTiles / 2 ? 1024 : 256;
  threads = std::min(threads, std::max(teams * lanes, 64U));
  while (threads > device.maxThreadsInRow() || 32 * rows * threads > device.maxSharedBytes)
    threads /= 2;

  const Array parts = all.partsFor(job, splits);
  const bool isWide = v.shape[3] % 4 == 0 && parts.isAligned(4);
  Launch launch(job, "attendOne", threads);
  for (const auto& [name, array] : {std::pair{"q", &q}, {"k", &k}, {"v", &v}}) {
    const Strided strided(job, *array);
    strided.pass(launch, name, strided.isWide);
  }
  launch.values("sizes", {all.heads(), q.shape[1], shared})
      .constant("rows", rows)
      .constant("lanes", lanes)
      .constant("keyDepth", q.shape[3])
      .constant("valueDepth", v.shape[3])
      .flag("isWide", isWide);
  all.run(job, launch, groups, splits, parts, isWide ? 4 : 1);
}

} // namespace

double scaleOfScores(const Call& call) {
  return call.has("scale") ? call.number("scale") : 1 / std::sqrt(call.array("q").shape[3]);
}

void inferAttention(Job& job) {
  const Array& q = job.call.array("q");
  const Array& k = job.call.array("k");
  const Array& v = job.call.array("v");
  for (const Array* x : {&q, &k, &v}) {
    job.requireFloats(*x);
    job.require(x->shape.rank() == 4,
                "it takes [batch, heads, length, depth]. Reshape the arrays.");
  }
  const uint32_t shared = k.shape[1] == 0 ? 1 : q.shape[1] / k.shape[1];
  job.require(q.shape[0] == k.shape[0] && q.shape[1] == shared * k.shape[1],
              "the batches or heads do not fit. The heads of k must divide those of q.");
  job.require(q.shape[3] == k.shape[3], "q and k differ in depth. Make them equal.");
  if (!job.require(!job.hasFailed() && v.shape.endingIn(0) == k.shape.endingIn(0),
                   "k and v differ before their last axis. Give each key a value."))
    return;
  Sight::check(job);
  const Shape shape = q.shape.endingIn(v.shape[3]);
  job.returns(q.type == k.type && k.type == v.type ? q.type : kF32, shape);
  job.require(shape.count() == 0 || k.shape[3] != 0, "the keys have no depth. Give them some.");
}

void planAttention(Job& job) {
  const Call& call = job.call;
  const Array& q = call.array("q");
  const Array& k = call.array("k");
  const Array& v = call.array("v");
  // The stores are too few for their order to be worth a copy.
  const Array y = isTransposed(call.results[0]) ? call.results[0] : job.result();
  if (job.hasFailed() || y.length == 0) return;
  if (k.length == 0) {
    job.clear(y);
    return;
  }

  const Attention all{Sight(job), scaleOfScores(call), y};
  const uint32_t queries = q.shape[2];
  const double bytes = 1. * all.sight.reach() * (q.shape[3] + v.shape[3]) * k.type.bytes();
  const bool isFew = queries <= kVeryFewQueries ||
                     (queries <= kFewQueries && bytes * all.heads() * queries <= kQuickBytes);
  if (isFew && std::max(q.shape[3], v.shape[3]) <= kMaxDepthOfOne)
    attendOneByOne(job, all, q, k, v, bytes);
  else attendInTiles(job, all, q, k, v);
}

} // namespace gridloom
