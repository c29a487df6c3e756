#include "library/rows/held.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"

namespace gridloom {
namespace {

// The numbers that a thread holds, for rows that a few threads can hold, and for the rest.
constexpr uint32_t kFewNumbers = 8;
constexpr uint32_t kManyNumbers = 32;

Teams teamsHolding(const Job& job, const Rows& rows, uint32_t numbers) {
  const auto [outer, length, inner] = rows.lines;
  Teams teams({outer, length / rows.lanes, inner}, numbers / rows.lanes, job.workgroup());
  teams.splitFully();
  return teams;
}

uint32_t numbersHeld(const Job& job, const Rows& rows) {
  const bool holdsMany = !rows.isLong(job) && teamsHolding(job, rows, kFewNumbers).chunks > 1;
  return holdsMany ? kManyNumbers : kFewNumbers;
}

Array statesOf(Job& job, const char* reducer, Type state, const Array& x, Lines lines) {
  Array states = job.allocate(state, {lines.outer, lines.inner});
  reduceInto(job, reducer, state, x, lines, states);
  return states;
}

} // namespace

Rows Rows::of(Job& job, std::initializer_list<const Array*> others) {
  const Array& given = job.call.array("x");
  const uint32_t axis = axisOf(job, given);
  const Lines lines = Lines::along(given.shape, axis, axis + 1);
  const Array x = inOrder(job, given);
  const bool isWide = lines.inner == 1 && lines.length % 4 == 0 && x.isAligned(4) &&
                      std::ranges::all_of(others, [](const Array* it) {
                        return it == nullptr || it->isAligned(4);
                      });
  return {x, lines, isWide ? 4U : 1U};
}

bool Rows::isLong(const Job& job) const {
  return teamsHolding(job, *this, kManyNumbers).chunks > 1;
}

Array Rows::found(Job& job, Reducer reducer) const {
  return reducer != nullptr && isLong(job) ? reducer(job, *this) : Array{};
}

Teams Rows::teams(const Job& job) const {
  return teamsHolding(job, *this, numbersHeld(job, *this));
}

void Rows::pass(const Job& job, Launch& launch, const Array& found) const {
  if (found.buffer) launch.in("found", found);
  for (const char* name : {"weight", "bias"})
    if (const Array* factor = job.call.optional(name)) launch.in(name, factor->packed(lanes));
  if (const double epsilon = job.call.number("epsilon"); !std::isnan(epsilon))
    launch.value("rootEpsilon", kF32, std::sqrt(epsilon));
  launch.in("x", x.packed(lanes))
      .value("count", lines.length)
      .constant("lanes", lanes)
      .constant("items", numbersHeld(job, *this) / lanes);
}

Array exponentialsOf(Job& job, const Rows& rows) {
  return statesOf(job, "exponentials", {Scalar::F32, 2}, rows.x, rows.lines);
}

Array squaresOf(Job& job, const Rows& rows) {
  return statesOf(job, "summingSquares", {Scalar::F32, 3}, rows.x, rows.lines);
}

Array momentsOf(Job& job, const Rows& rows) {
  const Teams teams = teamsHolding(job, rows, kManyNumbers);
  const Array chunks =
      job.allocate({Scalar::F32, 4}, {rows.lines.outer, teams.chunks, rows.lines.inner});
  teams.run(Launch(job, "chunkMoments")
                .in("x", rows.x.packed(rows.lanes))
                .out("y", chunks)
                .constant("lanes", rows.lanes)
                .constant("items", kManyNumbers / rows.lanes));
  return statesOf(job, "moments", chunks.type, chunks, Lines::along(chunks.shape, 1, 2));
}

} // namespace gridloom
