// Assignments, patterns, and the references that they read and write.
#include <algorithm>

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

bool hasNoEffect(const Node& node) {
  const Node* it = &node;
  for (; it->kind == Syntax::Member || (it->kind == Syntax::Binary && it->b->kind <= Syntax::Name);
       it = it->a) {
  }
  return it->kind <= Syntax::Name;
}

} // namespace

Value Elaborator::assignment(const Node& node) {
  if (isCoverageCounter(node.a)) return {};
  if (node.op == Operator::None &&
      (node.a->kind == Syntax::Array || node.a->kind == Syntax::Object)) {
    const Value value = expression(*node.b);
    bind(*node.a, value, BindMode::Assignment);
    return value;
  }

  const Reference target = referenceTo(*node.a);
  const auto store = [&](const Value& value) {
    write(target, value);
    return value;
  };
  if (node.op == Operator::None) return store(expression(*node.b));
  const Value old = read(target);
  if (shortCircuits(node.op)) {
    // After `v ??= 1` or `v ||= 1` it is not undefined, though the right side may see it so.
    const bool defines = (old.doubts != 0 || old.is(Kind::Maybe)) && node.a->kind == Syntax::Name &&
                         node.op != Operator::And;
    if (defines) store(flow.payloadOf(old));
    return shortCircuit(node.op, old, [&] {
      if (defines) store(old);
      return store(expression(*node.b));
    });
  }
  const Value amount = expression(*node.b);
  at(node);
  const Value updated = store(operate(node.op, old, amount));
  if (node.kind != Syntax::Postfix) return updated;
  const bool mayBeBool =
      old.is(Kind::Boolean) || old.type == kBool || (old.doubts & kMayBeBool) != 0;
  return mayBeBool ? numbers.unary(Operator::Add, old) : operand(old);
}

void Elaborator::bind(const Node& pattern, const Value& value, BindMode mode) {
  if (!descend(pattern)) return;
  if (pattern.kind == Syntax::Object) {
    bindFields(pattern, present(value), mode);
  } else if (pattern.kind == Syntax::Array) {
    bindItems(pattern, present(value), mode);
  } else if (mode != BindMode::Assignment && pattern.declaration != nullptr) {
    if (mode == BindMode::Declaration && value.is(Kind::Runtime))
      out.suggestName(value.id, pattern.text);
    if (value.is(Kind::Array)) arrays.suggestName(value, pattern.text);
    flow.assign(variableOf(*pattern.declaration), value);
  } else {
    write(referenceTo(pattern), value);
  }
  nesting.leave();
}

// A parameter, or an item of a pattern. JavaScript evaluates its target, its value and its default
// in that order.
void Elaborator::bindItem(const Node& item, FunctionRef<Value()> source, BindMode mode) {
  const bool hasDefault = item.kind == Syntax::Assign;
  const Reference target = referenceTo(hasDefault ? *item.a : item);
  Value value = source();
  at(item);
  if (hasDefault && (value.mayBeNothing() || value.is(Kind::Unusable) || value.doubts != 0))
    value = orElse(value, *item.b, false);
  if (target.node->kind == Syntax::Member || target.node->kind == Syntax::Index)
    write(target, value);
  else bind(*target.node, value, mode);
}

void Elaborator::bindItems(const Node& pattern, const Value& value, BindMode mode) {
  if (!value.is(Kind::List) && !value.isShaderValue() && !value.is(Kind::Array) &&
      !value.is(Kind::Shape) && !value.is(Kind::String))
    out.reject(value, "Only arrays, lists and vectors have elements");
  uint32_t index = 0;
  for (const Node* item = pattern.a; item != nullptr; item = item->next, ++index) {
    at(*item);
    const auto rest = [&] {
      std::vector<Value> all;
      addItems(all, value);
      return flow.list(std::span(all).subspan(std::min<size_t>(index, all.size())));
    };
    const auto next = [&] {
      const Value& items = flow.latest(value);
      return items.is(Kind::List) && index >= items.count
                 ? Value{}
                 : members.element(Value(items), Value::of(index));
    };
    if (item->kind == Syntax::Spread) bindItem(*item->a, rest, mode);
    else if (item->kind != Syntax::Hole) bindItem(*item, next, mode);
  }
}

void Elaborator::bindFields(const Node& pattern, const Value& value, BindMode mode) {
  if (value.is(Kind::Undefined) || value.is(Kind::Unusable))
    out.reject(value, "Only an object can be taken apart here");
  std::vector<std::string_view> taken;
  for (const Node* item = pattern.a; item != nullptr; item = item->next) {
    at(*item);
    if (item->kind != Syntax::Spread) {
      const std::string_view key =
          item->b != nullptr ? objects.keyOf(expression(*item->b)) : item->text;
      // A flag that is misspelt would otherwise be false.
      if (value.sameAs(signature_) && item->a->kind != Syntax::Assign &&
          flow.fieldOf(value, key) == kNoId)
        out.fail({arrays.noField(value, key)});
      bindItem(*item->a, [&] { return member(flow.latest(value), key); }, mode);
      taken.push_back(key);
      continue;
    }
    if (!value.is(Kind::Object)) out.reject(value, "Only an object has a rest");
    if (out.mistake) return;
    std::vector<std::string_view> names = objects.keysOf(value);
    std::erase_if(names, [&](std::string_view it) { return std::ranges::contains(taken, it); });
    std::vector<Value> values;
    values.reserve(names.size());
    for (const std::string_view key : names) values.push_back(member(value, key));
    Value rest = flow.object(names, values);
    rest.doubts = value.doubts & kMayBeReordered;
    bind(*item->a, rest, mode);
  }
}

Elaborator::Reference Elaborator::referenceTo(const Node& node) {
  Reference reference{&node};
  if (node.kind != Syntax::Member && node.kind != Syntax::Index) return reference;
  if (node.a->kind == Syntax::Index ||
      (node.a->kind == Syntax::Member && !isFreeName(*node.a->a) && node.a->c == nullptr)) {
    if (!descend(*node.a)) return reference;
    const Reference outer = referenceTo(*node.a);
    reference.object = read(outer);
    reference.root = outer.object.is(Kind::Array) ? outer.object : outer.root;
    nesting.leave();
  } else {
    reference.object = expression(*node.a);
  }
  if (node.c != nullptr) reference.object = expression(*node.c); // `super.a = b` sets it on `this`.
  if (node.kind == Syntax::Index) reference.key = expression(*node.b);
  if (reference.object.mayBeNothing()) at(node);
  if (node.kind == Syntax::Index && node.b->kind == Syntax::Sequence && hasNoEffect(*node.b->a))
    out.fail({"JavaScript takes only the last of these indices. Write x.get(i, j), or x.set(i, j, "
              "value)."});
  reference.object = present(reference.object);
  if (const Value key = reference.key; key.is(Kind::Maybe))
    reference.key = flow.choose(
        flow.isNothing(key), [] { return Value::of(-1); }, [&] { return flow.payloadOf(key); });
  if (node.kind == Syntax::Member) reference.key = {.kind = Kind::String, .node = &node};
  return reference;
}

Value Elaborator::member(const Value& object, std::string_view key) {
  return object.is(Kind::Namespace) ? builtins.member(object, key)
                                    : members.member(Value(object), key);
}

Value Elaborator::read(const Reference& reference) {
  if (reference.node->kind != Syntax::Member && reference.node->kind != Syntax::Index)
    return expression(*reference.node);
  at(*reference.node);
  if (reference.key.is(Kind::String)) return member(reference.object, reference.key.node->text);
  return members.element(reference.object, reference.key);
}

void Elaborator::write(const Reference& reference, const Value& value) {
  const Node& node = *reference.node;
  at(node);
  if (out.mistake || (reference.root.is(Kind::Array) && !arrays.isWritable(reference.root))) return;
  const Value object = flow.latest(reference.object);
  if (reference.key.is(Kind::String)) {
    members.setMember(object, out.key(reference.key),
                      reference.root.is(Kind::Array) ? operand(value) : value);
  } else if (node.kind == Syntax::Index) {
    members.setElement(object, reference.key, object.is(Kind::Array) ? operand(value) : value);
  } else if (node.kind != Syntax::Name) {
    out.fail({"This cannot be assigned to. Assign to a variable or an array element."});
  } else if (node.declaration == nullptr) {
    out.fail({"'", node.text,
              "' is not a variable of the kernel, which cannot change those around it. Declare it "
              "with let."});
  } else if (node.declaration->kind == Declaration::Kind::Const ||
             node.declaration->scope == nullptr) {
    out.fail({"'", node.text, "' is a constant. Declare it with let."});
  } else if (const Variable variable = variableOf(*node.declaration);
             flow[variable].is(Value::Reason::Undeclared)) {
    out.reject(flow[variable], {});
  } else if (flow[variable].is(Kind::Array) && (value.isNumeric() || value.hasLanes()) &&
             arrays.isUntouchedOutput(flow[variable])) {
    out.fail({"'", node.text,
              "' is an array, and this would store nothing in it. Assign to an element, as in ",
              node.text, "[g.id] = value."});
  } else {
    flow.assign(variable, value);
  }
}

} // namespace gridloom
