#include "passes/narrow.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/bits.h"
#include "ir/rewriter.h"
#include "passes/forms.h"

namespace gridloom {
namespace {

class Narrowing {
public:
  Narrowing(const Function& function, const Forms& forms, const NarrowOptions& options)
      : in_(function), forms_(forms), options_(options), out_(function), rewriter_(function, out_),
        held_(function.size()) {}

  Function run() {
    rewriter_.run([&](Id old, Instr& instr) {
      if (instr.type.isNumber()) return visitNumber(old, instr);
      const Id a = in_[old].args[0];
      if (a == kNoId || !in_[a].type.isNumber()) return out_.emit(instr);
      return instr.op == Op::Set ? set(a, in_[old].args[1]) : visitUser(old, instr);
    });
    return std::move(out_.function);
  }

private:
  // What stands for a Number. Either may be missing, if nothing needs it.
  struct Held {
    Id exact = kNoId; // In its form.
    Id single = kNoId;
  };

  Range rangeOf(Id old) const { return forms_.facts[old].result; }
  Id number(Type type, double value) { return out_.constant(type, value); }
  Id select(Id condition, Id a, Id b) { return out_.op(Op::Select, condition, a, b); }
  Id isBelow(Id value, double limit) {
    return out_.op(Op::Lt, value, number(out_.typeOf(value), limit));
  }
  Id isZero(Id value) { return out_.op(Op::Eq, value, number(out_.typeOf(value), 0)); }

  // Tested on the bits, where no driver can assume that NaN does not occur.
  Id isSmallerThan(Id single, double limit) {
    const Id size = out_.op(Op::And, out_.bitcast(kU32, single), number(kU32, 0x7fffffff));
    return isBelow(size, encode(Scalar::F32, limit));
  }

  // By value, or to a word by its low bits.
  Id convert(Id value, Type to) {
    const Type from = out_.typeOf(value);
    if (from == to) return value;
    if (to.isInteger()) {
      if (from == kI64) return out_.bitcast(to, lowWordOf(out_, value));
      return out_.cast(Op::Wrap, to.scalar, value);
    }
    if (to.isLong() && from.isInteger()) return extended(out_, value, to);
    if (to.isLong() && from.isLong()) return out_.bitcast(to, value);
    return out_.cast(to.isLong() && from.isNumber() ? Op::Wrap : Op::Convert, to.scalar, value);
  }

  Id as(Id old, Type type) {
    if (!in_[old].type.isNumber()) return rewriter_[old];
    const Range range = rangeOf(old);
    if (in_[old].op == Op::Bitcast)
      return number(type, range.mayBeNaN && holdsFractions(type.scalar) ? NAN : range.lo);
    return type == kF32 ? held_[old].single : convert(held_[old].exact, type);
  }

  // With the sign of a zero, which only its f32 is sure to have.
  Id withZeroSign(Id old, Id exact) {
    if (!rangeOf(old).mayBeMinusZero || in_[old].op == Op::Bitcast) return exact;
    return select(isZero(exact), convert(as(old, kF32), kNumber), exact);
  }

  Id apply(const Instr& instr, Type type, FunctionRef<Id(Id)> operand) {
    Instr made{instr.op, instr.type == kBool ? kBool : type};
    for (size_t i = 0; i < instr.operandCount(); ++i) made.args[i] = operand(instr.args[i]);
    return out_.emit(made);
  }

  Id applyAs(const Instr& instr, Type type) {
    // Two words have a product of two words.
    if (instr.op == Op::Mul && type == kI64) {
      const Range both = hull(rangeOf(instr.args[0]), rangeOf(instr.args[1]));
      if (both.fits(Scalar::I32) || both.fits(Scalar::U32)) {
        const Type word = both.lo < 0 ? kI32 : kU32;
        const Id a = convert(as(instr.args[0], type), word);
        const Id b = convert(as(instr.args[1], type), word);
        const Id low = out_.op(Op::Mul, a, b);
        return out_.bitcast(type,
                            out_.construct({word.scalar, 2}, {low, out_.op(Op::MulHi, a, b)}));
      }
    }
    return apply(instr, type, [&](Id operand) { return as(operand, type); });
  }

  // Integer division, rounded as `op` rounds. By 0 it gives 0.
  Id quotient(Op op, Id division, Type type) {
    const auto [first, second] = forms_.facts[division].operands;
    const Id a = as(in_[division].args[0], type);
    const Id b = as(in_[division].args[1], type);
    const Id truncated = out_.op(Op::Div, a, b);
    const bool areNatural = first.lo >= 0 && second.lo >= 0;
    if (op == Op::Trunc || (op == Op::Floor && areNatural)) return truncated;
    const Id rest = out_.op(Op::Rem, a, b);
    const Id isDivisorNegative = second.lo >= 0 ? number(kBool, 0) : isBelow(b, 0);
    const Id isRestNegative = first.lo >= 0 ? number(kBool, 0) : isBelow(rest, 0);
    const Id isPositive = out_.op(Op::Eq, isRestNegative, isDivisorNegative);
    Id moves = op == Op::Ceil ? isPositive : out_.op(Op::Not, isPositive);
    if (op == Op::Round) {
      // Halves round up. Negative sizes have room for the lowest integer.
      const auto negativeSize = [&](Id value, Id isNegative) {
        return select(isNegative, value, out_.op(Op::Neg, value));
      };
      const Id passed = negativeSize(rest, isRestNegative);
      const Id left = out_.op(Op::Sub, negativeSize(b, isDivisorNegative), passed);
      moves = areNatural ? out_.op(Op::Le, out_.op(Op::Sub, b, rest), rest)
                         : select(isPositive, out_.op(Op::Le, passed, left),
                                  out_.op(Op::Lt, passed, left));
    }
    const Id step = select(isPositive, number(type, 1), number(type, -1));
    return select(out_.op(Op::And, moves, out_.op(Op::Not, isZero(rest))),
                  out_.op(Op::Add, truncated, step), truncated);
  }

  // Rem, or a rounded quotient.
  Id divide(Id old, Type form) {
    const Instr& instr = in_[old];
    const Id division = instr.op == Op::Rem ? old : instr.args[0];
    const auto [a, b, c, d] = in_[division].args;
    const Range divisor = forms_.facts[division].operands[1];
    if (instr.op == Op::Rem && masksLowBits(forms_.facts[old]))
      return convert(out_.op(Op::And, as(a, kU32), number(kU32, divisor.lo - 1)), form);
    const Type type = forms_.operandsOf(old);
    const Id result = convert(
        instr.op == Op::Rem ? applyAs(instr, type) : quotient(instr.op, division, type), form);
    if (!holdsFractions(form.scalar) || type == kNumber || !divisor.mayBeZero()) return result;
    const Id isByZero = isZero(as(b, type));
    if (instr.op == Op::Rem) return select(isByZero, number(form, NAN), result);
    const Id isNegative = isBelow(signOf(old), 0);
    const Id endless = select(isNegative, number(form, -kEndless), number(form, kEndless));
    return select(isByZero, select(isZero(as(a, type)), number(form, NAN), endless), result);
  }

  // An i32 whose sign is that of the result, if that is a zero or comes from dividing by one.
  Id signOf(Id old) {
    const Instr& instr = in_[forms_.isQuotient(old) ? in_[old].args[0] : old];
    const Id a = out_.bitcast(kI32, as(instr.args[0], kF32));
    if (instr.op == Op::Rem || instr.rounds()) return a;
    const Id b = out_.bitcast(kI32, as(instr.args[1], kF32));
    if (instr.op == Op::Pow)
      return out_.op(Op::And, a,
                     out_.op(Op::Shl, convert(as(instr.args[1], kNumber), kI32), number(kU32, 31)));
    if (instr.op == Op::Mul || instr.op == Op::Div) return out_.op(Op::Xor, a, b);
    return out_.op(Op::And, a, instr.op == Op::Sub ? out_.op(Op::Not, b) : b);
  }

  // Filters

  // A filter has no use for the sign of a zero, nor for the low bits of NaN.
  Id leafAs(Id old, Type type) {
    const Id exact = held_[old].exact;
    if (exact == kNoId) return as(old, type);
    if (type != kI32 || out_.typeOf(exact) != kF32 || rangeOf(old).magnitude() >= 0x1p22)
      return convert(exact, type);
    // Adding this leaves a small whole number in the low bits, which is quicker than converting.
    const Id offset = number(kF32, 0x3p22);
    const Id bits = out_.bitcast(kI32, out_.op(Op::Add, exact, offset));
    return out_.op(Op::Sub, bits, out_.bitcast(kI32, offset));
  }

  // The ops down to the filter's leaves, on words or on Numbers.
  Id tree(Id old, Filter filter, Type type = kNumber) {
    if (!in_[old].type.isNumber()) return as(old, type);
    if (forms_.isLeaf(old, filter)) return leafAs(old, type);
    const auto operand = [&](Id each) { return tree(each, filter, type); };
    return type == kNumber ? onNumbers(in_[old], operand) : apply(in_[old], type, operand);
  }

  Id onNumbers(const Instr& instr, FunctionRef<Id(Id)> operand) {
    if (instr.op != Op::Div) return apply(instr, kNumber, operand);
    const Id dividend = operand(instr.args[0]);
    const Id divisor = operand(instr.args[1]);
    const bool showsSign = held_[instr.args[1]].single != kNoId;
    return out_.op(Op::Div, dividend, showsSign ? withZeroSign(instr.args[1], divisor) : divisor);
  }

  // The same tree with no term cancelling another. Each step's error is a small part of it.
  Id magnitudeOf(Id old, Filter filter = Filter::Fractions) {
    const Instr& instr = in_[old];
    const auto [a, b, c, d] = instr.args;
    if (forms_.isLeaf(old, filter) || (b == kNoId && instr.op != Op::Neg && instr.op != Op::Abs))
      return rangeOf(old).lo >= 0 ? as(old, kF32) : out_.op(Op::Abs, as(old, kF32));
    if (b == kNoId) return magnitudeOf(a, filter);
    const Id first = magnitudeOf(instr.op == Op::Select ? c : a, filter);
    const Id second = magnitudeOf(b, filter);
    if (instr.op != Op::Div) return out_.op(instr.op == Op::Mul ? Op::Mul : Op::Add, first, second);
    // NVIDIA's driver takes a / a for 1, even if a is 0.
    const Id isByZero = rangeOf(b).mayBeZero() ? isZero(second) : number(kBool, 0);
    return select(isByZero, number(kF32, kEndless), out_.op(Op::Div, first, second));
  }

  Id unless(Id isSure, Id quick, FunctionRef<Id()> exact) {
    const Id result = out_.variable(quick, {});
    out_.when(out_.op(Op::Not, isSure), kVoid, [&] { return out_.op(Op::Set, result, exact()); });
    return out_.get(result);
  }

  // `quick` stands if `gap` is beyond what f32 can have lost of `magnitude`.
  Id filtered(Id quick, Id gap, Id magnitude, FunctionRef<Id()> exact) {
    const Id error = out_.op(Op::Fma, magnitude, number(kF32, 0x1p-18), number(kF32, 0x1p-100));
    const Id isSure = out_.op(Op::And, isSmallerThan(magnitude, 0x1p100),
                              out_.op(Op::Lt, error, out_.op(Op::Abs, gap)));
    return unless(isSure, quick, exact);
  }

  // An index, the low bits or a comparison. Words give the low bits of whatever a double holds.
  Id onWholes(const Instr& instr) {
    const auto [a, b, c, d] = instr.args;
    const auto on = [&](Type type) {
      const auto operand = [&](Id each) { return tree(each, Filter::Wholes, type); };
      if (b != kNoId) return apply(instr, type, operand);
      const Id value = operand(a);
      if (type == kNumber && instr.op == Op::Index) return index(value);
      watch(instr, value);
      return convert(value, instr.type);
    };
    Id magnitude = magnitudeOf(a, Filter::Wholes);
    if (b != kNoId) magnitude = out_.op(Op::Add, magnitude, magnitudeOf(b, Filter::Wholes));
    const Id isSure = isSmallerThan(magnitude, instr.op == Op::Wrap ? 0x1p52 : 0x1p30);
    return unless(isSure, on(kI32), [&] { return on(kNumber); });
  }

  Id remainderFiltered(Id old, Type form) {
    const Instr& instr = in_[old];
    const auto [a, b, c, d] = instr.args;
    const auto on = [&](Type type) {
      return convert(apply(instr, type, [&](Id each) { return tree(each, Filter::Wholes, type); }),
                     form);
    };
    const Id left = magnitudeOf(a, Filter::Wholes);
    Id isSure = isSmallerThan(out_.op(Op::Add, left, magnitudeOf(b, Filter::Wholes)), 0x1p30);
    if (forms_.facts[old].operands[1].mayBeZero())
      isSure = out_.op(Op::And, isSure, out_.op(Op::Not, isZero(tree(b, Filter::Wholes, kI32))));
    return unless(isSure, on(kI32), [&] { return on(kNumber); });
  }

  // Leaves are tested one by one, since neighbouring indices have the same ones.
  Id hasNaN(Id old) {
    if (!rangeOf(old).mayBeNaN) return number(kBool, 0);
    if (forms_.isLeaf(old, Filter::Index)) return out_.op(Op::IsNaN, leafAs(old, kF32));
    Id any = number(kBool, 0);
    for (const Id operand : in_[old].operands()) any = out_.op(Op::Or, any, hasNaN(operand));
    return any;
  }

  // Where it is below about 2³¹ in size, its low bits are in range only if it is.
  Id boundedIndex(Id old) {
    const Id isNear = rangeOf(old).magnitude() <= 0x1p31
                          ? out_.op(Op::Not, hasNaN(old))
                          : isSmallerThan(tree(old, Filter::Index, kF32), 0x1p31);
    return select(isNear, tree(old, Filter::Index, kI32), number(kI32, -1));
  }

  Id roundFiltered(const Instr& instr, Type form) {
    const Id a = instr.args[0];
    const Id half = number(kF32, 0.5);
    const Id single = instr.op == Op::Round ? out_.op(Op::Add, as(a, kF32), half) : as(a, kF32);
    const Id gap = out_.op(Op::Sub, single, out_.op(Op::Floor, out_.op(Op::Add, single, half)));
    const Id rounded = out_.op(instr.op == Op::Round ? Op::Floor : instr.op, single);
    // Where it is sure, it is small.
    const Id quick =
        form == kF32 ? rounded : convert(out_.cast(Op::Convert, Scalar::I32, rounded), form);
    return filtered(quick, gap, out_.op(Op::Add, magnitudeOf(a), half),
                    [&] { return convert(out_.op(instr.op, tree(a, Filter::Fractions)), form); });
  }

  // Numbers

  Id compute(Id old, Type form) {
    const Instr& instr = in_[old];
    if (instr.op == Op::Launch) {
      const Id low = derived(instr, LaunchWord::Derived::Low);
      return out_.bitcast(
          form, out_.construct(kWordPair, {low, derived(instr, LaunchWord::Derived::High)}));
    }
    if (instr.op == Op::Convert) return convert(rewriter_[instr.args[0]], form);
    if (forms_.filterOf(old) == Filter::Wholes) return remainderFiltered(old, form);
    if (instr.op == Op::Rem || forms_.isQuotient(old)) return divide(old, form);
    if (forms_.filterOf(old) != Filter::None) return roundFiltered(instr, form);
    const Type type = forms_.operandsOf(old);
    if (type != kNumber) return convert(applyAs(instr, type), form);
    return convert(onNumbers(instr, [&](Id operand) { return as(operand, type); }), form);
  }

  Id derived(const Instr& launch, LaunchWord::Derived which) {
    auto word = std::bit_cast<LaunchWord>(launch.imm);
    word.derived = which;
    return out_.launch(word, kU32);
  }

  Id singleOf(Id old) {
    const Instr& instr = in_[old];
    if (instr.op == Op::Launch)
      return out_.bitcast(kF32, derived(instr, LaunchWord::Derived::Single));
    if (instr.op == Op::Convert) return convert(rewriter_[instr.args[0]], kF32);
    if (forms_.isRestOfQuotient(old)) {
      const auto [a, b, c, d] = in_[instr.args[0]].args;
      const Id taken = out_.op(Op::Mul, as(instr.args[1], kI32), as(b, kI32));
      const Id rest = convert(out_.op(Op::Sub, as(a, kI32), taken), kF32);
      return out_.op(Op::Div, rest, as(b, kF32));
    }
    if (forms_.hasOwnSingle(old)) return applyAs(instr, kF32);
    const Id single = convert(held_[old].exact, kF32);
    if (!rangeOf(old).mayBeMinusZero || instr.op == Op::Get || instr.info().isCollective())
      return single;
    const Id sign = out_.op(Op::And, signOf(old), number(kI32, -0x1p31));
    const Id bits = out_.bitcast(kI32, single);
    return out_.bitcast(kF32, select(isZero(single), sign, bits));
  }

  // A Var whose f32 comes from its Number has to keep the sign of a zero there.
  Id toSet(Id variable, Id value, Type form) {
    const bool showsSign = form == kNumber && (forms_.needsOf(variable) & kNeedsSingle) != 0 &&
                           rangeOf(variable).mayBeMinusZero && !forms_.hasOwnSingle(variable);
    return showsSign ? withZeroSign(value, as(value, form)) : as(value, form);
  }

  Id visitNumber(Id old, const Instr& mapped) {
    const Instr& instr = in_[old];
    const Id a = instr.args[0];
    const Type form = forms_.needsOf(old) != 0 ? forms_.formOf(old) : kVoid;
    const bool needsSingle = (forms_.needsOf(old) & kNeedsSingle) != 0;
    Held& held = held_[old];
    if (instr.op == Op::Var) {
      if (form != kVoid) held.exact = out_.variable(toSet(old, a, form), instr.name());
      if (needsSingle && forms_.hasOwnSingle(old))
        held.single = form == kF32 ? held.exact : out_.variable(as(a, kF32), instr.name());
    } else if (instr.op == Op::Get) {
      if (form != kVoid) held.exact = out_.get(held_[a].exact);
      if (needsSingle)
        held.single = held_[a].single != kNoId ? out_.get(held_[a].single) : singleOf(old);
    } else if (instr.op != Op::Bitcast) {
      if (form != kVoid) held.exact = compute(old, form);
      if (needsSingle) held.single = singleOf(old);
    }
    for (const Id id : {held.exact, held.single})
      if (id != kNoId) out_.suggestName(id, mapped.name());
    // Its users look for it in `held_`.
    return number(kBool, 0);
  }

  Id set(Id variable, Id value) {
    const auto [exact, single] = held_[variable];
    if (exact != kNoId) out_.op(Op::Set, exact, toSet(variable, value, out_.typeOf(exact)));
    if (single != kNoId && single != exact) out_.op(Op::Set, single, as(value, kF32));
    return kNoId;
  }

  // What takes Numbers and gives something else

  Id compare(Id old) {
    const Instr& instr = in_[old];
    const auto [a, b, c, d] = instr.args;
    const auto [first, second] = forms_.facts[old].operands;
    if (!hull(first, second).mayBeFraction) {
      const Type type = forms_.operandsOf(old);
      const Range known = rangeOf(old);
      return known.lo == known.hi && !type.isInteger() ? number(kBool, known.lo)
                                                       : applyAs(instr, type);
    }
    if (const std::optional<size_t> side = forms_.comparedQuotient(old)) {
      // i < n / 2 is i < Math.ceil(n / 2).
      const Op rounding = (*side == 1) == (instr.op == Op::Lt) ? Op::Ceil : Op::Floor;
      return apply(instr, kI32, [&](Id operand) {
        return operand == instr.args[*side] ? quotient(rounding, operand, kI32) : as(operand, kI32);
      });
    }
    if (instr.op == Op::Eq) return applyAs(instr, kNumber);
    const Id quick = applyAs(instr, kF32);
    if (forms_.filterOf(old) == Filter::None) return quick;
    const Id gap = out_.op(Op::Sub, as(a, kF32), as(b, kF32));
    const Id left = magnitudeOf(a);
    return filtered(quick, gap, out_.op(Op::Add, left, magnitudeOf(b)), [&] {
      return apply(instr, kNumber, [&](Id operand) { return tree(operand, Filter::Fractions); });
    });
  }

  Id index(Id value) {
    const Type type = out_.typeOf(value);
    if (type == kNumber) return out_.cast(Op::Index, Scalar::I32, value);
    const Id isWord = type == kF32 ? isSmallerThan(value, 0x1p31)
                                   : isZero(out_.extract(out_.bitcast(kWordPair, value), 1));
    return select(isWord,
                  type == kF32 ? out_.cast(Op::Convert, Scalar::I32, value) : convert(value, kI32),
                  number(kI32, -1));
  }

  Id saturate(Id value, Range range, Type to) {
    const Type type = out_.typeOf(value);
    if (type == kF32) return out_.cast(Op::Convert, to.scalar, value);
    const auto [lo, hi] = std::pair{lowest(to.scalar), highest(to.scalar)};
    Id result = convert(value, to);
    if (range.lo < lo) result = select(isBelow(value, lo), number(to, lo), result);
    if (range.hi >= hi && (range.hi > hi || to.isLong()))
      result = select(out_.op(Op::Le, number(type, hi), value), number(to, hi), result);
    return result;
  }

  // Shows the checker a value whose low bits are taken, if it can have lost them.
  void watch(const Instr& user, Id value) {
    if (options_.isWatched && (*options_.isWatched)(user.at) && out_.typeOf(value) == kNumber)
      out_.op(Op::Watch, convert(value, kF32));
  }

  // See Forms::visitUser.
  Id visitUser(Id old, const Instr& instr) {
    if (forms_.filterOf(old) == Filter::Wholes) return onWholes(in_[old]);
    const Id a = in_[old].args[0];
    if (forms_.filterOf(old) == Filter::Index) return boundedIndex(a);
    const Range range = forms_.facts[old].operands[0];
    const Type to = instr.type;
    if (instr.info().typing == Typing::Test) return compare(old);
    if (to == kF32) return as(a, kF32);
    if (instr.op == Op::Bitcast) return out_.bitcast(to, as(a, kNumber));
    if (to == kF64) return out_.cast(Op::Convert, to.scalar, withZeroSign(a, as(a, kNumber)));
    if (to.isLong() && instr.op == Op::Wrap)
      return convert(as(a, range.isExact() ? kI64 : kNumber), to);
    if (to.isLong() && !range.isExact()) return saturate(as(a, kNumber), range, to);
    if (instr.op == Op::Wrap || (instr.op == Op::Index && range.within(-0x3p30, 0x1p32 - 1))) {
      if (held_[a].exact != kNoId) watch(instr, held_[a].exact);
      return as(a, to);
    }
    const Type type = range.mayBeFraction ? kF32 : forms_.operandsOf(old);
    const Id value = as(a, type);
    if (instr.op == Op::Index) return index(value);
    if (to != kBool) return saturate(value, range, to);
    // NaN is falsy too.
    return holdsFractions(type.scalar) ? out_.op(Op::Lt, number(type, 0), out_.op(Op::Abs, value))
                                       : out_.op(Op::Not, isZero(value));
  }

  const Function& in_;
  const Forms& forms_;
  const NarrowOptions& options_;
  Builder out_;
  Rewriter rewriter_;
  std::vector<Held> held_;
};

// Says that each whole launch word keeps its sign, and stays below the next power of two or
// `least`.
std::vector<Precondition> preconditionsFor(const Function& function, WordValues values,
                                           double least) {
  std::vector<LaunchWord> words(3, LaunchWord{LaunchWord::Kind::Threads});
  for (uint8_t axis = 0; axis < 3; ++axis) words[axis].index = axis;
  for (const Instr& instr : function.code)
    if (instr.op == Op::Launch && instr.type.isInteger() &&
        !std::ranges::contains(words, instr.imm,
                               [](LaunchWord it) { return std::bit_cast<uint32_t>(it); }))
      words.push_back(std::bit_cast<LaunchWord>(instr.imm));

  std::vector<Precondition> preconditions;
  for (const LaunchWord word : words) {
    const std::optional<double> value = values(word);
    if (!value || word.kind > LaunchWord::Kind::Threads) continue;
    const bool isThreads = word.kind == LaunchWord::Kind::Threads;
    const auto power = static_cast<double>(std::bit_ceil(static_cast<uint64_t>(std::abs(*value))));
    const double hi = isThreads && word.index != 0 && *value == 1 ? 1 : std::max(power, least);
    // Most of all, a divisor has to be known not to be 0.
    if (hi <= kMaxLength)
      preconditions.push_back({word, isThreads ? 0 : *value < 0 ? -hi : std::min(*value, 1.), hi});
  }
  return preconditions;
}

} // namespace

Narrowed narrowNumbers(Function function, const NarrowOptions& options) {
  if (std::ranges::none_of(function.code, &Type::isNumber, &Instr::type))
    return {std::move(function)};
  function = splitNumberVectors(std::move(function));
  std::optional<Forms> best(std::in_place, function, Assumptions{});
  std::vector<Precondition> assumed;
  // The loosest preconditions that do, so that few launches need another variant.
  for (const double least : {0x1p15, 0x1p8, 0x1p2}) {
    if (!options.values || best->cost() == 0) break;
    std::vector<Precondition> preconditions = preconditionsFor(function, *options.values, least);
    Forms forms(function, {.preconditions = preconditions});
    if (forms.cost() >= best->cost()) continue;
    best.emplace(std::move(forms));
    assumed = std::move(preconditions);
  }
  return {Narrowing(function, *best, options).run(), std::move(assumed)};
}

} // namespace gridloom
