#include <algorithm>
#include <bit>

#include "lang/elaborator.h"
#include "lang/unsupported.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// The `keepNames` option of bundlers wraps functions in `__name(f, "f")`, under any name, and
// follows their declarations with it.
bool isNameWrapper(const Node& call) {
  return isFreeName(*call.a) && call.b != nullptr && call.b->next != nullptr &&
         call.b->next->kind == Syntax::String && call.b->next->next == nullptr;
}

// As in `g.atomicAdd(grid[i].mass, m)`, where one argument stands for an array and an index.
bool namesPlace(const Value& callee, const Node& call) {
  if (!callee.is(Kind::Op) || !Instr{static_cast<Op>(callee.id), kVoid}.isAtomic()) return false;
  size_t count = 0;
  for (const Node* it = call.b; it != nullptr; it = it->next, ++count)
    if (it->kind == Syntax::Spread) return false;
  return count == infoOf(static_cast<Op>(callee.id)).operands;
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
  case Syntax::Class: return &Elaborator::classExpression;
  case Syntax::New: return &Elaborator::construction;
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
  case Syntax::Function: return closureOf(node, ++closures_);
  case Syntax::Refused:
    out.mistake = unsupported(static_cast<uint32_t>(node.number), out.at);
    return Value::of(0);
  default: return {};
  }
}

Value Elaborator::access(const Node& node) {
  if (node.c != nullptr) return superMember(node);
  if (node.kind == Syntax::Member && isFreeName(*node.a))
    if (const std::optional<Value> value = captured(pathOf(node))) return *value;
  return read(referenceTo(node));
}

Value Elaborator::conditional(const Node& node) {
  return flow.choose(
      condition(*node.a), [&] { return expression(*node.b); }, [&] { return expression(*node.c); });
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

void Elaborator::addItems(std::vector<Value>& values, const Value& iterable) {
  const Value items = present(iterable);
  const bool isCounted = items.is(Kind::List) || items.hasLanes() || items.isMat() ||
                         items.is(Kind::String) ||
                         (items.is(Kind::Array) && !out.function.memories[items.id].isParameter());
  if (!isCounted) out.reject(items, "Only a list or a vector can be spread here");
  const auto count =
      static_cast<uint32_t>(out.mistake ? 0 : members.member(items, "length").number);
  flow.spend(count);
  for (uint32_t i = 0; i < count && !out.mistake; ++i)
    values.push_back(members.element(items, Value::of(i)));
}

// The elements of a list, or the arguments of a call.
void Elaborator::addValues(std::vector<Value>& values, const Node* first) {
  for (const Node* item = first; item != nullptr; item = item->next) {
    if (item->kind == Syntax::Spread) addItems(values, expression(*(iterated_ = item->a)));
    else values.push_back(expression(*item));
  }
}

Value Elaborator::objectLiteral(const Node& node) {
  std::vector<std::string_view> names;
  std::vector<Value> values;
  Value made{.kind = Kind::Object};
  const auto put = [&](std::string_view name, const Value& value, Node::Role role) {
    flow.spend(names.size() / 16);
    const auto at = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (at == names.size()) names.push_back(name);
    else if ((value.doubts & kMayBeMissing) != 0)
      out.fail({"'", name, "' is in this object on some paths only. Set it on all."});
    values.resize(names.size());
    values[at] = objects.propertyOf(values[at], value, role);
  };
  for (const Node* item = node.a; item != nullptr && !out.mistake; item = item->next) {
    const std::string_view key =
        item->b != nullptr ? objects.keyOf(expression(*item->b)) : item->text;
    const Value value = expression(*item->a);
    if (item->kind != Syntax::Spread) {
      put(key, value, item->role);
    } else if (!value.is(Kind::Undefined)) {
      const Value source = value.is(Kind::Maybe) ? flow.asNumber(value) : flow.latest(value);
      if (!source.is(Kind::Object)) return out.reject(source, "Only an object can be spread here");
      made.doubts |= source.doubts & kMayBeReordered;
      for (Variable field = source.id; field < source.id + source.count; ++field)
        if (const std::string_view name = flow.nameOf(field); !name.starts_with('#'))
          put(name,
              flow[field].is(Kind::Accessor) ? member(source, name)
                                             : arrays.readField(source, field),
              Node::Role::Value);
    }
  }
  return flow.gather(made, values, names);
}

// The array and the index that an element, or a part of one, stands for. Anything else is
// evaluated, and is all that this gives.
std::vector<Value> Elaborator::placeOf(const Node& node) {
  Value value;
  if (const bool isPart =
          node.kind == Syntax::Index || (node.kind == Syntax::Member && !isFreeName(*node.a));
      isPart && descend(node)) {
    const std::vector<Value> outer = placeOf(*node.a);
    const Value key = node.kind == Syntax::Index ? expression(*node.b)
                                                 : Value{.kind = Kind::String, .node = &node};
    nesting.leave();
    at(node);
    if (outer.size() == 2) return {arrays.partOf(outer[0], key), outer[1]};
    if (outer[0].is(Kind::Array)) return {outer[0], key};
    value = read({&node, present(outer[0]), key});
  } else if (node.kind == Syntax::Call && node.a->kind == Syntax::Member && node.a->text == "get") {
    const Value array = expression(*node.a->a);
    std::vector<Value> indices;
    addValues(indices, node.b);
    return {array, arrays.placeOf(array, indices)};
  } else {
    value = expression(node);
  }
  const auto origin = value.is(Kind::Object) ? arrays.originOf(value) : std::nullopt;
  if (origin && origin->isInPlace) return {origin->array, numbers.runtime(origin->index)};
  return {value};
}

Value Elaborator::callExpression(const Node& node) {
  if (isNameWrapper(node) && !captured(node.a->text)) {
    if (node.b->kind == Syntax::Function || node.b->kind == Syntax::Class)
      return expression(*node.b);
    if (&node == unused_ && node.b->kind == Syntax::Name && expression(*node.b).is(Kind::Closure))
      return {};
  }

  std::vector<Value> arguments;
  arguments.reserve(4);
  const bool isUnused = &node == unused_;
  const bool isIterated = &node == iterated_;
  const Node& target = *node.a;
  const bool isMember = target.kind == Syntax::Member || target.kind == Syntax::Index;
  Value callee;
  Value self;
  if (isMember && target.c == nullptr && !(isFreeName(*target.a) && captured(pathOf(target)))) {
    const Reference method = referenceTo(target);
    self = method.object;
    if (self.isShaderValue() && target.kind == Syntax::Member) arguments.push_back(self);
    else callee = read(method);
  } else {
    callee = expression(target);
    if (isMember && target.c != nullptr) self = expression(*target.c);
  }
  // Lists stand for these iterators, which could tell if they were kept.
  if (!isIterated && self.is(Kind::List) &&
      (target.text == "keys" || target.text == "values" || target.text == "entries"))
    out.fail({"A kernel cannot keep an iterator. Write [...list.", target.text, "()]."});
  if (self.is(Kind::Namespace) && target.text.starts_with("from")) iterated_ = node.b;
  const bool isBuiltinMethod = !arguments.empty();
  const Node* rest = node.b;
  if (namesPlace(callee, node)) {
    arguments = placeOf(*rest);
    rest = rest->next;
  }
  addValues(arguments, rest);
  at(node);
  const auto site = std::bit_cast<uintptr_t>(&node);
  if (isBuiltinMethod) {
    const Value result = builtins.callMethod(target.text, arguments, site);
    if (isUnused && !std::ranges::contains(arguments, Kind::Closure, &Value::kind))
      out.fail({"Vectors and matrices never change, so this does nothing. Write v = v.",
                target.text, "(...)."});
    return result;
  }
  if (node.c != nullptr) return superCall(node, arguments);
  // As `call` would, with one frame less for each level of a recursion.
  if (callee.is(Kind::Closure) && !out.mistake) return inlineCall(callee, arguments, site, self);
  return call(callee.is(Kind::Maybe) ? present(callee) : callee, arguments, site, self);
}

} // namespace gridloom
