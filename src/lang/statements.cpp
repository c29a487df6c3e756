#include "lang/elaborator.h"

namespace gridloom {

using Kind = Value::Kind;

void Elaborator::statements(const Node* first) {
  for (const Node* node = first; node != nullptr && flow.isReachable(); node = node->next)
    statement(*node);
}

void Elaborator::statement(const Node& node, std::string_view label) {
  if (!descend(node)) return;
  switch (node.kind) {
  case Syntax::Block: inScope(node, [&] { statements(node.a); }); break;
  case Syntax::Bind: {
    // `var a;` leaves `a` as it is.
    const bool isVar =
        node.a->declaration != nullptr && node.a->declaration->kind == Declaration::Kind::Var;
    if (node.b == nullptr && isVar) break;
    bind(*node.a, node.b != nullptr ? expression(*node.b) : Value{}, BindMode::Declaration);
    break;
  }
  case Syntax::If:
    flow.branch(
        condition(*node.a), [&] { statement(*node.b); },
        [&] {
          if (node.c != nullptr) statement(*node.c);
        });
    break;
  case Syntax::For:
  case Syntax::DoWhile: inScope(node, [&] { forLoop(node, label); }); break;
  case Syntax::ForOf: inScope(node, [&] { forOf(node, label); }); break;
  case Syntax::Switch: {
    const Value value = expression(*node.a);
    inScope(node, [&] { exitable({{}, 0, false, false}, [&] { switchCases(node, value); }); });
    break;
  }
  case Syntax::Labelled:
    exitable({node.text, 0, false, true}, [&] { statement(*node.a, node.text); });
    break;
  case Syntax::Break:
  case Syntax::Continue: jump(node); break;
  case Syntax::Return: returnFrom(node.a != nullptr ? expression(*node.a) : Value{}); break;
  case Syntax::Throw: throwStatement(node); break;
  default: (this->*evaluatorOf(node))(*(unused_ = &node));
  }
  nesting.leave();
}

// Runs `code` in a block that `exit` leaves.
void Elaborator::exitable(Exit exit, Flow::Code code) {
  flow.block([&](Flow::JumpTarget target) {
    exit.target = target;
    exits_.push_back(exit);
    code();
    exits_.pop_back();
  });
}

// Each run of cases that fall through into one another is an `if` of its own, one after the other,
// so that a long switch does not nest.
void Elaborator::switchCases(const Node& node, const Value& value) {
  const auto either = [&](const Value& a, const Value& b) {
    return shortCircuit(Operator::Or, a, [&] { return b; });
  };
  std::vector<Value> matches;
  Value anyMatches = Value::boolean(false);
  bool hasDefault = false;
  for (const Node* clause = node.b; clause != nullptr; clause = clause->next) {
    hasDefault |= clause->a == nullptr;
    // As in JavaScript, a case is evaluated only if none before it has matched.
    const auto test = [&] { return equal(value, expression(*clause->a), false); };
    const auto no = [] { return Value::boolean(false); };
    if (clause->a == nullptr) matches.push_back(no());
    else
      matches.push_back(clause->a->kind == Syntax::Number ? test()
                                                          : flow.choose(anyMatches, no, test));
    anyMatches = either(anyMatches, matches.back());
  }

  Value enters = Value::boolean(false);
  size_t i = 0;
  for (const Node* clause = node.b; clause != nullptr && flow.isReachable();
       clause = clause->next) {
    const Value& match = matches[i++];
    enters =
        either(enters, clause->a != nullptr ? match : numbers.unary(Operator::Not, anyMatches));
    if (hasDefault && clause->next == nullptr) enters = Value::boolean(true);
    if (clause->b == nullptr) continue;
    bool fallsThrough = false;
    const auto body = [&] {
      statements(clause->b);
      fallsThrough = flow.isReachable();
    };
    flow.branch(enters, body, [] {});
    if (!fallsThrough) enters = Value::boolean(false);
  }
}

void Elaborator::jump(const Node& node) {
  const bool isContinue = node.kind == Syntax::Continue;
  const Exit* loopBody = nullptr; // The outermost one so far.
  for (size_t i = exits_.size(); i-- > current_.firstExit;) {
    const Exit& exit = exits_[i];
    if (exit.isContinue) loopBody = &exit;
    if (node.a != nullptr ? !exit.needsLabel || exit.label != node.a->text
                          : exit.needsLabel || exit.isContinue != isContinue)
      continue;
    if (isContinue && loopBody == nullptr) break;
    flow.leave(isContinue ? loopBody->target : exit.target);
    return;
  }
  out.fail({"There is no loop here to ", node.text, ". To leave a function early, write return."});
}

void Elaborator::returnFrom(const Value& value) {
  if (current_.result == kNoId) {
    flow.endThread();
    return;
  }
  flow.assign(current_.result, value);
  flow.leave(current_.target);
}

} // namespace gridloom
