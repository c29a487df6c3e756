#include "lang/elaborate.h"

#include <cmath>
#include <limits>

#include "lang/builtins.js.h"
#include "lang/elaborator.h"
#include "lang/embedded.h"
#include "lang/matrices.js.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// Counts expressions, statements and calls inside one another. It bounds the native stack.
constexpr int kMaxInlinedDepth = 1000;

Value closure(const Node* function, Flow::Variable frame, double identity = 0) {
  return {.kind = Kind::Closure, .id = frame, .number = identity, .node = function};
}

EmbeddedModules& ruleModules() {
  static EmbeddedModules modules{embedded::kBuiltins, embedded::kMatrices};
  return modules;
}

} // namespace

Elaborator::Elaborator(ElaborateOptions options)
    : out(Function{.code = {}, .memories = {}, .workgroup = options.workgroup}),
      numbers(out, ruleCaller_), flow(out, numbers), options_(options) {}

Value Elaborator::callBody(const Kernel& kernel, bool isKernel) {
  imports_ = kernel.imports;
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const Parameter& entry : kernel.parameters) {
    const bool isConstant = entry.role == Parameter::Role::Constant;
    values.push_back(isConstant ? Value{} : parameter(entry, static_cast<uint16_t>(names.size())));
    names.emplace_back(entry.isCaptured ? std::string_view() : entry.name);
  }
  std::vector<Value> constants;
  constants.reserve(kernel.constants.size());
  for (const Constant& entry : kernel.constants)
    constants.push_back(entry.kind == Constant::Kind::Parameter
                            ? values[static_cast<size_t>(entry.number)]
                            : constant(entry, constants));
  for (size_t i = 0; i < values.size(); ++i)
    if (kernel.parameters[i].role == Parameter::Role::Constant)
      values[i] = constants[kernel.parameters[i].constant];

  const std::array arguments{imports_ != nullptr ? constants[kernel.argument]
                                                 : object(names, values, true),
                             namespaceValue(Namespace::G)};
  return inlineCall(constants[kernel.body], arguments, 0, isKernel);
}

Result<Returned> Elaborator::result(const Kernel& kernel) {
  const Value value = callBody(kernel, false);
  if (!value.isNumeric() && !value.hasLanes())
    out.reject(
        value,
        "Unless { type } names a struct, the function must return a number, a boolean or a vector");
  if (out.mistake) return *std::move(out.mistake);
  std::vector<Value> lanes;
  addLanes(lanes, value);
  const Form form = *numbers.commonForm(lanes);
  for (const Value& each : lanes) out.op(Op::Yield, numbers.widen(each, form));
  Type type = form.type();
  type.lanes = value.type.lanes;
  if (form.numeric == Numeric::Counter || form.numeric == Numeric::Whole)
    type.scalar = Scalar::Void;
  if (value.is(Kind::Number) && std::abs(value.number) >= 0x1p31) type = kF32;
  return finish().transform([&](Function&& code) { return Returned{type, std::move(code)}; });
}

Result<Elaborated> Elaborator::kernel(const Kernel& kernel) {
  callBody(kernel, true);
  return finish().transform([&](Function&& function) {
    return Elaborated{std::move(function), std::move(messages_), readsAxes_};
  });
}

Result<Function> Elaborator::fragment(const Node& function, const Overload& overload) {
  std::vector<Value> arguments;
  if (overload.element != kVoid)
    arguments.push_back(declareArray({Space::Output, overload.element}));
  for (uint32_t i = 0; i < overload.operands.size(); ++i)
    arguments.push_back(numbers.runtime(out.leaf(Op::Argument, overload.operands[i], i)));
  arguments.push_back(namespaceValue(Namespace::G));
  const Op combiner = infoOf(overload.op).combiner;
  arguments.push_back(
      Value::of(Kind::Op, std::to_underlying(combiner != Op::Nop ? combiner : overload.op)));
  isPolyfill_ = out.isTrusted = true;
  ++rulesRunning_;
  const Value value = inlineCall(closure(&function, kNoId), arguments, 0);
  const Id last =
      overload.result == kVoid ? out.constant(kBool, 0) : numbers.narrow(value, overload.result);
  out.op(Op::Yield, last);
  return finish();
}

Result<Function> Elaborator::finish() {
  if (out.mistake) return *std::move(out.mistake);
  return flow.finish();
}

Value Elaborator::constant(const Constant& constant, const std::vector<Value>& earlier) {
  std::vector<Value> items;
  items.reserve(constant.items.size());
  for (const uint32_t item : constant.items) items.push_back(earlier[item]);
  const std::vector<std::string_view> names(constant.names.begin(), constant.names.end());
  switch (constant.kind) {
  case Constant::Kind::Number: return Value::of(constant.number);
  case Constant::Kind::Boolean: return Value::boolean(constant.number != 0);
  case Constant::Kind::Type: return {.kind = Kind::Type, .type = constant.type};
  case Constant::Kind::BigInt: // Its items are its two words.
    return numbers.runtime(
        out.constant(constant.type, Lanes{encode(Scalar::U32, items[0].number),
                                          encode(Scalar::U32, items[1].number)}));
  case Constant::Kind::List: return list(items, true);
  case Constant::Kind::Object: return object(names, items, true);
  case Constant::Kind::Parameter:
  case Constant::Kind::Function: break;
  }
  // Captures are an object in place of the outermost frame.
  return closure(constant.function,
                 items.empty() ? kNoId : flow.declare({}, object(names, items, true)));
}

Value Elaborator::parameter(const Parameter& parameter, uint16_t index) {
  if (!parameter.isArray()) return launchValue(parameter, index);
  const Space space = parameter.role == Parameter::Role::Input ? Space::Input : Space::Output;
  Value array = declareArray({space, parameter.type, parameter.name, 0, index});
  // A store through either name makes what was read through the other stale.
  stampsOf_.resize(index + 1);
  if (!options_.aliases.empty() && array.type.isStruct() && stampsOf_[options_.aliases[index]] != 0)
    array.number = stampsOf_[options_.aliases[index]];
  stampsOf_[options_.aliases.empty() ? index : options_.aliases[index]] = array.number;
  return array;
}

Value Elaborator::list(Arguments items, bool isFrozen) {
  return flow.gather({.kind = Kind::List}, items, {}, isFrozen);
}

Value Elaborator::object(std::span<const std::string_view> names, Arguments values, bool isFrozen) {
  return flow.gather({.kind = Kind::Object}, values, names, isFrozen);
}

Type Elaborator::accept(Result<Type> type) {
  if (type) return *type;
  out.fail({type.error().message},
           type.error().code == code::kLimit ? code::kLimit : code::kCompile);
  return kF32;
}

std::vector<Value> Elaborator::itemsOf(const Value& list) const {
  std::vector<Value> items;
  items.reserve(list.count);
  for (uint32_t i = 0; i < list.count; ++i) items.push_back(flow[list.id + i]);
  return items;
}

void Elaborator::at(const Node& node) {
  if (rulesRunning_ == 0) out.at = node.place();
}

// If this returns true, the caller decrements `depth_` when it has finished with the node.
bool Elaborator::descend(const Node& node) {
  at(node);
  flow.spend(1);
  if (depth_ == kMaxInlinedDepth)
    out.fail({"Expressions and calls nest more than ", kMaxInlinedDepth,
              " deep. Helpers are inlined, so write recursion and long sums as loops."},
             code::kLimit);
  if (!out.mistake && !stack_.allows(depth_)) out.fail({kOutOfStack}, code::kLimit);
  if (out.mistake) return false;
  ++depth_;
  return true;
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
        first = it->function == &scope ? closure(&scope, outer, current_.identity)
                                       : closure(it->function, current_.frame);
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

std::optional<Value> Elaborator::captured(std::string_view path) const {
  Variable frame = current_.frame;
  while (frame != kNoId && flow[frame].is(Kind::Frame)) frame = flow[frame].id;
  const Variable field = frame != kNoId ? flow.fieldOf(flow[frame], path) : kNoId;
  return field != kNoId ? std::optional(flow[field]) : std::nullopt;
}

Value Elaborator::name(const Node& node) {
  if (const Declaration* declaration = node.declaration) {
    if (declaration->scope == nullptr) return closure(declaration->function, kNoId);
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
  if (imports_ != nullptr && imports_->holds(text.data()))
    if (const Node* function = imports_->find(text)) return closure(function, kNoId);
  return out.fail({"'", text,
                   "' is not defined in the kernel, which cannot see the code around "
                   "it. Add it to the signature, or for a helper to fn(helper, () => [",
                   text, "])."});
}

Value Elaborator::call(const Value& callee, Arguments arguments, uint64_t site) {
  if (out.mistake) return Value::of(0);
  if (callee.is(Kind::Closure)) return inlineCall(callee, arguments, site);
  return callBuiltin(callee, arguments, site);
}

Value Elaborator::inlineCall(const Value& closure, Arguments arguments, uint64_t site,
                             bool isKernel) {
  const Node& function = *closure.node;
  const Span caller = out.at;
  // What a rule calls back, as forEach does, is the user's code again.
  const int rules = rulesRunning_;
  const bool wasTrusted = out.isTrusted;
  if (!isPolyfill_ && !ruleModules().holds(function.text.data())) {
    rulesRunning_ = 0;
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
        bind(*parameter->a, list(arguments.subspan(std::min(i, arguments.size()))),
             Binding::Parameter);
      else
        bindItem(
            *parameter, [&] { return i < arguments.size() ? arguments[i] : Value{}; },
            Binding::Parameter);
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
  rulesRunning_ = rules;
  out.isTrusted = wasTrusted;
  out.at = caller;
  return result;
}

Value Elaborator::rule(std::string_view name, Arguments arguments) {
  std::vector<Value> all(arguments.begin(), arguments.end());
  all.push_back(namespaceValue(Namespace::G));
  ++rulesRunning_;
  const Node* function = ruleModules().find(name);
  if (function == nullptr) std::unreachable();
  const Value result = call(closure(function, kNoId), all, std::bit_cast<uintptr_t>(out.at));
  --rulesRunning_;
  return result;
}

Type holderOf(double number) {
  if (std::fmod(number, 1) != 0 || (number == 0 && std::signbit(number))) return kNumber;
  if (number < lowest(Scalar::I32) || number > highest(Scalar::U32)) return kI64;
  return number > highest(Scalar::I32) ? kU32 : kI32;
}

Result<Elaborated> elaborate(const Kernel& kernel, ElaborateOptions options) {
  return Elaborator(options).kernel(kernel);
}

Result<Returned> elaborateResult(const Kernel& kernel, std::span<const Capture> captures) {
  return Elaborator({.workgroup = kernel.workgroup, .isLinear = true, .captures = captures})
      .result(kernel);
}

Result<Function> elaborateCall(const Node& function, const Overload& overload,
                               ElaborateOptions options) {
  return Elaborator(options).fragment(function, overload);
}

} // namespace gridloom
