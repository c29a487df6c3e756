#include "lang/elaborate.h"

#include <cmath>

#include "lang/elaborator.h"
#include "lang/signature.h"

namespace gridloom {

Type holderOf(double number) {
  if (std::fmod(number, 1) != 0 || (number == 0 && std::signbit(number))) return kNumber;
  if (number < lowest(Scalar::I32) || number > highest(Scalar::U32)) return kI64;
  return number > highest(Scalar::I32) ? kU32 : kI32;
}

Result<Elaborated> elaborate(const Kernel& kernel, ElaborateOptions options) {
  Elaborator in(options, kernel.imports);
  const KernelEntry entry = importKernel(in, kernel);
  in.callKernel(entry.body, entry.arguments);
  if (in.out.mistake) return *std::move(in.out.mistake);
  return Elaborated{in.flow.finish(), in.log.takeMessages(), in.readsAxes()};
}

Result<Returned> elaborateResult(const Kernel& kernel, std::span<const Capture> captures) {
  Elaborator in({.workgroup = kernel.workgroup, .isLinear = true, .captures = captures},
                kernel.imports);
  const KernelEntry entry = importKernel(in, kernel);
  const Value value = in.call(entry.body, entry.arguments, 0);
  if (!value.isNumeric() && !value.hasLanes())
    in.out.reject(
        value,
        "Unless { type } names a struct, the function must return a number, a boolean or a vector");
  if (in.out.mistake) return *std::move(in.out.mistake);
  std::vector<Value> lanes;
  in.vectors.addLanes(lanes, value);
  const Form form = *in.numbers.commonForm(lanes);
  for (const Value& each : lanes) in.out.op(Op::Yield, in.numbers.widen(each, form));
  Type type = form.type();
  type.lanes = value.type.lanes;
  if (form.numeric == Numeric::Counter || form.numeric == Numeric::Whole)
    type.scalar = Scalar::Void;
  if (value.is(Value::Kind::Number) && std::abs(value.number) >= 0x1p31) type = kF32;
  if (in.out.mistake) return *std::move(in.out.mistake);
  return Returned{type, in.flow.finish()};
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
  in.out.op(Op::Yield, overload.result == kVoid ? in.out.constant(kBool, 0)
                                                : in.numbers.narrow(value, overload.result));
  if (in.out.mistake) return *std::move(in.out.mistake);
  return in.flow.finish();
}

} // namespace gridloom
