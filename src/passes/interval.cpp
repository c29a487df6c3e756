#include "passes/interval.h"

#include <bit>
#include <cmath>

namespace gridloom {
namespace {

Range truthOf(bool mayBeFalse, bool mayBeTrue) {
  return {mayBeFalse ? 0. : 1., mayBeTrue ? 1. : 0.};
}

// For an op that only rises or falls with each operand.
Range fromCorners(Op op, Range a, Range b) {
  Range range{kEndless, -kEndless};
  for (const double first : {a.lo, a.hi})
    for (const double second : {b.lo, b.hi}) {
      const double value = infoOf(op).onFloats(first, second, 0);
      if (std::isnan(value)) return Range::anyNumber();
      range = {std::min(range.lo, value), std::max(range.hi, value)};
    }
  return range;
}

Range endsOf(Op op, Range a, Range b) {
  switch (op) {
  case Op::Abs: return {std::max({a.lo, -a.hi, 0.}), a.magnitude()};
  case Op::Rem: {
    const bool isWhole = !a.mayBeFraction && !b.mayBeFraction;
    const double most = std::max(b.magnitude() - (isWhole ? 1 : 0), 0.);
    return {std::clamp(a.lo, -most, 0.), std::clamp(a.hi, 0., most)};
  }
  case Op::Div:
    if (b.lo > 0 || b.hi < 0) return fromCorners(op, a, b);
    return b.mayBeZero() || b.mayBeFraction ? Range{} : Range{-a.magnitude(), a.magnitude()};
  case Op::Pow: {
    if (a.mayBeFraction || b.lo < 0 || std::isinf(b.hi)) return Range::anyNumber();
    // Squaring may round a little higher than the C library does.
    const double most = std::max(std::pow(a.magnitude(), b.hi), 1.);
    const double hi = most > kMaxExact ? 2 * most : most;
    return {a.lo < 0 ? -hi : std::min(a.lo, 1.), hi};
  }
  case Op::Sqrt:
  case Op::Log2:
  case Op::Log10: a = {std::max(a.lo, 0.), std::max(a.hi, 0.)}; [[fallthrough]];
  case Op::Cbrt: {
    // Their polyfills are right to the nearest whole number.
    const Range range = fromCorners(op, a, b);
    return {std::floor(range.lo), std::ceil(range.hi)};
  }
  default: return fromCorners(op, a, b);
  }
}

} // namespace

Range Range::of(double value) {
  if (std::isnan(value)) return {0, 0, true, false, false, true};
  return {value,
          value,
          false,
          value != std::trunc(value),
          value == 0 && std::signbit(value),
          value == static_cast<float>(value),
          value != 0};
}

Range hull(Range a, Range b) {
  return {std::min(a.lo, b.lo),
          std::max(a.hi, b.hi),
          a.mayBeNaN || b.mayBeNaN,
          a.mayBeFraction || b.mayBeFraction,
          a.mayBeMinusZero || b.mayBeMinusZero,
          a.fitsSingle() && b.fitsSingle(),
          !a.mayBeZero() && !b.mayBeZero()};
}

Range rangeOfNumber(Op op, Range a, Range b) {
  Range range = endsOf(op, a, b);
  range.mayBeNaN |= a.mayBeNaN || b.mayBeNaN;
  range.mayBeFraction = a.mayBeFraction || b.mayBeFraction;
  const bool mayBeInfinite = std::isinf(a.magnitude());
  const bool mayBeSigned = a.mayBeSigned() || b.mayBeSigned();
  switch (op) {
  case Op::Add: range.mayBeMinusZero = a.mayBeMinusZero && b.mayBeMinusZero; break;
  case Op::Sub: range.mayBeMinusZero = a.mayBeMinusZero; break;
  case Op::Mul:
    range.mayBeNaN |=
        (mayBeInfinite && b.mayBeZero()) || (std::isinf(b.magnitude()) && a.mayBeZero());
    range.mayBeMinusZero = (a.mayBeZero() && b.mayBeSigned()) ||
                           (b.mayBeZero() && a.mayBeSigned()) || a.mayBeMinusZero ||
                           b.mayBeMinusZero;
    range.isNonZero = !range.mayBeFraction && !a.mayBeZero() && !b.mayBeZero();
    break;
  case Op::Div:
    range.mayBeNaN |=
        (a.mayBeZero() && b.mayBeZero()) || (mayBeInfinite && std::isinf(b.magnitude()));
    range.mayBeFraction = true;
    range.mayBeMinusZero = mayBeSigned;
    break;
  case Op::Rem:
    range.mayBeNaN |= mayBeInfinite || b.mayBeZero();
    range.mayBeMinusZero = a.mayBeSigned();
    break;
  case Op::Pow:
    range.mayBeFraction |= b.lo < 0;
    range.mayBeMinusZero = a.mayBeMinusZero;
    break;
  case Op::Neg:
  case Op::Abs:
  case Op::Sign:
    range.mayBeFraction &= op != Op::Sign;
    range.mayBeMinusZero = op == Op::Neg ? a.mayBeZero() : op == Op::Sign && a.mayBeMinusZero;
    range.isSingle = a.fitsSingle();
    range.isNonZero = !a.mayBeZero();
    break;
  case Op::Min:
  case Op::Max: {
    const Range either = hull(a, b);
    range.mayBeMinusZero = either.mayBeMinusZero;
    range.isSingle = either.isSingle;
    break;
  }
  case Op::Floor:
  case Op::Ceil:
  case Op::Trunc:
  case Op::Round:
    range.mayBeFraction = false;
    range.mayBeMinusZero = op == Op::Floor ? a.mayBeMinusZero : mayBeSigned;
    break;
  default: // Roots and logarithms.
    range.mayBeNaN |= a.lo < 0 && op != Op::Cbrt;
    range.mayBeMinusZero = a.mayBeMinusZero;
    range.mayBeFraction = true;
  }
  range.mayBeMinusZero &= range.mayBeZero();
  return range;
}

Range rangeOfWord(Op op, Range a, Range b) {
  const bool areNatural = a.lo >= 0 && b.lo >= 0;
  switch (op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Rem:
  case Op::Neg:
  case Op::Abs:
  case Op::Min:
  case Op::Max:
  case Op::Sign: return endsOf(op, a, b);
  case Op::Div:
    if (!areNatural) return {-a.magnitude(), a.magnitude()};
    return {b.lo > 0 ? std::floor(a.lo / b.hi) : 0, std::floor(a.hi / std::max(b.lo, 1.))};
  case Op::And:
    if (areNatural) return {0, std::min(a.hi, b.hi)};
    return a.lo >= 0 || b.lo >= 0 ? Range{0, a.lo >= 0 ? a.hi : b.hi} : Range{};
  case Op::Or:
  case Op::Xor:
    if (!areNatural) return {};
    return {
        0, static_cast<double>(std::bit_ceil(static_cast<uint64_t>(std::max(a.hi, b.hi)) + 1) - 1)};
  case Op::Shl:
  case Op::Shr: {
    if (!b.within(0, 31)) b = {0, 31};
    const auto scale = [&](double count) {
      return std::ldexp(1, static_cast<int>(op == Op::Shl ? count : -count));
    };
    const Range scaled = fromCorners(Op::Mul, a, {scale(b.lo), scale(b.hi)});
    return {std::floor(scaled.lo), std::floor(scaled.hi)};
  }
  case Op::Clz:
  case Op::Popcount:
  case Op::TrailingZeros: return {0, 32};
  case Op::Dot4I8:
  case Op::Dot4U8: return {-0x1p18, 0x1p18};
  default: return {};
  }
}

Range rangeOfTest(Op op, Range a, Range b) {
  // A fraction may be compared as an f32, which can lie outside its ends.
  if (a.mayBeNaN || b.mayBeNaN || a.mayBeFraction || b.mayBeFraction) return {0, 1};
  switch (op) {
  case Op::Not: return {1 - a.hi, 1 - a.lo};
  case Op::And: return fromCorners(Op::Min, a, b);
  case Op::Or: return fromCorners(Op::Max, a, b);
  case Op::Lt: return truthOf(a.hi >= b.lo, a.lo < b.hi);
  case Op::Le: return truthOf(a.hi > b.lo, a.lo <= b.hi);
  case Op::Eq: return truthOf(a.lo != b.hi || a.hi != b.lo, a.lo <= b.hi && b.lo <= a.hi);
  default: return {0, 1};
  }
}

} // namespace gridloom
