#include "ir/evaluate.h"

#include <algorithm>

namespace gridloom {
namespace {

uint32_t cast(Op op, Scalar from, Scalar to, uint32_t bits) {
  if (op == Op::Bitcast) return bits;
  const double value = decode(from, bits);
  const bool saturates = op == Op::Convert && from == Scalar::F32 && to != Scalar::F32;
  return encode(to, saturates ? std::clamp(value, lowest(to), highest(to)) : value);
}

uint32_t compute(const Instr& instr, Scalar from, uint32_t a, uint32_t b, uint32_t c) {
  const OpInfo& info = instr.info();
  const Scalar to = instr.type.scalar;
  if (info.typing == Typing::Cast) return cast(instr.op, from, to, a);
  if (from == Scalar::F32)
    return encode(to, info.onFloats(decode(from, a), decode(from, b), decode(from, c)));
  const auto wide = [](double value) { return static_cast<int64_t>(value); };
  const int64_t result = info.onIntegers(wide(decode(from, a)), wide(decode(from, b)),
                                         wide(lowest(from)), wide(highest(from)));
  return static_cast<uint32_t>(to == Scalar::Bool ? result & 1 : result);
}

} // namespace

Lanes evaluate(const Instr& instr, Type from, const Operands& operands) {
  const auto& [a, b, c, d] = operands;
  if (instr.op == Op::Select) return a[0] != 0 ? b : c;
  if (instr.op == Op::Construct) return {a[0], b[0], c[0], d[0]};
  if (instr.op == Op::Extract) return {a[instr.imm]};
  Lanes result{};
  for (size_t lane = 0; lane < instr.type.lanes; ++lane)
    result[lane] = compute(instr, from.scalar, a[lane], b[lane], c[lane]);
  return result;
}

} // namespace gridloom
