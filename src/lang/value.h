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

// What a value may be in JavaScript, where a kernel has something simpler.
using Doubts = uint8_t;
constexpr Doubts kMayBeBool = 1;      // It has merged with a bool.
constexpr Doubts kMayBeUndefined = 2; // It has been read at an index, which may be out of range.
constexpr Doubts kMayBeMissing = 4; // An item or field that is not there at all if it is undefined.
constexpr Doubts kMayBeReordered = 8; // An object whose keys have another order on some paths.

struct Value {
  enum class Kind : uint8_t {
    Undefined, // `id` is 1 for null. `node` may say where it came from.
    Unusable,  // `id` is a Reason, and `node` says more. Only using it is an error.
    Number,    // `number`
    Boolean,   // `number`
    String,    // `node`
    Runtime,   // `id` in the IR, `numeric`. Its `type` is the one that users see. `node` may
               // name the variable that has hidden whether it was read out of range.
    Array,     // Of `type`. `id` is its first memory, `count` its Declare, `number` its Stamps.
               // Or, for a long typed array, that is as in a List.
    Shape,     // `id` is a memory.
    List,      // `count` variables from `id`. `number` is its class: see typed_arrays.h.
    Object,    // `count` named variables from `id`. `number` is its prototype's `id`, or 0.
    Maybe,     // Null or undefined on some paths, in the three variables of a MaybeItem from `id`.
    Accessor,  // A getter and a setter, in two variables from `id`.
    Parts,     // A vector or either kind of matrix of `type`, in `count` variables from `id`.
    Text,      // Strings and numbers joined for console.log, in `count` variables from `id`.
    Element,   // Heads an object from an array. `id` is its record, `count` the array's Stamp.
    Stamp,     // `id` tells it from others. See arrays.h.
    Closure,   // `node`, in the frame `id`. `number` tells it from others made there, and `count`
               // is the `id` of the object that has its properties, or 0.
    Frame,     // Heads the variables of the scope `node`. `id` is the frame around it.
    Namespace, // `id` is a Namespace. For Array, `number` is as in a List.
    Op,        // `id` is an Op.
    Intrinsic, // `id` is a row of builtins.cpp.
    Type,      // `type`
    External,  // A function of a kernel file. See file_scope.h.
  };
  enum class Reason : uint8_t {
    Undeclared,
    MaybeUndefined, // In a loop that has not been told to allow for it. `node` has its name.
    DependsOnPath,  // `node` may have its name.
    Aliased,
    Resized,
    Foreign, // It was captured, and `node` says what it is.
    Absent,  // The value of a Maybe that is always null or undefined.
  };

  Kind kind = Kind::Undefined;
  Numeric numeric = Numeric::Bool;
  Type type = kVoid;
  uint32_t id = 0;
  uint32_t count = 0;
  bool isNumber = false; // In the IR it is a Number, and not of its own type.
  bool isSplit = false;  // Of an Array: each lane has a memory of its own.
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
  static Value unusable(Reason reason, const Node* note = nullptr) {
    return {.kind = Kind::Unusable, .id = std::to_underlying(reason), .node = note};
  }
  static Value missing() { return {.doubts = kMayBeMissing}; }

  bool is(Kind other) const { return kind == other; }
  bool is(Reason reason) const { return is(Kind::Unusable) && id == std::to_underlying(reason); }
  bool isKnownNumber() const { return is(Kind::Number) || is(Kind::Boolean); }
  bool isNumeric() const { return isKnownNumber() || is(Kind::Runtime); }
  bool isVector() const { return is(Kind::Runtime) && type.isVector(); }
  bool hasLanes() const { return (is(Kind::Runtime) || is(Kind::Parts)) && type.isVector(); }
  bool isShaderValue() const { return hasLanes() || is(Kind::Parts); } // A vector or a matrix.
  bool isMat() const { return is(Kind::Parts) && type.isStruct(); }
  bool isGrowable() const { return is(Kind::List) || is(Kind::Object); }
  bool isAggregate() const { return isGrowable() || is(Kind::Parts) || is(Kind::Maybe); }
  bool mayBeNothing() const { return is(Kind::Undefined) || is(Kind::Maybe); }
  bool isFunction() const { return kind >= Kind::Op || is(Kind::Closure); }
  bool isText() const { return is(Kind::String) || is(Kind::Text); }

  Value ifDefined() const {
    Value defined = *this;
    defined.doubts &= ~kMayBeUndefined;
    defined.read = kNoId;
    if (is(Kind::Runtime)) defined.node = nullptr;
    return defined;
  }

  // As it is once it has been read from its list or object.
  Value asRead() const {
    Value read = *this;
    read.doubts &= ~kMayBeMissing;
    return read;
  }

  bool sameAs(const Value& other) const {
    if (is(Kind::String) && other.is(Kind::String)) return node->text == other.node->text;
    return kind == other.kind && id == other.id && count == other.count &&
           (node == other.node || !is(Kind::Closure)) && type == other.type &&
           numeric == other.numeric && doubts == other.doubts && read == other.read &&
           std::bit_cast<uint64_t>(number) == std::bit_cast<uint64_t>(other.number);
  }
};

enum MaybeItem : uint8_t { kIsUndefined, kIsNull, kPayload };

// Callback is the `g` that the library gives a user's function. Its `count` is the first of three
// variables, with an element's index and its array's width and height, or 0 if there is no element.
enum class Namespace : uint8_t {
  G,
  Callback,
  Math,
  Console,
  Number,
  BigInt,
  Array,
  Object,
  String
};

inline Value namespaceValue(Namespace space) {
  return Value::of(Value::Kind::Namespace, std::to_underlying(space));
}

using Arguments = std::span<const Value>;

// Calls functions, for the classes below the walk over the tree, which is what inlines them.
class Inliner {
public:
  // `site` tells this call from other calls of the same function.
  virtual Value call(const Value& callee, Arguments arguments, uint64_t site,
                     const Value& self) = 0;
  // The function of this name in one of the .js files here, or else undefined.
  virtual Value embedded(std::string_view name) = 0;
  // Calls such a function.
  virtual Value callEmbedded(std::string_view name, Arguments arguments) = 0;
  // Has reads of the launch's results reject with this message. The thread goes on.
  virtual void trap(const std::string& message) = 0;

protected:
  ~Inliner() = default;
};

// What a failed elaboration has learnt for the next. Each would slow down, or refuse, kernels that
// do without it.
struct Hints {
  std::vector<std::string> optional = {}; // Variables that merge as a Maybe, in loops too.
  std::vector<uintptr_t> split = {};      // Arrays whose lanes take atomics. See Arrays::declare.
  bool assumesTypes = false; // `typeof` throws on a read out of range, so its answer is known.

  bool operator==(const Hints&) const = default;
};

// A builder that also keeps the first mistake in the kernel. After a mistake elaboration goes on
// with harmless values until it has unwound.
class Emitter : public Builder {
public:
  using Builder::Builder;

  std::optional<Failure> mistake;
  // One that stands unless the loop around it is elaborated again, with wider variables.
  std::optional<Failure> suspicion;
  Hints hints;
  Hints nextHints;
  int embeddedDepth = 0; // While an embedded function runs, positions stay at the user's code.
  // In the text of the library and the prelude, whose authors have seen to it that nothing
  // overflows. There arithmetic on words of one type stays in that type, and a fraction is an f32.
  bool isTrusted = false;
  bool hasDoubles = false; // Among the kernel's parameters.
  bool isPrimal = false;   // See ElaborateOptions.

  Value fail(std::initializer_list<Piece> message, std::string_view kind = code::kCompile);
  // Fails with "<wanted>, but this is <what the value is>."
  Value reject(const Value& value, std::string_view wanted);
  // The type, or f32 after failing with the error.
  Type accept(Result<Type> type);

  // Tells a call that is made here, and has no node of its own, from others.
  uint64_t site() const { return std::bit_cast<uintptr_t>(at); }
  void hintOptional(std::string_view name);

  Value string(std::string text);
  // The text of a string, as the key of a field.
  std::string_view key(const Value& string);
  // As the Builder's, but it leaves out a name that would not outlast the Emitter.
  Id namedVariable(Id first, std::string_view name);

private:
  Ast strings_;
  std::vector<const char*> keys_; // Those among them.
};

// For messages: "a float", "an array".
std::string describe(const Value& value);

} // namespace gridloom
