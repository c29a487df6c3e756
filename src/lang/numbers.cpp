#include "lang/numbers.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ir/bits.h"

namespace gridloom {
namespace {

using enum Numeric;

constexpr double kMaxUnrolledPower = 32;

// A constant that is at home in either kind of integer.
bool isNatural(const Value& value) {
  return value.isKnownNumber() && value.number == std::trunc(value.number) && value.number >= 0 &&
         value.number <= highest(Scalar::U32);
}

// A constant that is at home among halves.
bool isHalfSized(const Value& value) {
  const double size = std::abs(value.number);
  return value.isKnownNumber() && (!std::isnormal(size) || (size >= 0x1p-14 && size <= 65504));
}

bool saturates(const Builder& out, const Value& value) {
  return value.is(Value::Kind::Runtime) &&
         (out[value.id].op == Op::AddSat || out[value.id].op == Op::SubSat);
}

bool isLong(Numeric numeric) { return numeric == I64 || numeric == U64; }

Numeric join(Numeric a, Numeric b) {
  if (a == b || b == Bool) return a;
  if (a == Bool) return b;
  if (a > b) std::swap(a, b);
  if (b >= Double) return b;
  if (a == Half || b == Half || (a >= WholeFloat && a <= Float && b > Float)) return Float;
  return a == I32 && b == Counter ? I32 : std::max(b, Whole);
}

} // namespace

Type Form::type() const {
  using enum Scalar;
  static constexpr std::array kScalars{Bool, I32, U32, I32, I32, F32,    F32,
                                       F32,  F16, I64, U64, F64, Number, Matrix};
  return {kScalars[std::to_underlying(numeric)], lanes};
}

Value Form::sample() const {
  return {.kind = Value::Kind::Runtime,
          .numeric = numeric,
          .type = type(),
          .isNumber = isNumber,
          .doubts = doubts};
}

Value Numbers::runtime(Id id) const {
  static constexpr std::array kNumerics{Bool, Bool, I32, U32, Float, Half, I64, U64, Double};
  const Type type = out_.typeOf(id);
  if (type.scalar >= Scalar::Number) return runtime(id, type.isMatrix() ? Matrix : Boxed);
  return runtime(id, kNumerics[std::to_underlying(type.scalar)]);
}

Value Numbers::runtime(Id id, Numeric numeric, Doubts doubts) const {
  const Type type = out_.typeOf(id);
  if (type == kVoid) return {};
  if (type == kBool && out_[id].op == Op::Const) return Value::boolean(out_[id].imm != 0);
  Value value = Form{numeric, type.lanes, type.isNumber() && isExact(numeric), doubts}.sample();
  value.id = id;
  return value;
}

Numeric Numbers::numericOf(const Value& value) const {
  if (value.is(Value::Kind::Runtime)) return value.numeric;
  if (value.is(Value::Kind::Boolean)) return Bool;
  const double number = value.number;
  if (!std::isfinite(number) || (number == 0 && std::signbit(number)))
    return out_.isTrusted ? (number == 0 ? Counter : Float) : (number == 0 ? Whole : WholeFloat);
  if (number != std::trunc(number)) return out_.isTrusted ? Float : Ratio;
  if (number < lowest(Scalar::I32) || number > highest(Scalar::U32)) return Whole;
  return number > highest(Scalar::I32) ? U32 : Counter;
}

std::optional<Form> Numbers::commonForm(std::span<const Value> values) const {
  Form form{Bool};
  bool anyUnsigned = false;
  bool anyHalf = false;
  bool anyBool = false;
  for (const Value& value : values) {
    if (!value.isNumeric()) return std::nullopt;
    anyUnsigned |= numericOf(value) == U32;
    anyHalf |= value.numeric == Half;
    anyBool |= numericOf(value) == Bool;
    form.isNumber |= value.isNumber;
    form.doubts |= value.doubts;
  }
  for (const Value& value : values) {
    Numeric own = anyUnsigned && isNatural(value) ? U32 : numericOf(value);
    if (anyHalf && isHalfSized(value)) own = Half;
    form.numeric = join(form.numeric, own);
    if (!value.isVector() && own != Matrix) continue;
    if (form.lanes != 1 && form.lanes != value.type.lanes) return std::nullopt;
    form.lanes = value.type.lanes;
  }
  if (form.lanes != 1 && form.numeric == Whole) form.numeric = WholeFloat;
  form.isNumber = isExact(form.numeric) && (form.isNumber || form.numeric >= Whole);
  if (anyBool && form.numeric != Bool) form.doubts |= kMayBeBool;
  return form;
}

Id Numbers::widen(const Value& value, Form form) {
  if (value.is(Value::Kind::Runtime) && out_.typeOf(value.id) == form.held()) return value.id;
  if (form.numeric == Matrix) return out_.constant(form.type(), 0);
  const Type to = form.held().lane();
  if (to.isLong()) return toLong(value, to);
  Id id = value.isKnownNumber() ? out_.constant(to, value.number) : value.id;
  // Halves convert only to and from f32, and bools only to what has 32 bits.
  const Scalar from = out_.typeOf(id).scalar;
  if (from != to.scalar && (from == Scalar::F16 || to == kF16))
    id = out_.cast(Op::Convert, Scalar::F32, id);
  if (from == Scalar::Bool && to.isWide()) id = out_.cast(Op::Convert, Scalar::I32, id);
  id = out_.cast(Op::Convert, to.scalar, id);
  return out_.typeOf(id).lanes == form.lanes ? id : out_.splat(id, form.lanes);
}

bool Numbers::isInteger(const Value& value) const {
  if (value.numeric == Double) return out_[value.id].rounds();
  if (value.isKnownNumber()) return !(std::abs(value.number - std::trunc(value.number)) > 0);
  return isWhole(value.numeric) || isLong(value.numeric) || value.numeric == Boxed;
}

bool Numbers::require(const Value& value) {
  if (value.is(Value::Kind::Array))
    out_.fail({"A number is needed, but this is an array. Take an element, as in x[g.id]."});
  if (value.is(Value::Kind::List))
    out_.fail({"A number is needed, but this is a list. For arithmetic, write g.vec(...list)."});
  if (value.is(Value::Kind::Namespace) && value.id == std::to_underlying(Namespace::Callback))
    out_.fail({"A number is needed, but this is g, the parameter that follows the elements. Pass "
               "an array for each parameter before it: for an epilogue, in 'inputs'."});
  if (!value.isNumeric()) out_.reject(value, "A number is needed");
  return !out_.mistake;
}

Form Numbers::operandForm(std::span<const Value> operands) {
  for (const Value& operand : operands) require(operand);
  std::optional<Form> form = commonForm(operands);
  if (!form) {
    out_.fail({"These vectors differ in size. Build one of the right size with g.vec."});
    return {Float};
  }
  if (form->numeric == Bool) form->numeric = Counter;
  return *form;
}

Value Numbers::emit(Op op, Form form, std::span<const Value> operands) {
  if (out_.mistake) return Value::of(0);
  std::array<Id, 3> ids{kNoId, kNoId, kNoId};
  for (size_t i = 0; i < operands.size(); ++i) ids[i] = widen(operands[i], form);
  const Id result = out_.op(op, ids[0], ids[1], ids[2]);
  return infoOf(op).typing == Typing::Same ? runtime(result, form.numeric) : runtime(result);
}

Value Numbers::callEmbedded(std::string_view name, const Value& a, const Value& b) {
  return inliner_.callEmbedded(name, std::array{a, b});
}

Value Numbers::unary(Operator op, const Value& operand) {
  switch (op) {
  case Operator::Void: return {};
  case Operator::BitNot:
    if (!operand.is(Value::Kind::Runtime) || operand.type.isLong())
      return bitwise(Operator::BitXor, operand, Value::of(-1));
    return runtime(out_.op(Op::Not, bits(operand, Scalar::I32)));
  case Operator::Sub: return apply(Op::Neg, {&operand, 1});
  case Operator::Not: {
    const Value truthy = truth(operand);
    if (truthy.isKnownNumber()) return Value::boolean(truthy.number == 0);
    return runtime(out_.op(Op::Not, truthy.id));
  }
  default: return arithmetic(Op::Mul, operand, Value::of(1));
  }
}

Value Numbers::binary(Operator op, const Value& a, const Value& b) {
  using enum Operator;
  switch (op) {
  case Add: return arithmetic(Op::Add, a, b);
  case Sub: return arithmetic(Op::Sub, a, b);
  case Mul: return arithmetic(Op::Mul, a, b);
  case Div: return arithmetic(Op::Div, a, b);
  case Rem: return arithmetic(Op::Rem, a, b);
  case Pow: return arithmetic(Op::Pow, a, b);
  case Lt: return compare(Op::Lt, a, b);
  case Le: return compare(Op::Le, a, b);
  case Gt: return compare(Op::Lt, b, a);
  case Ge: return compare(Op::Le, b, a);
  case Eq: return compare(Op::Eq, a, b);
  case Ne: return unary(Not, compare(Op::Eq, a, b));
  default: return bitwise(op, a, b);
  }
}

Value Numbers::arithmetic(Op op, const Value& a, const Value& b) {
  // Math.log(n) / Math.LN2 must not be a step short for a power of two.
  if (op == Op::Div && b.sameAs(Value::of(std::numbers::ln2)) && a.is(Value::Kind::Runtime) &&
      out_[a.id].op == Op::Log) {
    Id argument = out_[a.id].args[0];
    const Id source = out_[argument].args[0];
    if (out_[argument].op == Op::Convert && out_.typeOf(source).isNumber())
      return apply(Op::Log2, std::array{runtime(source, Ratio)});
    if (out_[argument].op == Op::Convert && out_.typeOf(source).isInteger()) argument = source;
    return apply(Op::Log2, std::array{runtime(argument)});
  }
  return apply(op, std::array{a, b});
}

Value Numbers::apply(Op op, std::span<const Value> operands) {
  const OpInfo& info = infoOf(op);
  const bool allKnown = std::ranges::all_of(operands, &Value::isKnownNumber);
  if (allKnown && info.onFloats != nullptr && info.effect == Effect::Pure) {
    const auto number = [&](size_t i) { return i < operands.size() ? operands[i].number : 0; };
    const double result = info.onFloats(number(0), number(1), number(2));
    return info.typing == Typing::Test ? Value::boolean(result != 0) : Value::of(result);
  }

  if (info.isCollective()) return collective(op, operands);
  Form form = operandForm(operands);
  if (out_.mistake) return Value::of(0);
  if (info.typing == Typing::Test && form.lanes != 1) return refuseVectorTest();
  if (form.numeric == Half) return onHalves(op, form, operands);
  if (op == Op::Pow) return power(operands[0], operands[1]);
  if (isLong(form.numeric) && contains(info.accepts, form.type()))
    return onLongs(op, form, operands);
  if (Instr{op, kVoid}.rounds()) return round(op, operands[0]);
  if (!contains(info.accepts, kF32)) return onBits(op, form, operands);
  if (isExact(form.numeric)) return exactly(op, form, operands);
  const bool isWide = form.numeric >= Double && contains(info.accepts, form.type());
  return emit(op, isWide ? form : Form{Float, form.lanes}, operands);
}

// The form of a function such as Math.sin of exact numbers. Beside an f64, an f32 would spoil it.
Form Numbers::inexact(Op op, Form form) const {
  const bool isDouble = out_.hasDoubles && !out_.isTrusted && isExact(form.numeric) &&
                        contains(infoOf(op).accepts, kF64);
  return {isDouble ? Double : Float, form.lanes};
}

// An op that also takes floats, on operands that have none among them.
Value Numbers::exactly(Op op, Form form, std::span<const Value> operands) {
  const bool mayTurnNegative = form.numeric == U32 && (op == Op::Sub || op == Op::Neg);
  switch (op) {
  case Op::Min:
  case Op::Max:
  case Op::Sign:
  case Op::Eq:
  case Op::Lt:
  case Op::Le: break; // These cannot leave a word.
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Rem:
  case Op::Neg:
  case Op::Abs:
    if (mayTurnNegative && form.lanes == 1) form.numeric = Whole;
    form.isNumber |= !out_.isTrusted || form.numeric == Whole;
    break;
  case Op::Div:
  case Op::Cbrt:
  case Op::Log2:
  case Op::Log10: form = {Ratio, form.lanes, true}; break;
  case Op::Sqrt:
    form = isWhole(form.numeric) ? Form{Ratio, form.lanes, true} : inexact(op, form);
    break;
  case Op::IsInf:
    if (isWhole(form.numeric))
      return arithmetic(Op::Eq, apply(Op::Abs, operands), Value::of(HUGE_VAL));
    [[fallthrough]];
  default: form = inexact(op, form);
  }
  return emit(op, form, operands);
}

// An op that sees only the low 32 bits of its operands.
Value Numbers::onBits(Op op, Form form, std::span<const Value> operands) {
  const OpInfo& info = infoOf(op);
  if (!isWhole(form.numeric) && !isLong(form.numeric))
    return out_.fail(
        {info.name, " takes integers, but was given a float. Write g.i32(v) or v | 0."});
  const bool caresForSign = op == Op::AddSat || op == Op::SubSat || op == Op::MulHi;
  if (caresForSign && form.numeric >= Whole &&
      std::ranges::any_of(operands, [&](const Value& it) { return numericOf(it) == U32; }))
    return out_.fail({info.name, " was given a u32 and a number that may be negative. Make both "
                                 "i32 with | 0, or both u32 with >>> 0."});
  const Form word{form.numeric == U32 && info.accepts != kWords ? U32 : I32, form.lanes};
  std::array<Id, 2> ids{kNoId, kNoId};
  for (size_t i = 0; i < operands.size(); ++i)
    ids[i] = widen(runtime(bits(operands[i], word.type().scalar)), word);
  return runtime(out_.op(op, ids[0], ids[1]));
}

Value Numbers::refuseVectorTest() {
  return out_.fail({"Vectors cannot be compared or tested whole. Test each lane, as in v.x < w.x "
                    "or v.map((lane, i) => ...)."});
}

// Beyond plain arithmetic, halves are computed as f32 and rounded.
Value Numbers::onHalves(Op op, Form form, std::span<const Value> operands) {
  if (op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Div || op == Op::Neg ||
      op == Op::Abs || op == Op::Fma)
    return emit(op, form, operands);
  std::vector<Value> singles;
  for (const Value& operand : operands)
    singles.push_back(operand.isKnownNumber() ? operand : convert(operand, kF32));
  const Value result = apply(op, singles);
  return result.numeric == Float ? convert(result, kF16) : result;
}

Value Numbers::collective(Op op, std::span<const Value> operands) {
  if (operands.empty()) return runtime(out_.op(op));
  const Value& value = operands[0];
  if (infoOf(op).accepts == kBools) {
    const Value condition = truth(value);
    return runtime(out_.op(op, widen(condition, {Bool})));
  }
  Form form = operandForm({&value, 1});
  const Id lane = operands.size() > 1 ? index(operands[1]) : kNoId;
  if (out_.mistake) return Value::of(0);
  if (form.numeric == Half || form.numeric == Ratio) form = {Float, form.lanes};
  if (form.numeric == Counter) form.numeric = I32;
  const Op combiner = infoOf(op).combiner;
  form.isNumber |=
      isWhole(form.numeric) && !out_.isTrusted && (combiner == Op::Add || combiner == Op::Mul);
  const Value result = runtime(out_.op(op, widen(value, form), lane), form.numeric);
  if (value.numeric == Half) return convert(result, kF16);
  return numericOf(value) == Bool && lane != kNoId ? truth(result) : result;
}

Value Numbers::toNumber(const Value& value) {
  if (value.hasLanes()) return out_.reject(value, "Number takes one number");
  if (!value.is(Value::Kind::Runtime) || !value.type.isLong()) return unary(Operator::Add, value);
  return runtime(asNumber(value), Whole);
}

Value Numbers::round(Op op, const Value& value) {
  if (value.numeric >= Double) return runtime(out_.op(op, value.id));
  if (value.numeric == Bool) return unary(Operator::Add, value);
  if (isInteger(value)) return value.isKnownNumber() ? value : runtime(value.id, value.numeric);
  return runtime(out_.cast(Op::Convert, Scalar::Number, out_.op(op, value.id)),
                 value.isVector() ? WholeFloat : Whole);
}

// Small constant powers multiply: that is exact where `pow` is not, and integers stay integers.
Value Numbers::power(const Value& base, const Value& exponent) {
  const std::array operands{base, exponent};
  const Form form = operandForm(operands);
  const double count = std::abs(exponent.number);
  if (isLong(form.numeric))
    return callEmbedded("longPower", base.type.isLong() ? base : convert(base, {Scalar::I64}),
                        exponent);
  if (!exponent.isKnownNumber() || count != std::trunc(count) || count > kMaxUnrolledPower ||
      count == 0) {
    if (form.numeric >= Double) return emit(Op::Pow, form, operands);
    if (isExact(form.numeric) && isInteger(exponent))
      return emit(Op::Pow, {Ratio, form.lanes, true}, operands);
    if (isWhole(numericOf(base)) && exponent.sameAs(Value::of(0.5)) && form.lanes == 1)
      return callEmbedded("rootAsPower", base);
    const bool mayBeLarge =
        exponent.isKnownNumber() ? count > 0x1p24 && count < 0x1p53 : exponent.type.isInteger();
    return mayBeLarge && isInteger(exponent) && form.lanes == 1
               ? callEmbedded("powerOfInteger", base, exponent)
               : emit(Op::Pow, inexact(Op::Pow, form), operands);
  }
  // A float's power may overflow where that of its inverse does not.
  if (exponent.number < 0 && isExact(form.numeric))
    return arithmetic(Op::Div, Value::of(1), power(base, Value::of(count)));
  if (exponent.number < 0) return power(arithmetic(Op::Div, Value::of(1), base), Value::of(count));
  if (count == 1) return arithmetic(Op::Mul, base, Value::of(1));
  const Value half = power(base, Value::of(std::floor(count / 2)));
  const Value square = arithmetic(Op::Mul, half, half);
  return std::fmod(count, 2) == 0 ? square : arithmetic(Op::Mul, square, base);
}

Id Numbers::bits(const Value& value, Scalar as) {
  if (!require(value) || value.isKnownNumber()) return out_.constant({as}, value.number);
  if (value.numeric == Ratio) return bits(round(Op::Trunc, value), as);
  if (value.numeric == Bool) return out_.cast(Op::Convert, as, value.id);
  if (value.numeric == Half) return bits(convert(value, kF32), as);
  if (value.type.isLong()) return out_.bitcast({as}, lowWordOf(out_, value.id));
  return out_.cast(Op::Wrap, as, value.id);
}

Value Numbers::bitwise(Operator op, const Value& a, const Value& b) {
  const uint8_t lanes = operandForm(std::array{a, b}).lanes;
  if (out_.mistake) return Value::of(0);
  static constexpr std::array kOps{Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr, Op::Shr};
  const Op instr = kOps[std::to_underlying(op) - std::to_underlying(Operator::BitAnd)];
  if (a.type.isLong() || b.type.isLong()) {
    if (op == Operator::UnsignedShr || (op == Operator::BitOr && b.sameAs(Value::of(0))))
      return out_.fail({"A 64-bit integer has no >>> or | 0. Write >>, or for its low 32 bits "
                        "Number(BigInt.asIntN(32, v))."});
    if (infoOf(instr).typing == Typing::Shift) return shiftLong(instr == Op::Shl, a, b);
    const Type type{a.numeric == U64 || b.numeric == U64 ? Scalar::U64 : Scalar::I64};
    const Id first = narrow(a, type);
    return runtime(out_.op(instr, first, narrow(b, type)));
  }
  const Numeric left = op == Operator::UnsignedShr ? U32 : I32;
  const Numeric right = infoOf(instr).typing == Typing::Shift ? U32 : I32;
  if (a.isKnownNumber() && b.isKnownNumber()) {
    const Operands known{{{encode(Scalar::U32, a.number)}, {encode(Scalar::U32, b.number)}}};
    const Type type = Form{left}.type();
    return Value::of(decode(type.scalar, evaluate({instr, type}, type, known)[0]));
  }
  const auto operand = [&](const Value& value, Numeric as) {
    return widen(runtime(bits(value, Form{as}.type().scalar)), {as, lanes});
  };
  const Id first = operand(a, left);
  return runtime(out_.op(instr, first, operand(b, right)));
}

Value Numbers::compare(Op op, const Value& a, const Value& b) {
  if (op == Op::Eq && !a.is(Value::Kind::Unusable) && !b.is(Value::Kind::Unusable)) {
    if (!a.isNumeric() || !b.isNumeric())
      return Value::boolean(a.ifDefined().sameAs(b.ifDefined()));
    if (a.type.isLong() != b.type.isLong())
      return out_.fail(
          {"A 64-bit integer never equals a number. Write 0n, BigInt(v) or Number(v)."});
    const auto mayBeMistaken = [](const Value& mixed, const Value& other) {
      return (mixed.doubts & kMayBeBool) != 0 &&
             (!other.is(Value::Kind::Number) || other.number == 0 || other.number == 1);
    };
    if (mayBeMistaken(a, b) || mayBeMistaken(b, a))
      return out_.fail({"This is a bool on some paths and a number on others, which === tells "
                        "apart. Make it a number with Number(v), or test its truth."});
    const bool isBool = numericOf(a) == Bool;
    if (isBool != (numericOf(b) == Bool))
      return out_.fail({"A bool is compared with a number. Compare it with true or false."});
    if (isBool && !(a.isKnownNumber() && b.isKnownNumber()))
      return emit(op, {Bool}, std::array{a, b});
  }
  // A BigInt compares with any number by value, and no one type holds them both.
  const auto isPast64Bits = [&](const Value& it) {
    return it.isNumeric() && !it.type.isLong() && !it.isVector() &&
           (numericOf(it) >= WholeFloat || it.isNumber || std::abs(it.number) >= 0x1p63);
  };
  if ((a.type.isLong() && isPast64Bits(b)) || (b.type.isLong() && isPast64Bits(a)))
    return inliner_.callEmbedded("isBelowByValue", std::array{a, b, Value::boolean(a.type.isLong()),
                                                              Value::boolean(op == Op::Le)});
  return apply(op, std::array{a, b});
}

Value Numbers::select(Id condition, const Value& a, const Value& b) {
  const std::optional<Form> form = commonForm(std::array{a, b});
  if (!form) return Value::unusable(Value::Reason::DependsOnPath);
  const Id ifTrue = widen(a, *form);
  return runtime(out_.op(Op::Select, condition, ifTrue, widen(b, *form)), form->numeric,
                 form->doubts);
}

Value Numbers::either(const Value& a, const Value& b) {
  if (a.isKnownNumber()) return a.number != 0 ? a : b;
  if (b.isKnownNumber()) return b.number != 0 ? b : a;
  return out_.mistake ? Value::of(0) : runtime(out_.op(Op::Or, a.id, b.id));
}

Value Numbers::isUndefined(const Value& value) {
  if (value.is(Value::Kind::Unusable)) return out_.reject(value, {});
  if ((value.doubts & kMayBeUndefined) == 0) return Value::boolean(false);
  if (value.read == kNoId && value.node != nullptr) out_.hintOptional(value.node->text);
  if (value.read == kNoId)
    return out_.fail({"This is undefined in JavaScript if an index was out of range, and 0 here. A "
                      "branch or a loop has since hidden which. Test it where it is read, as in "
                      "x[i] ?? 0."});
  const Instr read = out_[value.read];
  if (read.op != Op::Load) return runtime(value.read);
  const Id length = out_.bitcast(kU32, out_.lengthOf(read.imm));
  return runtime(out_.op(Op::Le, length, out_.bitcast(kU32, read.args[0])));
}

Value Numbers::truth(const Value& value) {
  if (value.is(Value::Kind::Unusable) || value.hasLanes() || value.is(Value::Kind::Text) ||
      value.is(Value::Kind::Maybe))
    return truth(out_.reject(value, "A condition must be a bool or a number"));
  if (value.isKnownNumber()) return Value::boolean(encode(Scalar::Bool, value.number) != 0);
  if (value.is(Value::Kind::String)) return Value::boolean(!value.node->text.empty());
  if (value.is(Value::Kind::Undefined)) return Value::boolean(false);
  if (!value.is(Value::Kind::Runtime)) return unary(Operator::Not, isUndefined(value));
  if (value.numeric == Bool) return value;
  // NaN is falsy too.
  if (!isExact(value.numeric) && !value.type.isLong())
    return compare(Op::Lt, Value::of(0), apply(Op::Abs, {&value, 1}));
  if (value.isNumber) return runtime(out_.cast(Op::Convert, Scalar::Bool, value.id));
  return unary(Operator::Not, arithmetic(Op::Eq, value, Value::of(0)));
}

Value Numbers::convert(const Value& value, Type to) {
  if (!require(value)) return Value::of(0);
  if (to == kBool) return truth(value);
  const uint8_t lanes = value.isVector() ? value.type.lanes : to.lanes;
  if (to.isVector() && lanes != to.lanes)
    return out_.reject(value, concat({"A ", nameOf(to), " is needed"}));
  if (to.scalar == Scalar::BF16) {
    if (value.isKnownNumber())
      return convert(Value::of(decode(to.scalar, encode(to.scalar, value.number))), to.widened());
    const Value single = convert(value, to.widened());
    const Value rounded = callEmbedded("toBf16", single);
    return out_.isPrimal && !out_.mistake ? runtime(out_.op(Op::Proxy, rounded.id, single.id))
                                          : rounded;
  }
  if (to != to.widened())
    return arithmetic(
        Op::Min, arithmetic(Op::Max, convert(value, to.widened()), Value::of(lowest(to.scalar))),
        Value::of(highest(to.scalar)));
  const Form form{runtime(out_.constant(to.lane(), 0)).numeric, lanes};
  if (holdsFractions(to.scalar)) return runtime(widen(value, form));
  if (value.numeric == Half) return convert(convert(value, kF32), to);
  if (value.numeric == Ratio) return convert(round(Op::Trunc, value), to);
  if (to.isLong() || value.type.isLong())
    return runtime(widen(saturateLong(value, to.lane()), form));

  Value result = value;
  if (value.isKnownNumber())
    result = Value::of(std::clamp(value.number, lowest(to.scalar), highest(to.scalar)));
  else if (value.isNumber || value.type.isFloat())
    result = runtime(out_.cast(Op::Convert, to.scalar, value.id));
  else if (value.type.scalar == Scalar::I32 && form.numeric == U32)
    result = arithmetic(Op::Max, value, Value::of(0));
  else if (value.numeric == U32 && form.numeric == I32)
    result = arithmetic(Op::Min, value, Value::of(highest(Scalar::I32)));
  return runtime(widen(runtime(bits(result, to.scalar)), form));
}

Id Numbers::narrow(const Value& value, Type element) {
  if (value.is(Value::Kind::Runtime) && value.type == element && !value.isNumber) return value.id;
  const bool holdsIntegers = element != kBool && !holdsFractions(element.scalar);
  if (require(value)) {
    if (value.isVector() && value.type.lanes != element.lanes)
      out_.fail({"The array holds ", nameOf(element), ", but this is ", describe(value),
                 ". Store a lane, or declare the array with ", nameOf(value.type), "."});
    else if (holdsIntegers && !isInteger(value))
      out_.fail({"A float cannot become ", nameOf(element), " silently. Write g.",
                 nameOf(element.lane()), "(v) to saturate, v | 0 to wrap, or Math.floor(v)."});
    else if (holdsIntegers && element != element.widened() && saturates(out_, value))
      out_.fail({"This saturates at 32 bits, and would still wrap as ", nameOf(element),
                 ". Write g.", nameOf(element.lane()),
                 "(a + b), which saturates at its own ends."});
  }
  if (out_.mistake) return out_.constant(element.widened(), 0);
  if (element.isLong())
    return value.numeric == Double ? out_.cast(Op::Wrap, element.scalar, value.id)
                                   : toLong(value, element);
  if (holdsIntegers) element = element.widened();
  const Value exact = element.isInteger() ? runtime(bits(value, element.scalar)) : value;
  const Value converted = convert(exact, element);
  return converted.isKnownNumber() ? out_.constant(element, converted.number) : converted.id;
}

Id Numbers::index(const Value& value) {
  if (value.is(Value::Kind::Undefined) && value.id == 1) return out_.constant(kI32, -1);
  if (value.hasLanes() || value.is(Value::Kind::List))
    out_.fail({"An index must be an integer, but this is ", describe(value),
               ". For several axes, write x.get(row, column)."});
  else if (!value.isNumeric() || numericOf(value) == Bool)
    out_.reject(value, "An index must be an integer");
  else if ((value.doubts & kMayBeBool) != 0)
    out_.fail({"An index must be an integer, but on some paths this is a bool. Write Number(i)."});
  else if (!isInteger(value))
    out_.fail({"An index must be an integer, but this is a float. Write Math.floor(i), or "
               "(a / b) | 0 to divide integers."});
  if (out_.mistake) return out_.constant(kI32, 0);
  if (value.isKnownNumber())
    return out_.constant(kI32, value.number >= 0 ? std::min<double>(value.number, kMaxLength) : -1);
  if (value.numeric == Double)
    return convert(select(apply(Op::IsNaN, {&value, 1}).id, Value::of(-1), value), kI32).id;
  if (value.type.isLong()) return convert(value, kI32).id;
  return out_.cast(value.isNumber ? Op::Index : Op::Wrap, Scalar::I32, value.id);
}

} // namespace gridloom
