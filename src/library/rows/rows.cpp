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
  teams.launch(Call(job, "chunkMoments")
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

Array scaleRows(Job& job, const Array& x, const Scaling& scaling) {
  job.requireFloats(x);
  if (!job.require(x.shape.rank() != 0, "it needs an axis. Reshape the array.")) return {};
  const Lines lines = Lines::rows(x.shape);
  for (const Array* factor : {scaling.weight, scaling.bias})
    if (factor != nullptr && job.requireFloats(*factor))
      job.require(factor->shape == Shape{lines.length},
                  "weight and bias need one axis, as long as the rows. Reshape them.");
  Array y = job.result(x.type, x.shape);
  if (y.length == 0) return y;

  const Array source = plain(job, x);
  const uint32_t lanes = lanesFor(lines);
  const bool isLong = lines.length > kManyNumbers * job.workgroup();
  const bool holdsMany = !isLong && lines.length > kFewNumbers * job.workgroup();
  const uint32_t numbers = holdsMany ? kManyNumbers : kFewNumbers;

  Call call(job, scaling.kernel);
  if (isLong) call.in("found", scaling.reduceRows(job, source, lines));
  if (scaling.weight != nullptr) call.in("weight", plain(job, *scaling.weight).packed(lanes));
  if (scaling.bias != nullptr) call.in("bias", plain(job, *scaling.bias).packed(lanes));
  call.in("x", source.packed(lanes))
      .out("y", y.packed(lanes))
      .value("count", lines.length)
      .value("rootEpsilon", kF32, std::sqrt(scaling.epsilon))
      .constant("lanes", lanes)
      .constant("items", numbers / lanes);
  teamsFor(job, lines, numbers).launch(call);
  return y;
}

} // namespace

Array softmax(Job& job, const Array& x) { return scaleRows(job, x, {"softmax", exponentialsOf}); }

Array layerNorm(Job& job, const Array& x, const Array* weight, const Array* bias, double epsilon) {
  job.require(epsilon >= 0, "epsilon must be 0 or more.");
  return scaleRows(job, x, {"layerNorm", momentsOf, weight, bias, epsilon});
}

} // namespace gridloom
