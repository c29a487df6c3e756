// The walk over the syntax tree: names, calls, expressions, assignments and statements. What the
// values that it meets mean is left to Semantics and Builtins.
#pragma once

#include "lang/builtins.h"
#include "lang/embedded.h"

namespace gridloom {

class Elaborator : Inliner, public Semantics {
public:
  // Code in the kernel's `imports` is trusted, and sees the functions that they export.
  explicit Elaborator(const ElaborateOptions& options, const Kernel* kernel = nullptr);
  virtual ~Elaborator() = default;

  Value call(const Value& callee, Arguments arguments, uint64_t site, const Value& self) override;
  // In the kernel's own body, `return` ends the thread.
  Value callKernel(const Value& body, Arguments arguments);
  // From here on all code is trusted, and has no positions of its own.
  Value callPolyfill(const Node& function, Arguments arguments);

  // Call at the end. If no thread can get there or return, its throw is reported at once.
  void refuseIfAllThrow();

  Builtins builtins{*this};

protected:
  // For a free name, or a path such as `a.b`. These come before JavaScript's globals,
  virtual std::optional<Value> captured(std::string_view path);
  // and these after them. It is a mistake if there is none.
  virtual Value imported(const Node& name);

private:
  using Variable = Flow::Variable;
  enum class BindMode : uint8_t { Assignment, Parameter, Declaration };
  // Something that can be assigned to.
  struct Reference {
    const Node* node;
    Value object = {};
    Value key = {};
    Value root = {}; // The array, if it is part of an element that was just indexed.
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
    Value closure = {};
  };
  using Iteration = FunctionRef<void(Flow::JumpTarget)>;

  // elaborator.cpp
  void at(const Node& node);
  bool descend(const Node& node);
  void inScope(const Node& scope, Flow::Code code);
  Value closureOf(const Node& function, double identity);
  Variable variableOf(const Declaration& declaration) const;
  Value name(const Node& node);
  const Node* parsed(const Value& closure);
  Value inlineCall(const Value& closure, Arguments arguments, uint64_t site, const Value& self,
                   bool isKernel = false);
  Value embedded(std::string_view name) override;
  Value callEmbedded(std::string_view name, Arguments arguments) override;

  // missing_names.cpp
  std::string whyUndefined(const Node& name);

  // expressions.cpp
  Value expression(const Node& node);
  using Evaluator = Value (Elaborator::*)(const Node&);
  static Evaluator evaluatorOf(const Node& node);
  Value literal(const Node& node);
  Value access(const Node& node);
  Value conditional(const Node& node);
  Value sequence(const Node& node);
  void addItems(std::vector<Value>& values, const Value& iterable);
  void addValues(std::vector<Value>& values, const Node* first);
  Value objectLiteral(const Node& node);
  std::vector<Value> placeOf(const Node& node);
  Value callExpression(const Node& node);

  // operators.cpp
  Value condition(const Node& node);
  Value operand(const Value& value);
  Value unary(const Node& node);
  Value binary(const Node& node);
  Value operate(Operator op, const Value& a, const Value& b);
  Value join(const Value& a, const Value& b);
  Value equal(const Value& a, const Value& b, bool isLoose);
  Value typeOf(const Value& value, const Node* wanted);
  Value orElse(const Value& value, const Node& fallback, bool takesNull);
  Value shortCircuit(Operator op, const Value& left, FunctionRef<Value()> right);

  // classes.cpp
  Value classExpression(const Node& node);
  Value construction(const Node& node);
  Value construct(const Value& type, Arguments arguments, uint64_t site, const Value& self);
  void initialise(const Value& type, const Value& self);
  Value superCall(const Node& node, Arguments arguments);
  Value superMember(const Node& node);

  // exceptions.cpp
  void throwStatement(const Node& node);
  void trap(const std::string& message) override;
  void throwError(const std::string& message);
  Value present(const Value& value);

  // assignments.cpp
  Value assignment(const Node& node);
  void bind(const Node& pattern, const Value& value, BindMode mode);
  void bindItem(const Node& item, FunctionRef<Value()> source, BindMode mode);
  void bindItems(const Node& pattern, const Value& value, BindMode mode);
  void bindFields(const Node& pattern, const Value& value, BindMode mode);
  Reference referenceTo(const Node& node);
  Value member(const Value& object, std::string_view key);
  Value read(const Reference& reference);
  void write(const Reference& reference, const Value& value);

  // statements.cpp
  void statements(const Node* first);
  void statement(const Node& node, std::string_view label = {});
  void exitable(Exit exit, Flow::Code code);
  void switchCases(const Node& node, const Value& value);
  void jump(const Node& node);
  void returnFrom(const Value& value);

  // loops.cpp
  std::vector<Variable> assignedIn(const Node& loop);
  void repeat(const Node& loop, std::string_view label, const std::vector<Variable>& carried,
              Iteration iteration);
  std::optional<uint32_t> unroll(const Node& loop, std::string_view label, Iteration iteration,
                                 bool isNeeded);
  bool mayEnd(const Node& loop, std::string_view label, bool isNeeded);
  void iterate(const Node& loop, std::string_view label);
  void leaveUnless(const Value& condition, Flow::JumpTarget target);
  void forLoop(const Node& loop, std::string_view label);
  void forOf(const Node& loop, std::string_view label);

  const Kernel* kernel_;
  EmbeddedModules* imports_;
  Activation current_;
  std::vector<Exit> exits_;
  std::vector<Value> constructing_; // The classes whose constructors are running.
  Value signature_;
  std::optional<Error> lastThrown_;
  const Node* unused_ = nullptr;   // The last expression whose value nothing takes.
  const Node* iterated_ = nullptr; // The last whose items are taken at once.
  uint32_t closures_ = 0;          // How many have been made.
  std::unordered_map<uint64_t, uint32_t>
      isUnrolled_;         // By the site of a loop, once that is decided.
  size_t wastedSteps_ = 0; // On attempts at loops that were not kept.
  bool isPolyfill_ = false;
};

} // namespace gridloom
