#include "passes/reach.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"

namespace gridloom {
namespace {

// A launch with new values evaluates them all.
constexpr size_t kMaxTerms = 256;
constexpr int kMaxTermDepth = 16;

bool isSize(const Instr& instr) {
  const LaunchWord::Kind kind = std::bit_cast<LaunchWord>(instr.imm).kind;
  return instr.op == Op::Launch &&
         (kind == LaunchWord::Kind::Length || kind == LaunchWord::Kind::Shape);
}

} // namespace

Range Reach::evaluate(const Term& term, WordValues values) const {
  if (term.op == Op::Const) return term.limit;
  if (term.op == Op::Launch) {
    const double value = values(term.word).value_or(NAN);
    return Range::of(value).fits(term.type) ? Range{value, value} : term.limit;
  }
  Range range = terms_[term.args[0]].range;
  const Range other = terms_[term.args[1]].range;
  if (term.op == Op::Stray) return Range::of(range.within(0, other.lo - 1) ? 0. : 1.);
  if (term.op == Op::Lt) range.hi = std::min(range.hi, other.hi - 1);
  else if (term.op == Op::Select) range = hull(range, other);
  // NaN becomes 0, and up to 2²⁴ a float is as good as a word.
  else if (term.op == Op::Convert)
    range = range.magnitude() <= 0x1p24 ? hull(range, {0, 0}) : Range{};
  else if (term.op != Op::Nop) range = rangeOfWord(term.op, range, other);
  if (term.type == Scalar::F32) return {range.lo, range.hi};
  if (!range.fits(term.type) || range.lo > range.hi) return term.limit;
  return {std::clamp(range.lo, term.limit.lo, term.limit.hi),
          std::clamp(range.hi, term.limit.lo, term.limit.hi)};
}

bool Reach::holds(WordValues values) const {
  const auto isUnchanged = [&](const Term& term) {
    return term.op != Op::Launch || evaluate(term, values) == term.range;
  };
  if (std::ranges::all_of(terms_, isUnchanged)) return didHold_;
  didHold_ = true;
  for (const Term& term : terms_) {
    term.range = evaluate(term, values);
    didHold_ &= term.op != Op::Stray || term.range.hi == 0;
  }
  return didHold_;
}

uint32_t Reach::Finder::add(const Term& term) {
  term.range = reach_.evaluate(term, values_);
  reach_.terms_.push_back(term);
  return static_cast<uint32_t>(reach_.terms_.size() - 1);
}

uint32_t Reach::Finder::wordTerm(LaunchWord word) {
  for (uint32_t i = 0; i < reach_.terms_.size(); ++i)
    if (const Term& term = reach_.terms_[i];
        term.op == Op::Launch &&
        std::bit_cast<uint32_t>(term.word) == std::bit_cast<uint32_t>(word))
      return i;
  return add({.op = Op::Launch, .word = word, .limit = Range::of(Scalar::I32)});
}

// With what the conditions around its user say.
uint32_t Reach::Finder::operandTerm(Id user, size_t operand, int depth) {
  const Id id = function_[user].args[operand];
  const Facts& facts = facts_[user];
  const Scalar type = function_[id].type.scalar;
  const uint32_t term = termOf(id, depth + 1);
  const Id below = facts.below[operand];
  if (below != kNoId)
    return add(
        {Op::Lt, type, {term, termOf(below, depth + 1)}, LaunchWord{}, facts.operands[operand]});
  if (facts.operands[operand] == facts_[id].result) return term;
  return add({Op::Nop, type, {term, term}, LaunchWord{}, facts.operands[operand]});
}

bool Reach::Finder::isAssumed(Id condition) const {
  const Instr& instr = function_[condition];
  if (facts_[condition].result.lo == 1 || std::ranges::contains(assumed_, condition)) return true;
  return instr.op == Op::And && isAssumed(instr.args[1]) && isAssumed(instr.args[0]);
}

// Only ops that keep whole ends exactly. The float may always be NaN instead.
Reach::Term Reach::Finder::floatTerm(const Instr& instr, int depth) {
  const auto [a, b, c, d] = instr.args;
  Term term{Op::Const, Scalar::F32};
  if (instr.op == Op::Const) {
    const double value = decode(Scalar::F32, instr.imm);
    if (!std::isnan(value)) term.limit = {std::floor(value), std::ceil(value)};
  } else if (instr.op == Op::Min || instr.op == Op::Max || instr.op == Op::Convert ||
             instr.rounds()) {
    const uint32_t first = termOf(a, depth + 1);
    term.op = instr.rounds() ? Op::Nop : instr.op;
    term.args = {first, b != kNoId ? termOf(b, depth + 1) : first};
  }
  return term;
}

uint32_t Reach::Finder::termOf(Id id, int depth) {
  if (known_[id] != kNoId) return known_[id];
  const Instr& instr = function_[id];
  const auto [a, b, c, d] = instr.args;
  const auto isWord = [&](Id each) {
    return function_[each].type == kI32 || function_[each].type == kU32;
  };
  Term term{Op::Const, instr.type.scalar, {}, LaunchWord{}, facts_[id].result};
  const bool isFollowed = depth < kMaxTermDepth && isWord(id);
  newlyKnown_.push_back(id);
  if (depth < kMaxTermDepth && instr.type == kF32) {
    term = floatTerm(instr, depth);
  } else if (isFollowed && instr.op == Op::Convert && function_[a].type == kF32) {
    const uint32_t single = termOf(a, depth + 1);
    term = {Op::Convert, term.type, {single, single}, LaunchWord{}, term.limit};
  } else if (isFollowed && instr.op == Op::Launch) {
    const auto word = std::bit_cast<LaunchWord>(instr.imm);
    if (instr.type == kI32 && word.derived == LaunchWord::Derived::No)
      return known_[id] = wordTerm(word);
  } else if (instr.op == Op::Position && instr.imm < std::to_underlying(Position::Local)) {
    const auto threads = [&](uint32_t axis) {
      return wordTerm(LaunchWord{LaunchWord::Kind::Threads, static_cast<uint8_t>(axis)});
    };
    uint32_t count = threads(instr.is(Position::Thread) ? 0 : instr.imm - 1);
    for (uint32_t axis = 1; axis < 3 && instr.is(Position::Thread); ++axis)
      count = add({Op::Mul, Scalar::I32, {count, threads(axis)}, LaunchWord{}, {0, kMaxLength}});
    term = {Op::Lt, Scalar::I32, {add(term), count}, LaunchWord{}, term.limit};
  } else if (isFollowed && instr.op == Op::Select) {
    const uint32_t first = termOf(b, depth + 1);
    term.op = Op::Select;
    term.args = {first, isAssumed(a) ? first : termOf(c, depth + 1)};
  } else if (isFollowed && instr.info().effect == Effect::Pure && a != kNoId && isWord(a) &&
             c == kNoId && instr.op != Op::Construct) {
    const uint32_t first = operandTerm(id, 0, depth);
    term.op = instr.op == Op::Bitcast ? Op::Nop : instr.op;
    term.args = {first, b != kNoId ? operandTerm(id, 1, depth) : first};
  }
  return known_[id] = add(term);
}

bool Reach::Finder::assume(Id id) {
  const Instr& instr = function_[id];
  const size_t before = reach_.terms_.size();
  if (before >= kMaxTerms) return false;
  uint32_t size = 0;
  if (instr.accessesElement()) {
    const Memory& memory = function_.memories[instr.imm];
    if (memory.length != 0) return false;
    size = wordTerm(LaunchWord{LaunchWord::Kind::Length, 0, memory.parameter});
  } else {
    const Instr& limit = function_[instr.args[1]];
    if (limit.op != Op::Bitcast || limit.type != kU32 || !isSize(function_[limit.args[0]]))
      return false;
    size = termOf(limit.args[0], 0);
  }
  const uint32_t test = add({Op::Stray, Scalar::I32, {operandTerm(id, 0, 0), size}});
  const bool holds = reach_.terms_[test].range.hi == 0;
  if (holds) {
    assumed_.push_back(id);
  } else {
    reach_.terms_.resize(before);
    for (const Id each : newlyKnown_) known_[each] = kNoId;
  }
  newlyKnown_.clear();
  return holds;
}

} // namespace gridloom
