#include "lang/normalise.h"

#include <utility>

namespace gridloom {
namespace {

bool isVariable(const Node& node) {
  return node.kind == Syntax::Name && node.declaration != nullptr;
}

bool setsVariable(const Node& node) {
  return (node.kind == Syntax::Bind || node.kind == Syntax::Assign) && node.b != nullptr &&
         isVariable(*node.a);
}

Node& lastOf(Node& node) {
  if (node.kind != Syntax::Sequence) return node;
  Node* last = node.a;
  while (last->next != nullptr) last = last->next;
  return *last;
}

void become(Node& node, Syntax kind, Node* a = nullptr, Node* b = nullptr) {
  node = {.kind = kind, .text = node.text, .a = a, .b = b, .next = node.next};
}

// `v || (v = e)` is how older targets spell `v ||= e`, after which `v` is known to be defined.
void orAssignment(Node& node) {
  const Node& right = *node.b;
  if (!isVariable(*node.a) || !setsVariable(right) || right.op != Operator::None ||
      right.a->declaration != node.a->declaration)
    return;
  node.kind = Syntax::Assign;
  node.b = right.b;
}

class Normaliser {
public:
  explicit Normaliser(Ast& ast) : ast_(ast) {}

  void run() {
    const size_t count = ast_.size();
    for (size_t i = 0; i < count; ++i)
      if (Node& node = ast_[i]; setsVariable(node)) {
        Declaration& variable = *node.a->declaration;
        variable.binding = variable.writes++ == 0 && node.kind == Syntax::Bind ? &node : nullptr;
      }
    for (size_t i = 0; i < count; ++i) noteTests(ast_[i]);
    for (size_t i = 0; i < count; ++i) {
      Node& node = ast_[i];
      if (node.kind == Syntax::Return && node.parentScope->kind == Syntax::Block) leaveBody(node);
      if (node.kind == Syntax::Member && node.text == "prototype" && isVariable(*node.a) &&
          node.a->declaration->function != nullptr)
        node.a->declaration->function->hasPrototype = true;
      if (node.kind == Syntax::Binary && node.op == Operator::Or) orAssignment(node);
    }
  }

private:
  Node* make(Syntax kind, const Node& at, Node* a = nullptr, Node* b = nullptr) {
    Node& made = ast_.newNode();
    made = {.kind = kind, .text = at.text, .a = a, .b = b};
    return &made;
  }

  void noteTests(Node& node) {
    if (node.op == Operator::Eq && node.b->kind == Syntax::String) {
      if (inlinedBody(*node.a) != nullptr) encodeState(*node.b);
      Node* body = node.a->op == Operator::TypeOf && node.b->text == "object"
                       ? inlinedBody(*node.a->a)
                       : nullptr;
      if (body == nullptr) return;
      body->hasReturn = true;
      become(*node.a, Syntax::Number);
      become(node, Syntax::Number);
    }
    if (node.kind == Syntax::Switch)
      for (const Node* clause = node.b; clause != nullptr; clause = clause->next)
        if (clause->a != nullptr && clause->a->kind == Syntax::String &&
            inlinedBody(*node.a) != nullptr)
          encodeState(*clause->a);
  }

  // Loop bodies
  //
  // Where a closure sees a loop's variable, ES5 output moves the body into a function:
  //
  //     var _loop = function (i) { ... return "break"; ... return { value: v }; ... };
  //     for (...) { var state = _loop(i); if (typeof state === "object") return state.value; ... }
  //
  // Strings and objects cannot depend on a run-time branch. So the body moves back, where it can
  // return by itself, and the strings become numbers.

  // The body whose outcome `state` holds, if it is such a variable.
  Node* inlinedBody(const Node& state) {
    Node* binding = isVariable(state) ? state.declaration->binding : nullptr;
    if (binding != nullptr && binding->kind == Syntax::Labelled) return binding->a;
    if (binding == nullptr || binding->b->kind != Syntax::Call) return nullptr;
    const Node& callee = *binding->b->a;
    if (!isVariable(callee) || !callee.text.starts_with("_loop") || callee.declaration->uses != 2)
      return nullptr;
    Node* definition = callee.declaration->binding;
    Node* body = definition != nullptr ? definition->b : nullptr;
    if (body == nullptr || body->kind != Syntax::Function || body->text != "function" ||
        isInside(callee.parentScope, body) || !isInside(callee.parentScope, body->parentScope))
      return nullptr;

    // The parameters and arguments become the items of two lists, one bound to the other.
    Node* parameters = make(Syntax::Bind, callee, make(Syntax::Array, callee, body->a),
                            make(Syntax::Array, callee, binding->b->b));
    body->kind = Syntax::Block;
    body->hasReturn = false;
    body->text = callee.text;
    body->c = binding->a;
    body->a = make(Syntax::Bind, callee, binding->a, make(Syntax::Number, callee));
    body->a->next = parameters;
    parameters->next = body->b;
    definition->b = make(Syntax::Hole, callee);
    binding->text = callee.text;
    become(*binding, Syntax::Labelled, body);
    return body;
  }

  static bool isInside(const Node* scope, const Node* outer) {
    while (scope != nullptr && scope != outer) scope = scope->parentScope;
    return scope != nullptr;
  }

  // A return from an inlined body, whose `c` is the state. With `hasReturn` the loop tests for an
  // object.
  void leaveBody(Node& exit) {
    const Node& body = *exit.parentScope;
    Node* value = exit.a != nullptr ? exit.a : make(Syntax::Number, exit);
    Node& outcome = lastOf(*value);
    if (body.hasReturn && outcome.kind == Syntax::Object && outcome.a != nullptr &&
        outcome.a->kind == Syntax::Property) {
      become(outcome, Syntax::Sequence, outcome.a->a);
      return;
    }
    if (outcome.kind == Syntax::String) encodeState(outcome);
    // The plus refuses an outcome that is no number, which would silently match no state.
    Node* state = make(Syntax::Unary, exit, value);
    state->op = Operator::Add;
    become(exit, Syntax::Block, make(Syntax::Bind, exit, body.c, state));
    exit.a->next = make(Syntax::Break, exit, make(Syntax::String, body));
  }

  static void encodeState(Node& text) {
    text.kind = Syntax::Number;
    text.number = static_cast<int32_t>(std::hash<std::string_view>{}(text.text) | 1);
  }

  Ast& ast_;
};

} // namespace

void normalise(Ast& ast) { Normaliser(ast).run(); }

} // namespace gridloom
