#include "library/rows/rows.h"

#include <cmath>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"

namespace gridloom {
namespace {

// The numbers that a thread holds, for rows that a few threads can hold, and for the rest.
constexpr uint32_t kFewNumbers = 8;
constexpr uint32_t kManyNumbers = 32;

uint32_t lanesFor(Lines lines) { return lines.length % 4 == 0 ? 4 : 1; }

// A thread holds so many `numbers`.
Teams teamsFor(Job& job, Lines lines, uint32_t numbers) {
  const uint32_t lanes = lanesFor(lines);
  Teams teams({lines.outer, lines.length / lanes, 1}, numbers / lanes, job.workgroup());
  teams.splitFully();
  return teams;
}

Array statesOf(Job& job, const char* reducer, Type state, const Array& x, Lines lines) {
  Array states = job.allocate(state, {lines.outer});
  reduceInto(job, reducer, state, x, lines, states);
  return states;
}

Array exponentialsOf(Job& job, const Array& x, Lines lines) {
  return statesOf(job, "exponentials", {Scalar::F32, 2}, x, lines);
}

Array momentsOf(Job& job, const Array& x, Lines lines) {
  const uint32_t lanes = lanesFor(lines);
  const Teams teams = teamsFor(job, lines, kManyNumbers);
  const Array chunks = job.allocate({Scalar::F32, 4}, {lines.outer, teams.chunks});
  teams.run(Launch(job, "chunkMoments")
                .in("x", x.packed(lanes))
                .out("y", chunks)
                .constant("lanes", lanes)
                .constant("items", kManyNumbers / lanes));
  return statesOf(job, "moments", chunks.type, chunks, Lines::rows(chunks.shape));
}

struct Scaling {
  const char* kernel;
  // Gives a state for each row, where a workgroup cannot hold one.
  Array (*reduceRows)(Job& job, const Array& x, Lines lines);
  const Array* weight = nullptr;
  const Array* bias = nullptr;
  double epsilon = 0;
};

void scaleRows(Job& job, const Scaling& scaling) {
  const Array& x = job.call.array("x");
  const Array y = job.result();
  if (y.length == 0) return;

  const Lines lines = Lines::rows(x.shape);
  const Array source = plain(job, x);
  const uint32_t lanes = lanesFor(lines);
  const bool isLong = lines.length > kManyNumbers * job.workgroup();
  const bool holdsMany = !isLong && lines.length > kFewNumbers * job.workgroup();
  const uint32_t numbers = holdsMany ? kManyNumbers : kFewNumbers;

  Launch launch(job, scaling.kernel);
  if (isLong) launch.in("found", scaling.reduceRows(job, source, lines));
  if (scaling.weight != nullptr) launch.in("weight", plain(job, *scaling.weight).packed(lanes));
  if (scaling.bias != nullptr) launch.in("bias", plain(job, *scaling.bias).packed(lanes));
  launch.in("x", source.packed(lanes))
      .fills("y", y.packed(lanes))
      .value("count", lines.length)
      .value("rootEpsilon", kF32, std::sqrt(scaling.epsilon))
      .constant("lanes", lanes)
      .constant("items", numbers / lanes);
  teamsFor(job, lines, numbers).run(launch);
}

} // namespace

void inferRows(Job& job) {
  const Array& x = job.call.array("x");
  job.requireFloats(x);
  job.require(x.shape.rank() != 0, "it needs an axis. Reshape the array.");
  for (const Array* factor : {job.call.optional("weight"), job.call.optional("bias")})
    if (factor != nullptr && job.requireFloats(*factor))
      job.require(factor->shape == Shape{x.shape.fromEnd(0)},
                  "weight and bias need one axis, as long as the rows. Reshape them.");
  job.returns(x.type, x.shape);
}

void inferLayerNorm(Job& job) {
  job.require(job.call.number("epsilon") >= 0, "epsilon must be 0 or more.");
  inferRows(job);
}

void planSoftmax(Job& job) { scaleRows(job, {"softmax", exponentialsOf}); }

void planLayerNorm(Job& job) {
  const Call& call = job.call;
  scaleRows(job, {"layerNorm", momentsOf, call.optional("weight"), call.optional("bias"),
                  call.number("epsilon")});
}

} // namespace gridloom
