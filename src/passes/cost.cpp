#include "passes/cost.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"

namespace gridloom {
namespace {

// The compiler would turn `pow` into `exp2`, which the wasm does not link.
double powerOfTwo(double count) {
  return std::isnan(count) ? count : std::ldexp(1., static_cast<int>(std::clamp(count, 0., 64.)));
}

// A launch of fewer threads leaves much of a large GPU idle, and takes just as long.
constexpr double kMinThreads = 1 << 16;
// The trips of a loop whose end depends on data, of one that is trusted to be short, and of one
// that halves or doubles its counter.
constexpr double kUnknownTrips = 256;
constexpr double kFewTrips = 4;
constexpr double kDoublings = 16;
constexpr int kMaxDepth = 32; // Of an expression that is followed.

double workOf(const Function& function, const Instr& instr, bool isTrusted) {
  const double lanes = instr.type.isVector() ? instr.type.lanes : 1;
  if (instr.accessesElement()) {
    const Memory& memory = function.memories[instr.imm];
    // Such an element becomes a register.
    if (memory.space == Space::Private && function[instr.args[0]].op == Op::Const) return 0;
    if (!memory.isParameter()) return 2 * lanes;
    return instr.isAtomic() ? 256 : kWorkOfAccess * lanes;
  }
  if (instr.info().isCollective()) return 32;
  const bool isArithmetic = instr.op >= Op::Add && instr.op <= Op::IsInf;
  if (!isArithmetic) return instr.op == Op::If || instr.op == Op::Select ? 1 : 0;
  // Most of the library's work on indices is folded or hoisted.
  if (isTrusted && (instr.type.isInteger() || instr.type == kBool)) return 0.25;
  const bool isHard =
      instr.op == Op::Div || instr.op == Op::Rem || (instr.op >= Op::Sqrt && instr.op <= Op::Atanh);
  // Most Numbers become words. Other wide types are emulated.
  return lanes * (isHard ? 16 : 1) * (instr.type.isWide() && !instr.type.isNumber() ? 16 : 1);
}

} // namespace

class Cost::Builder {
public:
  Builder(Cost& cost, const Function& function)
      : cost_(cost), function_(function), known_(function.size(), kNoId) {}

  void run(FunctionRef<bool(Span)> isTrusted) {
    add({.value = NAN});
    std::vector<Loop>& loops = cost_.loops_;
    loops.emplace_back();
    uint32_t current = 0;
    for (Id id = 0; id < function_.size(); ++id) {
      const Instr& instr = function_[id];
      const bool trusts = isTrusted(instr.at);
      loops[current].work += workOf(function_, instr, trusts);
      if (instr.accessesElement() && function_.memories[instr.imm].isParameter()) {
        const Memory& memory = function_.memories[instr.imm];
        cost_.accesses_.push_back({current, memory.parameter, memory.element.lanes});
      }
      if (instr.op == Op::End && function_[instr.imm].op == Op::Loop)
        current = loops[current].parent;
      if (instr.op != Op::Loop) continue;
      const uint32_t trips = tripsOf(id);
      const bool isInGuess = current != 0 && loops[current].trips == 0;
      loops.push_back({current, trips, trusts || isInGuess ? kFewTrips : kUnknownTrips, trusts});
      current = static_cast<uint32_t>(loops.size() - 1);
    }
  }

private:
  uint32_t add(const Term& term) {
    cost_.terms_.push_back(term);
    return static_cast<uint32_t>(cost_.terms_.size() - 1);
  }

  Id withoutCasts(Id id) const {
    while (function_[id].op == Op::Convert || function_[id].op == Op::Wrap ||
           function_[id].rounds())
      id = function_[id].args[0];
    return id;
  }

  uint32_t termOf(Id id, int depth = 0) {
    if (known_[id] != kNoId) return known_[id];
    const Instr& instr = function_[id];
    if (depth == kMaxDepth || instr.info().effect != Effect::Pure || instr.type.isVector())
      return 0;
    Term term{instr.op, instr.type.isInteger(), {}, instr.imm};
    if (instr.op == Op::Const) {
      term.value = decode(instr.type.scalar, instr.imm);
    } else if (instr.op == Op::Bitcast && function_[instr.args[0]].op == Op::Construct) {
      const auto [low, high, c, d] = function_[instr.args[0]].args;
      if (function_[low].op != Op::Const || function_[high].op != Op::Const) return 0;
      const Lanes bits{function_[low].imm, function_[high].imm};
      term = {.value = instr.type.isLong() ? bits[0] + (0x1p32 * bits[1]) : valueOfNumber(bits)};
    } else if (instr.op == Op::Bitcast &&
               !(instr.type.isInteger() && function_[instr.args[0]].type.isInteger())) {
      return 0;
    } else {
      for (size_t i = 0; i < 3 && instr.args[i] != kNoId; ++i) {
        term.args[i] = termOf(instr.args[i], depth + 1);
        if (term.args[i] == 0 && instr.op != Op::Min) return known_[id] = 0;
      }
    }
    return known_[id] = add(term);
  }

  // Looks for `if (…) break` among the loop's own statements.
  uint32_t tripsOf(Id loop) {
    const Id end = function_.endOf(loop);
    for (Id id = loop + 1; id < end; ++id) {
      const Instr& instr = function_[id];
      if (instr.op != Op::If && instr.op != Op::Loop) continue;
      const Id close = function_.endOf(id);
      for (const bool isInElse : {false, true}) {
        const Instr& last = function_[(isInElse ? close : instr.imm) - 1];
        if (instr.op != Op::If || last.op != Op::Break || last.args[0] != loop) continue;
        if (const uint32_t trips = tripsWhile(instr.args[0], isInElse, loop, 0)) return trips;
        break;
      }
      id = close;
    }
    return 0;
  }

  // Of a loop that goes on only while the condition has that truth.
  uint32_t tripsWhile(Id condition, bool truth, Id loop, int depth) {
    const Instr& instr = function_[condition];
    const auto [a, b, c, d] = instr.args;
    if (depth == 8) return 0;
    if (instr.op == Op::Not) return tripsWhile(a, !truth, loop, depth + 1);
    // `i < n && x[i] > 0` is a branch, which follows the Var of its result.
    if (instr.op == Op::Get && function_[a + 1].op == Op::If)
      return tripsWhile(function_[a + 1].args[0], truth, loop, depth + 1);
    const bool needsBoth = instr.op == (truth ? Op::And : Op::Or);
    if (!needsBoth && (instr.op < Op::Eq || instr.op > Op::Le)) return 0;
    for (size_t i = 0; i < 2; ++i)
      if (const uint32_t trips =
              needsBoth ? tripsWhile(instr.args[i], truth, loop, depth + 1)
                        : tripsBetween(withoutCasts(instr.args[i]), instr.args[1 - i], loop))
        return trips;
    return 0;
  }

  // If `counter` reads a Var that only one statement of the loop moves.
  uint32_t tripsBetween(Id counter, Id bound, Id loop) {
    if (function_[counter].op != Op::Get || counter < loop) return 0;
    const Id variable = function_[counter].args[0];
    Id next = kNoId;
    for (Id id = variable, end = function_.endOf(loop); id < end; ++id) {
      if (function_[id].op != Op::Set || function_[id].args[0] != variable) continue;
      if (next != kNoId || id < loop) return 0;
      next = withoutCasts(function_[id].args[1]);
    }
    if (next == kNoId) return 0;
    const Op op = function_[next].op;
    if (op == Op::Mul || op == Op::Div || op == Op::Shl || op == Op::Shr)
      return add({.value = kDoublings});
    if (op != Op::Add && op != Op::Sub) return 0;
    auto [from, by, c, d] = function_[next].args;
    if (withoutCasts(from) != counter) std::swap(from, by);
    const uint32_t first = termOf(function_[variable].args[0]);
    const uint32_t last = termOf(bound);
    const uint32_t step = termOf(by);
    if (withoutCasts(from) != counter || first == 0 || last == 0 || step == 0) return 0;
    known_[counter] = add({Op::Get, false, {first, last}});
    const uint32_t gap = add(op == Op::Add ? Term{Op::Sub, false, {last, first}}
                                           : Term{Op::Sub, false, {first, last}});
    return add({Op::Div, false, {gap, step}});
  }

  Cost& cost_;
  const Function& function_;
  std::vector<uint32_t> known_; // Terms, by instruction.
};

Cost::Cost(const Function& function, FunctionRef<bool(Span)> isTrusted)
    : workgroup_(function.workgroup) {
  Builder(*this, function).run(isTrusted);
}

Cost::Cost(std::string_view code) : terms_{{.value = NAN}} {
  loops_.push_back({.work = static_cast<double>(code.size()) / 4});
  if (code.contains("for") || code.contains("while") || code.contains("loop"))
    loops_.push_back({.guess = kUnknownTrips, .isTrusted = false, .work = 8});
}

double Cost::positionOf(Position position, Extent threads, bool isLast) const {
  const uint32_t index = std::to_underlying(position);
  double count = 1;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    if (index % 4 != 0 && index % 4 != axis + 1) continue;
    if (position < Position::Local) count *= threads[axis];
    else if (position < Position::Group) count *= workgroup_[axis];
    else count *= std::ceil(1. * threads[axis] / workgroup_[axis]);
  }
  if (position < Position::Groups) return isLast ? count - 1 : 0;
  if (position < Position::Lane) return count;
  if (position == Position::SubgroupSize) return kEmulatedSubgroupSize;
  if (position != Position::Subgroups) return 0;
  return std::ceil(1. * volumeOf(workgroup_) / kEmulatedSubgroupSize);
}

Work Cost::of(Extent threads, FunctionRef<double(LaunchWord)> valueOf) const {
  double most = 0;
  bool isGuess = false;
  for (const bool isLast : {false, true}) {
    for (const Term& term : terms_) {
      const double a = terms_[term.args[0]].value;
      const double b = terms_[term.args[1]].value;
      const double c = terms_[term.args[2]].value;
      double value = NAN;
      switch (term.op) {
      case Op::Const: continue;
      case Op::Launch: value = valueOf(std::bit_cast<LaunchWord>(term.imm)); break;
      case Op::Position:
        value = positionOf(static_cast<Position>(term.imm), threads, isLast);
        break;
      // The counter of an outer loop, at its first or its last trip.
      case Op::Get: value = isLast ? b : a; break;
      case Op::Select: value = a != 0 ? b : c; break;
      // At most. A negative mask keeps the high bits.
      case Op::And: value = a < 0 || b < 0 ? std::max(a, b) : std::min(a, b); break;
      case Op::Min: value = a < b || std::isnan(b) ? a : b; break;
      case Op::Shl: value = a * powerOfTwo(b); break;
      case Op::Shr: value = a / powerOfTwo(b); break;
      case Op::Bitcast:
      case Op::Convert:
      case Op::Wrap:
      case Op::Index: value = a; break;
      default:
        if (const auto compute = infoOf(term.op).onFloats) value = compute(a, b, c);
      }
      term.value = term.isWhole ? std::trunc(value) : value;
    }
    double work = 0;
    for (const Loop& loop : loops_) {
      if (&loop != loops_.data()) {
        const double trips = terms_[loop.trips].value;
        const bool isKnown = trips < kMaxLength; // A bound as far off as 2^31 stands for none.
        isGuess |= !isKnown && !loop.isTrusted;
        loop.runs =
            loops_[loop.parent].runs * (isKnown ? std::max(std::ceil(trips), 1.) : loop.guess);
      }
      work += loop.runs * loop.work;
    }
    most = std::max(most, work);
  }
  return {kWorkOfStarting + (most * std::max<double>(volumeOf(threads), kMinThreads)), isGuess};
}

double Cost::arithmetic() const {
  double work = 0;
  for (const Loop& loop : loops_) work += loop.runs * loop.work;
  for (const Access access : accesses_)
    work -= loops_[access.loop].runs * access.lanes * kWorkOfAccess;
  return work;
}

double Cost::numbersMoved(uint16_t parameter) const {
  double count = 0;
  for (const Access access : accesses_)
    if (access.parameter == parameter) count += loops_[access.loop].runs * access.lanes;
  return count;
}

uint32_t Cost::numbersNamed(uint16_t parameter) const {
  uint32_t count = 0;
  for (const Access access : accesses_) count += access.parameter == parameter ? access.lanes : 0;
  return count;
}

} // namespace gridloom
