#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gridloom {
namespace {

int widthOf(Scalar scalar) { return Type{scalar}.isLong() ? 64 : 32; }

Integer integerOf(Scalar scalar, uint64_t bits) {
  if (scalar == Scalar::I32) return static_cast<int32_t>(bits);
  return scalar == Scalar::I64 ? Integer{static_cast<int64_t>(bits)} : Integer{bits};
}

uint64_t saturated(Scalar scalar, Integer value) {
  const uint64_t ones = UINT64_MAX >> (64 - widthOf(scalar));
  const uint64_t most = lowest(scalar) < 0 ? ones / 2 : ones;
  return static_cast<uint64_t>(std::clamp(value, integerOf(scalar, ones - most), Integer{most}));
}

uint64_t saturated(Scalar scalar, double value) {
  if (std::isnan(value)) return 0;
  const Integer size =
      std::abs(value) < 0x1p64 ? static_cast<uint64_t>(std::abs(value)) : UINT64_MAX;
  return saturated(scalar, value < 0 ? -size : size);
}

// A Number is the bits of a double, except that a small whole one is this plus its value. Those
// bits are NaNs, so they are free, and lower/prelude/doubles.js can add them as integers.
constexpr uint64_t kBoxedZero = uint64_t{0xfffc} << 48;
constexpr int64_t kMaxBoxed = int64_t{1} << 50;

double realOf(Scalar scalar, uint64_t bits) {
  if (scalar == Scalar::Number)
    return bits >= kBoxedZero - kMaxBoxed
               ? static_cast<double>(static_cast<int64_t>(bits - kBoxedZero))
               : std::bit_cast<double>(bits);
  return scalar == Scalar::F64 ? std::bit_cast<double>(bits)
                               : decode(scalar, static_cast<uint32_t>(bits));
}

uint64_t bitsOf(Scalar scalar, double value) {
  if (!Type{scalar}.isWide()) return encode(scalar, value);
  if (scalar == Scalar::Number && value >= -0x1p50 && value < 0x1p50 &&
      value == std::trunc(value) && (value != 0 || !std::signbit(value)))
    return kBoxedZero + static_cast<uint64_t>(static_cast<int64_t>(value));
  return std::isnan(value) ? uint64_t{0x7ff8} << 48 : std::bit_cast<uint64_t>(value);
}

uint64_t cast(Op op, Scalar from, Scalar to, uint64_t bits) {
  if (Type{from}.isLong() && Type{to}.isWide())
    return bitsOf(to, from == Scalar::I64 ? static_cast<double>(static_cast<int64_t>(bits))
                                          : static_cast<double>(bits));
  // Straight to a float: through a double would round twice.
  if (from == Scalar::I64) return encode(to, static_cast<float>(static_cast<int64_t>(bits)));
  if (from == Scalar::U64) return encode(to, static_cast<float>(bits));
  const double value = realOf(from, bits);
  if (op == Op::Wrap && Type{to}.isLong()) {
    const uint64_t size = saturated(Scalar::U64, std::fmod(std::abs(value), 0x1p64));
    return value < 0 ? 0 - size : size;
  }
  if (op == Op::Index) return std::abs(value) < 0x1p31 ? encode(to, value) : UINT32_MAX;
  const bool saturates = op == Op::Convert && holdsFractions(from) && contains(kIntegers, {to});
  return saturates ? saturated(to, value) : bitsOf(to, value);
}

uint64_t compute(const Instr& instr, Scalar from, uint64_t a, uint64_t b, uint64_t c) {
  const OpInfo& info = instr.info();
  const Scalar to = instr.type.scalar;
  if (info.typing == Typing::Cast) return cast(instr.op, from, to, a);
  if (holdsFractions(from) || info.typing == Typing::Unpack)
    return bitsOf(to, info.onFloats(realOf(from, a), realOf(from, b), realOf(from, c)));
  const Integer result = info.onIntegers(integerOf(from, a), integerOf(from, b), widthOf(from));
  if (instr.op == Op::AddSat || instr.op == Op::SubSat) return saturated(to, result);
  return static_cast<uint64_t>(to == Scalar::Bool ? result & 1 : result);
}

Lanes split(uint64_t bits) {
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
}

uint64_t joined(const Lanes& lanes) { return lanes[0] | uint64_t{lanes[1]} << 32; }

} // namespace

Lanes evaluate(const Instr& instr, Type from, const Operands& operands) {
  const auto& [a, b, c, d] = operands;
  if (instr.op == Op::Select) return a[0] != 0 ? b : c;
  if (instr.op == Op::Construct) return {a[0], b[0], c[0], d[0]};
  if (instr.op == Op::Extract) return {a[instr.imm]};
  if (instr.op == Op::Bitcast) return a;
  if (from.isWide() || instr.type.isWide()) {
    const uint64_t result = compute(instr, from.scalar, joined(a), joined(b), joined(c));
    return split(instr.type.isWide() ? result : result & UINT32_MAX);
  }
  Lanes result{};
  for (size_t lane = 0; lane < instr.type.lanes; ++lane)
    result[lane] = static_cast<uint32_t>(compute(instr, from.scalar, a[lane], b[lane], c[lane]));
  return result;
}

Lanes lanesOf(Type type, double value) {
  if (type.isLong()) return split(saturated(type.scalar, value));
  if (type.isWide()) return split(bitsOf(type.scalar, value));
  const uint32_t bits = encode(type.scalar, value);
  return {bits, bits, bits, bits};
}

double valueOfNumber(const Lanes& bits) { return realOf(Scalar::Number, joined(bits)); }

double identityOf(Op combiner, Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (combiner == Op::Min) return holdsFractions(type.scalar) ? kInfinity : highest(type.scalar);
  if (combiner == Op::Max) return holdsFractions(type.scalar) ? -kInfinity : lowest(type.scalar);
  return combiner == Op::Mul || combiner == Op::And ? 1 : 0;
}

} // namespace gridloom
