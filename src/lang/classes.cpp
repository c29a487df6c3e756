// Classes and `new`. As in JavaScript, a class is a function with a prototype.
#include <bit>

#include "lang/elaborator.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// Private methods count too, since a captured prototype does not show them.
bool isOfInstance(const Node& member) {
  return !member.isStatic && (member.role == Node::Role::Field || member.text.starts_with('#'));
}

} // namespace

Value Elaborator::classExpression(const Node& node) {
  Value type;
  inScope(node, [&] {
    const Value parent = node.a != nullptr ? expression(*node.a) : Value{};
    if (node.a != nullptr && (!parent.is(Kind::Closure) || parent.count == 0))
      out.reject(parent, "A class can extend only another class");
    if (out.mistake) return;
    const bool extends = node.a != nullptr;
    const Value prototype = objects.make(extends ? member(parent, "prototype") : Value{});
    type = Value::closure(&node, current_.frame, ++closures_);
    type.count = objects.make(extends ? flow.objectAt(parent.count) : Value{}).id;
    objects.define(type, "prototype", prototype);
    objects.define(prototype, "constructor", type);
    flow.initialise(variableOf(*node.declarations), type);
    flow.initialise(variableOf(*node.lastDeclaration), parent);
    for (const bool isField : {false, true})
      for (const Node* it = node.b; it != nullptr; it = it->next) {
        if (isOfInstance(*it) || (it->role == Node::Role::Field) != isField) continue;
        const Value function = closureOf(*it->a, 0);
        objects.define(it->isStatic ? type : prototype, it->text,
                       isField ? call(function, {}, out.site(), type) : function, it->role);
      }
  });
  return type;
}

Value Elaborator::construction(const Node& node) {
  const Value type = expression(*node.a);
  std::vector<Value> arguments;
  addValues(arguments, node.b);
  at(node);
  if (type.is(Kind::Namespace) && type.id == std::to_underlying(Namespace::Array))
    return members.makeList(type, arguments);
  if (!type.is(Kind::Closure)) return out.reject(type, "new needs a class or a typed array");
  const Value self = objects.make(objects.get(type, "prototype", type).value_or(Value{}));
  const Value returned = construct(type, arguments, std::bit_cast<uintptr_t>(&node), self);
  if (returned.is(Kind::Maybe) || returned.is(Kind::Unusable))
    return out.fail({"This constructor returns an object on some paths only. Return none."});
  return returned.kind >= Kind::Array || returned.hasLanes() ? returned : flow.latest(self);
}

// Gives what the constructor returns.
Value Elaborator::construct(const Value& type, Arguments arguments, uint64_t site,
                            const Value& self) {
  const Node* node = type.is(Kind::Closure) ? parsed(type) : nullptr;
  if (node == nullptr) return out.reject(type, "A class can extend only another class");
  if (node->kind != Syntax::Class) return call(type, arguments, site, self);
  if (!nesting.enter()) return {};
  Value returned;
  if (node->d == nullptr) initialise(type, self);
  constructing_.push_back(type);
  if (node->c != nullptr) {
    returned = call(Value::closure(node->c, type.id), arguments, site, self);
  } else if (node->d != nullptr) {
    const Variable outer = std::exchange(current_.frame, type.id);
    const Value parent = name(*node->d);
    current_.frame = outer;
    returned = construct(parent, arguments, site, self);
    initialise(type, self);
  }
  constructing_.pop_back();
  nesting.leave();
  return returned;
}

// Gives a new object the fields that its class declares.
void Elaborator::initialise(const Value& type, const Value& self) {
  for (const Node* it = parsed(type)->b; it != nullptr; it = it->next) {
    if (!isOfInstance(*it)) continue;
    const Value function = Value::closure(it->a, type.id);
    if (const Value own = flow.latest(self);
        it->text.starts_with('#') && it->role != Node::Role::Getter &&
        it->role != Node::Role::Setter && own.is(Kind::Object) &&
        flow.fieldOf(own, it->text) != kNoId)
      out.fail({"This class and its parent both have '", it->text, "'. Rename one."});
    objects.define(self, it->text,
                   it->role == Node::Role::Field ? call(function, {}, out.site(), self) : function,
                   it->role);
  }
}

Value Elaborator::superCall(const Node& node, Arguments arguments) {
  if (constructing_.empty()) return out.fail({"Only a constructor can call super(). Remove it."});
  const Value type = constructing_.back();
  const Value self = expression(*node.c);
  const Value returned =
      construct(expression(*node.a), arguments, std::bit_cast<uintptr_t>(&node), self);
  if (returned.kind >= Kind::Array && !flow.latest(returned).sameAs(flow.latest(self)))
    return out.fail({"The parent's constructor returns another object. Return none."});
  initialise(type, self);
  return self;
}

Value Elaborator::superMember(const Node& node) {
  const Value parent = expression(*node.a);
  const Value self = expression(*node.c);
  at(node);
  const Value home = self.is(Kind::Closure) ? parent : member(parent, "prototype");
  const std::optional<Value> value = objects.get(home, node.text, self);
  return value ? *value : member(home, node.text);
}

} // namespace gridloom
