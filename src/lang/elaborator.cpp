#include "lang/elaborator.h"

#include "lang/builtins.js.h"
#include "lang/globals.js.h"
#include "lang/lists.js.h"
#include "lang/matrices.js.h"
#include "lang/shading.js.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

EmbeddedModules& builtinModules() {
  static EmbeddedModules modules{embedded::kBuiltins, embedded::kMatrices, embedded::kLists,
                                 embedded::kGlobals, embedded::kShading};
  return modules;
}

// Globals of the page, which it would not help to capture.
bool isOfHost(std::string_view name) {
  static constexpr std::string_view kNames = " ArrayBuffer DataView Date JSON Map Promise Proxy "
                                             "Reflect RegExp Set Symbol WeakMap document "
                                             "globalThis parseFloat performance process window ";
  return name.ends_with("Error") || name.starts_with("cov_") ||
         kNames.contains(concat({" ", name, " "}));
}

} // namespace

Elaborator::Elaborator(const ElaborateOptions& options, const Kernel* kernel)
    : Semantics(options, *this), kernel_(kernel),
      imports_(kernel != nullptr ? kernel->imports : nullptr) {}

Value Elaborator::callKernel(const Value& body, Arguments arguments) {
  signature_ = imports_ == nullptr ? arguments[0] : Value{};
  return inlineCall(body, arguments, 0, {}, true);
}

Value Elaborator::callPolyfill(const Node& function, Arguments arguments) {
  isPolyfill_ = out.isTrusted = true;
  ++out.embeddedDepth;
  return inlineCall(Value::closure(&function), arguments, 0, {});
}

void Elaborator::at(const Node& node) {
  if (out.embeddedDepth == 0) out.at = node.place();
}

// If this returns true, the caller calls `nesting.leave` when it has finished with the node.
bool Elaborator::descend(const Node& node) {
  at(node);
  flow.spend(1);
  return nesting.enter();
}

void Elaborator::inScope(const Node& scope, Flow::Code code) {
  const Variable outer = current_.frame;
  if (scope.declarations != nullptr) {
    current_.frame = flow.declare({}, {.kind = Kind::Frame, .id = outer, .node = &scope});
    flow.spend(scope.lastDeclaration->index);
    for (const Declaration* it = scope.declarations; it != nullptr; it = it->nextInScope)
      flow.declare(it->name, it->kind == Declaration::Kind::Var
                                 ? Value{}
                                 : Value::unusable(Value::Reason::Undeclared));
    for (const Declaration* it = scope.declarations; it != nullptr; it = it->nextInScope)
      // A function expression's own name is the closure that was made outside it.
      if (it->function != nullptr)
        flow.initialise(current_.frame + 1 + it->index,
                        it->function == &scope ? current_.closure : closureOf(*it->function, 0));
  }
  code();
  current_.frame = outer;
}

Value Elaborator::closureOf(const Node& function, double identity) {
  Value closure = Value::closure(&function, current_.frame, identity);
  if (function.hasPrototype)
    closure.count =
        flow.object(std::array{std::string_view("prototype")}, std::array{objects.make({})}).id;
  return closure;
}

// None if the declaration's scope has not been entered.
Elaborator::Variable Elaborator::variableOf(const Declaration& declaration) const {
  for (Variable frame = current_.frame; frame != kNoId && flow[frame].is(Kind::Frame);
       frame = flow[frame].id)
    if (flow[frame].node == declaration.scope) return frame + 1 + declaration.index;
  return kNoId;
}

std::optional<Value> Elaborator::captured(std::string_view path) {
  Variable frame = current_.frame;
  while (frame != kNoId && flow[frame].is(Kind::Frame)) frame = flow[frame].id;
  const Variable field = frame != kNoId ? flow.fieldOf(flow[frame], path) : kNoId;
  return field != kNoId ? std::optional(flow[field]) : std::nullopt;
}

Value Elaborator::imported(const Node& name) {
  const std::string_view text = name.text;
  if (imports_ != nullptr && imports_->holds(text.data()))
    if (const Node* function = imports_->find(text)) return Value::closure(function);
  if (text == "this")
    return out.fail({"A kernel cannot see the 'this' around it. Put what it needs in a const, and "
                     "list that with fn(theFunction, () => [name])."});
  if (isOfHost(text))
    return out.fail({"Kernels have no ", text, ". Use it before the launch, and pass the result."});
  if (text == "g")
    return out.fail({"'g' is not defined in this function. Add it as the last parameter, which a "
                     "helper's caller has to pass."});
  if (signature_.is(Kind::Object) && flow.fieldOf(signature_, text) != kNoId)
    return out.fail({"'", text,
                     "' is in the signature, but not defined in this function. Take it "
                     "from the body's first parameter, as in ({ ",
                     text, " }, g) =>, and pass it on to a helper."});

  const Node* outermost = &name;
  while (outermost->parentScope != nullptr) outermost = outermost->parentScope;
  std::string names;
  for (const Node* it = outermost->nextFree; it != nullptr; it = it->nextFree) {
    const bool isKnown = captured(it->text) || builtins.global(it->text) || isOfHost(it->text) ||
                         it->text.starts_with("__") || it->text == "g" || it->text == "this";
    if ((it == &name || !isKnown) &&
        !concat({" ", names, ","}).contains(concat({" ", it->text, ","})))
      append(names, {names.empty() ? "" : ", ", it->text});
  }
  const std::string builtin = Builtins::spellingOf(text);
  return out.fail(
      {"'", names, names.contains(',') ? "' are" : "' is",
       " not defined in the kernel, which cannot see the code around it. Wrap this "
       "function as fn(theFunction, () => [",
       names, "]), or let gridloom/plugin write such lists.",
       builtin.empty() ? "" : concat({" For the ", text, " of shaders, write ", builtin, "."})});
}

Value Elaborator::name(const Node& node) {
  if (const Declaration* declaration = node.declaration) {
    if (declaration->scope == nullptr) return Value::closure(declaration->function);
    const Value& value = flow[variableOf(*declaration)];
    return value.is(Kind::Unusable) ? out.reject(value, {}) : value;
  }
  const bool isBuiltin = out.embeddedDepth != 0 && builtinModules().holds(node.text.data());
  if (isBuiltin && node.text == "g") return namespaceValue(Namespace::G);
  std::optional<Value> value = isBuiltin ? std::nullopt : captured(node.text);
  if (!value) value = builtins.global(node.text);
  return value ? *value : imported(node);
}

Value Elaborator::call(const Value& callee, Arguments arguments, uint64_t site, const Value& self) {
  if (out.mistake) return Value::of(0);
  if (callee.is(Kind::Closure)) return inlineCall(callee, arguments, site, self);
  const bool takesAny = builtins.takesAnyValue(callee);
  std::vector<Value> operands;
  operands.reserve(arguments.size());
  for (const Value& argument : arguments)
    operands.push_back(takesAny ? flow.latest(argument) : operand(argument));
  return builtins.call(callee, operands, site);
}

// Null after a mistake.
const Node* Elaborator::parsed(const Value& closure) {
  if (closure.node->kind != Syntax::Unparsed) return closure.node;
  Result<const Node*> function = asLazy(*closure.node).parsed();
  if (!function && !out.mistake) out.mistake = Failure(std::move(function.error()));
  return function.value_or(nullptr);
}

Value Elaborator::inlineCall(const Value& closure, Arguments arguments, uint64_t site,
                             const Value& self, bool isKernel) {
  const Node* tree = parsed(closure);
  if (tree == nullptr || tree->kind == Syntax::Class)
    return out.fail({"A class cannot be called as a function. Write new before it."});
  const Node& function = *tree;
  const Span caller = out.at;
  // What a builtin calls back, as forEach does, is the user's code again.
  const int embeddedDepth = out.embeddedDepth++;
  const bool wasTrusted = out.isTrusted;
  if (!isPolyfill_ && !builtinModules().holds(function.text.data())) {
    out.embeddedDepth = 0;
    out.isTrusted = imports_ != nullptr && imports_->holds(function.text.data());
  }
  const Activation outer = std::exchange(current_, {.frame = closure.id,
                                                    .firstExit = exits_.size(),
                                                    .site = mixHash(current_.site, site),
                                                    .closure = closure});
  const bool canReturnEarly = function.hasReturn && !isKernel;
  if (canReturnEarly) current_.result = flow.declare("result", {});

  Value result;
  inScope(function, [&] {
    if (function.declaration != nullptr) flow.initialise(variableOf(*function.declaration), self);
    size_t i = 0;
    for (const Node* parameter = function.a; parameter != nullptr;
         parameter = parameter->next, ++i) {
      if (parameter->kind == Syntax::Spread)
        bind(*parameter->a, flow.list(arguments.subspan(std::min(i, arguments.size()))),
             BindMode::Parameter);
      else
        bindItem(
            *parameter, [&] { return i < arguments.size() ? arguments[i] : Value{}; },
            BindMode::Parameter);
    }
    if (function.b->kind != Syntax::Block) {
      result = expression(*function.b);
    } else if (!canReturnEarly) {
      statement(*function.b);
    } else {
      flow.block([&](Flow::JumpTarget target) {
        current_.target = target;
        statement(*function.b);
      });
      result = flow[current_.result];
    }
  });
  current_ = outer;
  if (!isKernel && !flow.isReachable()) flow.abandon();
  out.embeddedDepth = embeddedDepth;
  out.isTrusted = wasTrusted;
  out.at = caller;
  return result;
}

Value Elaborator::embedded(std::string_view name) {
  const Node* function = builtinModules().find(name);
  return function != nullptr ? Value::closure(function) : Value{};
}

Value Elaborator::callEmbedded(std::string_view name, Arguments arguments) {
  return call(embedded(name), arguments, std::bit_cast<uintptr_t>(out.at), {});
}

} // namespace gridloom
