// What `g`, `Math` and `Number` offer beyond the rows of the op table.
#include <cmath>
#include <limits>
#include <numbers>

#include "lang/elaborator.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;
using Arguments = Elaborator::Arguments;

constexpr uint32_t kMaxUnrolled = 1 << 16;
// The memory that WGSL promises a thread.
constexpr uint32_t kMaxPrivateBytes = 8192;

struct Call {
  Elaborator& in;
  Arguments arguments;
  uint64_t site;

  const Value& operator[](size_t i) const { return arguments[i]; }
  Value apply(Op op, std::initializer_list<Value> operands) const {
    return in.numbers.apply(op, operands);
  }

  uint32_t count(size_t i, uint32_t least, uint32_t most, const char* what) const {
    const Value& value = arguments[i];
    if (value.is(Kind::Number) && value.number == std::trunc(value.number) &&
        value.number >= least && value.number <= most)
      return static_cast<uint32_t>(value.number);
    in.out.reject(value,
                  concat({what, " must be a whole number from ", least, " to ", most,
                          " that is known at compile time, such as one from the signature"}));
    return least;
  }

  Type type(size_t i) const {
    if (!arguments[i].is(Kind::Type)) in.out.reject(arguments[i], "A type such as g.f32 is needed");
    return in.out.mistake ? kF32 : arguments[i].type;
  }
};

Value shared(const Call& call) {
  const Memory memory{.space = Space::Shared,
                      .element = call.type(0),
                      .length = call.count(1, 1, 1 << 20, "A length")};
  return Value::of(Kind::Array, call.in.out.add(memory));
}

Value privateArray(const Call& call) {
  const Type element = call.type(0);
  const uint32_t length = call.count(1, 1, kMaxPrivateBytes / element.bytes(), "A length");
  const uint32_t memory =
      call.in.out.add({.space = Space::Private, .element = element, .length = length});
  return Value::of(Kind::Array, memory,
                   call.in.out.op(Op::Declare, kNoId, kNoId, kNoId, memory) + 1);
}

Value uniformLoad(const Call& call) {
  Elaborator& in = call.in;
  if (!call[0].is(Kind::Array) || in.out.function.memories[call[0].id].space != Space::Shared)
    return in.out.reject(call[0], "g.uniformLoad needs an array from g.shared");
  const Type element = in.out.function.memories[call[0].id].element;
  return in.numbers.runtime(in.out.emit(
      {Op::UniformLoad, element, {in.numbers.index(call[1]), kNoId, kNoId, kNoId}, call[0].id}));
}

Value unroll(const Call& call) {
  const uint32_t count = call.count(0, 0, kMaxUnrolled, "The count of g.unroll");
  std::vector<Value> results;
  results.reserve(count);
  for (uint32_t i = 0; i < count && call.in.flow.isReachable(); ++i)
    results.push_back(call.in.call(call[1], std::array{Value::of(i)}, mixHash(call.site, i)));
  return call.in.list(results);
}

// `g.vec(g.f32, 4)` names a type. `g.vec(a, b)` builds a vector, from numbers and other vectors.
Value vector(const Call& call) {
  Elaborator& in = call.in;
  if (call[0].is(Kind::Type) && call.arguments.size() == 2) {
    if (call[0].type.isVector() || call[0].type == kBool)
      return in.out.fail({"The lanes of a vector must be numbers. Use g.f32, g.i32 or g.u32."});
    return {.kind = Kind::Type,
            .type = {call[0].type.scalar,
                     static_cast<uint8_t>(call.count(1, 2, kMaxLanes, "The number of lanes"))}};
  }
  std::vector<Value> lanes;
  for (const Value& argument : call.arguments) {
    if (!in.numbers.require(argument)) return Value::of(0);
    if (!argument.isVector()) lanes.push_back(argument);
    else
      for (uint32_t i = 0; i < argument.type.lanes; ++i) lanes.push_back(in.lane(argument, i));
  }
  if (lanes.size() < 2 || lanes.size() > kMaxLanes)
    return in.out.fail({"A vector has 2 to ", kMaxLanes, " lanes, but this has ", lanes.size(),
                        ". Use a list for other sizes."});

  // Literals alone make floats, since `1.0` cannot be told from `1`.
  const Numeric numeric = Numbers::commonForm(lanes).value_or(Form{Numeric::Float}).numeric;
  const Type type =
      Form{numeric == Numeric::I32 || numeric == Numeric::U32 ? numeric : Numeric::Float,
           static_cast<uint8_t>(lanes.size())}
          .type();
  std::array<Id, kMaxLanes> ids{};
  for (size_t i = 0; i < lanes.size(); ++i) ids[i] = in.numbers.narrow(lanes[i], type.lane());
  return in.numbers.runtime(in.out.construct(type, ids));
}

Value bitcast(const Call& call) {
  Elaborator& in = call.in;
  const Type to = call.type(0);
  const Value& value = call[1];
  if (!in.numbers.require(value)) return Value::of(0);
  if (to == kBool || (to.isVector() && to.lanes != value.type.lanes))
    return in.out.fail({"g.bitcast keeps the size of a value. Cast to g.f32, g.i32 or g.u32."});
  // A literal has no type, so it is taken for the opposite of what it becomes.
  const bool isFloat = value.is(Kind::Runtime) ? value.type.isFloat() : !to.isFloat();
  const Id from =
      isFloat ? in.numbers.convert(value, kF32).id : in.numbers.bits(value, Scalar::U32);
  return in.numbers.runtime(in.out.cast(Op::Bitcast, to.scalar, from));
}

Value typeOf(const Call& call) {
  if (!call[0].is(Kind::Runtime))
    return call.in.out.reject(call[0], "Only a run-time value has a type");
  return {.kind = Kind::Type, .type = call[0].type};
}

Value dot(const Call& call) {
  const Value product = call.apply(Op::Mul, {call[0], call[1]});
  if (!product.isVector()) return product;
  Value sum = call.in.lane(product, 0);
  for (uint32_t i = 1; i < product.type.lanes; ++i)
    sum = call.apply(Op::Add, {sum, call.in.lane(product, i)});
  return sum;
}

Value reduce(const Call& call, Op op, double ifEmpty) {
  if (call.arguments.empty()) return Value::of(ifEmpty);
  if (call.arguments.size() == 1)
    return op == Op::Hypot ? call.apply(Op::Abs, {call[0]})
                           : call.in.numbers.unary(Operator::Add, call[0]);
  Value result = call[0];
  for (const Value& next : call.arguments.subspan(1)) result = call.apply(op, {result, next});
  return result;
}

Value imul(const Call& call) {
  Numbers& numbers = call.in.numbers;
  const Id a = numbers.bits(call[0], Scalar::I32);
  const Value product = call.apply(
      Op::Mul, {numbers.runtime(a), numbers.runtime(numbers.bits(call[1], Scalar::I32))});
  if (call[0].isKnownNumber() && call[1].isKnownNumber())
    return Value::of(decode(Scalar::I32, encode(Scalar::U32, call[0].number) *
                                             encode(Scalar::U32, call[1].number)));
  return numbers.runtime(numbers.bits(product, Scalar::I32));
}

Value isFinite(const Call& call) {
  if (call[0].isKnownNumber()) return Value::boolean(std::isfinite(call[0].number));
  Numbers& numbers = call.in.numbers;
  const Value nan = call.apply(Op::IsNaN, {call[0]});
  const Value either = numbers.binary(Operator::BitOr, nan, call.apply(Op::IsInf, {call[0]}));
  return numbers.unary(Operator::Not, either);
}

Value isInteger(const Call& call) {
  Numbers& numbers = call.in.numbers;
  const Value whole = numbers.binary(Operator::Eq, call.apply(Op::Trunc, {call[0]}), call[0]);
  return numbers.truth(numbers.binary(Operator::BitAnd, whole, isFinite(call)));
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr uint8_t kMany = 255;

struct Intrinsic {
  std::string_view name;
  uint8_t least;
  uint8_t most;
  Value (*run)(const Call&);
};

constexpr auto kIntrinsics = std::to_array<Intrinsic>({
    {"g.shared", 2, 2, shared},
    {"g.array", 2, 2, privateArray},
    {"g.uniformLoad", 2, 2, uniformLoad},
    {"g.unroll", 2, 2, unroll},
    {"g.vec", 1, kMany, vector},
    {"g.bitcast", 2, 2, bitcast},
    {"g.typeOf", 1, 1, typeOf},
    {"g.dot", 2, 2, dot},
    {"g.clamp", 3, 3,
     [](const Call& call) {
       return call.apply(Op::Min, {call.apply(Op::Max, {call[0], call[1]}), call[2]});
     }},
    {"Math.min", 0, kMany, [](const Call& call) { return reduce(call, Op::Min, kInfinity); }},
    {"Math.max", 0, kMany, [](const Call& call) { return reduce(call, Op::Max, -kInfinity); }},
    {"Math.hypot", 0, kMany, [](const Call& call) { return reduce(call, Op::Hypot, 0); }},
    {"Math.imul", 2, 2, imul},
    {"Math.fround", 1, 1,
     [](const Call& call) {
       return call[0].isKnownNumber() ? Value::of(static_cast<float>(call[0].number))
                                      : call.in.numbers.convert(call[0], kF32);
     }},
    {"Math.random", 0, 0,
     [](const Call& call) {
       return call.in.out.fail({"Kernels have no Math.random. Hash g.id with a seed, or pass an "
                                "array of random numbers."});
     }},
    {"Number.isNaN", 1, 1, [](const Call& call) { return call.apply(Op::IsNaN, {call[0]}); }},
    {"Number.isFinite", 1, 1, isFinite},
    {"Number.isInteger", 1, 1, isInteger},
});

constexpr auto kConstants = std::to_array<std::pair<std::string_view, double>>({
    {"Math.PI", std::numbers::pi},
    {"Math.E", std::numbers::e},
    {"Math.LN2", std::numbers::ln2},
    {"Math.LN10", std::numbers::ln10},
    {"Math.LOG2E", std::numbers::log2e},
    {"Math.LOG10E", std::numbers::log10e},
    {"Math.SQRT2", std::numbers::sqrt2},
    {"Math.SQRT1_2", std::numbers::sqrt2 / 2},
    {"Number.EPSILON", 0x1p-52},
    {"Number.MAX_SAFE_INTEGER", 0x1p53 - 1},
    {"Number.MIN_SAFE_INTEGER", 1 - 0x1p53},
    {"Number.MAX_VALUE", std::numeric_limits<double>::max()},
    {"Number.MIN_VALUE", std::numeric_limits<double>::denorm_min()},
    {"Number.POSITIVE_INFINITY", kInfinity},
    {"Number.NEGATIVE_INFINITY", -kInfinity},
    {"Number.NaN", std::numeric_limits<double>::quiet_NaN()},
});

} // namespace

Value Elaborator::position(Position position) {
  const uint32_t index = std::to_underlying(position);
  const auto linear = static_cast<Position>(index / 4 * 4);
  if (position != linear && position < Position::Lane) {
    const uint32_t axis = (index % 4) - 1;
    const bool isLocal = linear == Position::Local;
    if (layout_.isLinear || (isLocal && layout_.workgroup[axis] == volumeOf(layout_.workgroup))) {
      if (!layout_.isLinear || axis == 0) position = linear;
      else return numbers.runtime(out.constant(kI32, linear == Position::Groups ? 1 : 0));
    }
  }
  return numbers.runtime(out.position(position));
}

Value Elaborator::builtin(Namespace space, std::string_view key) {
  static constexpr std::array kOwners{"g", "Math", "Number"};
  const std::string_view owner = kOwners[std::to_underlying(space)];
  if (space == Namespace::G) {
    for (uint8_t i = 0; i < kPositionCount; ++i)
      if (nameOf(Position{i}) == key) return position(Position{i});
    if (key == "groupSize") return Value::of(volumeOf(layout_.workgroup));
  }
  for (uint32_t i = 0; i < kIntrinsics.size(); ++i)
    if (isQualified(kIntrinsics[i].name, owner, key)) return Value::of(Kind::Intrinsic, i);
  if (const std::optional<Op> op = findBuiltin(owner, key))
    return Value::of(Kind::Op, std::to_underlying(*op));
  for (const Type type : {kBool, kI32, kU32, kF32})
    if (space == Namespace::G && nameOf(type) == key) return {.kind = Kind::Type, .type = type};
  for (const auto& [name, number] : kConstants)
    if (isQualified(name, owner, key)) return Value::of(number);
  if (space == Namespace::G && findBuiltin("Math", key))
    return out.fail({"There is no g.", key, ". Write Math.", key, "."});
  return out.fail({"There is no ", owner, ".", key,
                   " in kernels. Check its spelling against the language reference."});
}

Value Elaborator::callBuiltin(const Value& callee, Arguments arguments, uint64_t site) {
  const auto takes = [&](std::string_view name, size_t least, size_t most) {
    if (arguments.size() < least || arguments.size() > most)
      out.fail({name, " was given ", arguments.size(), " arguments. Give it ", least,
                most > least ? " or more." : "."});
    return !out.mistake;
  };
  if (callee.is(Kind::Intrinsic)) {
    const Intrinsic& intrinsic = kIntrinsics[callee.id];
    if (takes(intrinsic.name, intrinsic.least, intrinsic.most))
      return intrinsic.run({*this, arguments, site});
  } else if (callee.is(Kind::Op)) {
    const OpInfo& info = infoOf(static_cast<Op>(callee.id));
    if (takes(info.name, info.operands, info.operands))
      return numbers.apply(static_cast<Op>(callee.id), arguments);
  } else if (callee.is(Kind::Type)) {
    if (callee.type.isVector() && arguments.size() > 1) {
      std::vector<Value> lanes;
      for (const Value& argument : arguments)
        lanes.push_back(numbers.convert(argument, callee.type.lane()));
      return numbers.convert(vector({*this, lanes, site}), callee.type);
    }
    if (takes(nameOf(callee.type), 1, 1)) return numbers.convert(arguments[0], callee.type);
  }
  return out.reject(callee, "Only a function can be called");
}

// TypeScript cannot type operators on vectors, so they are methods too.
Value Elaborator::method(std::string_view name, Arguments arguments) {
  static constexpr auto kMethods =
      std::to_array<std::pair<std::string_view, Op>>({{"add", Op::Add},
                                                      {"sub", Op::Sub},
                                                      {"mul", Op::Mul},
                                                      {"div", Op::Div},
                                                      {"rem", Op::Rem},
                                                      {"neg", Op::Neg},
                                                      {"min", Op::Min},
                                                      {"max", Op::Max},
                                                      {"abs", Op::Abs}});
  for (const auto& [known, op] : kMethods)
    if (known == name && arguments[0].isVector())
      return callBuiltin(Value::of(Kind::Op, std::to_underlying(op)), arguments, 0);
  return out.fail({"In a kernel, ", describe(arguments[0]), " has no method '", name,
                   "'. Use an operator, or a function of Math or g."});
}

} // namespace gridloom
