// The walk over the syntax tree: names, calls, expressions, assignments and statements. What the
// values that it meets mean is left to Semantics and Builtins.
#pragma once

#include "lang/builtins.h"
#include "lang/embedded.h"

namespace gridloom {

class Elaborator : Inliner, public Semantics {
public:
  // Code in `imports` is trusted, and sees the functions that they export.
  explicit Elaborator(const ElaborateOptions& options, EmbeddedModules* imports = nullptr);
  virtual ~Elaborator() = default;

  Value call(const Value& callee, Arguments arguments, uint64_t site) override;
  // In the kernel's own body, `return` ends the thread.
  Value callKernel(const Value& body, Arguments arguments);
  // From here on all code is trusted, and has no positions of its own.
  Value callPolyfill(const Node& function, Arguments arguments);

  bool readsAxes() const { return builtins_.readsAxes(); }

protected:
  // For a free name, or a path such as `a.b`. These come before JavaScript's globals,
  virtual std::optional<Value> captured(std::string_view path);
  // and these after them. It is a mistake if there is none.
  virtual Value imported(std::string_view name);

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
    double identity = 0; // Of its closure.
  };

  // elaborator.cpp
  void at(const Node& node);
  bool descend(const Node& node);
  void inScope(const Node& scope, Flow::Code code);
  Variable variableOf(const Declaration& declaration) const;
  Value name(const Node& node);
  Value inlineCall(const Value& closure, Arguments arguments, uint64_t site, bool isKernel = false);
  Value callEmbedded(std::string_view name, Arguments arguments) override;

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
  Value binary(const Node& node);
  Value operate(Operator op, const Value& a, const Value& b);
  Value orElse(const Value& value, const Node& fallback);
  Value shortCircuit(Operator op, const Value& left, FunctionRef<Value()> right);
  Value callExpression(const Node& node);

  // assignments.cpp
  Value assignment(const Node& node);
  void bind(const Node& pattern, const Value& value, BindMode mode);
  void bindItem(const Node& item, FunctionRef<Value()> source, BindMode mode);
  void bindFields(const Node& pattern, const Value& value, BindMode mode);
  Reference referenceTo(const Node& node);
  Value member(const Value& object, std::string_view key);
  Value read(const Reference& reference);
  void write(const Reference& reference, const Value& value);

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

  Builtins builtins_{*this};
  EmbeddedModules* imports_;
  Activation current_;
  std::vector<Exit> exits_;
  const Node* unused_ = nullptr; // The last expression whose value nothing takes.
  uint32_t closures_ = 0;        // How many have been made.
  int embeddedCalls_ = 0;        // While any is running, positions stay at the user's code.
  bool isPolyfill_ = false;
};

} // namespace gridloom
