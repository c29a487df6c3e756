#include "ir/bits.h"

namespace gridloom {

Id lowBitsOf(Builder& out, Id value, Scalar small) {
  const Type type = out.typeOf(value);
  if (lowest(small) == 0) return out.op(Op::And, value, out.constant(type, highest(small)));
  const Id spare = out.constant(type.with(Scalar::U32), 32 - (8 * Type{small}.bytes()));
  return out.op(Op::Shr, out.op(Op::Shl, value, spare), spare);
}

Id fromBits(Builder& out, Id word, Scalar scalar) {
  if (Type{scalar}.bytes() == 4) return out.bitcast({scalar}, word);
  word = out.bitcast(kI32, word);
  switch (scalar) {
  case Scalar::Bool: return out.op(Op::Lt, out.constant(kI32, 0), lowBitsOf(out, word, Scalar::U8));
  case Scalar::F16: return out.cast(Op::Halve, scalar, out.op(Op::UnpackF16, word));
  case Scalar::BF16: return out.bitcast(kF32, out.op(Op::Shl, word, out.constant(kU32, 16)));
  default: return lowBitsOf(out, word, scalar);
  }
}

Id toBits(Builder& out, Id value, Scalar scalar) {
  if (scalar == Scalar::Bool) return out.cast(Op::Convert, Scalar::U32, value);
  if (scalar == Scalar::F16) {
    // Packing rounds too, so it can start from the f32 that was rounded.
    Id single = value;
    const bool isLane = out[value].op == Op::Extract;
    const Instr whole = out[isLane ? out[value].args[0] : value];
    if (whole.op == Op::Convert) single = out.extract(whole.args[0], isLane ? out[value].imm : 0);
    value = out.op(Op::PackF16, out.cast(Op::Convert, Scalar::F32, single));
  }
  const Id bits = out.bitcast(kU32, value);
  if (scalar == Scalar::BF16) return out.op(Op::Shr, bits, out.constant(kU32, 16));
  if (holdsFractions(scalar) || Type{scalar}.bytes() == 4) return bits;
  return lowBitsOf(out, bits, Type{scalar}.bytes() == 1 ? Scalar::U8 : Scalar::U16);
}

Id lowWordOf(Builder& out, Id wide) { return out.extract(out.bitcast(kWordPair, wide), 0); }

Id extended(Builder& out, Id word, Type to) {
  const Id sign = out.typeOf(word) == kI32 ? out.op(Op::Shr, word, out.constant(kU32, 31))
                                           : out.constant(kU32, 0);
  const Id low = out.bitcast(kU32, word);
  return out.bitcast(to, out.construct(kWordPair, {low, out.bitcast(kU32, sign)}));
}

} // namespace gridloom
