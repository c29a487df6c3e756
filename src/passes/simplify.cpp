#include "passes/simplify.h"

#include <bit>

#include "ir/rewriter.h"
#include "passes/divide.h"
#include "passes/ranges.h"

namespace gridloom {
namespace {

// The stores of a run share one check, so they are kept in `run` until it ends.
Id checkedWrite(Builder& out, const Instr& write, bool continues, std::vector<Instr>& run) {
  run.push_back(write);
  if (continues) return kNoId;
  const Id result = out.when(out.isInRange(write.imm, write.args[0]), write.type, [&] {
    Id last = kNoId;
    for (const Instr& instr : run) last = out.emit(instr);
    return last;
  });
  run.clear();
  return result;
}

Id checkedLoad(Builder& out, Instr access) {
  const Id inBounds = out.isInRange(access.imm, access.args[0]);
  // With no branch, drivers can issue loads together. Even an empty array is bound with an element.
  access.args[0] = out.op(Op::Select, inBounds, access.args[0], out.constant(kI32, 0));
  const Id loaded = out.emit(access);
  return out.op(Op::Select, inBounds, loaded, out.constant(access.type, 0));
}

Id divideNaturals(Builder& out, Op op, Id a, Id b) {
  const auto divisor = static_cast<uint32_t>(out.numberOf(b).value_or(0));
  if (op == Op::Div && std::has_single_bit(divisor))
    return out.op(Op::Shr, a, out.constant(kU32, std::countr_zero(divisor)));
  const Id dividend = out.cast(Op::Bitcast, Scalar::U32, a);
  const Id result = out.op(op, dividend, out.cast(Op::Bitcast, Scalar::U32, b));
  return out.cast(Op::Bitcast, out.typeOf(a).scalar, result);
}

Id divideByLaunch(Builder& out, const Instr& instr, Range dividend, Range divisor) {
  const auto [a, b, c, d] = instr.args;
  const auto sizeOf = [&](Id id, Range range) {
    return out.bitcast(kU32, range.lo >= 0 ? id : out.op(Op::Abs, id));
  };
  const Id size = sizeOf(a, dividend);
  Id result = divideByLaunchWord(out, size, b);
  if (instr.op == Op::Rem)
    result = out.op(Op::Sub, size, out.op(Op::Mul, result, sizeOf(b, divisor)));
  result = out.bitcast(kI32, result);
  const Id zero = out.constant(kI32, 0);
  if (dividend.lo < 0 || (instr.op == Op::Div && divisor.lo < 0)) {
    const Id isNegative = out.op(Op::Lt, instr.op == Op::Div ? out.op(Op::Xor, a, b) : a, zero);
    result = out.op(Op::Select, isNegative, out.op(Op::Neg, result), result);
  }
  return divisor.lo > 0 ? result : out.op(Op::Select, out.op(Op::Eq, b, zero), zero, result);
}

// Tint clamps each index into workgroup memory that it cannot bound, and a clamped index costs a
// register where it could have been an offset. It can bound `local % 16`, but not `local & 15`.
bool masksLocalPosition(Range value, Range mask) {
  return value.within(0, 1023) && mask.lo == mask.hi && mask.within(1, 1023) &&
         std::has_single_bit(static_cast<uint32_t>(mask.hi) + 1);
}

} // namespace

Function simplify(const Function& function, BoundsChecks checks) {
  const std::vector<Facts> facts =
      analyseRanges(function, {checks.idInBounds, checks.preconditions});
  std::optional<Reach::Finder> reach;
  if (checks.values) reach.emplace(*checks.reach, function, facts, *checks.values);
  std::vector<Instr> run;
  return rewrite(function, [&](Builder& out, Id old, Instr& instr) {
    const auto& [result, operands, below, isInBounds] = facts[old];
    if (instr.op == Op::Stray) return kNoId; // The checker runs code that is not optimised.
    // WGSL rejects a constant index that is negative, even where it cannot be reached.
    if (instr.accessesElement() && out.numberOf(instr.args[0]).value_or(0) < 0)
      return instr.type == kVoid ? kNoId : out.constant(instr.type, 0);
    if (instr.accessesElement() && !isInBounds &&
        (checks.areWanted(instr.at) || out.numberOf(instr.args[0])) &&
        !(reach && reach->assume(old)))
      return instr.writesMemory()
                 ? checkedWrite(out, instr, instr.op == Op::Store && function.continuesRun(old),
                                run)
                 : checkedLoad(out, instr);
    if (result.lo == result.hi && !instr.type.isNumber() &&
        (instr.op == Op::Get || function.isPure(instr)))
      return out.constant(instr.type, result.lo);

    if (instr.op == Op::Lt && reach && reach->assume(old)) return out.constant(kBool, 1);

    const auto [a, b] = operands;
    // An unsigned word takes more steps to become a float.
    if (instr.op == Op::Convert && instr.type == kF32 && out.typeOf(instr.args[0]) == kU32 &&
        a.fits(Scalar::I32))
      instr.args[0] = out.bitcast(kI32, instr.args[0]);
    if (instr.type != kI32 && instr.type != kU32) return out.emit(instr);
    if (instr.op == Op::Rem && a.lo >= 0 && a.hi < b.lo) return instr.args[0];
    const bool divides = instr.op == Op::Div || instr.op == Op::Rem;
    if (divides && instr.type == kI32 && out[instr.args[1]].op == Op::Launch)
      return divideByLaunch(out, instr, a, b);
    if (divides && a.lo >= 0 && b.lo >= 0)
      return divideNaturals(out, instr.op, instr.args[0], instr.args[1]);
    if (instr.op == Op::And && masksLocalPosition(a, b))
      return divideNaturals(out, Op::Rem, instr.args[0], out.constant(instr.type, b.hi + 1));
    if (instr.op == Op::Abs && a.lo >= 0) return instr.args[0];
    if (instr.op == Op::Min || instr.op == Op::Max) {
      if (a.hi <= b.lo) return instr.args[instr.op == Op::Min ? 0 : 1];
      if (b.hi <= a.lo) return instr.args[instr.op == Op::Min ? 1 : 0];
    }
    return out.emit(instr);
  });
}

} // namespace gridloom
