#include "targets/wasm/registers.h"

#include <cassert>

#include "targets/wasm/opcodes.h"

namespace gridloom::wasm {

using Kind = Register::Kind;

ValueType valueTypeOf(Type type) {
  if (type.isWide()) return type.scalar == Scalar::F64 ? ValueType::F64 : ValueType::I64;
  return type.isFloat() ? ValueType::F32 : ValueType::I32;
}

ValueType Register::valueType() const {
  return kind == Kind::Packed ? ValueType::V128 : valueTypeOf(type);
}

Assembler& Registers::pushLane(const Register& value, uint32_t lane) {
  const bool isFloat = value.type.isFloat();
  if (value.kind == Kind::Constant && !isFloat) return out_.i32(value.bits);
  if (value.kind == Kind::Constant) {
    out_.op(Code::F32Const).code.word(value.bits);
    return out_;
  }
  out_.get(value.locals[value.kind == Kind::Spread ? lane : 0]);
  const uint32_t addend = value.addend + (value.kind == Kind::Linear ? lane * value.bits : 0);
  if (addend != 0) out_.i32(addend).op(Code::I32Add);
  if (value.kind != Kind::Packed) return out_;
  out_.op(isFloat ? Code::F32x4Extract : Code::I32x4Extract, lane);
  return value.type == kBool ? out_.i32(1).op(Code::I32And) : out_;
}

Assembler& Registers::pushVector(const Register& value) {
  const bool isBool = value.type == kBool;
  const uint32_t bits = isBool ? 0 - value.bits : value.bits;
  if (value.kind == Kind::Constant) return out_.vector({bits, bits, bits, bits});
  if (value.kind == Kind::Packed) return out_.get(value.locals[0]);
  if (isBool) out_.i32(0).get(value.locals[0]).op(Code::I32Sub);
  else pushLane(value, 0);
  out_.op(value.type.isFloat() ? Code::F32x4Splat : Code::I32x4Splat);
  if (value.kind == Kind::Linear) out_.vector({0, bits, 2 * bits, 3 * bits}).op(Code::I32x4Add);
  return out_;
}

Register Registers::byLane(Type type, bool isUniform, FunctionRef<void(uint32_t)> push) {
  if (isUniform) {
    push(0);
    return popUniform(type);
  }
  const Register result = declare(type, true);
  for (uint32_t lane = 0; lane < kGang; ++lane) {
    if (type == kBool) out_.i32(0);
    push(lane);
    if (type == kBool) out_.op(Code::I32Sub);
    if (type.isWide()) out_.set(result.locals[lane]);
    else if (lane == 0) out_.op(type.isFloat() ? Code::F32x4Splat : Code::I32x4Splat);
    else out_.op(type.isFloat() ? Code::F32x4Replace : Code::I32x4Replace, lane);
  }
  if (!type.isWide()) out_.set(result.locals[0]);
  return result;
}

Register Registers::declare(Type type, bool varies) {
  Register result{!varies ? Kind::Uniform : (type.isWide() ? Kind::Spread : Kind::Packed), type};
  for (size_t i = 0; i < result.heldIn().size(); ++i)
    result.locals[i] = out_.local(result.valueType());
  return result;
}

void Registers::assign(const Register& to, const Register& value, const Mask* mask) {
  if (to.kind == Kind::Packed) {
    pushVector(value);
    if (mask != nullptr && !mask->isFull)
      out_.get(to.locals[0]).get(mask->vector).op(Code::BitSelect);
    out_.set(to.locals[0]);
    return;
  }
  for (uint32_t lane = 0; lane < to.heldIn().size(); ++lane) {
    pushLane(value, lane);
    if (mask != nullptr && to.kind == Kind::Spread)
      out_.get(to.locals[lane]).get(mask->bits).i32(1U << lane).op(Code::I32And).op(Code::Select);
    out_.set(to.locals[lane]);
  }
}

Register Registers::copyOf(const Register& value) {
  const Register copy = declare(value.type, !value.isUniform());
  assign(copy, value);
  return copy;
}

// Sums and multiples of the lane stay scalars, so that their accesses are known to be in a row.
std::optional<Register> Registers::linear(Op op, Type type, std::span<const Register> operands) {
  if (!contains(kWords, type) || operands.size() != 2 || operands[0].kind > Kind::Linear ||
      operands[1].kind > Kind::Linear)
    return std::nullopt;
  const auto stepOf = [](const Register& it) { return it.kind == Kind::Linear ? it.bits : 0; };
  auto [a, b] = std::pair{operands[0], operands[1]};
  if (op == Op::Add && a.kind == Kind::Constant) std::swap(a, b);
  const auto combined = [&](uint32_t first, uint32_t second) {
    if (op == Op::Add) return first + second;
    if (op == Op::Sub) return first - second;
    return op == Op::Mul ? first * b.bits : first << (b.bits % 32);
  };
  const bool isSum = op == Op::Add || op == Op::Sub;
  if (!isSum && (b.kind != Kind::Constant || (op != Op::Mul && op != Op::Shl))) return std::nullopt;
  if (isSum && b.kind == Kind::Constant && a.kind != Kind::Constant) {
    a.addend = combined(a.addend, b.bits);
    return a;
  }
  const uint32_t step = combined(stepOf(a), stepOf(b));
  const uint32_t addend = combined(std::exchange(a.addend, 0), std::exchange(b.addend, 0));
  pushLane(a, 0);
  pushLane(b, 0).op(opcodesOf(op, type, type).scalar);
  return Register{step != 0 ? Kind::Linear : Kind::Uniform, type, step, popUniform(type).locals,
                  addend};
}

// The instructions that keep NaN and tell the zeros apart are long on x86. Those that only compare
// give their first operand in both cases, so the two orders between them have the answer.
Register Registers::extreme(Op op, const Register& a, const Register& b) {
  const auto compared = [&](const Register& first, const Register& second) {
    pushVector(first);
    return pushVector(second)
        .op(op == Op::Min ? Code::F32x4Lesser : Code::F32x4Greater)
        .pop(ValueType::V128);
  };
  const Local one = compared(a, b);
  const Local other = compared(b, a);
  out_.get(one).get(other);
  if (op == Op::Max) out_.op(Code::V128And).get(one).get(other).op(Code::F32x4Ne);
  out_.op(Code::V128Or);
  return popPacked(a.type);
}

Register Registers::apply(Op op, Type type, std::span<const Register> operands) {
  if (const std::optional<Register> result = linear(op, type, operands)) return *result;
  const auto [scalar, simd] = opcodesOf(op, operands[0].type, type);
  assert(scalar != Code::None || simd != Code::None);
  const bool isUniform = std::ranges::all_of(operands, &Register::isUniform);
  if (op == Op::Min || op == Op::Max) {
    if (contains(kFloats, type) && !isUniform) return extreme(op, operands[0], operands[1]);
    const size_t first = op == Op::Min ? 0 : 1;
    if (contains(kWords, type) && isUniform)
      return select(apply(Op::Lt, kBool, operands), operands[first], operands[1 - first]);
  }
  const bool shifts = infoOf(op).typing == Typing::Shift;
  if (scalar == Code::None ||
      (simd != Code::None && !isUniform && (!shifts || operands[1].isUniform()))) {
    for (const Register& operand : operands)
      if (shifts && &operand != operands.data()) pushLane(operand, 0);
      else pushVector(operand);
    out_.op(simd);
    if (!isUniform) return popPacked(type);
    out_.op(Code::I32x4Extract, 0);
    return popUniform(type);
  }
  return byLane(type, isUniform, [&](uint32_t lane) {
    for (const Register& operand : operands) pushLane(operand, lane);
    if (shifts && type.isLong()) out_.op(Code::I64ExtendU);
    out_.op(scalar);
  });
}

Register Registers::select(const Register& condition, const Register& a, const Register& b) {
  const bool isUniform = condition.isUniform() && a.isUniform() && b.isUniform();
  if (isUniform || a.type.isWide())
    return byLane(a.type, isUniform, [&](uint32_t lane) {
      for (const Register* operand : {&a, &b, &condition}) pushLane(*operand, lane);
      out_.op(Code::Select);
    });
  for (const Register* operand : {&a, &b, &condition}) pushVector(*operand);
  out_.op(Code::BitSelect);
  return popPacked(a.type);
}

Register Registers::bitcast(Type to, Register value) {
  const ValueType target = valueTypeOf(to);
  if (value.kind == Kind::Linear && target != ValueType::I32) value = copyOf(value);
  if (valueTypeOf(value.type) == target || value.kind == Kind::Constant ||
      value.kind == Kind::Packed) {
    value.type = to;
    return value;
  }
  static constexpr std::array kCodes{Code::F64OfBits, Code::F32OfBits, Code::I64OfF64Bits,
                                     Code::I32OfF32Bits};
  const Code code = kCodes[std::to_underlying(target) - std::to_underlying(ValueType::F64)];
  return byLane(to, value.isUniform(), [&](uint32_t lane) { pushLane(value, lane).op(code); });
}

Register Registers::wordOf(const Register& wide, uint32_t which, Type type) {
  const Register bits = bitcast(kI64, wide);
  return bitcast(
      type, byLane(kU32, bits.isUniform(), [&](uint32_t lane) {
        pushLane(bits, lane).op(Code::I64Const, 32 * which).op(Code::I64ShrU).op(Code::I32WrapI64);
      }));
}

Register Registers::joined(const Register& low, const Register& high, Type type) {
  const std::array words{bitcast(kU32, low), bitcast(kU32, high)};
  return bitcast(type, byLane(kI64, low.isUniform() && high.isUniform(), [&](uint32_t lane) {
                   pushLane(words[0], lane).op(Code::I64ExtendU);
                   pushLane(words[1], lane)
                       .op(Code::I64ExtendU)
                       .op(Code::I64Const, 32)
                       .op(Code::I64Shl)
                       .op(Code::I64Or);
                 }));
}

} // namespace gridloom::wasm
