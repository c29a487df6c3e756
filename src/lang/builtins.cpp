#include "lang/builtins.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "ir/layout.h"
#include "ir/strides.h"
#include "lang/mats.h"
#include "lang/spelling.h"
#include "lang/typed_arrays.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

constexpr uint32_t kMaxUnrolled = 1 << 16;

struct BuiltinCall {
  Semantics& in;
  Arguments arguments;
  uint64_t site;
  std::string_view name = {}; // Without its owner.

  const Value& operator[](size_t i) const { return arguments[i]; }
  Value apply(Op op, std::initializer_list<Value> operands) const {
    return in.vectors.apply(op, operands);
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
    if (arguments[i].type.isMatrix())
      in.out.fail({"A matrix is no element. Keep matrices in a list."});
    return in.out.mistake ? kF32 : arguments[i].type;
  }
};

Value byEmbedded(const BuiltinCall& call) {
  return call.in.inliner.callEmbedded(call.name, call.arguments);
}

Value shared(const BuiltinCall& call) {
  const Type element = call.type(0);
  const uint32_t length = call.count(1, 1, 1 << 20, "A length");
  Semantics& in = call.in;
  const Value array =
      in.arrays.declare({.space = Space::Shared, .element = element, .length = length});
  // The device zeroes it only once.
  if (in.flow.isInLoop() && !in.out.isTrusted) {
    const Value zero =
        in.arrays.assemble(element, [&](Type part) { return in.out.constant(part.widened(), 0); });
    in.inliner.callEmbedded("clearShared", std::array{array, zero});
  }
  return array;
}

Value privateArray(const BuiltinCall& call) {
  const Type element = call.type(0);
  return call.in.arrays.declarePrivate(element, call.count(1, 1, 1 << 20, "A length"));
}

Value uniformLoad(const BuiltinCall& call) {
  Semantics& in = call.in;
  if (!call[0].is(Kind::Array) || in.out.function.memories[call[0].id].space != Space::Shared)
    return in.out.fail(
        {"g.uniformLoad needs an array from g.shared. Copy the value to one first."});
  const Id index = in.numbers.index(call[1]);
  uint32_t memory = call[0].id;
  return in.arrays.assemble(
      call[0].type,
      [&](Type part) {
        return in.out.emit(
            {Op::UniformLoad, part.widened(), {index, kNoId, kNoId, kNoId}, memory++});
      },
      call[0].isSplit);
}

Value structType(const BuiltinCall& call) {
  Semantics& in = call.in;
  if (!call[0].is(Kind::Object)) return in.out.reject(call[0], "g.struct needs an object of types");
  const std::vector<Value> types = in.flow.itemsOf(call[0]);
  std::vector<Field> fields;
  fields.reserve(types.size());
  for (uint32_t i = 0; i < types.size(); ++i)
    fields.push_back(
        {std::string(in.flow.nameOf(call[0].id + i)), BuiltinCall{in, types, 0}.type(i)});
  return {.kind = Kind::Type, .type = in.out.accept(defineStruct(std::move(fields)))};
}

Value matrixType(const BuiltinCall& call, MatrixType::Role role) {
  const MatrixType matrix{role, call.type(0).scalar, call.count(1, 8, 32, "The number of rows"),
                          call.count(2, 8, 32, "The number of columns")};
  if ((call.type(0) != kF16 && call.type(0) != kF32) ||
      !std::has_single_bit(matrix.rows * matrix.columns))
    return call.in.out.fail({"A matrix holds g.f16 or g.f32, in 8, 16 or 32 rows and columns."});
  return {.kind = Kind::Type, .type = matrix.type()};
}

Value unroll(const BuiltinCall& call) {
  const uint32_t count = call.count(0, 0, kMaxUnrolled, "The count of g.unroll");
  std::vector<Value> results;
  results.reserve(count);
  for (uint32_t i = 0; i < count && call.in.flow.isReachable(); ++i)
    results.push_back(
        call.in.inliner.call(call[1], std::array{Value::of(i)}, mixHash(call.site, i), {}));
  return call.in.flow.list(results);
}

// `g.vec(g.f32, 4)` names a type. `g.vec(a, b)` builds a vector, from numbers and other vectors.
Value vector(const BuiltinCall& call) {
  Semantics& in = call.in;
  if (call[0].is(Kind::Type) && call.arguments.size() == 2)
    return {.kind = Kind::Type,
            .type = in.out.accept(
                defineVector(call[0].type, call.count(1, 2, 16, "The number of lanes")))};
  std::vector<Value> lanes;
  for (const Value& argument : call.arguments) in.vectors.addLanes(lanes, argument);
  if (lanes.size() == 1)
    in.out.fail({"A vector has 2, 3, 4, 8 or 16 numbers. Write each, as in g.vec(v, v, v)."});
  return in.vectors.construct(lanes);
}

// `g.mat(g.f32, 3, 3)` names a type. `g.mat(a, b)` builds a matrix from its rows.
Value mat(const BuiltinCall& call) {
  Semantics& in = call.in;
  if (call[0].is(Kind::Type) && call.arguments.size() == 3)
    return {.kind = Kind::Type,
            .type = in.out.accept(defineMat(call[0].type, call.count(1, 2, 4, "The number of rows"),
                                            call.count(2, 2, 4, "The number of columns")))};
  const bool isNested = call.arguments.size() == 1 && call[0].is(Kind::List) && call[0].count != 0;
  return isNested ? makeMat(in, in.flow.itemsOf(call[0])) : makeMat(in, call.arguments);
}

Value sample(const BuiltinCall& call) {
  if (call.arguments.size() == 2 || call[1].hasLanes())
    return call.in.out.fail({"g.sample takes two numbers. Write g.sample(image, uv.x, uv.y)."});
  return byEmbedded(call);
}

Value random(const BuiltinCall& call) {
  Semantics& in = call.in;
  const auto word = [&](LaunchWord::Derived which) {
    return in.numbers.runtime(in.out.launch(LaunchWord{LaunchWord::Kind::Seed, 0, 0, which}, kU32));
  };
  const Value count = in.numbers.runtime(in.numbers.bits(in.flow[in.draws], Scalar::I32));
  in.flow.assign(in.draws,
                 in.numbers.runtime(in.out.op(Op::Add, count.id, in.out.constant(kI32, 1))));
  const Value low = word(LaunchWord::Derived::Low);
  return in.inliner.callEmbedded("draw", std::array{low, word(LaunchWord::Derived::High), count});
}

Value bitcast(const BuiltinCall& call) {
  Semantics& in = call.in;
  Numbers& numbers = in.numbers;
  const Type to = call.type(0);
  const Type from = call[1].type;
  const bool regroups = (to.isWide() && !to.isVector() && from.lanes == 2 && !from.isWide()) ||
                        (from.isWide() && !from.isVector() && to.lanes == 2 && !to.isWide());
  const bool keepsSize =
      regroups || (to.isWide() == from.isWide() && (!to.isVector() || to.lanes == from.lanes));
  if (!keepsSize || !contains(kIntegers | kReals, to) || from.scalar == Scalar::F16)
    return in.out.fail(
        {"g.bitcast keeps the size of a value. Cast between g.f32, g.i32 and g.u32, or "
         "between g.i64, g.u64, g.f64 and two of those. A half's bits are g.packF16(v)."});
  return in.vectors.inParts({&call[1], 1}, [&](Arguments parts) {
    const Value& value = parts[0];
    if (!numbers.require(value)) return Value::of(0);
    // A literal has no type, so it is taken for the opposite of what it becomes.
    const bool isFloat = value.is(Kind::Runtime) ? value.type.isFloat() : !to.isFloat();
    Id bits = value.id;
    if (!from.isWide())
      bits = isFloat ? numbers.convert(value, kF32).id : numbers.bits(value, Scalar::U32);
    if (!regroups) return numbers.runtime(in.out.cast(Op::Bitcast, to.scalar, bits));
    return numbers.runtime(in.out.bitcast(to, in.out.bitcast(kWordPair, bits)));
  });
}

// BigInt.asIntN and asUintN.
Value lowBits(const BuiltinCall& call, Scalar scalar) {
  Numbers& numbers = call.in.numbers;
  const Value spare = Value::of(64 - call.count(0, 1, 64, "The number of bits"));
  const Value top =
      numbers.binary(Operator::Shl, numbers.runtime(numbers.narrow(call[1], {scalar})), spare);
  const Value low = numbers.binary(Operator::Shr, top, spare);
  return spare.number == 0 ? low : numbers.runtime(numbers.narrow(low, {Scalar::I64}));
}

Value roundTo(const BuiltinCall& call, Type type) {
  if (call[0].isKnownNumber())
    return Value::of(decode(type.scalar, encode(type.scalar, call[0].number)));
  const bool roundsTwice = type == kF16 && call[0].is(Kind::Runtime) && call[0].type == kF64;
  const Value value =
      roundsTwice ? call.in.inliner.callEmbedded("roundedToOdd", std::array{call[0]}) : call[0];
  return call.in.vectors.convert(call.in.vectors.convert(value, type), kF32);
}

Value typeOf(const BuiltinCall& call) {
  if (!call[0].is(Kind::Runtime) && !call[0].is(Kind::Parts))
    return call.in.out.reject(call[0], "Only a run-time value has a type");
  // A merge may have widened a matrix's rows.
  const Value value = call[0].isMat() ? makeMat(call.in, call.in.flow.itemsOf(call[0])) : call[0];
  return {.kind = Kind::Type, .type = value.type};
}

Value dot(const BuiltinCall& call) {
  const Value product = call.apply(Op::Mul, {call[0], call[1]});
  if (!product.hasLanes()) return product;
  Value sum = call.in.vectors.lane(product, 0);
  for (uint32_t i = 1; i < product.type.lanes; ++i)
    sum = call.apply(Op::Add, {sum, call.in.vectors.lane(product, i)});
  return sum;
}

Value reduce(const BuiltinCall& call, Op op, double ifEmpty) {
  if (call.arguments.empty()) return Value::of(ifEmpty);
  if (call.arguments.size() == 1 && op == Op::Hypot && call[0].hasLanes())
    return call.in.out.fail(
        {"This works lane by lane, on two. Over the lanes, write Math.hypot(...v)."});
  if (call.arguments.size() == 1)
    return op == Op::Hypot ? call.apply(Op::Abs, {call[0]})
                           : call.apply(Op::Mul, {call[0], Value::of(1)});
  Value result = call[0];
  for (const Value& next : call.arguments.subspan(1)) result = call.apply(op, {result, next});
  return result;
}

Value imul(const BuiltinCall& call) {
  Numbers& numbers = call.in.numbers;
  const Id a = numbers.bits(call[0], Scalar::I32);
  const Id product = call.in.out.op(Op::Mul, a, numbers.bits(call[1], Scalar::I32));
  if (!call[0].isKnownNumber() || !call[1].isKnownNumber()) return numbers.runtime(product);
  return Value::of(call.in.out.numberOf(product).value_or(0));
}

Value fround(const BuiltinCall& call) {
  const Value single = roundTo(call, kF32);
  return single.isKnownNumber() ? single : call.apply(Op::Fence, {single});
}

// A number as one that has a derivative.
Id realOf(const BuiltinCall& call, size_t i, const char* wanted) {
  if (!call[i].isNumeric() || call[i].isVector()) call.in.out.reject(call[i], wanted);
  return call.in.numbers.narrow(call[i], call[i].type == kF64 ? kF64 : kF32);
}

Value vary(const BuiltinCall& call) {
  const Id value = realOf(call, 0, "g.grad varies numbers, or vectors, lists and objects of them");
  return call.in.out.mistake ? call[0] : call.in.numbers.runtime(call.in.out.op(Op::Vary, value));
}

Value slope(const BuiltinCall& call) {
  const Id value = realOf(call, 0, "The function of g.grad must return one number");
  Emitter& out = call.in.out;
  if (out.mistake) return call[1];
  return call.in.numbers.runtime(
      out.emit({Op::Slope, call[1].type, {value, call[1].id, kNoId, kNoId}}));
}

// The `g` for a user's function of the element at an index, of an array of some width and height.
Value callbackOf(const BuiltinCall& call) {
  Value g = namespaceValue(Namespace::Callback);
  if (!call.arguments.empty()) g.count = call.in.flow.list(call.arguments).id;
  return g;
}

// Where a row-major index lies among up to kMaxRank axes, given lists of sizes and strides.
Value offsetOf(const BuiltinCall& call) {
  Semantics& in = call.in;
  const auto item = [&](size_t list, uint32_t i) {
    return in.numbers.index(in.members.element(call[list], Value::of(i)));
  };
  std::array<StridedAxis, kMaxRank> all{};
  const std::span axes(all.data(), std::min(call[1].count, kMaxRank));
  for (uint32_t i = 0; i < axes.size(); ++i) axes[i] = {item(1, i), item(2, i)};
  const auto divide = [&](Id dividend, size_t axis) {
    return in.out.op(Op::Div, dividend, axes[axis].size);
  };
  const Id index = in.numbers.index(call[0]);
  return in.numbers.runtime(stridedOffset(in.out, in.out.constant(kI32, 0), index, axes, divide));
}

// Tells the checker that the user's index is not below a length.
Value stray(const BuiltinCall& call) {
  call.in.out.op(Op::Stray, call.in.numbers.index(call[0]), call.in.numbers.index(call[1]));
  return {};
}

Value trap(const BuiltinCall& call) {
  call.in.arrays.trap(1);
  return {};
}

Value objectKeys(const BuiltinCall& call) {
  if ((call[0].doubts & kMayBeReordered) != 0)
    return call.in.out.fail(
        {"This object's keys differ between paths. Write the same ones in the same order on all."});
  std::vector<Value> keys;
  for (const std::string_view key : call.in.objects.keysOf(call[0]))
    keys.push_back(call.in.out.string(std::string(key)));
  return call.in.flow.list(keys);
}

Value fromCharCode(const BuiltinCall& call) {
  std::string text;
  for (size_t i = 0; i < call.arguments.size(); ++i)
    appendCharacter(text, call.count(i, 0, 0xd7ff, "A character's code"));
  return call.in.out.string(std::move(text));
}

// Their text would not survive in an embedded file, which loses its blanks.
Value refuse(const BuiltinCall& call) {
  static constexpr std::array kMessages{
      "An empty list has nothing to reduce. Give reduce a first value.",
      "Without a function, JavaScript sorts a list as strings. Write sort((a, b) => a - b).",
      "This index is out of range. Use one below the length.",
      "A kernel cannot convert this string. Convert it before the launch.",
      "g.cross takes two vectors of 3 lanes. For 2, write a.x * b.y - a.y * b.x.",
      "This takes a matrix, which for a determinant or an inverse is square. Build one with g.mat.",
      "g.sample takes only { edge }, which is 'clamp', 'repeat', 'mirror' or 'zero'.",
      "This list may hold null or undefined, which a kernel cannot sort. Give each item a value.",
  };
  return call.in.out.fail({kMessages[call.count(0, 0, kMessages.size() - 1, "")]});
}

// Number's tests do not convert their argument.
bool isNoNumber(const BuiltinCall& call) {
  const Value& value = call[0];
  if ((value.doubts & kMayBeBool) != 0)
    call.in.out.fail(
        {"This is a bool on some paths and a number on others. Make it a number with Number(v)."});
  if (value.is(Kind::Unusable)) call.in.out.reject(value, {});
  return value.is(Kind::Boolean) || value.type == kBool ||
         (!value.isNumeric() && !value.hasLanes()) || (value.type.isLong() && !value.hasLanes());
}

// A read out of range is no number either.
Value ifPresent(const BuiltinCall& call, const Value& answer) {
  if (call[0].read == kNoId) return answer;
  Numbers& numbers = call.in.numbers;
  return numbers.unary(Operator::Not, numbers.either(numbers.isUndefined(call[0]),
                                                     numbers.unary(Operator::Not, answer)));
}

Value isFinite(const BuiltinCall& call) {
  if (isNoNumber(call)) return Value::boolean(false);
  if (call[0].isKnownNumber()) return Value::boolean(std::isfinite(call[0].number));
  Numbers& numbers = call.in.numbers;
  const Value nan = call.apply(Op::IsNaN, {call[0]});
  const Value either = numbers.binary(Operator::BitOr, nan, call.apply(Op::IsInf, {call[0]}));
  return ifPresent(call, numbers.unary(Operator::Not, either));
}

Value isInteger(const BuiltinCall& call) {
  if (isNoNumber(call)) return Value::boolean(false);
  Numbers& numbers = call.in.numbers;
  const Value truncated = call.apply(Op::Trunc, {call[0]});
  // Infinity less itself is NaN, which only a device's floats may get wrong.
  if (call[0].isNumber)
    return ifPresent(call,
                     call.apply(Op::Eq, {call.apply(Op::Sub, {call[0], truncated}), Value::of(0)}));
  const Value whole = call.apply(Op::Eq, {truncated, call[0]});
  return numbers.truth(numbers.binary(Operator::BitAnd, whole, isFinite(call)));
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr uint8_t kMany = 255;
// By Namespace.
constexpr auto kNamespaces = std::to_array<std::string_view>(
    {"g", "g", "Math", "console", "Number", "BigInt", "Array", "Object", "String"});

struct Intrinsic {
  std::string_view name;
  uint8_t least;
  uint8_t most;
  Value (*run)(const BuiltinCall&);
  bool isLaneWise = false; // It is given one lane of vectors at a time.
};

constexpr auto kIntrinsics = std::to_array<Intrinsic>({
    {"g.shared", 2, 2, shared},
    {"g.array", 2, 2, privateArray},
    {"g.uniformLoad", 2, 2, uniformLoad},
    {"g.unroll", 2, 2, unroll},
    {"g.vec", 1, kMany, vector},
    {"g.bitcast", 2, 2, bitcast},
    {"g.typeOf", 1, 1, typeOf},
    {"g.asStored", 2, 2,
     [](const BuiltinCall& call) { return call.in.arrays.asStored(call.type(0), call[1]); }},
    {"g.dot", 2, 2, dot},
    {"g.struct", 1, 1, structType},
    {"g.clamp", 3, 3, byEmbedded},
    {"g.floorMod", 2, 2, byEmbedded, true},
    {"g.degrees", 1, 1, byEmbedded},
    {"g.radians", 1, 1, byEmbedded},
    {"g.findFirstSet", 1, 1, byEmbedded, true},
    {"g.magnitude", 1, 1, byEmbedded},
    {"g.normalize", 1, 1, byEmbedded},
    {"g.fract", 1, 1, byEmbedded},
    {"g.mix", 3, 3, byEmbedded},
    {"g.step", 2, 2, byEmbedded, true},
    {"g.smoothstep", 3, 3, byEmbedded},
    {"g.distance", 2, 2, byEmbedded},
    {"g.cross", 2, 2, byEmbedded},
    {"g.reflect", 2, 2, byEmbedded},
    {"g.refract", 3, 3, byEmbedded},
    {"g.mat", 1, kMany, mat},
    {"g.outer", 2, 2, byEmbedded},
    {"g.transpose", 1, 1, byEmbedded},
    {"g.determinant", 1, 1, byEmbedded},
    {"g.inverse", 1, 1, byEmbedded},
    {"g.sample", 2, 4, sample},
    {"g.grad", 1, 1, byEmbedded},
    {"g._vary", 1, 1, vary},
    {"g._slope", 2, 2, slope},
    {"g._placeOf", 1, kMany,
     [](const BuiltinCall& call) { return call.in.arrays.placeOf(call[0], call.arguments.subspan(1)); }},
    {"g.subgroupBroadcast", 2, 2, byEmbedded},
    {"g.subgroupShuffleXor", 2, 2, byEmbedded},
    {"g.subgroupShuffleUp", 2, 2, byEmbedded},
    {"g.subgroupShuffleDown", 2, 2, byEmbedded},
    {"g.leftMatrix", 3, 3,
     [](const BuiltinCall& call) { return matrixType(call, MatrixType::Role::Left); }},
    {"g.rightMatrix", 3, 3,
     [](const BuiltinCall& call) { return matrixType(call, MatrixType::Role::Right); }},
    {"g.resultMatrix", 3, 3,
     [](const BuiltinCall& call) { return matrixType(call, MatrixType::Role::Result); }},
    {"g.matrixFill", 2, 2,
     [](const BuiltinCall& call) { return call.in.matrices.fill(call[0], call[1]); }},
    {"g.matrixLoad", 4, 5,
     [](const BuiltinCall& call) { return call.in.matrices.access(call.arguments, false); }},
    {"g.matrixStore", 4, 5,
     [](const BuiltinCall& call) { return call.in.matrices.access(call.arguments, true); }},
    {"g.matrixMultiplyAdd", 3, 3,
     [](const BuiltinCall& call) { return call.in.matrices.multiplyAdd(call.arguments); }},
    {"g._forCallback", 0, 3, callbackOf},
    {"g._offsetOf", 3, 3, offsetOf},
    {"g._stray", 2, 2, stray},
    {"g._trap", 0, 0, trap},
    {"g._refuse", 1, 1, refuse},
    {"g._codesOf", 1, 1, [](const BuiltinCall& call) { return call.in.members.codesOf(call[0]); }},
    {"g._isList", 1, 1, [](const BuiltinCall& call) { return Value::boolean(call[0].is(Kind::List)); }},
    {"g._mayBeNothing", 1, 1, [](const BuiltinCall& call) { return Value::boolean(call[0].mayBeNothing()); }},
    {"g._isKnown", 1, 1, [](const BuiltinCall& call) { return Value::boolean(call[0].isKnownNumber()); }},
    {"g._call", 2, kMany,
     [](const BuiltinCall& call) {
       return call.in.inliner.call(call[0], call.arguments.subspan(2), call.site, call[1]);
     }},
    {"Object.keys", 1, 1, objectKeys},
    {"Object.create", 1, 1, [](const BuiltinCall& call) { return call.in.objects.make(call[0]); }},
    {"String.fromCharCode", 0, kMany, fromCharCode},
    {"console.log", 0, kMany,
     [](const BuiltinCall& call) { return call.in.log.call(call.arguments); }},
    {"BigInt.asIntN", 2, 2, [](const BuiltinCall& call) { return lowBits(call, Scalar::I64); },
     true},
    {"BigInt.asUintN", 2, 2, [](const BuiltinCall& call) { return lowBits(call, Scalar::U64); },
     true},
    {"Math.clz32", 1, 1,
     [](const BuiltinCall& call) {
       return call.apply(Op::Clz,
                         {call.in.numbers.runtime(call.in.numbers.bits(call[0], Scalar::I32))});
     },
     true},
    {"Math.f16round", 1, 1, [](const BuiltinCall& call) { return roundTo(call, kF16); }},
    {"Math.min", 0, kMany,
     [](const BuiltinCall& call) { return reduce(call, Op::Min, kInfinity); }},
    {"Math.max", 0, kMany,
     [](const BuiltinCall& call) { return reduce(call, Op::Max, -kInfinity); }},
    {"Math.hypot", 0, kMany, [](const BuiltinCall& call) { return reduce(call, Op::Hypot, 0); }},
    {"Math.imul", 2, 2, imul, true},
    {"Math.fround", 1, 1, fround},
    {"Math.random", 0, 0, random},
    {"Number.isNaN", 1, 1,
     [](const BuiltinCall& call) {
       const bool isOther = !call[0].isNumeric() && isNoNumber(call);
       return isOther ? Value::boolean(false) : call.apply(Op::IsNaN, {call[0]});
     }},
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

Value Builtins::position(Position position) {
  const uint32_t index = std::to_underlying(position);
  const auto linear = static_cast<Position>(index / 4 * 4);
  readsAxes_ |= linear == Position::Thread && position != linear;
  if (position != linear && position < Position::Lane) {
    const uint32_t axis = (index % 4) - 1;
    const bool isLocal = linear == Position::Local;
    if (in_.options.isLinear ||
        (isLocal && in_.options.workgroup[axis] == volumeOf(in_.options.workgroup))) {
      if (!in_.options.isLinear || axis == 0) position = linear;
      else return in_.numbers.runtime(in_.out.constant(kI32, linear == Position::Groups ? 1 : 0));
    }
  }
  return in_.numbers.runtime(in_.out.position(position));
}

Value Builtins::positionOfElement(const Value& g, Position position) {
  if (g.count == 0 || position > Position::Z)
    return in_.out.fail({"This function has no g.", nameOf(position),
                         ", since the library decides ",
                         g.count == 0 ? "what it combines. Pass the places in as values, with map."
                                      : "which thread runs it. Use g.id, or g.x, g.y and g.z."});
  Id place = in_.numbers.index(in_.flow[g.count]);
  for (uint32_t axis = 0; position != Position::Thread && axis < 2; ++axis) {
    const bool isLast = position == along(Position::Thread, axis);
    place = in_.out.op(isLast ? Op::Rem : Op::Div, place,
                       in_.numbers.index(in_.flow[g.count + 1 + axis]));
    if (isLast) break;
  }
  return in_.numbers.runtime(place);
}

Value Builtins::member(const Value& object, std::string_view key) {
  const std::string_view owner = kNamespaces[object.id];
  const bool isCallback = Namespace{static_cast<uint8_t>(object.id)} == Namespace::Callback;
  const Namespace space = isCallback ? Namespace::G : static_cast<Namespace>(object.id);
  const auto missing = [&] {
    return in_.out.fail({"There is no ", space == Namespace::Array ? classOf(object).name : owner,
                         ".", key, " in kernels. ", suggestionFor(owner, key, namesOf(owner))});
  };
  // These are for the library and the prelude.
  if (key.starts_with('_') && !in_.out.isTrusted && in_.out.embeddedDepth == 0) return missing();
  if (space == Namespace::G) {
    for (uint8_t i = 0; i < kPositionCount; ++i)
      if (nameOf(Position{i}) == key)
        return isCallback ? positionOfElement(object, Position{i}) : position(Position{i});
    if (key == "_number") return {.kind = Kind::Type, .type = kNumber};
    if (key == "groupSize") return Value::of(volumeOf(in_.options.workgroup));
  }
  const std::optional<Op> op = findBuiltin(owner, key);
  if (isCallback && ((op && infoOf(*op).isCollective()) || key == "shared" ||
                     key.starts_with("subgroup") || key.starts_with("matrix")))
    return in_.out.fail({"This function has no g.", key,
                         ", since the library decides which threads run it. Write a kernel."});
  for (uint32_t i = 0; i < kIntrinsics.size(); ++i)
    if (isQualified(kIntrinsics[i].name, owner, key)) return Value::of(Kind::Intrinsic, i);
  if (op) return Value::of(Kind::Op, std::to_underlying(*op));
  for (uint8_t i = 1; space == Namespace::G && Scalar{i} < Scalar::Number; ++i)
    if (const Type type{Scalar{i}}; nameOf(type) == key) return {.kind = Kind::Type, .type = type};
  for (const auto& [name, number] : kConstants)
    if (isQualified(name, owner, key)) return Value::of(number);
  if (const Value function = in_.inliner.embedded(concat({owner, "_", key}));
      function.is(Kind::Closure))
    return function;
  if (space == Namespace::Array && key == "prototype") return in_.flow.list({}, true);
  if (space == Namespace::Object && key == "prototype") return in_.flow.object({}, {}, true);
  if (space == Namespace::Console)
    return in_.out.fail({"Kernels have no console.", key, ". Write console.log."});
  if (const std::string_view other = ownerOf(key); !other.empty())
    return in_.out.fail({"There is no ", owner, ".", key, ". Write ", other, ".", key, "."});
  return missing();
}

std::string_view Builtins::ownerOf(std::string_view key) {
  static const std::array kNames{namesOf("Math"), namesOf("g")};
  const std::string name = concat({" ", key, " "});
  if (kNames[0].contains(name)) return "Math";
  return kNames[1].contains(name) ? "g" : "";
}

std::string Builtins::spellingOf(std::string_view name) {
  if (name.size() < 3) return {};
  return ownerOf(name).empty() ? std::string(translationOf(name))
                               : concat({ownerOf(name), ".", name});
}

// The members of a namespace that users may name, each between blanks.
std::string Builtins::namesOf(std::string_view owner) {
  std::string names = " ";
  const auto add = [&](std::string_view name) {
    if (name.starts_with(concat({owner, "."})) && name[owner.size() + 1] != '_')
      append(names, {name.substr(owner.size() + 1), " "});
  };
  for (uint8_t i = 0; owner == "g" && i < kPositionCount; ++i)
    append(names, {nameOf(Position{i}), " "});
  for (const Intrinsic& intrinsic : kIntrinsics) add(intrinsic.name);
  for (size_t i = 0; i < kOpCount; ++i) add(infoOf(static_cast<Op>(i)).name);
  for (const auto& [name, number] : kConstants) add(name);
  return names;
}

std::optional<Value> Builtins::global(std::string_view name) {
  if (name == "true" || name == "false") return Value::boolean(name == "true");
  if (name == "undefined" || name == "null")
    return Value::of(Kind::Undefined, name == "null" ? 1 : 0);
  if (name == "Infinity" || name == "NaN") return Value::of(name == "NaN" ? NAN : kInfinity);
  for (uint32_t i = std::to_underlying(Namespace::Math); i < kNamespaces.size(); ++i)
    if (name == kNamespaces[i]) return Value::of(Kind::Namespace, i);
  Value type = namespaceValue(Namespace::Array);
  for (; type.number < kListClasses.size(); ++type.number)
    if (classOf(type).name == name) return type;
  const Value function = in_.inliner.embedded(concat({"global_", name}));
  return function.is(Kind::Closure) ? std::optional(function) : std::nullopt;
}

bool Builtins::takesAnyValue(const Value& callee) {
  if (!callee.is(Kind::Intrinsic)) return callee.is(Kind::Namespace);
  const std::string_view name = kIntrinsics[callee.id].name;
  return !name.starts_with("Math.") && (!name.starts_with("g.") || name.starts_with("g._"));
}

Value Builtins::call(const Value& callee, Arguments arguments, uint64_t site) {
  const auto takes = [&](std::string_view function, size_t least, size_t most) {
    if (arguments.size() < least || (arguments.size() > most && most != kMany))
      in_.out.fail({function, " was given ", arguments.size(),
                    arguments.size() == 1 ? " argument. Give it " : " arguments. Give it ", least,
                    most > least ? " or more." : ".",
                    function == "Math.atan" ? " For two, write Math.atan2." : ""});
    return !in_.out.mistake;
  };
  // The functions of g take a list of numbers for a vector.
  std::vector<Value> vectors;
  const std::string_view name = callee.is(Kind::Intrinsic) ? kIntrinsics[callee.id].name : "";
  if (name.starts_with("g.") && name[2] != '_' && name != "g.mat" && name != "g.asStored" &&
      std::ranges::contains(arguments, Kind::List, &Value::kind)) {
    for (const Value& it : arguments)
      vectors.push_back(it.is(Kind::List) ? in_.vectors.ofList(it) : it);
    arguments = vectors;
  }
  if (callee.is(Kind::Intrinsic)) {
    const Intrinsic& intrinsic = kIntrinsics[callee.id];
    const auto run = [&](Arguments given) {
      return intrinsic.run({in_, given, site, intrinsic.name.substr(intrinsic.name.find('.') + 1)});
    };
    // Number's tests are false of null and undefined.
    if (intrinsic.name.starts_with("Number.is") && !arguments.empty() &&
        arguments[0].is(Kind::Maybe))
      return in_.flow.choose(
          in_.flow.isNothing(arguments[0]), [] { return Value::boolean(false); },
          [&] { return run(std::array{in_.flow.payloadOf(arguments[0])}); });
    if (takes(intrinsic.name, intrinsic.least, intrinsic.most))
      return intrinsic.isLaneWise ? in_.vectors.inParts(arguments, run, true) : run(arguments);
  } else if (callee.is(Kind::Op)) {
    const auto op = static_cast<Op>(callee.id);
    const OpInfo& info = infoOf(op);
    const bool isAtomic = info.typing == Typing::Access;
    const size_t count = info.operands + (isAtomic ? 1 : 0);
    // As in JavaScript, so that list.map(Math.abs) works.
    if (std::string_view(info.name).starts_with("Math.") && arguments.size() == 3 &&
        arguments[2].isGrowable())
      arguments = arguments.first(count);
    if (isAtomic && arguments.size() + 1 == count && !arguments.empty() &&
        !arguments[0].is(Kind::Array))
      return in_.out.fail({info.name, " needs a place in an array. Write that in the call, as in ",
                           info.name, "(grid[i].mass, ...)."});
    if (takes(info.name, count, count))
      return isAtomic ? in_.arrays.atomic(op, arguments) : in_.vectors.apply(op, arguments);
  } else if (callee.is(Kind::Type) && isMat(callee.type) && !arguments.empty()) {
    return in_.arrays.asStored(callee.type,
                               arguments.size() == 1 ? arguments[0] : in_.flow.list(arguments));
  } else if (callee.is(Kind::Type) && callee.type.scalar < Scalar::Matrix) {
    if (callee.type.isVector() && arguments.size() > 1) {
      std::vector<Value> lanes;
      for (const Value& argument : arguments)
        lanes.push_back(in_.vectors.convert(argument, callee.type.lane()));
      return in_.vectors.convert(vector({in_, lanes, site}), callee.type);
    }
    if (takes(nameOf(callee.type), 1, 1)) return in_.vectors.convert(arguments[0], callee.type);
  } else if (callee.sameAs(namespaceValue(Namespace::Number))) {
    if (takes("Number", 1, kMany))
      return arguments[0].sameAs({}) ? Value::of(NAN)
                                     : in_.numbers.toNumber(in_.flow.asNumber(arguments[0]));
  } else if (callee.sameAs(namespaceValue(Namespace::Array))) {
    return in_.members.makeList(callee, arguments);
  } else if (callee.sameAs(namespaceValue(Namespace::BigInt))) {
    const auto toLong = [&](Arguments parts) {
      const Value& value = parts[0];
      const bool isUnsigned = value.numeric == Numeric::U64 || value.number >= 0x1p63;
      return in_.numbers.runtime(
          in_.numbers.narrow(value, {isUnsigned ? Scalar::U64 : Scalar::I64}));
    };
    if (takes("BigInt", 1, 1)) return in_.vectors.inParts(arguments, toLong, true);
  }
  return in_.out.reject(callee, "Only a function can be called");
}

// TypeScript cannot type operators on vectors, and a helper may have no g, so these are methods
// too.
Value Builtins::callMethod(std::string_view name, Arguments arguments, uint64_t site) {
  const Value& self = arguments[0];
  const auto isAmong = [&](std::string_view names) {
    return names.contains(concat({" ", name, " "}));
  };
  if (isAmong(" map with forEach reduce some every ")) {
    std::vector<Value> items = in_.flow.itemsOf(self.isMat() ? self : Value{});
    if (!self.isMat()) in_.vectors.addLanes(items, self);
    const Value result = in_.inliner.call(
        in_.inliner.embedded(name == "with" ? "replaced" : concat({"List_", name})),
        arguments.subspan(1), site, in_.flow.list(items));
    if (!isAmong(" map with ") || in_.out.mistake) return result;
    return self.isMat() ? makeMat(in_, in_.flow.itemsOf(result)) : in_.vectors.ofList(result);
  }

  std::vector<Value> operands;
  for (const Value& it : arguments)
    operands.push_back(it.is(Kind::List) ? in_.vectors.ofList(it) : in_.flow.asNumber(it));
  for (const Op op : {Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::Neg}) {
    if (infoOf(op).name != name) continue;
    if (op == Op::Neg && self.isMat()) return operateOnMats(in_, Op::Mul, self, Value::of(-1));
    if (operands.size() == 2 && (self.isMat() || operands[1].isMat()))
      return operateOnMats(in_, op, self, operands[1]);
    return call(Value::of(Kind::Op, std::to_underlying(op)), operands, site);
  }
  if (isAmong(" step smoothstep ") && !operands.back().hasLanes())
    return in_.out.fail({"As a method, ", name, " has the vector as its edge. Write g.", name,
                         name == "step" ? "(edge, v)." : "(low, high, v)."});
  if (isAmong(" min max hypot ") && operands.size() == 1)
    return in_.out.fail(
        {"This works lane by lane, on two. Over the lanes, write Math.", name, "(...v)."});
  if (const std::string_view owner = ownerOf(name); !owner.empty())
    return call(member(namespaceValue(owner == "g" ? Namespace::G : Namespace::Math), name),
                operands, site);
  return in_.out.fail({"In a kernel, ", describe(self), " has no method '", name, "'. ",
                       suggestionFor("g", name, namesOf("g"))});
}

} // namespace gridloom
