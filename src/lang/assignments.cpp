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

// Every object has these from Object.prototype, so they are never undefined.
bool isInherited(std::string_view key) {
  static constexpr std::string_view kNames =
      " constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString "
      "valueOf __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ ";
  return kNames.contains(concat({" ", key, " "}));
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

void Elaborator::bind(const Node& pattern, const Value& value, BindMode mode) {
  if (!descend(pattern)) return;
  if (pattern.kind == Syntax::Object) {
    bindFields(pattern, value, mode);
  } else if (pattern.kind == Syntax::Array) {
    if (!value.is(Kind::List) && !value.hasLanes() && !value.is(Kind::Array) &&
        !value.is(Kind::Shape))
      members.element(value, {}); // Refuses it.
    uint32_t index = 0;
    const uint32_t count = value.hasLanes() ? value.type.lanes : value.count;
    for (const Node* item = pattern.a; item != nullptr; item = item->next, ++index) {
      at(*item);
      if (item->kind == Syntax::Spread) {
        if (!value.hasLanes() && !value.is(Kind::List))
          out.reject(value, "Only a list or a vector has a rest");
        const auto gatherRest = [&] {
          std::vector<Value> rest;
          while (index < count && !out.mistake)
            rest.push_back(members.element(value, Value::of(index++)));
          return flow.list(rest);
        };
        bindItem(*item->a, gatherRest, mode);
      } else if (item->kind != Syntax::Hole) {
        const bool isAbsent = value.is(Kind::List) && index >= count;
        bindItem(
            *item, [&] { return isAbsent ? Value{} : members.element(value, Value::of(index)); },
            mode);
      }
    }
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
  // Null takes no default, and the normaliser's Hole is undefined again.
  if (hasDefault && item.b->kind != Syntax::Hole &&
      (value.sameAs({}) || value.is(Kind::Unusable) || (value.doubts & kMayBeUndefined) != 0))
    value = orElse(value, *item.b);
  if (target.node->kind == Syntax::Member || target.node->kind == Syntax::Index)
    write(target, value);
  else bind(*target.node, value, mode);
}

void Elaborator::bindFields(const Node& pattern, const Value& value, BindMode mode) {
  if (value.is(Kind::Undefined) || value.is(Kind::Unusable))
    out.reject(value, "Only an object can be taken apart here");
  std::vector<std::string_view> taken;
  for (const Node* item = pattern.a; item != nullptr; item = item->next) {
    at(*item);
    if (item->kind != Syntax::Spread) {
      const bool isAbsent = item->a->kind == Syntax::Assign && value.is(Kind::Object) &&
                            flow.fieldOf(value, item->text) == kNoId && !isInherited(item->text);
      bindItem(*item->a, [&] { return isAbsent ? Value{} : member(value, item->text); }, mode);
      taken.push_back(item->text);
      continue;
    }
    if (!value.is(Kind::Object)) out.reject(value, "Only an object has a rest");
    std::vector<std::string_view> names;
    std::vector<Value> values;
    for (Variable field = value.id; field < value.id + value.count && !out.mistake; ++field) {
      if (std::ranges::contains(taken, flow.nameOf(field))) continue;
      names.push_back(flow.nameOf(field));
      values.push_back(arrays.readField(value, field));
    }
    bind(*item->a, flow.object(names, values), mode);
  }
}

Elaborator::Reference Elaborator::referenceTo(const Node& node) {
  Reference reference{&node};
  if (node.kind != Syntax::Member && node.kind != Syntax::Index) return reference;
  if (node.a->kind == Syntax::Index ||
      (node.a->kind == Syntax::Member && !isFreeName(*node.a->a))) {
    if (!descend(*node.a)) return reference;
    const Reference outer = referenceTo(*node.a);
    reference.object = read(outer);
    reference.root = outer.object.is(Kind::Array) ? outer.object : outer.root;
    nesting.leave();
  } else {
    reference.object = expression(*node.a);
  }
  if (node.kind == Syntax::Index) reference.key = expression(*node.b);
  if (node.kind == Syntax::Member) reference.key = {.kind = Kind::String, .node = &node};
  return reference;
}

Value Elaborator::member(const Value& object, std::string_view key) {
  return object.is(Kind::Namespace) ? builtins_.member(object, key) : members.member(object, key);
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
  if (reference.key.is(Kind::String)) {
    members.setMember(reference.object, reference.key.node->text, value);
  } else if (node.kind == Syntax::Index) {
    members.setElement(reference.object, reference.key, value);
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
