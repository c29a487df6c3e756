#include <algorithm>
#include <bit>

#include "ir/layout.h"
#include "lang/elaborator.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// Istanbul counts with `cov_1a2b().s[0]++`.
bool isCoverageCounter(const Node* target) {
  while (target->kind == Syntax::Index || target->kind == Syntax::Member ||
         target->kind == Syntax::Call)
    target = target->a;
  return isFreeName(*target) && target->text.starts_with("cov_");
}

// The `keepNames` option of bundlers wraps functions in `__name(f, "f")`, under any name, and
// follows their declarations with it.
bool isNameWrapper(const Node& call) {
  return isFreeName(*call.a) && call.b != nullptr && call.b->next != nullptr &&
         call.b->next->kind == Syntax::String && call.b->next->next == nullptr;
}

// Every object has these from Object.prototype, so they are never undefined.
bool isInherited(std::string_view key) {
  static constexpr std::string_view kNames =
      " constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString "
      "valueOf __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ ";
  return kNames.contains(concat({" ", key, " "}));
}

bool isContainer(const Value& value) {
  return value.is(Kind::Array) || value.is(Kind::Shape) || value.is(Kind::List) ||
         value.is(Kind::Object);
}

bool shortCircuits(Operator op) {
  return op == Operator::And || op == Operator::Or || op == Operator::Coalesce;
}

} // namespace

Value Elaborator::expression(const Node& node) {
  if (!descend(node)) return Value::of(0);
  const Value value = (this->*evaluatorOf(node))(node);
  --depth_;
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
    return list(items);
  }
  case Syntax::Function:
    return {.kind = Kind::Closure,
            .id = current_.frame,
            .number = static_cast<double>(++stamps_),
            .node = &node};
  default: return {};
  }
}

Value Elaborator::access(const Node& node) {
  if (node.kind == Syntax::Member && isFreeName(*node.a))
    if (const std::optional<Value> value = captured(pathOf(node))) return *value;
  return read(place(node));
}

Value Elaborator::unary(const Node& node) {
  const Value operand = expression(*node.a);
  at(node);
  if (node.op == Operator::Sub && node.a->kind == Syntax::BigInt) // Even -(2 ** 63) is signed.
    return numbers.runtime(out.op(Op::Neg, numbers.narrow(operand, {Scalar::I64})));
  if (!operand.is(Kind::Parts) || node.op == Operator::Void) return numbers.unary(node.op, operand);
  return inParts({&operand, 1}, [&](Arguments parts) { return numbers.unary(node.op, parts[0]); });
}

Value Elaborator::conditional(const Node& node) {
  return choose(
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
    else if (value.hasLanes()) addLanes(values, value);
    else if (!value.is(Kind::List)) out.reject(value, "Only a list or a vector can be spread here");
    else
      for (const Value& each : itemsOf(value)) values.push_back(each);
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
        put(flow.nameOf(field), readField(value, field));
  }
  return object(names, values, false);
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

Value Elaborator::choose(const Value& condition, FunctionRef<Value()> ifTrue,
                         FunctionRef<Value()> ifFalse) {
  const Variable result = flow.declare("choice", {});
  flow.branch(
      condition, [&] { flow.assign(result, ifTrue()); }, [&] { flow.assign(result, ifFalse()); },
      true);
  return flow[result];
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
    return choose(numbers.isUndefined(left), right, [&] { return left.ifDefined(); });
  const auto keepLeft = [&] {
    const bool isBool = left.is(Kind::Runtime) && left.numeric == Numeric::Bool;
    if (isBool) return Value::boolean(op == Operator::Or);
    if (op == Operator::Or) return left.ifDefined();
    // An object is falsy only where it was read out of range.
    return left.isAggregate() ? Value{.kind = Kind::Boolean, .doubts = kMayBeUndefined} : left;
  };
  const Value truthy = numbers.truth(left);
  return op == Operator::And ? choose(truthy, right, keepLeft) : choose(truthy, keepLeft, right);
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
  if (node.a->kind == Syntax::Member && !isFreeName(*node.a->a)) {
    const Place target = place(*node.a);
    if (target.object.isNumeric() || target.object.is(Kind::Parts) || target.object.is(Kind::List))
      arguments.push_back(target.object);
    else callee = read(target);
  } else {
    callee = expression(*node.a);
  }
  const bool isMethod = !arguments.empty();
  addValues(arguments, node.b);
  at(node);
  if (isMethod) return method(node.a->text, arguments);
  const auto site = std::bit_cast<uintptr_t>(&node);
  // As `call` would, with one frame less for each level of a recursion.
  if (callee.is(Kind::Closure) && !out.mistake) return inlineCall(callee, arguments, site);
  return call(callee, arguments, site);
}

Value Elaborator::assignment(const Node& node) {
  if (isCoverageCounter(node.a)) return {};
  if (node.op == Operator::None &&
      (node.a->kind == Syntax::Array || node.a->kind == Syntax::Object)) {
    const Value value = expression(*node.b);
    bind(*node.a, value, Binding::Assignment);
    return value;
  }

  const Place target = place(*node.a);
  const auto store = [&](const Value& value) {
    write(target, value);
    return value;
  };
  if (node.op == Operator::None) return store(expression(*node.b));
  const Value old = read(target);
  if (shortCircuits(node.op)) {
    // After `v ??= 1` or `v ||= 1` it is not undefined, though the right side may see it so.
    const bool defines =
        old.doubts != 0 && node.a->kind == Syntax::Name && node.op != Operator::And;
    if (defines) store(old.ifDefined());
    return shortCircuit(node.op, old, [&] {
      if (defines) store(old);
      return store(expression(*node.b));
    });
  }
  const Value operand = expression(*node.b);
  at(node);
  const Value updated = store(operate(node.op, old, operand));
  if (node.kind != Syntax::Postfix) return updated;
  const bool mayBeBool =
      old.is(Kind::Boolean) || old.type == kBool || (old.doubts & kMayBeBool) != 0;
  return mayBeBool ? numbers.unary(Operator::Add, old) : old;
}

void Elaborator::bind(const Node& pattern, const Value& value, Binding binding) {
  if (!descend(pattern)) return;
  if (pattern.kind == Syntax::Object) {
    bindFields(pattern, value, binding);
  } else if (pattern.kind == Syntax::Array) {
    if (!value.is(Kind::List) && !value.hasLanes() && !value.is(Kind::Array) &&
        !value.is(Kind::Shape))
      element(value, {}); // Refuses it.
    uint32_t index = 0;
    const uint32_t count = value.hasLanes() ? value.type.lanes : value.count;
    for (const Node* item = pattern.a; item != nullptr; item = item->next, ++index) {
      at(*item);
      if (item->kind == Syntax::Spread) {
        if (!value.hasLanes() && !value.is(Kind::List))
          out.reject(value, "Only a list or a vector has a rest");
        const auto gatherRest = [&] {
          std::vector<Value> rest;
          while (index < count && !out.mistake) rest.push_back(element(value, Value::of(index++)));
          return list(rest);
        };
        bindItem(*item->a, gatherRest, binding);
      } else if (item->kind != Syntax::Hole) {
        const bool isAbsent = value.is(Kind::List) && index >= count;
        bindItem(
            *item, [&] { return isAbsent ? Value{} : element(value, Value::of(index)); }, binding);
      }
    }
  } else if (binding != Binding::Assignment && pattern.declaration != nullptr) {
    if (binding == Binding::Declaration && value.is(Kind::Runtime))
      out.suggestName(value.id, pattern.text);
    if (value.is(Kind::Array))
      for (Memory& part :
           std::span(out.function.memories).subspan(value.id, partsOf(value.type).size()))
        if (part.name.empty()) part.name = pattern.text;
    flow.assign(variableOf(*pattern.declaration), value);
  } else {
    write(place(pattern), value);
  }
  --depth_;
}

// A parameter, or an item of a pattern. JavaScript evaluates its target, its value and its default
// in that order.
void Elaborator::bindItem(const Node& item, FunctionRef<Value()> source, Binding binding) {
  const bool hasDefault = item.kind == Syntax::Assign;
  const Place target = place(hasDefault ? *item.a : item);
  Value value = source();
  at(item);
  // Null takes no default, and the normaliser's Hole is undefined again.
  if (hasDefault && item.b->kind != Syntax::Hole &&
      (value.sameAs({}) || value.is(Kind::Unusable) || (value.doubts & kMayBeUndefined) != 0))
    value = orElse(value, *item.b);
  if (target.node->kind == Syntax::Member || target.node->kind == Syntax::Index)
    write(target, value);
  else bind(*target.node, value, binding);
}

void Elaborator::bindFields(const Node& pattern, const Value& value, Binding binding) {
  if (value.is(Kind::Undefined) || value.is(Kind::Unusable))
    out.reject(value, "Only an object can be taken apart here");
  std::vector<std::string_view> taken;
  for (const Node* item = pattern.a; item != nullptr; item = item->next) {
    at(*item);
    if (item->kind != Syntax::Spread) {
      const bool isAbsent = item->a->kind == Syntax::Assign && value.is(Kind::Object) &&
                            flow.fieldOf(value, item->text) == kNoId && !isInherited(item->text);
      bindItem(*item->a, [&] { return isAbsent ? Value{} : member(value, item->text); }, binding);
      taken.push_back(item->text);
      continue;
    }
    if (!value.is(Kind::Object)) out.reject(value, "Only an object has a rest");
    std::vector<std::string_view> names;
    std::vector<Value> values;
    for (Variable field = value.id; field < value.id + value.count && !out.mistake; ++field) {
      if (std::ranges::contains(taken, flow.nameOf(field))) continue;
      names.push_back(flow.nameOf(field));
      values.push_back(readField(value, field));
    }
    bind(*item->a, object(names, values, false), binding);
  }
}

Elaborator::Place Elaborator::place(const Node& node) {
  Place place{&node};
  if (node.kind != Syntax::Member && node.kind != Syntax::Index) return place;
  if (node.a->kind == Syntax::Index ||
      (node.a->kind == Syntax::Member && !isFreeName(*node.a->a))) {
    if (!descend(*node.a)) return place;
    const Place outer = this->place(*node.a);
    place.object = read(outer);
    place.root = outer.object.is(Kind::Array) ? outer.object : outer.root;
    --depth_;
  } else {
    place.object = expression(*node.a);
  }
  if (node.kind == Syntax::Index) place.key = expression(*node.b);
  if (node.kind == Syntax::Member) place.key = {.kind = Kind::String, .node = &node};
  return place;
}

Value Elaborator::read(const Place& place) {
  if (place.node->kind != Syntax::Member && place.node->kind != Syntax::Index)
    return expression(*place.node);
  at(*place.node);
  if (place.key.is(Kind::String)) return member(place.object, place.key.node->text);
  return element(place.object, place.key);
}

void Elaborator::write(const Place& place, const Value& value) {
  const Node& node = *place.node;
  at(node);
  if (out.mistake || (place.root.is(Kind::Array) && !isWritable(place.root))) return;
  if (place.key.is(Kind::String)) {
    setMember(place.object, place.key.node->text, value);
  } else if (node.kind == Syntax::Index) {
    setElement(place.object, place.key, value);
  } else if (node.kind != Syntax::Name) {
    out.fail({"This cannot be assigned to. Assign to a variable or an array element."});
  } else if (node.declaration == nullptr) {
    out.fail({"'", node.text, "' is not a variable of the kernel. Declare it with let."});
  } else if (node.declaration->kind == Declaration::Kind::Const ||
             node.declaration->scope == nullptr) {
    out.fail({"'", node.text, "' is a constant. Declare it with let."});
  } else if (const Variable variable = variableOf(*node.declaration);
             flow[variable].sameAs(Value::unusable(Value::Reason::Undeclared))) {
    out.reject(flow[variable], {});
  } else {
    flow.assign(variable, value);
  }
}

} // namespace gridloom
