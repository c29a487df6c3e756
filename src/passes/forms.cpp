#include "passes/forms.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/rewriter.h"

namespace gridloom {
namespace {

// A filter repeats its ops for the rare case, so it takes only a few. Comparisons are many, and
// those of longer fractions are left to f32.
constexpr uint32_t kMaxRoundedSteps = 8;
constexpr uint32_t kMaxComparedSteps = 2;
// Well inside an i64.
constexpr double kMaxSized = 0x1.8p62;
// No chain of such addends brings a number back from beyond 2⁵³.
constexpr double kMaxSmall = 0x1p33;
// The few steps of a filter, on numbers up to here, are less than 2²⁹ off in f32.
constexpr double kMaxEstimated = 0x1p48;
// Up to here an f32 has 13 bits or more after the point.
constexpr double kMaxWithFraction = 0x1p10;

bool isTest(const Instr& instr) { return instr.info().typing == Typing::Test; }

// The low bits of the result follow from those of the operands.
bool keepsLowBits(const Instr& instr) {
  const Op op = instr.info().combiner != Op::Nop ? instr.info().combiner : instr.op;
  return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Neg || op == Op::Select ||
         op == Op::Var || op == Op::Get || op == Op::SubgroupShuffle;
}

// Rounding the operands first makes no difference.
bool keepsOrder(Op op) {
  return op == Op::Neg || op == Op::Abs || op == Op::Sign || op == Op::Min || op == Op::Max ||
         op == Op::Select || op == Op::Var || op == Op::Get;
}

} // namespace

Forms::Forms(const Function& function, Assumptions assumptions)
    : facts(analyseRanges(function, assumptions)), function_(function), needs_(function.size()),
      filters_(function.size()), nextSet_(function.size(), kNoId) {
  for (Id id = 0; id < function.size(); ++id)
    if (function[id].op == Op::Set)
      nextSet_[id] = std::exchange(nextSet_[function[id].args[0]], id);
  // An order of fractions is exact if they are exact anyway, so those tests come last.
  for (const bool ordersFractions : {false, true}) {
    for (Id id = 0; id < function.size(); ++id) {
      const Instr& instr = function[id];
      const auto [a, b] = facts[id].operands;
      if (!instr.type.isNumber() && instr.op != Op::Set &&
          ordersFractions == (isTest(instr) && instr.op != Op::Eq && hull(a, b).mayBeFraction))
        visitUser(id);
    }
    settle();
  }
  // An op over a workgroup is also a barrier, so it stays if its result is unused.
  for (Id id = 0; id < function.size(); ++id)
    if (function[id].info().effect == Effect::Group && needs_[id] == 0) need(id, kNeedsLowBits);
  settle();
}

Type Forms::holderOf(std::initializer_list<Range> ranges, bool onlySize) {
  Range all = *ranges.begin();
  for (const Range range : ranges) all = hull(all, range);
  if (all.fits(Scalar::I32)) return kI32;
  if (all.fits(Scalar::U32)) return kU32;
  if (all.fitsSingle()) return kF32;
  return all.isExact() || (onlySize && all.within(-kMaxSized, kMaxSized)) ? kI64 : kNumber;
}

Type Forms::formOf(Id id) const {
  const Instr& instr = function_[id];
  const Range range = rangeOf(id);
  Needs needs = needs_[id];
  if (instr.op == Op::Get && !hasOwnSingle(instr.args[0])) return formOf(instr.args[0]);
  if (hasOwnSingle(id)) needs &= ~kNeedsSingle;
  if (needs == 0) return kVoid;
  if (instr.op == Op::Get) return formOf(instr.args[0]);
  const Type holder = holderOf({range}, needs == kNeedsSize && takesSize(id));
  if (needs != kNeedsLowBits || holder.isInteger()) return holder;
  // Integer division by 0 gives 0, which is what NaN and Infinity wrap to.
  const bool divides = (instr.op == Op::Rem || isQuotient(id)) && operandsOf(id) != kNumber;
  const bool passesOn = instr.op == Op::Select || instr.op == Op::Var;
  return range.isExact() || divides || passesOn ? kI32 : holder;
}

// Whether the op on i64 is as good as on doubles, where only the size of a huge result matters.
bool Forms::takesSize(Id id) const {
  const auto [a, b] = facts[id].operands;
  switch (function_[id].op) {
  case Op::Add: return std::min(a.magnitude(), b.magnitude()) <= kMaxSmall || hull(a, b).lo >= 0;
  case Op::Sub: return std::min(a.magnitude(), b.magnitude()) <= kMaxSmall;
  case Op::Mul:
  case Op::Neg:
  case Op::Abs:
  case Op::Sign:
  case Op::Min:
  case Op::Max:
  case Op::Select: return true;
  default: return false;
  }
}

// Whether the value comes from rounding the fraction, perhaps to be clamped.
bool Forms::isRoundingOf(Id id, Id fraction, int depth) const {
  const Instr& instr = function_[id];
  if (instr.rounds()) return instr.args[0] == fraction;
  return depth < 4 && instr.info().effect == Effect::Pure &&
         std::ranges::any_of(
             instr.operands(),
             [&](Id operand) { return isRoundingOf(operand, fraction, depth + 1); });
}

// Differences of which an f32 would keep too little: `p - Math.floor(p)`, and `now - start`.
bool Forms::cancels(Id id) const {
  const auto [a, b, c, d] = function_[id].args;
  if (function_[id].op != Op::Sub) return false;
  if (function_[a].op == Op::Launch || function_[b].op == Op::Launch)
    if (isLeaf(a) && isLeaf(b)) return true;
  return rangeOf(a).magnitude() > kMaxWithFraction && (isRoundingOf(b, a) || isRoundingOf(a, b));
}

bool Forms::isRestOfQuotient(Id id) const {
  const auto [a, b, c, d] = function_[id].args;
  if (function_[id].op != Op::Sub || function_[b].args[0] != a || !isQuotient(b)) return false;
  return facts[a].operands[1].within(1, highest(Scalar::I32));
}

bool Forms::hasOwnSingle(Id id) const {
  const Instr& instr = function_[id];
  const Range range = rangeOf(id);
  if (instr.op == Op::Get) return hasOwnSingle(instr.args[0]);
  if (instr.op == Op::Rem || instr.op == Op::Pow || instr.info().isCollective()) return false;
  if (instr.op == Op::Var)
    return range.mayBeFraction ? (needs_[id] & ~kNeedsSingle) == 0 : range.mayBeMinusZero;
  if (range.mayBeFraction) return !cancels(id) || isRestOfQuotient(id);
  if (holderOf({range}, false).isInteger() && !range.mayBeMinusZero) return false;
  const auto [a, b] = facts[id].operands;
  const bool roundsOnce = (instr.op == Op::Add || instr.op == Op::Sub || instr.op == Op::Mul) &&
                          a.fitsSingle() && b.fitsSingle();
  return keepsOrder(instr.op) || roundsOnce;
}

bool Forms::isQuotient(Id id) const {
  const Instr& instr = function_[id];
  if (!instr.rounds() || function_[instr.args[0]].op != Op::Div) return false;
  // From 2⁵² on, a double may round a quotient up to the next half.
  const auto [a, b] = facts[instr.args[0]].operands;
  return a.within(-0x1p52, 0x1p52) && b.isExact();
}

std::optional<size_t> Forms::comparedQuotient(Id id) const {
  const Instr& instr = function_[id];
  for (size_t i = 0; i < 2 && instr.op != Op::Eq; ++i) {
    const auto [a, b] = facts[instr.args[i]].operands;
    if (function_[instr.args[i]].op == Op::Div && b.lo > 0 &&
        hull(hull(a, b), facts[id].operands[1 - i]).fits(Scalar::I32))
      return i;
  }
  return std::nullopt;
}

Type Forms::operandsOf(Id id) const {
  const Instr& instr = function_[id];
  auto [a, b] = facts[id].operands;
  if (instr.args[1] == kNoId) b = a;
  if (instr.op == Op::Rem || isQuotient(id)) {
    if (instr.op != Op::Rem) a = facts[instr.args[0]].operands[0];
    if (instr.op != Op::Rem) b = facts[instr.args[0]].operands[1];
    // The lowest word over -1 is no word.
    const bool mayOverflow = instr.op != Op::Rem && needs_[id] != kNeedsLowBits &&
                             a.lo == lowest(Scalar::I32) && b.lo < 0;
    a.isSingle = b.isSingle = false;
    const Type holder = holderOf({a, b}, false);
    return holder == kF32 ? kNumber : mayOverflow && holder == kI32 ? kI64 : holder;
  }
  if (isTest(instr)) return holderOf({a, b}, std::min(a.magnitude(), b.magnitude()) <= kMaxSmall);
  if (!instr.type.isNumber()) return holderOf({a}, true);
  if (instr.op == Op::Min || instr.op == Op::Max || instr.op == Op::Abs || instr.op == Op::Sign ||
      (instr.info().isCollective() && !keepsLowBits(instr))) {
    // The lowest word has no size among the words.
    const Range result = rangeOf(id);
    const Type holder =
        holderOf({a, b, result}, takesSize(id) && (result.isExact() || formOf(id) == kI64));
    // What is clamped to a small number is the same if it was rounded first.
    const bool isClamped =
        keepsOrder(instr.op) && result.magnitude() < 0x1p24 && !hull(a, b).mayBeFraction;
    return holder == kNumber && isClamped ? kF32 : holder;
  }
  return keepsLowBits(instr) ? formOf(id) : kNumber;
}

bool Forms::isLeaf(Id id, Filter filter) const {
  const Op op = function_[id].op;
  if (filter != Filter::Fractions) {
    if (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Neg) return true;
    const Type holder = holderOf({rangeOf(id)}, false);
    return filter == Filter::Wholes ? holder != kNumber : holder.isInteger();
  }
  return !rangeOf(id).mayBeFraction || op == Op::Bitcast || op == Op::Launch || op == Op::Get ||
         op == Op::Rem || op == Op::Pow || op == Op::Convert;
}

// Whether the value is the same wherever the Var is set.
bool Forms::isInvariant(Id id, Id variable, int depth) const {
  const Instr& instr = function_[id];
  if (id < variable || instr.op == Op::Const || instr.op == Op::Launch) return true;
  return depth < 4 && instr.info().effect == Effect::Pure &&
         std::ranges::all_of(
             instr.operands(),
             [&](Id operand) { return isInvariant(operand, variable, depth + 1); });
}

// Whether the Var only moves by fixed steps, as in `t += 0.1`.
bool Forms::isCounter(Id variable) const {
  for (Id set = nextSet_[variable]; set != kNoId; set = nextSet_[set]) {
    const Instr& step = function_[function_[set].args[1]];
    if (step.op != Op::Add && step.op != Op::Sub) return false;
    const Instr& from = function_[step.args[0]];
    if (from.op != Op::Get || from.args[0] != variable || !isInvariant(step.args[1], variable))
      return false;
  }
  return true;
}

// How many ops lie between the Number and its leaves. Over `most` if the filter cannot bound their
// error, or would save nothing.
uint32_t Forms::stepsOf(Id id, uint32_t most, Filter filter) const {
  const Instr& instr = function_[id];
  if (isLeaf(id, filter)) {
    if (filter != Filter::Fractions) {
      const Type holder = holderOf({rangeOf(id)}, false);
      return holder == kNumber || (holder == kI64 && filter == Filter::Index) ? most + 1 : 0;
    }
    // A loop's fraction is made exact for what is rounded, but for a mere comparison only if it
    // counts the rounds.
    const bool isNarrow = instr.op == Op::Get && rangeOf(id).mayBeFraction &&
                          (needs_[instr.args[0]] & ~kNeedsSingle) == 0 && !isCounter(instr.args[0]);
    return isNarrow && most <= kMaxComparedSteps ? most + 1 : 0;
  }
  const bool isRoot = !keepsOrder(instr.op) && instr.args[1] == kNoId;
  if (most == 0 || ((isRoot || instr.op == Op::Div) && !isLeaf(instr.operands().back())))
    return most + 1;
  uint32_t steps = 1;
  for (const Id operand : instr.operands())
    if (function_[operand].type.isNumber() && steps <= most)
      steps += stepsOf(operand, most - steps, filter);
  return steps;
}

bool Forms::filtersWholes(Id user) const {
  const Instr& instr = function_[user];
  const bool isUndecided = isTest(instr) && rangeOf(user).lo != rangeOf(user).hi;
  const bool isRem = instr.op == Op::Rem;
  const bool takesNumbers =
      (isUndecided || isRem || instr.op == Op::Index) && operandsOf(user) == kNumber;
  if (!takesNumbers && (instr.op != Op::Wrap || !instr.type.isInteger())) return false;
  uint32_t steps = 0;
  for (const Id operand : instr.operands())
    steps += stepsOf(operand, kMaxRoundedSteps, Filter::Wholes);
  return (steps != 0 || isRem) && steps <= kMaxRoundedSteps;
}

// On the size of each step of an index, even if no term cancels another.
double Forms::boundOf(Id user, size_t operand) const {
  const Id id = function_[user].args[operand];
  if (isLeaf(id, Filter::Index)) return std::max(facts[user].operands[operand].magnitude(), 1.);
  if (function_[id].op == Op::Neg) return boundOf(id, 0);
  return function_[id].op == Op::Mul ? boundOf(id, 0) * boundOf(id, 1)
                                     : boundOf(id, 0) + boundOf(id, 1);
}

bool Forms::filtersIndex(Id user) const {
  const Instr& instr = function_[user];
  if (instr.op != Op::Index || facts[user].operands[0].within(-0x3p30, 0x1p32 - 1)) return false;
  const uint32_t steps = stepsOf(instr.args[0], kMaxRoundedSteps, Filter::Index);
  return steps != 0 && steps <= kMaxRoundedSteps && boundOf(user, 0) <= kMaxEstimated;
}

void Forms::need(Id id, Needs needs) {
  if (!function_[id].type.isNumber() || (needs & ~needs_[id]) == 0) return;
  needs_[id] |= needs;
  pending_.push_back(id);
}

void Forms::needAs(Id id, Type type, bool onlySize) {
  if (type == kVoid) return;
  need(id, type.isInteger()           ? kNeedsLowBits
           : type == kF32             ? kNeedsSingle
           : type == kI64 && onlySize ? kNeedsSize
                                      : kNeedsValue);
}

void Forms::needLeaves(Id id, Filter filter) {
  if (!function_[id].type.isNumber()) return;
  if (isLeaf(id, filter)) {
    need(id, kNeedsValue | (filter == Filter::Index ? 0 : kNeedsSingle));
    return;
  }
  if (filter == Filter::Fractions) need(id, kNeedsSingle);
  for (const Id operand : function_[id].operands()) needLeaves(operand, filter);
}

// An op that takes Numbers and gives something else.
void Forms::visitUser(Id id) {
  const Instr& instr = function_[id];
  const auto [a, b, c, d] = instr.args;
  if (a == kNoId || !function_[a].type.isNumber()) return;
  const Range range = facts[id].operands[0];
  const bool isEstimated = filtersIndex(id);
  if (isEstimated || filtersWholes(id)) {
    filters_[id] = isEstimated ? Filter::Index : Filter::Wholes;
    for (const Id operand : instr.operands()) needLeaves(operand, filters_[id]);
  } else if (isTest(instr)) {
    if (!hull(range, facts[id].operands[1]).mayBeFraction) {
      const Type type = operandsOf(id);
      const bool isDecided = rangeOf(id).lo == rangeOf(id).hi && !type.isInteger();
      for (const Id operand : {a, b}) needAs(operand, isDecided ? kVoid : type, true);
    } else if (const std::optional<size_t> quotient = comparedQuotient(id)) {
      for (const Id operand : function_[instr.args[*quotient]].operands()) needAs(operand, kI32);
      needAs(instr.args[1 - *quotient], kI32);
    } else if (instr.op == Op::Eq) {
      for (const Id operand : {a, b}) need(operand, kNeedsValue);
    } else if (stepsOf(a, kMaxComparedSteps) + stepsOf(b, kMaxComparedSteps) <= kMaxComparedSteps) {
      filters_[id] = Filter::Fractions;
      for (const Id operand : {a, b}) needLeaves(operand, Filter::Fractions);
    } else {
      for (const Id operand : {a, b}) need(operand, kNeedsSingle);
    }
  } else if (instr.type == kF32 || (instr.type == kBool && range.mayBeFraction)) {
    need(a, kNeedsSingle);
  } else if (instr.type == kF64 || instr.op == Op::Bitcast ||
             (instr.type.isLong() && (instr.op == Op::Wrap || !range.isExact()))) {
    need(a, kNeedsValue | (range.mayBeMinusZero && instr.type == kF64 ? kNeedsSingle : 0));
  } else if (instr.op == Op::Wrap || (instr.op == Op::Index && range.within(-0x3p30, 0x1p32 - 1))) {
    need(a, kNeedsLowBits);
  } else {
    needAs(a, operandsOf(id), true);
  }
}

// Passes what a Number's users need on to its operands.
void Forms::visitNumber(Id id) {
  const Instr& instr = function_[id];
  const Range range = rangeOf(id);
  if (instr.op == Op::Get) {
    need(instr.args[0], needs_[id]);
    return;
  }
  const bool givesSingle = (needs_[id] & kNeedsSingle) != 0;
  const auto each = [&](FunctionRef<void(Id)> visit) {
    for (const Id operand : function_[isQuotient(id) ? instr.args[0] : id].operands())
      visit(operand);
    for (Id set = nextSet_[id]; set != kNoId; set = nextSet_[set]) visit(function_[set].args[1]);
  };
  // The sign of a zero is that of the same op on floats.
  const Type form = formOf(id);
  const bool mayDivideByZero = (instr.op == Op::Div || isQuotient(id)) && form != kVoid &&
                               !form.isInteger() && std::isinf(range.magnitude());
  const bool isComputedAsSingle = form == kF32 && instr.op != Op::Rem;
  if (((givesSingle || isComputedAsSingle) && (hasOwnSingle(id) || range.mayBeMinusZero)) ||
      mayDivideByZero)
    each([&](Id operand) { need(operand, kNeedsSingle); });
  if (givesSingle && isRestOfQuotient(id)) need(instr.args[1], kNeedsLowBits);
  if (form == kVoid) return;

  const Id a = instr.args[0];
  if (instr.rounds() && !isQuotient(id)) {
    const uint32_t steps = stepsOf(a, kMaxRoundedSteps);
    if (steps != 0 && steps <= kMaxRoundedSteps) {
      filters_[id] = Filter::Fractions;
      needLeaves(a, Filter::Fractions);
      return;
    }
  }
  if (instr.op == Op::Rem && masksLowBits(facts[id])) {
    need(a, kNeedsLowBits);
    return;
  }
  if (instr.op == Op::Rem && !range.mayBeFraction && filtersWholes(id)) {
    filters_[id] = Filter::Wholes;
    each([&](Id operand) { needLeaves(operand, Filter::Wholes); });
    return;
  }
  const Type type = operandsOf(id);
  const bool onlySize = takesSize(id) && (form != kI64 || needs_[id] == kNeedsSize) &&
                        (!keepsLowBits(instr) || form == kI64) && (range.isExact() || form == kI64);
  each([&](Id operand) { needAs(operand, type, onlySize); });
}

void Forms::settle() {
  while (!pending_.empty()) {
    const Id id = pending_.back();
    pending_.pop_back();
    visitNumber(id);
  }
}

uint32_t Forms::cost() const {
  uint32_t cost = 0;
  for (Id id = 0; id < function_.size(); ++id) {
    const Instr& instr = function_[id];
    if (filters_[id] != Filter::None) cost += filters_[id] == Filter::Index ? 1 : 4;
    if (isTest(instr) && function_[instr.args[0]].type.isNumber() && operandsOf(id) == kI64) ++cost;
    if (needs_[id] == 0 || instr.op == Op::Bitcast || instr.op == Op::Convert) continue;
    const Type form = formOf(id);
    cost += form == kNumber ? 4 : form == kI64 || form == kF32 ? 1 : 0;
    cost += rangeOf(id).mayBeMinusZero && (needs_[id] & kNeedsSingle) != 0 ? 1 : 0;
  }
  return cost;
}

bool masksLowBits(const Facts& remainder) {
  const auto [a, b] = remainder.operands;
  return !a.fits(Scalar::U32) && a.within(0, std::numeric_limits<double>::max()) &&
         b.within(b.hi, 0x1p32) && b.lo >= 1 && std::has_single_bit(static_cast<uint64_t>(b.lo));
}

Function splitNumberVectors(Function function) {
  const auto isSplit = [](Type type) { return type.isNumber() && type.isVector(); };
  if (std::ranges::none_of(function.code, isSplit, &Instr::type)) return function;
  // A Construct stands for each vector, Vars too, and is left for dead.
  return rewrite(function, [&](Builder& out, Id, Instr& instr) {
    const Type from = instr.args[0] != kNoId ? out.typeOf(instr.args[0]) : kVoid;
    if (instr.op == Op::Construct || instr.op == Op::Extract ||
        !(isSplit(instr.type) || isSplit(from)))
      return out.emit(instr);
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < std::max(instr.type.lanes, from.lanes); ++lane)
      lanes[lane] = out.emit(out.laneOf(instr, lane));
    return out.construct(instr.type, lanes);
  });
}

} // namespace gridloom
