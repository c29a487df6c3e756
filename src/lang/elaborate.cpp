#include "lang/elaborate.h"

#include <cmath>

#include "lang/elaborator.h"
#include "lang/mats.h"
#include "lang/signature.h"

namespace gridloom {
namespace {

// Starts again for as long as a mistake gives a new hint. Gives the last mistake, if there is one.
std::optional<Failure> withHints(const Kernel& kernel, const ElaborateOptions& options,
                                 FunctionRef<void(Elaborator&, const KernelEntry&)> attempt) {
  for (Hints hints;;) {
    Elaborator in(options, &kernel);
    in.out.hints = in.out.nextHints = hints;
    attempt(in, importKernel(in, in.builtins, kernel));
    const std::optional<Failure>& mistake = in.out.suspicion ? in.out.suspicion : in.out.mistake;
    if (!mistake || in.out.nextHints == hints || in.flow.isSpent()) return mistake;
    // Throwing is the last resort.
    Hints next = in.out.nextHints;
    next.assumesTypes = hints.assumesTypes;
    hints = next != hints ? next : in.out.nextHints;
  }
}

} // namespace

Type holderOf(double number) {
  if (std::fmod(number, 1) != 0 || (number == 0 && std::signbit(number))) return kNumber;
  if (number < lowest(Scalar::I32) || number > highest(Scalar::U32)) return kI64;
  return number > highest(Scalar::I32) ? kU32 : kI32;
}

Result<Elaborated> elaborate(const Kernel& kernel, ElaborateOptions options) {
  std::optional<Elaborated> result;
  const std::optional<Failure> mistake =
      withHints(kernel, options, [&](Elaborator& in, const KernelEntry& entry) {
        in.flow.run([&] { in.callKernel(entry.body, entry.arguments); });
        in.refuseIfAllThrow();
        if (!in.out.mistake)
          result.emplace(in.flow.finish(), in.log.takeMessages(), in.builtins.readsAxes(),
                         in.arrays.ranks);
      });
  if (mistake) return *mistake;
  return *std::move(result);
}

namespace {

std::optional<Returned> resultOf(Elaborator& in, const KernelEntry& entry) {
  Value value;
  in.flow.run([&] { value = in.call(entry.body, entry.arguments, 0, {}); });
  in.refuseIfAllThrow();
  if (!in.out.mistake && !in.flow.isReachable())
    return Returned{kF32, in.flow.finish()}; // It throws.
  if (value.is(Value::Kind::Maybe))
    in.out.fail({"The function returns null or undefined on some paths. Return a number on all."});
  if (value.isMat() && !in.out.mistake)
    return Returned{makeMat(in, in.flow.itemsOf(value)).type, in.flow.finish()};
  if (!value.isNumeric() && !value.hasLanes())
    in.out.reject(value, "Unless { type } names a struct, the function must return a number, a "
                         "boolean, a vector or a matrix");
  if (in.out.mistake) return std::nullopt;
  std::vector<Value> lanes;
  in.vectors.addLanes(lanes, value);
  const Form form = *in.numbers.commonForm(lanes);
  for (const Value& each : lanes) in.out.op(Op::Yield, in.numbers.widen(each, form));
  Type type = form.type();
  type.lanes = value.type.lanes;
  if (form.numeric == Numeric::Counter || form.numeric == Numeric::Whole)
    type.scalar = Scalar::Void;
  if (value.is(Value::Kind::Number) && std::abs(value.number) >= 0x1p31) type = kF32;
  if (in.out.mistake) return std::nullopt;
  return Returned{type, in.flow.finish()};
}

} // namespace

Result<Returned> elaborateResult(const Kernel& kernel, std::span<const Capture> captures) {
  std::optional<Returned> result;
  const std::optional<Failure> mistake =
      withHints(kernel, {.workgroup = kernel.workgroup, .isLinear = true, .captures = captures},
                [&](Elaborator& in, const KernelEntry& entry) { result = resultOf(in, entry); });
  if (mistake) return *mistake;
  return *std::move(result);
}

Result<Function> elaborateCall(const Node& function, const Overload& overload,
                               ElaborateOptions options) {
  Elaborator in(options);
  std::vector<Value> arguments;
  if (overload.element != kVoid)
    arguments.push_back(in.arrays.declare({Space::Output, overload.element}));
  for (uint32_t i = 0; i < overload.operands.size(); ++i)
    arguments.push_back(in.numbers.runtime(in.out.leaf(Op::Argument, overload.operands[i], i)));
  arguments.push_back(namespaceValue(Namespace::G));
  const Op combiner = infoOf(overload.op).combiner;
  arguments.push_back(
      Value::of(Value::Kind::Op, std::to_underlying(combiner != Op::Nop ? combiner : overload.op)));
  const Value value = in.callPolyfill(function, arguments);
  for (const Value& each :
       value.is(Value::Kind::List) ? in.flow.itemsOf(value) : std::vector{value})
    in.out.op(Op::Yield, overload.result == kVoid ? in.out.constant(kBool, 0)
                                                  : in.numbers.narrow(each, overload.result));
  if (in.out.mistake) return *std::move(in.out.mistake);
  return in.flow.finish();
}

} // namespace gridloom
