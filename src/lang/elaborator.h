// The walk over the syntax tree. Its parts are in elaborate.cpp (entry, names and calls),
// expressions.cpp, statements.cpp, members.cpp, intrinsics.cpp, and a file for each of vectors,
// arrays, matrices and the console.
#pragma once

#include <span>
#include <vector>

#include "lang/elaborate.h"
#include "lang/flow.h"
#include "lang/numbers.h"
#include "support/stack.h"

namespace gridloom {

class Elaborator {
public:
  using Arguments = std::span<const Value>;
  using Variable = Flow::Variable;

  explicit Elaborator(ElaborateOptions options);

  Result<Elaborated> kernel(const Kernel& kernel);
  Result<Returned> result(const Kernel& kernel);
  Result<Function> fragment(const Node& function, const Overload& overload);

  // What intrinsics work with.
  Emitter out;
  Numbers numbers;
  Flow flow;

  // `site` tells this call from other calls of the same function.
  Value call(const Value& callee, Arguments arguments, uint64_t site);
  Value list(Arguments items, bool isFrozen = false);
  std::vector<Value> itemsOf(const Value& list) const;
  // Calls a function of the embedded modules with `arguments` and then g.
  Value rule(std::string_view name, Arguments arguments);
  Value member(const Value& object, std::string_view key);
  Type accept(Result<Type> type);

  // vectors.cpp
  Value lane(const Value& vector, uint32_t index);
  void addLanes(std::vector<Value>& lanes, const Value& value);
  Value vectorOf(Arguments lanes);
  // Runs `op` on operands that IR values can hold, or with `byLane` on scalars.
  Value inParts(Arguments operands, FunctionRef<Value(Arguments)> op, bool byLane = false);
  Value apply(Op op, Arguments operands);
  Value operate(Operator op, const Value& a, const Value& b);
  Value convert(const Value& value, Type to);

  // arrays.cpp
  // `memory.element` is the whole element.
  Value asStored(Type type, const Value& value);
  Value declareArray(Memory memory);
  Value declareShared(Type element, uint32_t length);
  Value raiseAlarm();
  Value assemble(Type type, FunctionRef<Id(Type)> nextPart);

  // matrices.cpp
  Value matrixFill(const Value& type, const Value& value);
  Value matrixAccess(Arguments arguments, bool stores);
  Value matrixMultiplyAdd(Arguments operands);

  // console.cpp
  Value log(Arguments arguments);

private:
  enum class Binding : uint8_t { Assignment, Parameter, Declaration };
  // Something that can be assigned to.
  struct Place {
    const Node* node;
    Value object = {};
    Value key = {};
    Value root = {}; // The array, if it is part of an element that was just indexed.
  };
  // Where an object was read from, and whether it is still the same as what is there.
  struct Origin {
    Value array;
    Id index;
    bool isUpToDate;
    bool isInPlace;
  };
  // Where `break` or `continue` can go.
  struct Exit {
    std::string_view label;
    Flow::JumpTarget target;
    bool isContinue;
    bool needsLabel;
  };
  // The state of the function that is being inlined.
  struct Activation {
    Variable frame = kNoId;
    Variable result = kNoId; // None in the kernel's own body.
    Flow::JumpTarget target = 0;
    size_t firstExit = 0;
    uint64_t site = 0;
    double identity = 0; // Of its closure.
  };
  struct RuleCaller {
    Elaborator* self;
    Value operator()(std::string_view name, Arguments arguments) const {
      return self->rule(name, arguments);
    }
  };

  // elaborate.cpp
  Value callBody(const Kernel& kernel, bool isKernel);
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
  using Evaluator = Value (Elaborator::*)(const Node&);
  static Evaluator evaluatorOf(const Node& node);
  Value literal(const Node& node);
  Value access(const Node& node);
  Value unary(const Node& node);
  Value conditional(const Node& node);
  Value sequence(const Node& node);
  void addValues(std::vector<Value>& values, const Node* first);
  Value objectLiteral(const Node& node);
  void bindFields(const Node& pattern, const Value& value, Binding binding);
  Value binary(const Node& node);
  Value choose(const Value& condition, FunctionRef<Value()> ifTrue, FunctionRef<Value()> ifFalse);
  Value shortCircuit(Operator op, const Value& left, FunctionRef<Value()> right);
  Value callExpression(const Node& node);
  Value assignment(const Node& node);
  void bind(const Node& pattern, const Value& value, Binding binding);
  void bindItem(const Node& item, FunctionRef<Value()> source, Binding binding);
  Value orElse(const Value& value, const Node& fallback);
  Place place(const Node& node);
  Value read(const Place& place);
  void write(const Place& place, const Value& value);

  // statements.cpp
  void statements(const Node* first);
  void statement(const Node& node, std::string_view label = {});
  void exitable(Exit exit, Flow::Code code);
  void repeat(const Node& loop, std::string_view label, std::vector<Variable> carried,
              FunctionRef<void(Flow::JumpTarget)> iteration);
  void iterate(const Node& loop, std::string_view label);
  void leaveUnless(const Value& condition, Flow::JumpTarget target);
  void forLoop(const Node& loop, std::string_view label);
  void forOf(const Node& loop, std::string_view label);
  void switchCases(const Node& node, const Value& value);
  void jump(const Node& node);
  void returnFrom(const Value& value);

  // members.cpp
  Value element(const Value& object, const Value& index);
  Value pick(Arguments items, const Value& index);
  Value table(Arguments items, Form form, const Value& index);
  void setMember(const Value& object, std::string_view key, const Value& value);
  void setElement(const Value& object, const Value& index, const Value& value);
  void setItem(Variable item, const Value& value);

  // vectors.cpp
  Value lanesFrom(const Value& value, uint32_t first, uint32_t count);

  // arrays.cpp
  Value newStamp();
  Value launchValue(const Parameter& parameter, uint16_t index);
  Value loadElement(const Value& array, Id index);
  void storeElement(const Value& array, Id index, const Value& value);
  void takeApart(const Value& value, Type type, bool wraps, std::vector<Id>& parts);
  void tie(const Value& element, const Value& array, Id index);
  std::optional<Origin> originOf(const Value& object) const;
  Value readField(const Value& object, Variable field);
  void writeField(const Origin& origin, uint32_t field, const Value& value);
  bool isWritable(const Value& array);
  Value atomic(Op op, Arguments arguments);

  // matrices.cpp
  bool isMatrix(const Value& value, Value::Kind kind);
  Value nativeMatrix(Type type, Id id);
  Value emulateMatrix(std::string_view name, Type type, Arguments rest);

  // console.cpp
  void describeInLog(const Value& value, std::string& message, std::vector<Value>& words,
                     int depth);

  // intrinsics.cpp
  Value builtin(const Value& object, std::string_view key);
  Value position(Position position);
  Value placeOfElement(const Value& g, Position position);
  Value callBuiltin(const Value& callee, Arguments arguments, uint64_t site);
  Value method(std::string_view name, Arguments arguments);

  ElaborateOptions options_;
  EmbeddedModules* imports_ = nullptr;
  RuleCaller ruleCaller_{this};
  Activation current_;
  std::vector<Exit> exits_;
  std::vector<std::string> messages_;
  std::vector<double> stampsOf_; // By parameter, as in an array's Value.
  uint32_t stamps_ = 0;
  int loops_ = 0; // Around the code that is being elaborated.
  bool readsAxes_ = false;
  const Node* unused_ = nullptr; // The last expression whose value nothing takes.
  int depth_ = 0;
  StackGuard stack_;
  StackGuard logStack_;
  bool isPolyfill_ = false;
  int rulesRunning_ = 0; // While above 0, positions stay at the user's code.
};

inline Value namespaceValue(Namespace space) {
  return Value::of(Value::Kind::Namespace, std::to_underlying(space));
}

} // namespace gridloom
