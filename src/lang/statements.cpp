#include <bit>

#include "lang/elaborator.h"
#include "support/integers.h"

namespace gridloom {

using Kind = Value::Kind;

namespace {

// The `list` of `for (...; _i < list.length; ...)`, which is how ES5 spells for...of. A loop over
// `arguments` counts too: it may be filling a list, and only a constant index shows that as a
// mistake. A loop with a `let` is not ES5, and has a new variable in each round.
const Node* walkedBy(const Node& loop) {
  const Node* test = loop.kind == Syntax::For && loop.declarations == nullptr ? loop.b : nullptr;
  if (test == nullptr || test->op != Operator::Lt || test->b->kind != Syntax::Member ||
      test->b->text != "length")
    return nullptr;
  const Node* list = test->b->a;
  const bool isGenerated = test->a->text.starts_with('_') || list->text == "arguments";
  return isGenerated && list->declaration != nullptr ? list : nullptr;
}

} // namespace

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
        numbers.truth(expression(*node.a)), [&] { statement(*node.b); },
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

// A run-time loop that `break` leaves.
void Elaborator::repeat(const Node& loop, std::string_view label, std::vector<Variable> carried,
                        FunctionRef<void(Flow::JumpTarget)> iteration) {
  for (const Node* name = loop.assigned; name != loop.assignedEnd; name = name->assigned) {
    flow.spend(1);
    const Variable variable = name->declaration != nullptr ? variableOf(*name->declaration) : kNoId;
    if (variable != kNoId) carried.push_back(variable);
  }
  at(loop);
  flow.loop(mixHash(current_.site, std::bit_cast<uintptr_t>(&loop)), carried,
            [&](Flow::JumpTarget target) {
              exits_.push_back({label, target, false, false});
              iteration(target);
              exits_.pop_back();
            });
}

// The body of a loop, which `continue` leaves.
void Elaborator::iterate(const Node& loop, std::string_view label) {
  if (flow.isReachable()) exitable({label, 0, true, false}, [&] { statement(*loop.d); });
}

void Elaborator::leaveUnless(const Value& condition, Flow::JumpTarget target) {
  flow.branch(numbers.truth(condition), [] {}, [&] { flow.leave(target); });
}

void Elaborator::forLoop(const Node& loop, std::string_view label) {
  if (loop.a != nullptr) statement(*loop.a);
  const auto iteration = [&](Flow::JumpTarget target) {
    const bool testsFirst = loop.kind == Syntax::For;
    if (testsFirst && loop.b != nullptr) leaveUnless(expression(*loop.b), target);
    iterate(loop, label);
    if (!flow.isReachable()) return;
    if (loop.c != nullptr) expression(*loop.c);
    if (!testsFirst) leaveUnless(expression(*loop.b), target);
  };
  const Node* walked = walkedBy(loop);
  const Value items = walked != nullptr ? expression(*walked) : Value{};
  if (!items.is(Kind::List)) {
    repeat(loop, label, {}, iteration);
    return;
  }
  // It is unrolled like the for...of that it was. If the body moves the index, a loop does the
  // rest.
  exitable({label, 0, false, false}, [&] {
    const Flow::JumpTarget target = exits_.back().target;
    const uint64_t site = current_.site;
    for (uint32_t i = 0; i < items.count && flow.isReachable(); ++i) {
      current_.site = mixHash(site, i);
      iteration(target);
    }
    current_.site = site;
    if (flow.isReachable()) leaveUnless(expression(*loop.b), target);
    if (flow.isReachable()) repeat(loop, label, {}, iteration);
  });
}

// A list is unrolled, so its items may be anything. An array is walked at run time.
void Elaborator::forOf(const Node& loop, std::string_view label) {
  const Value items = expression(*loop.b);
  const BindMode mode = loop.declarations != nullptr ? BindMode::Declaration : BindMode::Assignment;
  const auto visit = [&](const Value& index) {
    if (!flow.isReachable()) return;
    inScope(loop, [&] {
      bind(*loop.a, members.element(items, index), mode);
      iterate(loop, label);
    });
  };
  if (items.is(Kind::List)) {
    exitable({label, 0, false, false}, [&] {
      const uint64_t site = current_.site;
      for (uint32_t i = 0; i < items.count; ++i) {
        current_.site = mixHash(site, i);
        visit(Value::of(i));
      }
      current_.site = site;
    });
  } else if (items.is(Kind::Array)) {
    const Variable index = flow.declare("index", Value::of(0));
    repeat(loop, label, {index}, [&](Flow::JumpTarget target) {
      const Value now = flow[index];
      leaveUnless(numbers.binary(Operator::Lt, now, member(items, "length")), target);
      visit(now);
      if (flow.isReachable()) flow.assign(index, numbers.binary(Operator::Add, now, Value::of(1)));
    });
  } else {
    out.reject(items, "for...of needs an array or a list");
  }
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
    const auto test = [&] {
      const Value label = expression(*clause->a);
      return label.sameAs({}) && value.doubts != 0 ? numbers.isUndefined(value)
                                                   : operate(Operator::Eq, value, label);
    };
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
