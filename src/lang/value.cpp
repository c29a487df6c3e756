#include "lang/value.h"

namespace gridloom {

std::string describe(const Value& value) {
  using enum Value::Kind;
  switch (value.kind) {
  case Number: return concat({value.number});
  case Boolean: return value.number != 0 ? "true" : "false";
  case String:
  case Text: return "a string";
  case Parts:
  case Runtime: return concat({"a run-time ", nameOf(value.type)});
  case Array: return "an array";
  case Shape: return "a shape";
  case List: return "a list";
  case Object:
  case Namespace: return "an object";
  case Closure:
  case Op:
  case External:
  case Intrinsic: return "a function";
  case Type: return "a type";
  default: return value.is(Undefined) && value.id != 0 ? "null" : "undefined";
  }
}

Value Emitter::fail(std::initializer_list<Piece> message, std::string_view kind) {
  if (!mistake) mistake = failure(kind, message, at);
  return Value::of(0);
}

Value Emitter::reject(const Value& value, std::string_view wanted) {
  if (!value.is(Value::Kind::Unusable))
    return fail({wanted, ", but this is ", describe(value), "."});
  static constexpr std::array kReasons{
      "This is used before its declaration. Move the declaration up.",
      "This is undefined on some paths. Give it a value on every path.",
      "What this is depends on a run-time branch, which only numbers, and vectors, lists or "
      "objects "
      "of one shape may. Use it inside each branch.",
      "This may have been changed through another name for the same object. Read it again from "
      "where "
      "it was changed, or work on a copy made with { ...object }."};
  return fail({kReasons[value.id]});
}

Type Emitter::accept(Result<Type> type) {
  if (type) return *type;
  fail({type.error().message}, type.error().code == code::kLimit ? code::kLimit : code::kCompile);
  return kF32;
}

} // namespace gridloom
