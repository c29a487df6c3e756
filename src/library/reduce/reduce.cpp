#include "library/reduce/reduce.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/copy/copy.h"
#include "passes/interval.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Enough to fill a large GPU, and few enough for one workgroup to finish their results.
constexpr uint32_t kEnoughGroups = 4096;

// The type of a mean or the like. By default it is `natural`, or f32 if that has no fractions.
Type fractionOf(Job& job, Type elements, Type natural) {
  const Type type =
      job.resultType(holdsFractions(natural.scalar) ? natural : natural.with(Scalar::F32),
                     holdsFractions(elements.scalar) ? elements : kVoid);
  job.require(!type.isStruct() && holdsFractions(type.scalar) && type.lanes == elements.lanes,
              "type must be a float with the array's lanes.");
  return type;
}

// The other axes, and then the reduced ones.
std::vector<double> orderFor(uint32_t reduced, uint32_t rank) {
  std::vector<double> order;
  for (const uint32_t bit : {0, 1})
    for (uint32_t axis = 0; axis < rank; ++axis)
      if ((reduced >> axis & 1) == bit) order.push_back(axis);
  return order;
}

} // namespace

uint32_t reducedAxes(Job& job, const Array& x) {
  if (!job.call.has("axis")) return (1U << x.shape.rank()) - 1;
  uint32_t reduced = 0;
  for (const Shape axes = axesOf(job, x); const uint32_t axis : axes.sizes()) reduced |= 1U << axis;
  return reduced;
}

Shape reducedShape(Job& job, const Array& x) {
  const uint32_t reduced = reducedAxes(job, x);
  const bool keepsAxes = job.call.flag("keepDims");
  Shape shape;
  for (uint32_t axis = 0; axis < x.shape.rank(); ++axis)
    if (const bool isReduced = (reduced >> axis & 1) != 0; !isReduced || keepsAxes)
      shape.push(isReduced ? 1 : x.shape[axis]);
  return shape;
}

Reducible reducedLast(Job& job, const Array& x) {
  const uint32_t rank = x.shape.rank();
  const uint32_t reduced = reducedAxes(job, x);
  Array arranged = job.take(transposed(x, orderFor(reduced, rank)));
  const Lines lines = Lines::along(arranged.shape, rank - std::popcount(reduced), rank);
  return {std::move(arranged), lines};
}

Reducible reducibleOf(Job& job, const Array& x) {
  const uint32_t rank = x.shape.rank();
  const uint32_t reduced = reducedAxes(job, x);
  std::vector<double> order = orderFor(reduced, rank);
  const uint32_t kept = rank - std::popcount(reduced);
  // The reduced axes start at the end, and move forward until the elements are in a row. If they
  // never are, they stay there.
  Array arranged = job.take(transposed(x, order));
  uint32_t first = kept;
  for (uint32_t place = kept; place-- > 0 && arranged.walk().rank() != 0;) {
    std::rotate(order.begin() + place, order.begin() + place + 1,
                order.begin() + place + 1 + rank - kept);
    if (Array view = job.take(transposed(x, order)); view.walk().rank() == 0) {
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
                bool isHeld, double divisor) {
  const uint32_t count = lines.length;
  for (bool isFirst = true;; isFirst = false) {
    // A lone line may end in part of a vector.
    const bool isWide = isFirst && lines.inner == 1 &&
                        (lines.length % 4 == 0 || lines.outer == 1) && x.isAligned(4) &&
                        x.type.lanes == 1 && x.type != kBool && !x.type.isWide();
    const uint32_t lanes = isWide ? 4 : 1;
    const uint32_t loads = isWide || x.type.lanes > 1 ? 4 : 8;
    const uint32_t workgroup = workgroupFor(job, lines, job.workgroup());
    Teams teams({lines.outer, static_cast<uint32_t>(ceilDivide(lines.length, lanes)), lines.inner},
                loads, workgroup);
    teams.split(job.device().target->isCpu ? kEnoughOnCpu : kEnoughGroups);
    lines.length = teams.chunks;
    const bool isLast = teams.chunks == 1;
    Array states = isLast ? y : job.allocate(state, {lines.outer, lines.length, lines.inner});
    Launch launch(job, "reduce", workgroup);
    if (isLast && isHeld) launch.holding(y.type);
    teams.run(launch.in("x", x.packed(lanes))
                  .fills("y", states)
                  .value("count", count)
                  .real("divisor", state.scalar == Scalar::F64 ? kF64 : kF32, divisor)
                  .function("reducer", reducer)
                  .type("state", state)
                  .type("element", x.packed(lanes).type)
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
  if (findsPlace) job.requireType(x, kAny, "numbers");
  else job.requireType(x, kAny, "numbers, or vectors of up to 4", 4);
  const uint32_t reduced = reducedAxes(job, x);
  for (uint32_t axis = 0; reduction >= Reduction::Min && axis < x.shape.rank(); ++axis)
    job.require((reduced >> axis & 1) == 0 || x.shape[axis] != 0,
                "there is nothing to choose from along an empty axis. Check the length first.");
  Type type = findsPlace ? kI32 : x.type;
  if (reduction <= Reduction::Prod) type = totalOf(job, x.type);
  if (reduction == Reduction::Mean) type = fractionOf(job, x.type, type);
  job.returns(type, reducedShape(job, x));
}

void planReduction(Job& job) {
  static constexpr std::array kReducers{"summing",  "multiplying", "averaging",    "least",
                                        "greatest", "leastPlace",  "greatestPlace"};
  const Reduction reduction{job.call.operation->variant};
  const Array& x = job.call.array("x");
  const bool findsPlace = reduction >= Reduction::Argmin;
  // Where the order does not matter, that of the memory is the quickest.
  const Array reversed = job.take(transposed(x, {}));
  const bool isReversed = !findsPlace && !job.call.has("axis") && reversed.walk().rank() == 0;
  const auto [source, lines] = reducibleOf(job, isReversed ? reversed : x);

  const Array y = job.result();
  const Type type = y.type;
  const Type keyAndPlace = x.type.isWide() ? Type{Scalar::U32, 3} : kWordPair;
  Type state = findsPlace ? keyAndPlace : accumulatorOf(x.type);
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
  reduceInto(job, reducer, state, source, lines, y,
             isHeld ||
                 (reduction == Reduction::Mean && type.scalar == Scalar::F16 && type != x.type));
}

void inferVariance(Job& job) {
  const Array& x = job.call.array("x");
  job.requireType(x, kAny, "numbers, or vectors of up to 4", 4);
  job.require(std::isfinite(job.call.number("ddof")), "ddof must be a finite number.");
  job.returns(fractionOf(job, x.type, x.type.loaded()), reducedShape(job, x));
}

void planVariance(Job& job) {
  auto [x, lines] = reducibleOf(job, job.call.array("x"));
  Array y = job.result();
  if (x.type.isVector()) {
    lines.inner *= x.type.lanes;
    x = withLaneAxis(job, x);
    y = withLaneAxis(job, y);
  }
  const Type state{x.type == kF64 || y.type == kF64 ? Scalar::F64 : Scalar::F32, 3};
  reduceInto(job, "varying", state, x, lines, y, true,
             std::max(lines.length - job.call.number("ddof"), 0.));
}

} // namespace gridloom
