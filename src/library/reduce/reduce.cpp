#include "library/reduce/reduce.h"

#include <algorithm>

#include "library/copy/copy.h"
#include "passes/interval.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Enough to fill a large GPU, and few enough for one workgroup to finish their results.
constexpr uint32_t kEnoughGroups = 4096;

} // namespace

Reducible reducibleOf(Job& job, const Array& x, const Axes& axes) {
  const uint32_t rank = x.shape.rank();
  uint32_t reduced = axes.listed ? 0 : (1U << rank) - 1;
  for (const double given : axes.listed.value_or(std::span<const double>{})) {
    const uint32_t bit = 1U << axisOf(job, x, given);
    job.require((reduced & bit) == 0, "an axis is listed twice. List each once.");
    reduced |= bit;
  }
  const auto isReduced = [&](uint32_t axis) { return (reduced >> axis & 1) != 0; };

  Shape result;
  std::vector<double> order;
  uint32_t kept = 0;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    if (!isReduced(axis) || axes.areKept) result.push(isReduced(axis) ? 1 : x.shape[axis]);
    order.insert(isReduced(axis) ? order.end() : order.begin() + kept++, axis);
  }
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
  return {std::move(arranged), lines, result};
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
                        (lines.length % 4 == 0 || lines.outer == 1) && isPlain(x) &&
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
    Call call(job, "reduce");
    if (isLast && isHeld) call.holding(y.type);
    teams.launch(call.in("x", x.packed(lanes))
                     .out("y", states)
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

Array reduce(Job& job, Reduction reduction, const Array& x, const Axes& axes) {
  static constexpr std::array kReducers{"summing",  "multiplying", "averaging",    "least",
                                        "greatest", "leastPlace",  "greatestPlace"};
  const bool findsPlace = reduction >= Reduction::Argmin;
  if (findsPlace) job.requireType(x, kAny & ~kLongs & ~kDoubles, "numbers of up to 32 bits");
  else job.requireType(x, kAny, "numbers, or vectors of up to 4", 4);
  // Where the order does not matter, that of the memory is the quickest.
  const Array reversed = job.take(x.transposed({}));
  const bool isReversed = !findsPlace && !axes.listed && reversed.walk().rank() == 0;
  const auto [source, lines, shape] = reducibleOf(job, isReversed ? reversed : x, axes);
  if (!job.require(reduction < Reduction::Min || lines.length != 0,
                   "there is nothing to choose from along an empty axis. Check the length first."))
    return {};

  Type state = findsPlace ? kWordPair : accumulatorOf(x.type);
  Type type = findsPlace ? kI32 : x.type;
  const char* reducer = kReducers[std::to_underlying(reduction)];
  if (reduction <= Reduction::Prod) type = totalOf(job, x.type);
  if (reduction == Reduction::Mean && !holdsFractions(type.scalar)) type = type.with(Scalar::F32);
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
  Array y = job.result(type, shape);
  reduceInto(job, reducer, state, source, lines, y, isHeld);
  return y;
}

} // namespace gridloom
