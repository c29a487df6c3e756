#include "lang/elaborator.h"

#include <limits>

#include "lang/builtins.js.h"
#include "lang/matrices.js.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

EmbeddedModules& builtinModules() {
  static EmbeddedModules modules{embedded::kBuiltins, embedded::kMatrices};
  return modules;
}

} // namespace

Elaborator::Elaborator(const ElaborateOptions& options, EmbeddedModules* imports)
    : Semantics(options, *this), imports_(imports) {}

Value Elaborator::callKernel(const Value& body, Arguments arguments) {
  return inlineCall(body, arguments, 0, true);
}

Value Elaborator::callPolyfill(const Node& function, Arguments arguments) {
  isPolyfill_ = out.isTrusted = true;
  ++embeddedCalls_;
  return inlineCall(Value::closure(&function), arguments, 0);
}

void Elaborator::at(const Node& node) {
  if (embeddedCalls_ == 0) out.at = node.place();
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
    for (const Declaration* it = scope.declarations; it != nullptr; it = it->nextInScope) {
      Value first =
          it->kind == Declaration::Kind::Var ? Value{} : Value::unusable(Value::Reason::Undeclared);
      // A function expression's own name is the closure that was made outside it.
      if (it->function != nullptr)
        first = it->function == &scope ? Value::closure(&scope, outer, current_.identity)
                                       : Value::closure(it->function, current_.frame);
      flow.declare(it->name, first);
    }
  }
  code();
  current_.frame = outer;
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

Value Elaborator::imported(std::string_view name) {
  if (imports_ != nullptr && imports_->holds(name.data()))
    if (const Node* function = imports_->find(name)) return Value::closure(function);
  return out.fail({"'", name,
                   "' is not defined in the kernel, which cannot see the code around "
                   "it. Add it to the signature, or for a helper to fn(helper, () => [",
                   name, "])."});
}

Value Elaborator::name(const Node& node) {
  if (const Declaration* declaration = node.declaration) {
    if (declaration->scope == nullptr) return Value::closure(declaration->function);
    const Value& value = flow[variableOf(*declaration)];
    return value.is(Kind::Unusable) ? out.reject(value, {}) : value;
  }
  const std::string_view text = node.text;
  if (const std::optional<Value> value = captured(text)) return *value;
  if (text == "true" || text == "false") return Value::boolean(text == "true");
  if (text == "undefined" || text == "null")
    return Value::of(Kind::Undefined, text == "null" ? 1 : 0);
  if (text == "Infinity") return Value::of(std::numeric_limits<double>::infinity());
  if (text == "NaN") return Value::of(std::numeric_limits<double>::quiet_NaN());
  if (text == "Math") return namespaceValue(Namespace::Math);
  if (text == "Number") return namespaceValue(Namespace::Number);
  if (text == "BigInt") return namespaceValue(Namespace::BigInt);
  if (text == "console") return namespaceValue(Namespace::Console);
  return imported(text);
}

Value Elaborator::call(const Value& callee, Arguments arguments, uint64_t site) {
  if (out.mistake) return Value::of(0);
  if (callee.is(Kind::Closure)) return inlineCall(callee, arguments, site);
  return builtins_.call(callee, arguments, site);
}

Value Elaborator::inlineCall(const Value& closure, Arguments arguments, uint64_t site,
                             bool isKernel) {
  const Node& function = *closure.node;
  const Span caller = out.at;
  // What a builtin calls back, as forEach does, is the user's code again.
  const int embeddedCalls = embeddedCalls_;
  const bool wasTrusted = out.isTrusted;
  if (!isPolyfill_ && !builtinModules().holds(function.text.data())) {
    embeddedCalls_ = 0;
    out.isTrusted = imports_ != nullptr && imports_->holds(function.text.data());
  }
  const Activation outer = std::exchange(current_, {.frame = closure.id,
                                                    .firstExit = exits_.size(),
                                                    .site = mixHash(current_.site, site),
                                                    .identity = closure.number});
  const bool canReturnEarly = function.hasReturn && !isKernel;
  if (canReturnEarly) current_.result = flow.declare("result", {});

  Value result;
  inScope(function, [&] {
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
  embeddedCalls_ = embeddedCalls;
  out.isTrusted = wasTrusted;
  out.at = caller;
  return result;
}

Value Elaborator::callEmbedded(std::string_view name, Arguments arguments) {
  std::vector<Value> all(arguments.begin(), arguments.end());
  all.push_back(namespaceValue(Namespace::G));
  ++embeddedCalls_;
  const Node* function = builtinModules().find(name);
  if (function == nullptr) std::unreachable();
  const Value result = call(Value::closure(function), all, std::bit_cast<uintptr_t>(out.at));
  --embeddedCalls_;
  return result;
}

} // namespace gridloom
