#include "passes/snap.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/rewriter.h"

namespace gridloom {
namespace {

// The most sums, products and the like between an op and the rounding that it is snapped for.
// Without a limit, one Math.floor of a ray's direction would snap all of a path tracer.
constexpr uint8_t kMaxSteps = 4;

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

bool isStep(const Instr& instr) {
  return instr.op == Op::Add || instr.op == Op::Sub || instr.op == Op::Mul || instr.op == Op::Fma ||
         (isInexact(instr) && instr.op != Op::Hypot);
}

// No whole number that is snapped to is so large, so `nearest === Infinity` needs none.
bool testsForHuge(const Function& function, const Instr& instr) {
  if (instr.op != Op::Eq || function[instr.args[1]].op != Op::Const) return false;
  return std::abs(decode(Scalar::F32, function[instr.args[1]].imm)) > 0x1p24;
}

// Math.hypot of several numbers is a chain, and only its last root may be whole.
Id squareOf(Builder& out, Id id, uint32_t depth = 0) {
  const Instr instr = out[id];
  if (instr.op != Op::Hypot || depth == kMaxLanes) return out.op(Op::Mul, id, id);
  const Id first = squareOf(out, instr.args[0], depth + 1);
  return out.op(Op::Add, first, squareOf(out, instr.args[1], depth + 1));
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
  const Id given = instr.op == Op::Hypot ? squareOf(out, result) : a;
  // A result that is tiny or huge is left alone, with its sign.
  const Id size = out.op(Op::And, out.bitcast(kU32, result), out.constant(kU32, 0x7fffffff));
  const Id isOrdinary = out.op(Op::Lt, out.op(Op::Sub, size, out.constant(kU32, 0x3e800000)),
                               out.constant(kU32, 0x4b800000 - 0x3e800000));
  return out.op(Op::Select, out.op(Op::And, isOrdinary, out.op(Op::Eq, undone, given)), near,
                result);
}

} // namespace

Function snapWholes(Function function, FunctionRef<bool(Span)> isWanted, bool keepsDerivatives) {
  if (std::ranges::none_of(function.code, isInexact)) return function;
  // For what is rounded, one more than the steps that may yet be taken back from it.
  std::vector<uint8_t> reach(function.size());
  std::vector<uint8_t> isSnapped(function.size());
  std::vector<Id> nextSet(function.size(), kNoId); // From a Var through its Sets.
  std::vector<Id> pending;
  const auto visit = [&](Id id, int steps) {
    if (id == kNoId || std::cmp_less_equal(steps, reach[id])) return;
    reach[id] = static_cast<uint8_t>(steps);
    pending.push_back(id);
  };
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Set) nextSet[id] = std::exchange(nextSet[instr.args[0]], id);
    if (isAbrupt(instr) && function[instr.args[0]].type.scalar == Scalar::F32 &&
        !testsForHuge(function, instr) && isWanted(instr.at))
      visit(id, kMaxSteps + 1);
  }
  bool finds = false;
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    visit(nextSet[id], reach[id]);
    const int steps = reach[id] - (isStep(function[id]) ? 1 : 0);
    for (const Id operand : function[id].operands()) {
      const Instr& from = function[operand];
      if (steps == 0 || from.type.scalar != Scalar::F32 || !passesOn(from)) continue;
      visit(operand, steps);
      if (!isInexact(from) || (from.op == Op::Hypot && function[id].op == Op::Hypot)) continue;
      isSnapped[operand] = 1;
      finds = true;
    }
  }
  if (!finds) return function;

  return rewrite(function, [&](Builder& out, Id old, Instr& instr) {
    if (isSnapped[old] == 0) return out.copy(instr);
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < instr.type.lanes; ++lane)
      lanes[lane] = snapped(out, out.laneOf(instr, lane));
    const Id value = out.construct(instr.type, lanes);
    return keepsDerivatives ? out.op(Op::Proxy, value, out.emit(instr)) : value;
  });
}

} // namespace gridloom
