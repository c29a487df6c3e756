// The part of Numbers that deals with 64-bit integers, which behave as BigInts that wrap.
#include <algorithm>

#include "ir/bits.h"
#include "lang/numbers.h"

namespace gridloom {

using enum Numeric;

// By value, wrapping.
Id Numbers::toLong(const Value& value, Type to) {
  if (value.isKnownNumber())
    return out_.cast(Op::Wrap, to.scalar, out_.constant(kNumber, value.number));
  if (value.type.isLong()) return out_.bitcast(to, value.id);
  if (out_.typeOf(value.id).isNumber()) return out_.cast(Op::Wrap, to.scalar, value.id);
  return extended(out_, value.numeric == Bool ? bits(value, Scalar::U32) : value.id, to);
}

// Where either type has 64 bits and `to` is an integer.
Value Numbers::saturateLong(const Value& value, Type to) {
  if (value.isKnownNumber()) return runtime(out_.constant(to, value.number));
  if (value.isNumber || value.type.isFloat())
    return runtime(out_.cast(Op::Convert, to.scalar, value.id));
  const Type from{value.numeric == U64 ? Scalar::U64 : Scalar::I64};
  Id id = toLong(value, from);
  if (value.numeric != U32 && lowest(to.scalar) > lowest(from.scalar))
    id = out_.op(Op::Max, id, out_.constant(from, lowest(to.scalar)));
  if (highest(to.scalar) < highest(from.scalar))
    id = out_.op(Op::Min, id,
                 to.isLong() ? out_.bitcast(from, out_.constant(to, highest(to.scalar)))
                             : out_.constant(from, highest(to.scalar)));
  return runtime(out_.bitcast(to, to.isLong() ? id : lowWordOf(out_, id)));
}

Value Numbers::onLongs(Op op, Form form, std::span<const Value> operands) {
  const bool divides = op == Op::Div || op == Op::Rem;
  const bool wraps = op == Op::Add || op == Op::Sub || op == Op::Mul;
  for (const Value& operand : operands) {
    const Id id = toLong(operand, form.type());
    const std::optional<Lanes> known = out_.bitsOf(id);
    const bool mayBeNegative =
        operand.numeric != U64 && operand.numeric != U32 &&
        (operand.isKnownNumber() ? operand.number < 0 : !known || (*known)[1] > INT32_MAX);
    if (op == Op::Div && !operand.type.isLong())
      out_.fail({"A 64-bit integer is divided with a number. Write 2n or BigInt(v) for a whole "
                 "quotient, or Number(v) for a float."});
    if (divides && &operand != operands.data() && known == Lanes{})
      out_.fail({"This divisor is 0 in 64 bits. To wrap, write BigInt.asUintN(64, v)."});
    if (form.numeric == U64 && mayBeNegative && !wraps)
      out_.fail({"A u64 meets a number that may be negative. Convert one, with g.u64 or g.i64."});
  }
  const Value result = emit(op, form, operands);
  const bool counts = op == Op::Clz || op == Op::TrailingZeros || op == Op::Popcount;
  return counts ? runtime(bits(result, Scalar::I32)) : result;
}

// A BigInt's shift does not wrap its count, and a negative one turns it round.
Value Numbers::shiftLong(bool isLeft, const Value& a, const Value& b) {
  const Type type{a.numeric == U64 ? Scalar::U64 : Scalar::I64};
  const Id value = narrow(a, type);
  const Id count = convert(b, kI32).id;
  if (!isLeft && out_.numberOf(count) >= 64)
    out_.fail({"This shifts out all 64 bits. For the top half of a product, write g.mulHi(a, b)."});
  if (out_.mistake) return Value::of(0);
  const Id size = out_.bitcast(kU32, out_.op(Op::Abs, count));
  const auto shifted = [&](bool leftwards) {
    const Id most = out_.constant(kU32, 63);
    const Id result = out_.op(leftwards ? Op::Shl : Op::Shr, value, out_.op(Op::Min, size, most));
    if (!leftwards && type.scalar == Scalar::I64) return result;
    return out_.op(Op::Select, out_.op(Op::Le, size, most), result, out_.constant(type, 0));
  };
  const Id reversed = shifted(!isLeft);
  const Id plain = shifted(isLeft);
  return runtime(
      out_.op(Op::Select, out_.op(Op::Lt, count, out_.constant(kI32, 0)), reversed, plain));
}

} // namespace gridloom
