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
  case Maybe: return "null or undefined on some paths";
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
  const std::string_view note = value.node != nullptr ? value.node->text : std::string_view();
  if (value.is(Value::Kind::Undefined) && value.node != nullptr && !note.empty()) {
    at = value.node->written; // Where it was read.
    return fail({note});
  }
  if (!value.is(Value::Kind::Unusable))
    return fail({wanted, ", but this is ", describe(value), "."});
  if (value.is(Value::Reason::Foreign)) return fail({note});
  if (value.is(Value::Reason::MaybeUndefined)) hintOptional(note);
  static constexpr std::array kReasons{
      " is used before its declaration. Move the declaration up.",
      " is undefined on some paths. Give it a value on every path.",
      " depends on a run-time branch or loop, which only numbers, and vectors, lists or objects "
      "of one shape may. Give it one shape on all paths, or use it inside each branch.",
      " may have been changed through another name for the same object. Read it again from where "
      "it was changed, or work on a copy made with { ...object }.",
      " has grown or shrunk on some paths only, but its size has to be known at compile time. Give "
      "it all its items or keys from the start, and keep a count beside it.",
      "",
      " is null or undefined. Give it a value."};
  return fail({note.empty() ? "This" : concat({"'", note, "'"}), kReasons[value.id]});
}

void Emitter::hintOptional(std::string_view name) {
  if (!mistake && !std::ranges::contains(nextHints.optional, name))
    nextHints.optional.emplace_back(name);
}

Value Emitter::string(std::string text) {
  Node& node = strings_.newNode();
  node.kind = Syntax::Hole; // Which tells it from a literal.
  node.text = strings_.keep(std::move(text));
  node.written = at;
  return {.kind = Value::Kind::String, .node = &node};
}

std::string_view Emitter::key(const Value& string) {
  if (string.node->kind == Syntax::Hole) keys_.push_back(string.node->text.data());
  return string.node->text;
}

Id Emitter::namedVariable(Id first, std::string_view name) {
  return variable(first, std::ranges::contains(keys_, name.data()) ? std::string_view() : name);
}

Type Emitter::accept(Result<Type> type) {
  if (type) return *type;
  fail({type.error().message}, type.error().code == code::kLimit ? code::kLimit : code::kCompile);
  return kF32;
}

} // namespace gridloom
