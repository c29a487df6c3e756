#include "library/attention/attention.h"

#include <algorithm>
#include <cmath>

#include "library/matmul/product.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Every tile takes 64 keys at a time, 4 to a thread, so they all add in the same order.
constexpr uint32_t kKeys = 64;
constexpr uint32_t kDepth = 16;
constexpr uint64_t kEnoughTiles = 256;

Tile tileOf(uint32_t queries, uint32_t quads) {
  return {queries == 128 ? 16U : 8U, kKeys / 4, queries == 32 ? 4U : 8U, quads, kDepth};
}

bool holdsTiles(const Tile& tile, const DeviceInfo& device) {
  return tile.threads() <= device.maxThreadsInRow() &&
         4 * (((kKeys + kDepth) * (tile.height() + 4)) + (kDepth * (tile.width() + 4))) <=
             device.maxSharedBytes;
}

struct Attention {
  std::array<Factor, 3> factors;
  Shape heads;     // Batch, heads of k, and heads of q for each of those.
  MatmulSize size; // Queries, their depth, and that of the values.
  uint32_t keys;
  uint32_t span; // The keys that a workgroup takes.
  uint32_t quads;
  double scale;
  bool isCausal;
  Array y;
  Operand offset = {}; // A number, or one for each batch.

  void run(Job& job, uint32_t queries) const {
    const Tile tile = tileOf(queries, quads);
    const auto splits = static_cast<uint32_t>(ceilDivide(keys, span));
    const Array parts = splits == 1 ? y : job.allocate(kF32, {splits, y.length});
    const Array totals =
        splits == 1 ? Array{} : job.allocate({Scalar::F32, 2}, {splits, size.batches, size.m});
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
    if (splits > 1) launch.out("totals", totals);
    if (offset.array.buffer) launch.in("offsets", offset.array);
    else if (isCausal) launch.value("offset", kI32, offset);
    launch.out("y", parts.packed(isWide ? 4 : 1))
        .values("batchSizes", heads)
        .values("sizes", {size.batches, size.m, keys, size.k, size.n, span})
        .value("scale", kF32, scale)
        .constant("columns", isWide || factors[2].isDeep ? 4 * quads : columns)
        .flag("isCausal", isCausal)
        .flag("isPadded", !isCausal && keys % kKeys != 0)
        .constant("padding", (size.k - 1) % kDepth < kDepth / 2 ? kDepth / 2 : 0)
        .flag("isShallow", size.k < kDepth)
        .fastMath()
        .runGroups(tile.countFor(size) * splits);
    if (splits > 1)
      Launch(job, "joinAttention")
          .in("parts", parts)
          .in("totals", totals)
          .out("y", y)
          .value("width", size.n)
          .run();
  }
};

void checkOffset(Job& job, const Shape& q, const Shape& k) {
  const bool isCausal = job.call.flag("causal");
  const bool isGiven = job.call.has("offset");
  const Array* offsets =
      isGiven && job.call.array("offset").buffer ? &job.call.array("offset") : nullptr;
  job.require(isCausal || !isGiven, "offset does nothing without causal. Pass both, or neither.");
  if (isCausal && !isGiven && q[2] != k[2])
    job.require(false, concat({"causal needs an offset where queries and keys differ in number. "
                               "Pass offset: ",
                               (1. * k[2]) - q[2],
                               " to line up the last of each, or offset: 0 to line up the first."})
                           .c_str());
  job.require(offsets != nullptr ? offsets->type == kI32 && offsets->shape.rank() <= 1 &&
                                       (offsets->length == q[0] || offsets->length == 1)
                                 : std::fmod(job.call.number("offset"), 1) == 0,
              "offset must be a whole number, or an i32 array with one for each batch.");
}

} // namespace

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
  checkOffset(job, q.shape, k.shape);
  const Shape shape = q.shape.endingIn(v.shape[3]);
  job.returns(q.type == k.type && k.type == v.type ? q.type : kF32, shape);
  job.require(shape.count() == 0 || k.shape[3] != 0, "the keys have no depth. Give them some.");
}

void planAttention(Job& job) {
  const Call& call = job.call;
  Array q = call.array("q");
  Array k = call.array("k");
  Array v = call.array("v");
  const Array y = job.result();
  if (job.hasFailed() || y.length == 0) return;
  if (k.length == 0) {
    job.clear(y);
    return;
  }

  const uint32_t shared = q.shape[1] / k.shape[1];
  const bool isCausal = call.flag("causal");
  Attention plan{{Factor::of(job, q, false), Factor::of(job, k, false), Factor::of(job, v, true)},
                 {q.shape[0], k.shape[1], shared},
                 {q.shape[2], q.shape[3], v.shape[3], q.shape[0] * q.shape[1]},
                 k.shape[2],
                 0,
                 1,
                 call.has("scale") ? call.number("scale") : 1 / std::sqrt(q.shape[3]),
                 isCausal,
                 y};
  if (call.has("offset")) plan.offset = call["offset"][0];
  // The kernel clamps it further. An input of a recording is refused if it does not fit.
  if (plan.offset.variable == 0)
    plan.offset.number = std::clamp<double>(plan.offset.number, INT32_MIN, INT32_MAX);
  if (plan.offset.array.buffer) plan.offset.array = plan.offset.array.broadcast({q.shape[0]});
  plan.factors[0].batchStrides = {q.strides[0], shared * q.strides[1], q.strides[1]};
  plan.factors[1].batchStrides = {k.strides[0], k.strides[1], 0};
  plan.factors[2].batchStrides = {v.strides[0], v.strides[1], 0};
  if (plan.size.n > kKeys && holdsTiles(tileOf(32, 2), job.device())) plan.quads = 2;

  // With few queries, workgroups share the keys.
  const uint64_t least = tileOf(32, plan.quads).countFor(plan.size);
  plan.span = static_cast<uint32_t>(std::max<uint64_t>(
      roundUp(ceilDivide(plan.keys, std::max<uint64_t>(kEnoughTiles / least, 1)), kKeys),
      uint64_t{2} * kKeys));
  std::vector<uint32_t> heights{32};
  for (const uint32_t queries : {64, 128}) {
    const Tile tile = tileOf(queries, plan.quads);
    if (!holdsTiles(tile, job.device()) || plan.size.m <= queries / 2 || least < kEnoughTiles)
      continue;
    heights.insert(queries == 64 && tile.countFor(plan.size) >= kEnoughTiles ? heights.begin()
                                                                             : heights.end(),
                   queries);
  }
  std::string key = concat({"attention ", nameOf(k.type), isCausal ? " causal" : ""});
  for (const uint32_t extent :
       {plan.size.batches, plan.size.m, plan.keys, plan.size.k, plan.size.n})
    Tuner::addToKey(key, extent, 4);
  job.tuned(std::move(key), heights,
            [plan](Job& own, uint32_t queries) { plan.run(own, queries); });
}

} // namespace gridloom
