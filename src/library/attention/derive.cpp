// The derivative of attention, in tiles. slopes.js explains its launches.
#include <algorithm>

#include "library/attention/attention.h"
#include "library/attention/sight.h"
#include "library/attention/tile.h"
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kLowTile = 32;
constexpr uint32_t kHighTile = 64;
// A workgroup walks through at least so many tiles, before another takes some of them.
constexpr uint32_t kMinTurns = 4;

uint32_t tilesIn(uint32_t length, uint32_t size) {
  return static_cast<uint32_t>(ceilDivide(length, size));
}

// How a launch shares out the queries, or if it `isFlipped` the keys, with the other as its walk.
struct Sweep {
  Sweep(const Job& job, bool isFlipped) {
    const Shape& q = job.call.array("q").shape;
    const Shape& v = job.call.array("v").shape;
    const Shape& own = isFlipped ? v : q;
    const uint32_t width = isFlipped ? std::max(q[3], v[3]) : q[3];
    const uint32_t quads = width > kKeys && holdsTiles(tileOf(kLowTile, 2), job.device()) ? 2 : 1;
    const MatmulSize size{own[2], 0, width, own[0] * own[1]};
    // A high tile has no registers for two wide results.
    tile = tileOf(kHighTile, quads);
    if (!holdsTiles(tile, job.device()) || tile.countFor(size) < kEnoughTiles ||
        own[2] <= kLowTile || (isFlipped && quads == 2))
      tile = tileOf(kLowTile, quads);
    const uint32_t turns = isFlipped ? q[1] / v[1] * tilesIn(q[2], kKeys) : tilesIn(v[2], kKeys);
    const auto splits = static_cast<uint32_t>(std::max<uint64_t>(
        std::min<uint64_t>(kEnoughTiles / tile.countFor(size), turns / kMinTurns), 1));
    grid = {splits, own[0], own[1], tilesIn(own[2], tile.height()), tilesIn(width, tile.width())};
  }

  Tile tile{};
  Shape grid; // Splits, batches, heads, and tiles down and across.
};

// The gradients of q, k and v have a first axis of parts to be summed. If the mask is the same for
// all queries, its gradient has a tile's rows to be summed.
void inferAttentionGradient(Job& job) {
  const Call& call = job.call;
  for (const char* name : {"q", "k", "v"}) {
    const Shape& x = call.array(name).shape;
    job.returns(kF32, {Sweep(job, name[0] != 'q').grid[0], x[0], x[1], x[2], x[3]});
  }
  if (!call.flag("hasMaskGradient")) return;
  const Shape& mask = call.array("mask").shape;
  const uint32_t queries = call.array("q").shape[2];
  job.returns(kF32,
              {mask.fromEnd(3), mask.fromEnd(2),
               mask.fromEnd(1) == 1 ? std::min(queries, kLowTile) : queries, mask.fromEnd(0)});
}

// A recording drops the launches whose results are not wanted.
void planAttentionGradient(Job& job) {
  const Call& call = job.call;
  const Shape& q = call.array("q").shape;
  const Shape& v = call.array("v").shape;
  const Sight sight(job);
  std::vector<std::pair<const char*, Strided>> operands;
  for (const char* name : {"q", "k", "v", "y", "gradient"}) {
    const Array x = inOrder(job, call.array(name));
    if (job.hasFailed()) return;
    operands.emplace_back(name, Strided(job, x));
  }
  const auto run = [&](Launch& launch, const Tile& tile, const Shape& grid) {
    for (const auto& [name, operand] : operands) operand.pass(launch, name, false);
    sight.pass(launch);
    tile.pass(launch);
    launch.value("scale", kF32, scaleOfScores(call))
        .values("sizes", {q[0], q[1], q[3], v[3]})
        .factor("shared", q[1] / v[1])
        .values("grid", grid)
        .runGroups(static_cast<uint64_t>(grid.count()));
  };

  const Array totals = job.allocate({Scalar::I32, 4}, {q[0] * ((q[1] * q[2]) + 1)});
  const Sweep ofQueries(job, false);
  const Tile summing = tileOf(ofQueries.tile.height(), 1);
  run(Launch(job, "attentionTotals", summing.threads()).out("totals", totals), summing,
      {q[0], q[1], ofQueries.grid[3]});

  run(Launch(job, "queryGradient", ofQueries.tile.threads())
          .in("totals", totals)
          .fills("ofQ", job.result(0)),
      ofQueries.tile, ofQueries.grid);

  const Sweep ofKeys(job, true);
  run(Launch(job, "keyGradient", ofKeys.tile.threads())
          .in("totals", totals)
          .out("ofK", job.result(1))
          .out("ofV", job.result(2)),
      ofKeys.tile, ofKeys.grid);

  if (!call.flag("hasMaskGradient")) return;
  const Array ofMask = job.result(3);
  const Shape& own = ofMask.shape;
  const Tile low = tileOf(kLowTile, 1);
  run(Launch(job, "maskGradient", low.threads())
          .in("totals", totals)
          .fills("ofMask", ofMask)
          .value("maskRows", own[2]),
      low, {own[0], own[1], tilesIn(own[2], kLowTile), tilesIn(own[3], kKeys)});
}

constexpr Operation kAttentionGradient{.name = "the gradient of attention",
                                       .infer = inferAttentionGradient,
                                       .plan = planAttentionGradient,
                                       .arguments = {{"q", Attribute::Kind::Array},
                                                     {"k", Attribute::Kind::Array},
                                                     {"v", Attribute::Kind::Array},
                                                     {"y", Attribute::Kind::Array},
                                                     {"gradient", Attribute::Kind::Array},
                                                     {"hasMaskGradient", Attribute::Kind::Flag},
                                                     {"causal", Attribute::Kind::Flag},
                                                     {"offset", Attribute::Kind::Operand, 0},
                                                     {"length", Attribute::Kind::Operand},
                                                     {"mask", Attribute::Kind::Array},
                                                     {"window", Attribute::Kind::Number},
                                                     {"scale", Attribute::Kind::Number}},
                                       .results = {"q", "k", "v", "mask"}};

} // namespace

void deriveAttention(Backward& backward) {
  const Call& call = backward.call;
  // To add one number to all of a query's scores changes nothing.
  if (call.has("mask") && call.array("mask").shape.fromEnd(0) == 1) backward.give("mask", {});
  std::vector<Array> results(kAttentionGradient.results.size());
  if (call.array("k").length != 0)
    results = backward.recordAll(kAttentionGradient,
                                 {{"y", call.results[0]},
                                  {"gradient", backward.gradient()},
                                  {"hasMaskGradient", backward.wants("mask") ? 1. : 0.}},
                                 &call);
  for (size_t i = 0; i < results.size(); ++i)
    backward.give(kAttentionGradient.results.begin()[i], results[i]);
}

} // namespace gridloom
