// What an expression is while a kernel is elaborated.
#pragma once

#include <bit>
#include <optional>
#include <span>

#include "ir/builder.h"
#include "lang/ast.h"

namespace gridloom {

// The kinds of run-time scalar. From I32 to Ratio they all mean JavaScript's own number, and differ
// only in where they may be used, and in the type that g.typeOf or a library result gives them.
enum class Numeric : uint8_t {
  Bool,
  I32,
  U32,
  Counter,    // Fed only by whole literals. Its type is that of what it meets.
  Whole,      // A rounded float, or where i32 and u32 mix.
  WholeFloat, // A whole number whose type is f32: Infinity, or the lanes of a rounded vector.
  Ratio,      // A fraction that is made of whole numbers and literals alone.
  Float,
  Half,
  I64,
  U64,
  Double,
  Boxed, // A Number as its polyfills see it.
  Matrix,
};

constexpr bool isWhole(Numeric numeric) { return numeric < Numeric::Ratio; }
constexpr bool isExact(Numeric numeric) { return numeric < Numeric::Float; }

// What a run-time number may be in JavaScript, where a kernel has its value as a number.
using Doubts = uint8_t;
constexpr Doubts kMayBeBool = 1;      // It has merged with a bool.
constexpr Doubts kMayBeUndefined = 2; // It has been read at an index, which may be out of range.

struct Value {
  enum class Kind : uint8_t {
    Undefined, // `id` is 1 for null.
    Unusable,  // `id` is a Reason. Only using it is an error.
    Number,    // `number`
    Boolean,   // `number`
    String,    // `node`
    Runtime,   // `id` in the IR, `numeric`. Its `type` is the one that users see.
    Array,     // Of `type`. `id` is its first memory, `count` its Declare, `number` its Stamps.
    Shape,     // `id` is a memory.
    List,      // `count` variables from `id`
    Object,    // `count` named variables from `id`
    Parts,     // A vector or matrix of `type`, in `count` variables from `id`.
    Text,      // Strings and numbers joined for console.log, in `count` variables from `id`.
    Element,   // Heads an object from an array. `id` is its record, `count` the array's Stamp.
    Stamp,     // `id` tells it from others. See arrays.h.
    Closure,   // `node`, in the frame `id`. `number` tells it from others made there.
    Frame,     // Heads the variables of the scope `node`. `id` is the frame around it.
    Namespace, // `id` is a Namespace.
    Op,        // `id` is an Op.
    Intrinsic, // `id` is a row of builtins.cpp.
    Type,      // `type`
    External,  // A function of a kernel file. See file_scope.h.
  };
  enum class Reason : uint8_t { Undeclared, MaybeUndefined, DependsOnPath, Aliased };

  Kind kind = Kind::Undefined;
  Numeric numeric = Numeric::Bool;
  Type type = kVoid;
  uint32_t id = 0;
  uint32_t count = 0;
  bool isNumber = false; // In the IR it is a Number, and not of its own type.
  Doubts doubts = 0;
  Id read = kNoId; // Unless it has merged since, the Load or the bool that says if it is undefined.
  double number = 0;
  const Node* node = nullptr;

  static Value of(double number) { return {.kind = Kind::Number, .number = number}; }
  static Value boolean(bool truth) { return {.kind = Kind::Boolean, .number = truth ? 1. : 0.}; }
  static Value of(Kind kind, uint32_t id, uint32_t count = 0) {
    return {.kind = kind, .id = id, .count = count};
  }
  static Value closure(const Node* function, uint32_t frame = kNoId, double identity = 0) {
    return {.kind = Kind::Closure, .id = frame, .number = identity, .node = function};
  }
  static Value unusable(Reason reason) { return of(Kind::Unusable, std::to_underlying(reason)); }

  bool is(Kind other) const { return kind == other; }
  bool isKnownNumber() const { return is(Kind::Number) || is(Kind::Boolean); }
  bool isNumeric() const { return isKnownNumber() || is(Kind::Runtime); }
  bool isVector() const { return is(Kind::Runtime) && type.isVector(); }
  bool hasLanes() const { return (is(Kind::Runtime) || is(Kind::Parts)) && type.isVector(); }
  bool isAggregate() const { return is(Kind::List) || is(Kind::Object) || is(Kind::Parts); }
  bool isText() const { return is(Kind::String) || is(Kind::Text); }

  Value ifDefined() const {
    Value defined = *this;
    defined.doubts &= ~kMayBeUndefined;
    defined.read = kNoId;
    return defined;
  }

  bool sameAs(const Value& other) const {
    return kind == other.kind && id == other.id && count == other.count && node == other.node &&
           type == other.type && numeric == other.numeric && doubts == other.doubts &&
           read == other.read &&
           std::bit_cast<uint64_t>(number) == std::bit_cast<uint64_t>(other.number);
  }
};

// Callback is the `g` that the library gives a user's function. Its `count` is the first of three
// variables, with an element's index and its array's width and height, or 0 if there is no element.
enum class Namespace : uint8_t { G, Callback, Math, Number, BigInt, Console };

inline Value namespaceValue(Namespace space) {
  return Value::of(Value::Kind::Namespace, std::to_underlying(space));
}

using Arguments = std::span<const Value>;

// Calls functions, for the classes below the walk over the tree, which is what inlines them.
class Inliner {
public:
  // `site` tells this call from other calls of the same function.
  virtual Value call(const Value& callee, Arguments arguments, uint64_t site) = 0;
  // Calls a function of builtins.js or matrices.js with `arguments` and then g.
  virtual Value callEmbedded(std::string_view name, Arguments arguments) = 0;

protected:
  ~Inliner() = default;
};

// A builder that also keeps the first mistake in the kernel. After a mistake elaboration goes on
// with harmless values until it has unwound.
class Emitter : public Builder {
public:
  using Builder::Builder;

  std::optional<Failure> mistake;
  // In the text of the library and the prelude, whose authors have seen to it that nothing
  // overflows. There arithmetic on words of one type stays in that type, and a fraction is an f32.
  bool isTrusted = false;

  Value fail(std::initializer_list<Piece> message, std::string_view kind = code::kCompile);
  // Fails with "<wanted>, but this is <what the value is>."
  Value reject(const Value& value, std::string_view wanted);
  // The type, or f32 after failing with the error.
  Type accept(Result<Type> type);
};

// For messages: "a float", "an array".
std::string describe(const Value& value);

} // namespace gridloom
