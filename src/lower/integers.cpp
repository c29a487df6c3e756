#include "lower/integers.h"

#include "ir/rewriter.h"
#include "passes/dead_code.h"
#include "passes/ranges.h"

namespace gridloom {
namespace {

bool isSigned(Type type) { return type.scalar == Scalar::I32 || type.scalar == Scalar::I64; }

// Folding two casts into none would lose the name of what lies between them.
Id recast(Builder& out, Type to, Id value) {
  const Instr cast{Op::Bitcast, to, {value, kNoId, kNoId, kNoId}};
  return out[value].name().empty() ? out.emit(cast) : out.copy(cast);
}

Id wrapping(Builder& out, Op op, Id a, Id b = kNoId) {
  const Type type = out.typeOf(a);
  const Type bits = type.with(type.isLong() ? Scalar::U64 : Scalar::U32);
  const Id first = recast(out, bits, a);
  // WGSL cannot negate an unsigned number.
  if (op == Op::Neg)
    return out.bitcast(type,
                       out.copy({Op::Sub, bits, {out.constant(bits, 0), first, kNoId, kNoId}}));
  return out.bitcast(type, out.op(op, first, op == Op::Shl ? b : recast(out, bits, b)));
}

// A divisor of 0 or -1 is replaced by 1, which leaves the right remainder.
Id divide(Builder& out, const Instr& instr, Range divisor) {
  const auto [a, b, c, d] = instr.args;
  const auto is = [&](double value) {
    const bool mayBe =
        divisor.lo <= value && divisor.hi >= value && (value == 0 || isSigned(instr.type));
    return mayBe ? out.op(Op::Eq, b, out.constant(instr.type, value)) : out.constant(kBool, 0);
  };
  const Id isZero = is(0);
  const Id negates = is(-1);
  const Id isSpecial = out.op(Op::Or, isZero, negates);
  Id result = out.op(instr.op, a, out.op(Op::Select, isSpecial, out.constant(instr.type, 1), b));
  if (instr.op == Op::Rem) return result;
  if (isSigned(instr.type)) result = out.op(Op::Select, negates, wrapping(out, Op::Neg, a), result);
  return out.op(Op::Select, isZero, out.constant(instr.type, 0), result);
}

// The remainder of the sizes, with the sign of the dividend.
Id remainderOfSizes(Builder& out, const Instr& instr, const Facts& facts) {
  const Type bits = instr.type.with(Scalar::U32);
  // All ones if the operand is negative.
  const auto maskOf = [&](size_t i) {
    if (facts.operands[i].lo >= 0) return out.constant(bits, 0);
    return out.bitcast(bits, out.op(Op::Shr, instr.args[i], out.constant(bits, 31)));
  };
  const auto flip = [&](Id value, Id mask) {
    return out.op(Op::Sub, out.op(Op::Xor, value, mask), mask);
  };
  const auto sizeOf = [&](size_t i) { return flip(recast(out, bits, instr.args[i]), maskOf(i)); };
  const Id dividend = sizeOf(0);
  return out.bitcast(instr.type, flip(out.op(Op::Rem, dividend, sizeOf(1)), maskOf(0)));
}

// A signed op that may overflow goes through unsigned.
Id withoutOverflow(Builder& out, const Instr& instr, Range result) {
  if (!isSigned(instr.type)) return instr.op == Op::Abs ? instr.args[0] : out.copy(instr);
  // What may have wrapped has the range of its whole type.
  const bool mayOverflow = !result.fits(Scalar::I32) || result.hi - result.lo >= 0x1p32 - 1;
  const auto [a, b, c, d] = instr.args;
  switch (instr.op) {
  case Op::Shl:
    if (result.lo < 0) return wrapping(out, instr.op, a, b);
    [[fallthrough]];
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Neg: return mayOverflow ? wrapping(out, instr.op, a, b) : out.copy(instr);
  case Op::Abs:
    return mayOverflow ? out.op(Op::Max, a, wrapping(out, Op::Neg, a)) : out.copy(instr);
  default: return out.copy(instr);
  }
}

} // namespace

Function defineIntegers(const Function& function) {
  const std::vector<Facts> facts = analyseRanges(function);
  return removeDeadCode(rewrite(function, [&](Builder& out, Id old, Instr& instr) {
    if (!contains(kIntegers, instr.type) || instr.type.isVector()) return out.copy(instr);
    const Range second = facts[old].operands[1];
    if (instr.op == Op::Div || instr.op == Op::Rem) return divide(out, instr, second);
    if (const double most = instr.type.isLong() ? 63 : 31;
        (instr.op == Op::Shl || instr.op == Op::Shr) && !second.within(0, most))
      instr.args[1] = out.op(Op::And, instr.args[1], out.constant(kU32, most));
    return withoutOverflow(out, instr, facts[old].result);
  }));
}

Function defineSignedWords(const Function& function) {
  const std::vector<Facts> facts = analyseRanges(function);
  return removeDeadCode(rewrite(function, [&](Builder& out, Id old, Instr& instr) {
    if (instr.type.scalar != Scalar::I32) return out.copy(instr);
    if (instr.op == Op::Rem) return remainderOfSizes(out, instr, facts[old]);
    return withoutOverflow(out, instr, facts[old].result);
  }));
}

} // namespace gridloom
