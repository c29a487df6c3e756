#include "ir/fold.h"

#include <cmath>

namespace gridloom {
namespace {

bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
         op == Op::Eq;
}

Id foldConstants(Builder& builder, const Instr& instr) {
  Operands operands{};
  for (size_t i = 0; i < instr.operandCount(); ++i) {
    const std::optional<Lanes> bits = builder.bitsOf(instr.args[i]);
    if (!bits) return kNoId;
    operands[i] = *bits;
  }
  return builder.constant(instr.type, evaluate(instr, builder.typeOf(instr.args[0]), operands));
}

// `a op k`, for a constant k.
Id foldRight(Builder& builder, Instr& instr, double k) {
  const Id a = instr.args[0];
  const Id b = instr.args[1];
  const Type type = instr.type;
  const bool isZero = k == 0 && !type.isFloat();
  const bool allOnes = type == kBool ? k == 1 : encode(Scalar::U32, k) == UINT32_MAX;
  switch (instr.op) {
  case Op::Add:
  case Op::Sub:
  case Op::Xor: return isZero ? a : kNoId;
  case Op::Mul:
    if (isZero) return b;
    return k == 1 ? a : kNoId;
  case Op::Div:
    if (isZero) return b;
    // The reciprocal is exact. For 0 it is also needed: Mesa drops a store of `a / 0.0`.
    if (int exponent = 0; type.scalar == Scalar::F32 &&
                          (k == 0 || std::frexp(k, &exponent) == 0.5) && std::abs(exponent) < 100)
      return builder.op(Op::Mul, a, builder.constant(type, 1 / k));
    return k == 1 ? a : kNoId;
  case Op::Rem: return isZero ? b : kNoId;
  case Op::And:
    if (isZero) return b;
    return allOnes ? a : kNoId;
  case Op::Or:
    if (allOnes) return b;
    return isZero ? a : kNoId;
  case Op::Shl:
  case Op::Shr: return isZero ? a : kNoId;
  default: return kNoId;
  }
}

Id foldSelect(Builder& builder, const Instr& instr) {
  const auto [condition, a, b, unused] = instr.args;
  if (const auto known = builder.numberOf(condition)) return *known != 0 ? a : b;
  if (a == b) return a;
  if (builder[condition].op == Op::Not)
    return builder.op(Op::Select, builder[condition].args[0], b, a);
  if (instr.type != kBool) return kNoId;
  if (b == condition || builder.numberOf(b) == 0) return builder.op(Op::And, condition, a);
  if (a == condition || builder.numberOf(a) == 1) return builder.op(Op::Or, condition, b);
  return kNoId;
}

Id foldCast(Builder& builder, Instr& instr) {
  const Instr from = builder[instr.args[0]];
  if (from.type == instr.type) return instr.args[0];
  if (from.type.isInteger() && instr.type.isInteger()) instr.op = Op::Bitcast;
  // A Number holds every word and f32, so what converts it can start from that.
  if (from.op == Op::Convert && from.type.isNumber() && instr.op != Op::Bitcast &&
      instr.type != kBool) {
    const Type source = builder.typeOf(from.args[0]);
    const bool keepsBits = instr.op != Op::Convert && instr.type.isInteger();
    if (source.isInteger()
            ? keepsBits || instr.type == source || instr.type.isFloat()
            : source.isFloat() && (instr.op == Op::Convert || (keepsBits && instr.op == Op::Wrap)))
      return builder.cast(source.isInteger() ? Op::Convert : instr.op, instr.type.scalar,
                          from.args[0]);
  }
  if (instr.op == Op::Bitcast && from.op == Op::Bitcast)
    return builder.bitcast(instr.type, from.args[0]);
  // To a half and back, or the other way, where nothing was rounded.
  const bool undoes =
      from.op == Op::Halve || (from.op == Op::Convert && instr.type.scalar == Scalar::F16);
  if (instr.op != Op::Bitcast && undoes && builder.typeOf(from.args[0]) == instr.type)
    return from.args[0];
  return kNoId;
}

// A vector put together again from its own lanes.
Id foldConstruct(const Builder& builder, const Instr& instr) {
  const Id vector = builder[instr.args[0]].args[0];
  for (uint32_t i = 0; i < instr.type.lanes; ++i) {
    const Instr& lane = builder[instr.args[i]];
    if (lane.op != Op::Extract || lane.imm != i || lane.args[0] != vector) return kNoId;
  }
  return builder.typeOf(vector) == instr.type ? vector : kNoId;
}

} // namespace

Id fold(Builder& builder, Instr& instr) {
  if (instr.args[0] == kNoId || instr.op == Op::Load || instr.op == Op::Call) return kNoId;
  if (instr.op == Op::Construct) return foldConstruct(builder, instr);
  // A vector of Numbers is too wide for one constant.
  if (builder.isConstant(instr.args[0]) && !(instr.type.isNumber() && instr.type.isVector()))
    if (const Id constant = foldConstants(builder, instr); constant != kNoId) return constant;
  if (instr.op == Op::Select) return foldSelect(builder, instr);
  if (instr.info().typing == Typing::Cast) return foldCast(builder, instr);

  auto& args = instr.args;
  if (args[2] != kNoId) return kNoId;
  if (args[1] == kNoId) {
    const Instr& operand = builder[args[0]];
    if (instr.op == Op::Extract && operand.op == Op::Construct) return operand.args[instr.imm];
    const bool undoes = operand.op == instr.op && (instr.op == Op::Neg || instr.op == Op::Not);
    return undoes ? operand.args[0] : kNoId;
  }

  if (commutes(instr.op) && builder.isConstant(args[0])) std::swap(args[0], args[1]);
  if (instr.op == Op::Eq && args[0] == args[1] && builder.typeOf(args[0]) == kF32)
    return builder.op(Op::Not, builder.op(Op::IsNaN, args[0])); // Drivers assume `x == x`.
  if (instr.info().typing == Typing::Shift && builder.isConstant(args[1]))
    args[1] = builder.op(Op::And, args[1],
                         builder.constant(builder.typeOf(args[1]), instr.type.isLong() ? 63 : 31));
  const std::optional<double> right = builder.numberOf(args[1]);
  return right ? foldRight(builder, instr, *right) : kNoId;
}

} // namespace gridloom
