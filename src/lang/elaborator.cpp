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
  if (imports_ != nullptr && imports_->holds(name.text.data()))
    if (const Node* function = imports_->find(name.text)) return Value::closure(function);
  return out.fail({whyUndefined(name)});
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
  const bool takesAny = Builtins::takesAnyValue(callee);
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
  if (tree != nullptr && isKernel) at(*tree);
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
        bind(*parameter->a,
             flow.list(
                 arguments.subspan(std::min(std::exchange(i, arguments.size()), arguments.size()))),
             BindMode::Parameter);
      else
        bindItem(
            *parameter, [&] { return i < arguments.size() ? arguments[i] : Value{}; },
            BindMode::Parameter);
    }
    // A builtin may not have all the parameters of JavaScript's own.
    if (embeddedDepth == 0 && out.embeddedDepth != 0 && i < arguments.size() &&
        !arguments[i].sameAs({}))
      out.fail({"In a kernel this takes only ", i, i == 1 ? " argument" : " arguments",
                ". Leave out the others."});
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
  return call(embedded(name), arguments, out.site(), {});
}

} // namespace gridloom
