// Nothing in a kernel catches, so a throw traps and ends its thread.
#include <algorithm>

#include "lang/elaborator.h"

namespace gridloom {

using Kind = Value::Kind;

// Only the message is needed of what is thrown, so it may use what a kernel cannot.
void Elaborator::throwStatement(const Node& node) {
  const Node* thrown = node.a;
  std::string message;
  if ((thrown->kind == Syntax::New || thrown->kind == Syntax::Call) &&
      thrown->a->kind == Syntax::Name &&
      (thrown->kind == Syntax::New || thrown->a->text.ends_with("Error"))) {
    message = concat({thrown->a->text, ": "});
    thrown = thrown->b;
  }
  const Flow::Checkpoint start = flow.checkpoint();
  const Hints hints = out.nextHints;
  flow.run([&] {
    if (thrown == nullptr) return;
    Value value = expression(*thrown);
    if (value.is(Kind::Object)) value = objects.get(value, "message", value).value_or(value);
    const std::string text = log.preview(value);
    // Failing that, the start of a template.
    while (thrown->kind == Syntax::Binary) thrown = thrown->a;
    if (!out.mistake) message += text;
    else if (thrown->kind == Syntax::String) append(message, {thrown->text, "..."});
  });
  flow.restore(start);
  out.nextHints = hints;
  at(node);
  throwError(message);
}

void Elaborator::trap(const std::string& message) {
  if (kernel_ == nullptr) out.fail({message});
  if (out.mistake) return;
  lastThrown_.emplace(std::string(code::kThrown), message, out.at);
  arrays.trap(kernel_->addTrap(*lastThrown_));
}

void Elaborator::throwError(const std::string& message) {
  trap(message);
  if (!out.mistake) flow.endThread(true);
}

void Elaborator::refuseIfAllThrow() {
  const std::vector<Instr>& code = out.function.code;
  const auto isEnd = [](const Instr& it) { return it.op == Op::Return; };
  if (out.mistake || flow.isReachable() || !lastThrown_ ||
      std::ranges::count_if(code, isEnd) != 1 || code.back().imm == 0 || !isEnd(code.back()))
    return;
  out.mistake = Failure(*lastThrown_);
}

// For what JavaScript throws on if it is null or undefined, such as taking a property.
Value Elaborator::present(const Value& value) {
  if (value.is(Kind::Undefined) && flow.isInLoop() && !out.mistake) {
    flow.suspect(value, "An object is needed");
    flow.endThread(true);
    flow.abandon();
  }
  if (!value.is(Kind::Maybe)) return flow.latest(value);
  flow.branch(
      flow.isNothing(value),
      [&] { throwError("TypeError: this is null or undefined. Test it first, or write ?. here."); },
      [] {});
  if (!flow.isReachable()) flow.abandon();
  return flow.payloadOf(value);
}

} // namespace gridloom
