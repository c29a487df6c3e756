#include <algorithm>
#include <bit>

#include "lang/elaborator.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// The `keepNames` option of bundlers wraps functions in `__name(f, "f")`, under any name, and
// follows their declarations with it.
bool isNameWrapper(const Node& call) {
  return isFreeName(*call.a) && call.b != nullptr && call.b->next != nullptr &&
         call.b->next->kind == Syntax::String && call.b->next->next == nullptr;
}

bool isContainer(const Value& value) {
  return value.is(Kind::Array) || value.is(Kind::Shape) || value.is(Kind::List) ||
         value.is(Kind::Object);
}

} // namespace

Value Elaborator::expression(const Node& node) {
  if (!descend(node)) return Value::of(0);
  const Value value = (this->*evaluatorOf(node))(node);
  nesting.leave();
  return value;
}

// As cases of one function these would share one large frame, which deep code would pay for at
// every level. In wasm that about doubles the stack that it takes.
Elaborator::Evaluator Elaborator::evaluatorOf(const Node& node) {
  switch (node.kind) {
  case Syntax::Name: return &Elaborator::name;
  case Syntax::Object: return &Elaborator::objectLiteral;
  case Syntax::Member:
  case Syntax::Index: return &Elaborator::access;
  case Syntax::Call: return &Elaborator::callExpression;
  case Syntax::Unary: return &Elaborator::unary;
  case Syntax::Binary: return &Elaborator::binary;
  case Syntax::Conditional: return &Elaborator::conditional;
  case Syntax::Assign:
  case Syntax::Postfix: return &Elaborator::assignment;
  case Syntax::Sequence: return &Elaborator::sequence;
  default: return &Elaborator::literal;
  }
}

Value Elaborator::literal(const Node& node) {
  switch (node.kind) {
  case Syntax::Number: return Value::of(node.number);
  case Syntax::String: return {.kind = Kind::String, .node = &node};
  case Syntax::BigInt: {
    const auto bits = std::bit_cast<std::array<uint32_t, 2>>(node.number);
    return numbers.runtime(
        out.constant({bits[1] > INT32_MAX ? Scalar::U64 : Scalar::I64}, Lanes{bits[0], bits[1]}));
  }
  case Syntax::Array: {
    std::vector<Value> items;
    addValues(items, node.a);
    return flow.list(items);
  }
  case Syntax::Function: return Value::closure(&node, current_.frame, ++closures_);
  default: return {};
  }
}

Value Elaborator::access(const Node& node) {
  if (node.kind == Syntax::Member && isFreeName(*node.a))
    if (const std::optional<Value> value = captured(pathOf(node))) return *value;
  return read(referenceTo(node));
}

Value Elaborator::unary(const Node& node) {
  const Value operand = expression(*node.a);
  at(node);
  if (node.op == Operator::Sub && node.a->kind == Syntax::BigInt) // Even -(2 ** 63) is signed.
    return numbers.runtime(out.op(Op::Neg, numbers.narrow(operand, {Scalar::I64})));
  return vectors.unary(node.op, operand);
}

Value Elaborator::conditional(const Node& node) {
  return flow.choose(
      numbers.truth(expression(*node.a)), [&] { return expression(*node.b); },
      [&] { return expression(*node.c); });
}

Value Elaborator::sequence(const Node& node) {
  Value last;
  const bool isUnused = &node == unused_;
  for (const Node* item = node.a; item != nullptr; item = item->next) {
    if (isUnused || item->next != nullptr) unused_ = item;
    last = expression(*item);
  }
  return last;
}

// The elements of a list, or the arguments of a call.
void Elaborator::addValues(std::vector<Value>& values, const Node* first) {
  for (const Node* item = first; item != nullptr; item = item->next) {
    const Value value = expression(item->kind == Syntax::Spread ? *item->a : *item);
    if (item->kind != Syntax::Spread) values.push_back(value);
    else if (value.hasLanes()) vectors.addLanes(values, value);
    else if (!value.is(Kind::List)) out.reject(value, "Only a list or a vector can be spread here");
    else
      for (const Value& each : flow.itemsOf(value)) values.push_back(each);
    flow.spend(value.count);
  }
}

Value Elaborator::objectLiteral(const Node& node) {
  std::vector<std::string_view> names;
  std::vector<Value> values;
  const auto put = [&](std::string_view name, const Value& value) {
    flow.spend(names.size() / 16);
    const auto at = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (at == names.size()) names.push_back(name);
    values.resize(names.size());
    values[at] = value;
  };
  for (const Node* item = node.a; item != nullptr && !out.mistake; item = item->next) {
    const Value value = expression(*item->a);
    if (item->kind != Syntax::Spread) put(item->text, value);
    else if (!value.is(Kind::Object)) out.reject(value, "Only an object can be spread here");
    else
      for (Variable field = value.id; field < value.id + value.count; ++field)
        put(flow.nameOf(field), arrays.readField(value, field));
  }
  return flow.object(names, values);
}

Value Elaborator::binary(const Node& node) {
  Value left = expression(*node.a);
  if (node.op == Operator::Coalesce) return orElse(left, *node.b);
  if (shortCircuits(node.op))
    return shortCircuit(node.op, left, [&] { return expression(*node.b); });
  Value right = expression(*node.b);
  at(node);
  const bool isLoose = node.text == "==" || node.text == "!=" || node.text == "?.";
  if ((node.op == Operator::Eq || node.op == Operator::Ne) &&
      (left.is(Kind::Undefined) || right.is(Kind::Undefined))) {
    const auto [nothing, other] =
        left.is(Kind::Undefined) ? std::pair{left, right} : std::pair{right, left};
    if (other.is(Kind::Unusable)) return out.reject(other, {});
    const bool isOwnTest = !isLoose && (!nothing.sameAs({}) || other.is(Kind::Undefined));
    const Value isSame =
        isOwnTest ? Value::boolean(nothing.sameAs(other)) : numbers.isUndefined(other);
    return node.op == Operator::Eq ? isSame : numbers.unary(Operator::Not, isSame);
  }
  if (isLoose && isContainer(left) != isContainer(right))
    return out.fail({"== would turn this list or object into a string. Compare one of its items."});
  if (isLoose) left.doubts = right.doubts = 0;
  if (isLoose &&
      (left.is(Kind::String) ? right.isNumeric() : right.is(Kind::String) && left.isNumeric()))
    return out.fail({"A string is compared with a number. Write the number without quotes."});
  return operate(node.op, left, right);
}

Value Elaborator::operate(Operator op, const Value& a, const Value& b) {
  if (op == Operator::Add && (a.isText() || b.isText()))
    return flow.gather({.kind = Kind::Text}, std::array{a, b});
  if (a.is(Kind::Text) || b.is(Kind::Text))
    return out.fail({"Joined strings can only be printed. Compare numbers instead."});
  const bool isEquality = op == Operator::Eq || op == Operator::Ne;
  if (isEquality && a.is(b.kind) && !a.sameAs(b) && (flow.isCopy(a) || flow.isCopy(b)))
    return out.fail({"Whether these are one object is not known at compile time. Compare their "
                     "fields or indices."});
  return vectors.binary(op, a, b);
}

// `value ?? fallback`
Value Elaborator::orElse(const Value& value, const Node& fallback) {
  // A read out of range gives 0 already.
  if (fallback.kind == Syntax::Number && fallback.number == 0 && value.is(Kind::Runtime) &&
      value.type != kBool && !value.isVector())
    return value.ifDefined();
  return shortCircuit(Operator::Coalesce, value, [&] { return expression(fallback); });
}

Value Elaborator::shortCircuit(Operator op, const Value& left, FunctionRef<Value()> right) {
  if (op == Operator::Coalesce)
    return flow.choose(numbers.isUndefined(left), right, [&] { return left.ifDefined(); });
  const auto keepLeft = [&] {
    const bool isBool = left.is(Kind::Runtime) && left.numeric == Numeric::Bool;
    if (isBool) return Value::boolean(op == Operator::Or);
    if (op == Operator::Or) return left.ifDefined();
    // An object is falsy only where it was read out of range.
    return left.isAggregate() ? Value{.kind = Kind::Boolean, .doubts = kMayBeUndefined} : left;
  };
  const Value truthy = numbers.truth(left);
  return op == Operator::And ? flow.choose(truthy, right, keepLeft)
                             : flow.choose(truthy, keepLeft, right);
}

Value Elaborator::callExpression(const Node& node) {
  if (isNameWrapper(node) && !captured(node.a->text)) {
    if (node.b->kind == Syntax::Function) return expression(*node.b);
    if (&node == unused_ && node.b->kind == Syntax::Name && expression(*node.b).is(Kind::Closure))
      return {};
  }

  std::vector<Value> arguments;
  arguments.reserve(4);
  Value callee;
  if (node.a->kind == Syntax::Member && !(isFreeName(*node.a->a) && captured(pathOf(*node.a)))) {
    const Reference target = referenceTo(*node.a);
    if (target.object.isNumeric() || target.object.is(Kind::Parts) || target.object.is(Kind::List))
      arguments.push_back(target.object);
    else callee = read(target);
  } else {
    callee = expression(*node.a);
  }
  const bool isMethod = !arguments.empty();
  addValues(arguments, node.b);
  at(node);
  if (isMethod) return builtins_.callMethod(node.a->text, arguments);
  const auto site = std::bit_cast<uintptr_t>(&node);
  // As `call` would, with one frame less for each level of a recursion.
  if (callee.is(Kind::Closure) && !out.mistake) return inlineCall(callee, arguments, site);
  return call(callee, arguments, site);
}

} // namespace gridloom
