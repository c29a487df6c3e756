#include "library/reduce/reduce.h"

#include <algorithm>

#include "library/copy/copy.h"
#include "passes/interval.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Enough to fill a large GPU, and few enough for one workgroup to finish their results.
constexpr uint32_t kEnoughGroups = 4096;

// A bit for each axis of `x` that is reduced.
uint32_t reducedAxes(Job& job, const Array& x) {
  if (!job.call.has("axis")) return (1U << x.shape.rank()) - 1;
  uint32_t reduced = 0;
  for (const Operand& given : job.call["axis"]) {
    const uint32_t bit = 1U << axisOf(job, x, given.number);
    job.require((reduced & bit) == 0, "an axis is listed twice. List each once.");
    reduced |= bit;
  }
  return reduced;
}

} // namespace

Shape reducedShape(Job& job, const Array& x) {
  const uint32_t reduced = reducedAxes(job, x);
  const bool keepsAxes = job.call.flag("keepDims");
  Shape shape;
  for (uint32_t axis = 0; axis < x.shape.rank(); ++axis)
    if (const bool isReduced = (reduced >> axis & 1) != 0; !isReduced || keepsAxes)
      shape.push(isReduced ? 1 : x.shape[axis]);
  return shape;
}

Reducible reducibleOf(Job& job, const Array& x) {
  const uint32_t rank = x.shape.rank();
  const uint32_t reduced = reducedAxes(job, x);
  std::vector<double> order;
  uint32_t kept = 0;
  for (uint32_t axis = 0; axis < rank; ++axis)
    order.insert((reduced >> axis & 1) != 0 ? order.end() : order.begin() + kept++, axis);
  // The reduced axes start at the end, and move forward until the elements are in a row. If they
  // never are, they stay there.
  Array arranged = job.take(x.transposed(order));
  uint32_t first = kept;
  for (uint32_t place = kept; place-- > 0 && arranged.walk().rank() != 0;) {
    std::rotate(order.begin() + place, order.begin() + place + 1,
                order.begin() + place + 1 + rank - kept);
    if (Array view = job.take(x.transposed(order)); view.walk().rank() == 0) {
      arranged = std::move(view);
      first = place;
    }
  }
  arranged = inOrder(job, arranged);
  const Lines lines = Lines::along(arranged.shape, first, first + rank - kept);
  return {std::move(arranged), lines};
}

Type accumulatorOf(Type type) {
  if (holdsFractions(type.scalar)) return type.loaded();
  if (type.scalar == Scalar::U8 || type.scalar == Scalar::U16) return type.with(Scalar::U32);
  return type == kBool ? kI32 : type.widened();
}

Type totalOf(Job& job, Type type) {
  const Type total =
      job.resultType(accumulatorOf(type), holdsFractions(type.scalar) ? type : kVoid);
  job.require(!total.isStruct() && total != kBool && total.lanes == type.lanes &&
                  (holdsFractions(total.scalar) || !holdsFractions(type.scalar)),
              "type must have the array's lanes, and for floats be a float too.");
  // No sum is taken in a type that holds both.
  job.require(holdsFractions(total.scalar) ||
                  (type.scalar == Scalar::U64
                       ? total.scalar == Scalar::U64
                       : total.scalar != Scalar::U64 || lowest(type.scalar) == 0),
              "u64 does not mix with other integers that way. Convert the array with map().");
  return job.hasFailed() ? accumulatorOf(type) : total;
}

bool mayOverflow(Type type, uint32_t count, Type total) {
  return !holdsFractions(type.scalar) &&
         !Range{count * lowest(type.scalar), count * highest(type.scalar)}.fits(total.scalar);
}

bool totalMayOverflow(Type type, uint32_t count, Type total) {
  return holdsFractions(total.scalar) ? total.scalar == Scalar::F16
                                      : mayOverflow(type, count, total);
}

bool narrows(Type state, Type result) {
  return state.isLong() && state.isVector() && !result.isLong();
}

void reduceInto(Job& job, const char* reducer, Type state, Array x, Lines lines, const Array& y,
                bool isHeld) {
  const uint32_t count = lines.length;
  for (bool isFirst = true;; isFirst = false) {
    // A lone line may end in part of a vector.
    const bool isWide = isFirst && lines.inner == 1 &&
                        (lines.length % 4 == 0 || lines.outer == 1) && x.isPlain() &&
                        x.type.lanes == 1 && x.type != kBool && !x.type.isWide();
    const uint32_t lanes = isWide ? 4 : 1;
    const uint32_t loads = isWide || x.type.lanes > 1 ? 4 : 8;
    x.length = static_cast<uint32_t>(roundUp(x.length, lanes));
    Teams teams({lines.outer, static_cast<uint32_t>(ceilDivide(lines.length, lanes)), lines.inner},
                loads, job.workgroup());
    teams.split(kEnoughGroups);
    lines.length = teams.chunks;
    const bool isLast = teams.chunks == 1;
    Array states = isLast ? y : job.allocate(state, {lines.outer, lines.length, lines.inner});
    Launch launch(job, "reduce");
    if (isLast && isHeld) launch.holding(y.type);
    teams.run(launch.in("x", x.packed(lanes))
                  .fills("y", states)
                  .value("count", count)
                  .function("reducer", reducer)
                  .type("state", state)
                  .constant("lanes", lanes)
                  .constant("loads", loads)
                  .flag("isDouble", state.scalar == Scalar::F64)
                  .flag("narrows", isLast && narrows(state, y.type))
                  .flag("isFirst", isFirst)
                  .flag("isLast", isLast));
    if (isLast) return;
    x = std::move(states);
  }
}

void inferReduction(Job& job) {
  const Reduction reduction{job.call.operation->variant};
  const Array& x = job.call.array("x");
  const bool findsPlace = reduction >= Reduction::Argmin;
  if (findsPlace) job.requireType(x, kAny & ~kLongs & ~kDoubles, "numbers of up to 32 bits");
  else job.requireType(x, kAny, "numbers, or vectors of up to 4", 4);
  const uint32_t reduced = reducedAxes(job, x);
  for (uint32_t axis = 0; reduction >= Reduction::Min && axis < x.shape.rank(); ++axis)
    job.require((reduced >> axis & 1) == 0 || x.shape[axis] != 0,
                "there is nothing to choose from along an empty axis. Check the length first.");
  Type type = findsPlace ? kI32 : x.type;
  if (reduction <= Reduction::Prod) type = totalOf(job, x.type);
  if (reduction == Reduction::Mean && !holdsFractions(type.scalar)) type = type.with(Scalar::F32);
  job.returns(type, reducedShape(job, x));
}

void planReduction(Job& job) {
  static constexpr std::array kReducers{"summing",  "multiplying", "averaging",    "least",
                                        "greatest", "leastPlace",  "greatestPlace"};
  const Reduction reduction{job.call.operation->variant};
  const Array& x = job.call.array("x");
  const bool findsPlace = reduction >= Reduction::Argmin;
  // Where the order does not matter, that of the memory is the quickest.
  const Array reversed = job.take(x.transposed({}));
  const bool isReversed = !findsPlace && !job.call.has("axis") && reversed.walk().rank() == 0;
  const auto [source, lines] = reducibleOf(job, isReversed ? reversed : x);

  const Array y = job.result();
  const Type type = y.type;
  Type state = findsPlace ? kWordPair : accumulatorOf(x.type);
  const char* reducer = kReducers[std::to_underlying(reduction)];
  // A total of words is taken in 64 bits, unless it is sure to fit 32.
  const bool isProduct = reduction == Reduction::Prod;
  if (type.isWide() && !findsPlace) state = type;
  else if (holdsFractions(type.scalar) && (isProduct ? !state.isFloat() : state.isLong()))
    state = type.loaded();
  else if (reduction <= Reduction::Mean && state.isInteger() &&
           (isProduct || mayOverflow(x.type, lines.length, state)))
    state = state.with(Scalar::I64);
  const bool multipliesWholes = isProduct && !holdsFractions(type.scalar);
  const bool isHeld = multipliesWholes || (reduction <= Reduction::Prod &&
                                           totalMayOverflow(x.type, lines.length, type));
  if (multipliesWholes && !type.isWide()) reducer = "multiplyingWords";
  reduceInto(job, reducer, state, source, lines, y, isHeld);
}

} // namespace gridloom
