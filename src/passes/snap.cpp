#include "passes/snap.h"

#include <algorithm>

#include "ir/rewriter.h"

namespace gridloom {
namespace {

bool isInexact(const Instr& instr) {
  return instr.type.scalar == Scalar::F32 && (instr.op == Op::Div || instr.op == Op::Sqrt ||
                                              instr.op == Op::Cbrt || instr.op == Op::Hypot);
}

// A result that is a step off changes its answer by far more than a step.
bool isAbrupt(const Instr& instr) {
  return instr.rounds() || instr.op == Op::Rem || instr.op == Op::Eq ||
         (instr.op != Op::Bitcast && instr.info().typing == Typing::Cast &&
          contains(kIntegers, instr.type));
}

// Whole operands give a whole result.
bool passesOn(const Instr& instr) {
  return instr.op <= Op::Fma || isInexact(instr) || instr.info().typing == Typing::Given ||
         instr.op == Op::Select || instr.op == Op::Fence;
}

Id snapped(Builder& out, const Instr& instr) {
  const auto [a, b, c, d] = instr.args;
  const auto times = [&](Id first, Id second) { return out.op(Op::Mul, first, second); };
  const Id result = out.emit(instr);
  const Id half = out.constant(kF32, 0.5);
  const Id near =
      times(out.op(Op::Floor, out.op(Op::Fma, result, out.constant(kF32, 2), half)), half);
  Id undone = times(near, instr.op == Op::Div ? b : near);
  if (instr.op == Op::Cbrt) undone = times(undone, near);
  const Id given = instr.op == Op::Hypot ? out.op(Op::Fma, a, a, times(b, b)) : a;
  // A result that is tiny or huge is left alone, with its sign.
  const Id size = out.op(Op::And, out.bitcast(kU32, result), out.constant(kU32, 0x7fffffff));
  const Id isOrdinary = out.op(Op::Lt, out.op(Op::Sub, size, out.constant(kU32, 0x3e800000)),
                               out.constant(kU32, 0x4b800000 - 0x3e800000));
  return out.op(Op::Select, out.op(Op::And, isOrdinary, out.op(Op::Eq, undone, given)), near,
                result);
}

} // namespace

Function snapWholes(Function function, FunctionRef<bool(Span)> isWanted) {
  if (std::ranges::none_of(function.code, isInexact)) return function;
  std::vector<uint8_t> isRounded(function.size());
  std::vector<Id> nextSet(function.size(), kNoId); // From a Var through its Sets.
  std::vector<Id> pending;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Set) nextSet[id] = std::exchange(nextSet[instr.args[0]], id);
    if (isAbrupt(instr) && function[instr.args[0]].type.scalar == Scalar::F32 && isWanted(instr.at))
      pending.push_back(id);
  }
  bool finds = false;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    finds |= isInexact(function[id]);
    if (nextSet[id] != kNoId) pending.push_back(nextSet[id]);
    for (const Id operand : function[id].operands())
      if (function[operand].type.scalar == Scalar::F32 && passesOn(function[operand]) &&
          std::exchange(isRounded[operand], 1) == 0)
        pending.push_back(operand);
  }
  if (!finds) return function;

  return rewrite(function, [&](Builder& out, Id old, Instr& instr) {
    if (isRounded[old] == 0 || !isInexact(instr)) return out.copy(instr);
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < instr.type.lanes; ++lane)
      lanes[lane] = snapped(out, out.laneOf(instr, lane));
    return out.construct(instr.type, lanes);
  });
}

} // namespace gridloom
