// Operators, on any value. What they do to numbers is left to Numbers and Vectors.
#include <cmath>

#include "lang/elaborator.h"
#include "lang/mats.h"
#include "support/decimal.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

bool isContainer(const Value& value) {
  return value.is(Kind::Array) || value.is(Kind::Shape) || value.isGrowable();
}

// Undefined with no word on where it came from is no slip of the pen, and `+v` or `v | 0` tests it.
Value orNaN(const Value& value) {
  return value.sameAs({}) && value.node == nullptr ? Value::of(NAN) : value;
}

const char* typeName(const Value& value) {
  if (value.is(Kind::Undefined)) return value.id == 0 ? "undefined" : "object";
  if (value.isText()) return "string";
  if (value.isFunction() ||
      (value.is(Kind::Namespace) && value.id >= std::to_underlying(Namespace::Number)))
    return "function";
  if (!value.isNumeric() || value.isVector()) return "object";
  if (value.type.isLong()) return "bigint";
  return value.is(Kind::Boolean) || value.type == kBool ? "boolean" : "number";
}

} // namespace

// The truth of an expression. Unlike its value, that merges whatever the operands of `&&` are.
Value Elaborator::condition(const Node& node) {
  if (node.kind != Syntax::Binary || (node.op != Operator::And && node.op != Operator::Or))
    return flow.truth(expression(node));
  if (!descend(node)) return Value::boolean(false);
  const Value truth = shortCircuit(node.op, condition(*node.a), [&] { return condition(*node.b); });
  nesting.leave();
  return numbers.truth(truth);
}

// As arithmetic takes it.
Value Elaborator::operand(const Value& value) {
  if (!value.mayBeNothing()) return flow.latest(value);
  const Value number = flow.asNumber(value);
  return number.is(Kind::Maybe) ? present(value) : number;
}

Value Elaborator::unary(const Node& node) {
  if (node.op == Operator::Not) return numbers.unary(node.op, condition(*node.a));
  const Value value = expression(*node.a);
  at(node);
  if (node.op == Operator::Void) return {};
  if (node.op == Operator::TypeOf) return typeOf(value, nullptr);
  if (node.op == Operator::Sub && node.a->kind == Syntax::BigInt) // Even -(2 ** 63) is signed.
    return numbers.runtime(out.op(Op::Neg, numbers.narrow(value, {Scalar::I64})));
  if (node.op == Operator::Sub && value.isMat())
    return operate(Operator::Mul, value, Value::of(-1));
  return vectors.unary(node.op, operand(node.op == Operator::Sub ? value : orNaN(value)));
}

Value Elaborator::binary(const Node& node) {
  const bool isEquality = node.op == Operator::Eq || node.op == Operator::Ne;
  const auto answer = [&](const Value& isSame) {
    return node.op == Operator::Eq ? isSame : numbers.unary(Operator::Not, isSame);
  };
  for (const auto& [test, name] : {std::pair{node.a, node.b}, std::pair{node.b, node.a}})
    if (isEquality && test->op == Operator::TypeOf && name->kind == Syntax::String)
      return answer(typeOf(expression(*test->a), name));

  const Value left = expression(*node.a);
  if (node.op == Operator::Coalesce) return orElse(left, *node.b, true);
  if (shortCircuits(node.op))
    return shortCircuit(node.op, left, [&] { return expression(*node.b); });
  const Value right = expression(*node.b);
  at(node);
  if (node.op == Operator::In) return objects.has(present(right), left);
  if (node.op == Operator::InstanceOf) {
    const Value isInstance = objects.isInstance(flow.latest(flow.payloadOf(left)), right);
    return isInstance.number != 0 ? numbers.unary(Operator::Not, flow.isNothing(left)) : isInstance;
  }
  if (!isEquality) return operate(node.op, left, right);
  return answer(equal(left, right, node.text == "==" || node.text == "!=" || node.text == "?."));
}

Value Elaborator::operate(Operator op, const Value& a, const Value& b) {
  if (op == Operator::Add && (a.isText() || b.isText())) return join(a, b);
  if (a.is(Kind::Text) || b.is(Kind::Text))
    return out.fail({"Joined strings can only be printed. Compare numbers instead."});
  if (op >= Operator::Lt && op <= Operator::Ge && (a.mayBeNothing() || b.mayBeNothing())) {
    // A device need not compare a NaN rightly.
    const auto test = [&](const Value& it) {
      if (it.is(Kind::Undefined) && it.node != nullptr) flow.suspect(it, {});
      return it.mayBeNothing() ? flow.isUndefined(it) : Value::boolean(false);
    };
    const auto defined = [&](const Value& it) {
      if (!it.is(Kind::Maybe)) return operand(it);
      return flow.choose(
          flow.isNull(it), [] { return Value::of(0); }, [&] { return orNaN(flow.payloadOf(it)); });
    };
    const Value isFirstUndefined = test(a);
    return flow.choose(
        numbers.either(isFirstUndefined, test(b)), [] { return Value::boolean(false); },
        [&] {
          const Value first = defined(a);
          return vectors.binary(op, first, defined(b));
        });
  }
  const bool isBitwise = op >= Operator::BitAnd && op <= Operator::UnsignedShr;
  const Value first = operand(isBitwise ? orNaN(a) : a);
  const Value second = operand(isBitwise ? orNaN(b) : b);
  if (!first.isMat() && !second.isMat()) return vectors.binary(op, first, second);
  static constexpr std::array kOps{Op::Nop, Op::Add, Op::Sub, Op::Mul, Op::Div};
  return operateOnMats(*this, op <= Operator::Div ? kOps[std::to_underlying(op)] : Op::Nop, first,
                       second);
}

// A string, if both are known.
Value Elaborator::join(const Value& a, const Value& b) {
  std::string text;
  for (const Value& part : {a, b}) {
    if (part.is(Kind::String)) text += part.node->text;
    else if (part.is(Kind::Number)) text += numberToString(part.number);
    else if (part.is(Kind::Undefined) || (part.is(Kind::Boolean) && part.doubts == 0))
      text += describe(part);
    else return flow.gather({.kind = Kind::Text}, std::array{a, b});
  }
  flow.spend(text.size() / 8);
  return out.string(std::move(text));
}

Value Elaborator::equal(const Value& a, const Value& b, bool isLoose) {
  if (a.mayBeNothing() || b.mayBeNothing()) {
    const auto [maybe, other] =
        a.is(Kind::Undefined) || !b.mayBeNothing() ? std::pair{a, b} : std::pair{b, a};
    const auto like = [&](uint32_t isNull) {
      return isLoose       ? flow.isNothing(other)
             : isNull != 0 ? flow.isNull(other)
                           : flow.isUndefined(other);
    };
    if (maybe.is(Kind::Undefined)) return like(maybe.id);
    const auto ifPresent = [&] { return equal(other, flow.payloadOf(maybe), isLoose); };
    const auto ifDefined = [&] {
      return flow.choose(flow.isNull(maybe), [&] { return like(1); }, ifPresent);
    };
    return flow.choose(flow.isUndefined(maybe), [&] { return like(0); }, ifDefined);
  }
  Value left = flow.latest(a);
  Value right = flow.latest(b);
  if (isLoose && isContainer(left) != isContainer(right))
    return out.fail({"== would turn this list or object into a string. Compare one of its items."});
  if (isLoose) left.doubts = right.doubts = 0;
  if (isLoose &&
      (left.is(Kind::String) ? right.isNumeric() : right.is(Kind::String) && left.isNumeric()))
    return out.fail({"A string is compared with a number. Write the number without quotes."});
  if (left.is(right.kind) && !left.sameAs(right) && (flow.isCopy(left) || flow.isCopy(right)))
    return out.fail({"Whether these are one object is not known at compile time. Compare their "
                     "fields or indices."});
  return operate(Operator::Eq, left, right);
}

// `typeof value`, or whether that is the string `wanted`.
Value Elaborator::typeOf(const Value& value, const Node* wanted) {
  const auto answer = [&](const Value& it) {
    if ((it.doubts & kMayBeBool) != 0)
      out.fail({"This is a bool on some paths and a number on others. Make it a number with "
                "Number(v)."});
    return wanted != nullptr ? Value::boolean(wanted->text == typeName(it))
                             : out.string(typeName(it));
  };
  Value isUndefined = flow.isUndefined(value);
  if (isUndefined.is(Kind::Runtime) && !value.is(Kind::Maybe) &&
      (wanted == nullptr || wanted->text != "undefined")) {
    // Code for other types may not compile for a number, and then is not needed.
    out.nextHints.assumesTypes = true;
    if (out.hints.assumesTypes)
      flow.branch(
          std::exchange(isUndefined, Value::boolean(false)),
          [&] { throwError("typeof was given a read out of range. Test the index first."); },
          [] {});
  }
  const auto ifDefined = [&] {
    return flow.choose(
        flow.isNull(value), [&] { return answer(Value::of(Kind::Undefined, 1)); },
        [&] { return answer(flow.payloadOf(value)); });
  };
  return flow.choose(isUndefined, [&] { return answer({}); }, ifDefined);
}

// `value ?? fallback`, or without `takesNull` a default.
Value Elaborator::orElse(const Value& value, const Node& fallback, bool takesNull) {
  // A read out of range gives 0 already.
  if (fallback.kind == Syntax::Number && fallback.number == 0 && value.is(Kind::Runtime) &&
      value.type != kBool && !value.isVector())
    return value.ifDefined();
  const auto other = [&] { return expression(fallback); };
  if (takesNull) return shortCircuit(Operator::Coalesce, value, other);
  const auto kept = [&] {
    return flow.choose(
        flow.isNull(value), [] { return Value::of(Kind::Undefined, 1); },
        [&] { return flow.payloadOf(value); });
  };
  return flow.choose(flow.isUndefined(value), other, kept);
}

Value Elaborator::shortCircuit(Operator op, const Value& left, FunctionRef<Value()> right) {
  const auto payload = [&] { return flow.payloadOf(left); };
  if (op == Operator::Coalesce) return flow.choose(flow.isNothing(left), right, payload);
  const auto keepLeft = [&] {
    const bool isBool = left.is(Kind::Runtime) && left.numeric == Numeric::Bool;
    if (isBool) return Value::boolean(op == Operator::Or);
    if (op == Operator::Or) return payload();
    if (left.is(Kind::Maybe) && (!payload().isNumeric() || payload().isVector()))
      return flow.choose(
          flow.isNull(left), [] { return Value::of(Kind::Undefined, 1); }, [] { return Value{}; });
    // An object is falsy only where it was read out of range.
    return left.isGrowable() ? Value{.kind = Kind::Boolean, .doubts = kMayBeUndefined} : left;
  };
  const Value truthy = flow.truth(left);
  return op == Operator::And ? flow.choose(truthy, right, keepLeft)
                             : flow.choose(truthy, keepLeft, right);
}

} // namespace gridloom
