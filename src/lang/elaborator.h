// The walk over the syntax tree. Its parts are in elaborate.cpp (entry, names and calls),
// expressions.cpp, statements.cpp, members.cpp and intrinsics.cpp.
#pragma once

#include <span>
#include <vector>

#include "lang/elaborate.h"
#include "lang/flow.h"
#include "lang/numbers.h"

namespace gridloom {

class Elaborator {
public:
  using Arguments = std::span<const Value>;
  using Variable = Flow::Variable;

  explicit Elaborator(Layout layout);

  Result<Function> kernel(const Kernel& kernel);
  Result<Function> fragment(const Node& function, std::span<const Type> operands, Type result);

  // What intrinsics work with.
  Emitter out;
  Numbers numbers;
  Flow flow;

  // `site` tells this call from other calls of the same function.
  Value call(const Value& callee, Arguments arguments, uint64_t site);
  Value list(Arguments items, bool isFrozen = false);
  std::vector<Value> itemsOf(const Value& list) const;
  Value lane(const Value& vector, uint32_t index);

private:
  enum class Binding : uint8_t { Assignment, Parameter, Declaration };
  // Something that can be assigned to.
  struct Place {
    const Node* node;
    Value object = {};
    Value key = {};
  };
  // Where `break` or `continue` can go.
  struct Exit {
    std::string_view label;
    Flow::Target target;
    bool isContinue;
    bool needsLabel;
  };
  // The state of the function that is being inlined.
  struct Activation {
    Variable frame = kNoId;
    Variable result = kNoId; // None in the kernel's own body.
    Flow::Target target = 0;
    size_t firstExit = 0;
    uint64_t site = 0;
  };
  struct RuleCaller {
    Elaborator* self;
    Value operator()(std::string_view name, Arguments arguments) const;
  };

  // elaborate.cpp
  Result<Function> finish();
  Value constant(const Constant& constant, const std::vector<Value>& earlier);
  Value parameter(const Parameter& parameter, uint16_t index);
  Value object(std::span<const std::string_view> names, Arguments values, bool isFrozen);
  void at(const Node& node);
  bool descend(const Node& node);
  void inScope(const Node& scope, Flow::Code code);
  Variable variableOf(const Declaration& declaration) const;
  Value name(const Node& node);
  std::optional<Value> captured(std::string_view path) const;
  Value inlineCall(const Value& closure, Arguments arguments, uint64_t site, bool isKernel = false);

  // expressions.cpp
  Value expression(const Node& node);
  Value evaluate(const Node& node);
  Value literal(const Node& node);
  Value binary(const Node& node);
  Value choose(const Value& condition, FunctionRef<Value()> ifTrue, FunctionRef<Value()> ifFalse);
  Value shortCircuit(Operator op, const Value& left, FunctionRef<Value()> right);
  Value callExpression(const Node& node);
  Value assignment(const Node& node);
  void bind(const Node& pattern, const Value& value, Binding binding);
  Place place(const Node& node);
  Value read(const Place& place);
  void write(const Place& place, const Value& value);

  // statements.cpp
  void statements(const Node* first);
  void statement(const Node& node, std::string_view label = {});
  void exitable(Exit exit, Flow::Code code);
  void repeat(const Node& loop, std::string_view label, std::vector<Variable> carried,
              FunctionRef<void(Flow::Target)> iteration);
  void iterate(const Node& loop, std::string_view label);
  void leaveUnless(const Value& condition, Flow::Target target);
  void forLoop(const Node& loop, std::string_view label);
  void forOf(const Node& loop, std::string_view label);
  void switchCases(const Node& node, const Value& value);
  void jump(const Node& node);
  void returnFrom(const Value& value);

  // members.cpp
  Value member(const Value& object, std::string_view key);
  Value element(const Value& object, const Value& index);
  Value pick(Arguments items, const Value& index);
  Value table(Arguments items, Form form, const Value& index);
  void setMember(const Value& object, std::string_view key, const Value& value);
  void setElement(const Value& object, const Value& index, const Value& value);
  void setItem(Variable item, const Value& value);
  Variable fieldOf(const Value& object, std::string_view key) const;

  // intrinsics.cpp
  Value builtin(Namespace space, std::string_view key);
  Value position(Position position);
  Value callBuiltin(const Value& callee, Arguments arguments, uint64_t site);
  Value method(std::string_view name, Arguments arguments);

  Layout layout_;
  RuleCaller ruleCaller_{this};
  Activation current_;
  std::vector<Exit> exits_;
  int depth_ = 0;
  int rulesRunning_ = 0; // While above 0, positions stay at the user's code.
};

inline Value namespaceValue(Namespace space) {
  return Value::of(Value::Kind::Namespace, std::to_underlying(space));
}

} // namespace gridloom
