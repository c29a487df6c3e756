#include "library/ordered/ordered.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/reduce/reduce.h"
#include "library/sort/sort.h"
#include "library/take/take.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// With so many to look up, it pays each workgroup to copy the top of the search.
constexpr uint32_t kManyValues = 1 << 18;
constexpr uint32_t kMaxSearchGroups = 1024;

} // namespace

void inferSearchsorted(Job& job) {
  const Array& sorted = job.call.array("sorted");
  const Array& values = job.call.array("values");
  requireKeys(job, sorted);
  if (values.buffer) requireKeys(job, values);
  job.require(sorted.shape.rank() == 1, "the sorted array needs one axis. Reshape it.");
  job.require(
      !values.buffer || values.type == sorted.type ||
          !(sorted.type.isLong() || values.type.isLong()),
      "64-bit integers are compared only with their own type. Convert one array with map().");
  job.returns(kI32, values.shape);
}

void planSearchsorted(Job& job) {
  const Array& sorted = job.call.array("sorted");
  const Operand& values = job.call["values"][0];
  const Array y = job.result();
  if (sorted.length == 0) {
    job.clear(y);
    return;
  }
  const bool isMany = y.length >= kManyValues;
  const bool hasRoom = job.device().maxSharedBytes >= (32 << 10) && !sorted.type.isWide();
  const uint32_t levels = isMany ? (hasRoom && sorted.length > (1 << 10) ? 12 : 10) : 0;
  const uint32_t loads = isMany ? 4 : 1;
  Launch launch(job, "searchSorted");
  if (values.array.buffer) launch.in("values", inOrder(job, values.array));
  else launch.value("number", sorted.type.loaded() == kF32 ? kF32 : kNumber, values);
  launch.in("sorted", sorted)
      .fills("y", y)
      .value("stride", (sorted.length >> levels) + 1)
      .constant("levels", levels)
      .constant("loads", loads)
      .flag("areSingles", sorted.type.loaded() == kF32 &&
                              (!values.array.buffer || values.array.type.loaded() == kF32))
      .flag("isRight", job.call.number("side") == 1)
      .flag("hasFloats", holdsFractions(sorted.type.scalar))
      .flag("isFloat", !values.array.buffer || holdsFractions(values.array.type.scalar))
      .runGroups(std::min<uint64_t>(ceilDivide(y.length, uint64_t{loads} * job.workgroup()),
                                    kMaxSearchGroups));
}

void inferQuantile(Job& job) {
  const Array& x = job.call.array("x");
  job.requireType(x, kAny & ~kBools, "numbers");
  const Shape reduced = reducedShape(job, x);
  job.require(x.length != 0 || reduced.count() == 0,
              "there is nothing to choose from along an empty axis. Check the length first.");
  for (const Operand& q : job.call["q"])
    job.require(q.number >= 0 && q.number <= 1,
                "q must be from 0 to 1. For a percentile, divide by 100.");
  Shape shape;
  if (job.call.flag("isList")) shape.push(static_cast<uint32_t>(job.call["q"].size()));
  if (!job.require(shape.rank() + reduced.rank() <= kMaxRank,
                   "the result would have more than 8 axes. Merge some.", code::kLimit))
    return;
  for (const uint32_t size : reduced.sizes()) shape.push(size);
  job.returns(holdsFractions(x.type.scalar) ? x.type : kF32, shape);
}

void planQuantile(Job& job) {
  const Array y = job.result();
  if (y.length == 0) return;
  const auto [x, lines] = reducedLast(job, job.call.array("x"));
  const Array sorted = sortedRows(job, x, lines.length);
  for (uint32_t i = 0; const Operand& q : job.call["q"]) {
    const double place = q.number * (lines.length - 1);
    Launch(job, "quantile")
        .in("sorted", sorted)
        .out("y", job.call.flag("isList") ? job.take(sliced(y, i, i + 1)) : y)
        .value("length", lines.length)
        .value("place", static_cast<uint32_t>(place))
        .real("fraction", y.type.loaded(), place - std::floor(place))
        .real("rest", y.type.loaded(), std::floor(place) + 1 - place)
        .run();
    ++i;
  }
}

// It finds the gradient of the sorted rows, and puts that back in their first order.
void deriveQuantile(Backward& backward) {
  const Call& call = backward.call;
  const auto [x, lines] = reducedLast(backward, call.array("x"));
  const Shape rows{lines.outer, lines.length};
  const Shape columns{static_cast<uint32_t>(call["q"].size()), lines.outer, 1};
  const Array results = backward.reshape(call.results[0], columns);
  const Array gradients = backward.reshape(backward.gradient(), columns);
  const Array sorted = backward.zeros(x.type.loaded(), rows);
  for (uint32_t i = 0; i < columns[0] && !backward.hasFailed(); ++i) {
    const auto ofThis = [&](const Array& all) {
      return Operand{backward.reshape(backward.take(sliced(all, i, i + 1)), {lines.outer, 1})};
    };
    const auto add = [&](double place, double share, double shareOfNan) {
      const Array sum = backward.take(sliced(sorted, place, place + 1, 1));
      backward.map("plusShare",
                   {{sum}, ofThis(gradients), ofThis(results), {{}, share}, {{}, shareOfNan}},
                   sum.type, sum);
    };
    const double place = call.number("q", i) * (lines.length - 1);
    const double low = std::floor(place);
    add(low, low + 1 - place, 0);
    if (place != low) add(low + 1, place - low, 0);
    add(lines.length - 1, 0, 1);
  }
  const Array places = backward.record("argsort", {{"x", backward.reshape(x, rows)}});
  const Array arranged =
      backward.reshape(putBack(backward, sorted, places, 1, lines.length), x.shape);
  const Array gradient = backward.allocate(sorted.type, call.array("x").shape);
  if (backward.hasFailed()) return;
  backward.record("contiguous", {{"x", arranged}, {"out", reducedLast(backward, gradient).x}});
  backward.give("x", gradient);
}

} // namespace gridloom
