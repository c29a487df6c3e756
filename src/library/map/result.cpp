#include "library/map/result.h"

#include <algorithm>

#include "passes/forms.h"

namespace gridloom {
namespace {

// Whether the value is an element of that small float type, or is chosen from such and constants.
bool isAsStored(const Function& function, const std::vector<Facts>& facts, Id id, Scalar small,
                int depth = 0) {
  const Instr& instr = function[id];
  const auto holds = [&](double value) { return decode(small, encode(small, value)) == value; };
  if (instr.op == Op::Load) return function.memories[instr.imm].element.scalar == small;
  if (instr.op == Op::Const) return holds(decode(instr.type.scalar, instr.imm));
  // Both types hold every whole number up to 256.
  if (const Range range = facts[id].result; instr.type.isNumber() || instr.type.isInteger())
    if (range.within(-256, 256) || (range.lo == range.hi && holds(range.lo))) return true;
  static constexpr std::array kChoosers{
      Op::Neg,   Op::Abs,  Op::Min,    Op::Max,     Op::Floor,     Op::Ceil,   Op::Trunc,
      Op::Round, Op::Sign, Op::Select, Op::Convert, Op::Construct, Op::Extract};
  return depth < 8 && std::ranges::contains(kChoosers, instr.op) &&
         (instr.type.isFloat() || instr.type.isNumber()) &&
         std::ranges::all_of(
             instr.operands().subspan(instr.op == Op::Select ? 1 : 0),
             [&](Id it) { return isAsStored(function, facts, it, small, depth + 1); });
}

bool holdsAll(const Function& returned, Scalar small) {
  const Function function = splitNumberVectors(returned);
  const std::vector<Facts> facts = analyseRanges(function);
  for (Id id = 0; id < function.size(); ++id)
    if (function[id].op == Op::Yield &&
        !(holdsFractions(small) ? isAsStored(function, facts, function[id].args[0], small)
                                : facts[id].operands[0].fits(small)))
      return false;
  return true;
}

} // namespace

Type typeOfResult(const Returned& returned, std::span<const Type> arrays) {
  Type type = returned.type;
  const bool isExact = returned.function.code.back().op == Op::Yield &&
                       returned.function[returned.function.code.back().args[0]].type.isNumber();
  if (type.scalar == Scalar::Void) {
    // A whole literal suits any type of number.
    type.scalar = Scalar::I32;
    for (const Type array : arrays)
      if (type.scalar == Scalar::I32 && array != kBool && !array.isStruct())
        type.scalar = array.loaded().scalar;
    if (type.isLong() && !holdsAll(returned.function, Scalar::U32)) return kNumber;
  }
  Type own = kVoid;
  bool agree = true;
  for (const Type array : arrays) {
    if (array.scalar == Scalar::F64 && type.scalar == Scalar::F32 && isExact)
      return type.with(Scalar::F64);
    if (array.isStruct() || array.loaded().scalar != type.scalar) continue;
    agree &= own == kVoid || own.scalar == array.scalar;
    own = array;
  }
  const bool isSmall = agree && own != kVoid && own.scalar != type.scalar;
  return isSmall && holdsAll(returned.function, own.scalar) ? type.with(own.scalar) : type;
}

} // namespace gridloom
