#include "lang/signature.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

class Importer {
public:
  explicit Importer(Semantics& semantics) : in_(semantics) {}

  Value constant(const Constant& constant, const std::vector<Value>& earlier);
  Value parameter(const Parameter& parameter, uint16_t index);

private:
  Value launchValue(const Parameter& parameter, uint16_t index);

  Semantics& in_;
  std::vector<double> stampsOf_; // By parameter, as in an array's Value.
};

Value Importer::constant(const Constant& constant, const std::vector<Value>& earlier) {
  std::vector<Value> items;
  items.reserve(constant.items.size());
  for (const uint32_t item : constant.items) items.push_back(earlier[item]);
  const std::vector<std::string_view> names(constant.names.begin(), constant.names.end());
  switch (constant.kind) {
  case Constant::Kind::Number: return Value::of(constant.number);
  case Constant::Kind::Boolean: return Value::boolean(constant.number != 0);
  case Constant::Kind::Type: return {.kind = Kind::Type, .type = constant.type};
  case Constant::Kind::BigInt: // Its items are its two words.
    return in_.numbers.runtime(
        in_.out.constant(constant.type, Lanes{encode(Scalar::U32, items[0].number),
                                              encode(Scalar::U32, items[1].number)}));
  case Constant::Kind::List: return in_.flow.list(items, true);
  case Constant::Kind::Object: return in_.flow.object(names, items, true);
  case Constant::Kind::Parameter:
  case Constant::Kind::Function: break;
  }
  // Captures are an object in place of the outermost frame.
  return Value::closure(constant.function,
                        items.empty() ? kNoId
                                      : in_.flow.declare({}, in_.flow.object(names, items, true)));
}

Value Importer::parameter(const Parameter& parameter, uint16_t index) {
  if (!parameter.isArray()) return launchValue(parameter, index);
  const Space space = parameter.role == Parameter::Role::Input ? Space::Input : Space::Output;
  Value array = in_.arrays.declare({space, parameter.type, parameter.name, 0, index});
  // A store through either name makes what was read through the other stale.
  stampsOf_.resize(index + 1);
  if (!in_.options.aliases.empty() && array.type.isStruct() &&
      stampsOf_[in_.options.aliases[index]] != 0)
    array.number = stampsOf_[in_.options.aliases[index]];
  stampsOf_[in_.options.aliases.empty() ? index : in_.options.aliases[index]] = array.number;
  return array;
}

Value Importer::launchValue(const Parameter& parameter, uint16_t index) {
  Capture capture{kNumber};
  if (parameter.isCaptured)
    capture = in_.options.captures.empty() ? Capture::unchanged() : in_.options.captures[index];
  if (capture == Capture::unchanged()) return Value::of(parameter.first);
  if (capture.type == kVoid) return Value::of(std::bit_cast<double>(capture.bits));
  if (parameter.type.isNumber()) {
    const Id word = in_.out.launch(LaunchWord{LaunchWord::Kind::Scalar, 0, index},
                                   capture.type.isWide() ? kNumber : kI32);
    // It has the type of the literal that it stands for.
    if (capture.type == kU32) return in_.numbers.runtime(in_.out.bitcast(kU32, word));
    if (capture.type == kI64)
      return in_.numbers.runtime(in_.out.op(Op::Floor, word), Numeric::Whole);
    return in_.numbers.runtime(word, capture.type == kI32 ? Numeric::Counter : Numeric::Ratio);
  }
  uint8_t next = 0;
  return in_.arrays.assemble(parameter.type, [&](Type part) {
    const Type words = part.isWide() ? kWordPair : part.with(launchedAs(part.scalar));
    std::array<Id, kMaxLanes> lanes{};
    for (uint8_t i = 0; i < words.lanes; ++i) {
      lanes[i] = in_.out.launch(LaunchWord{LaunchWord::Kind::Scalar, next++, index}, words.lane());
      in_.out.suggestName(lanes[i], parameter.name);
    }
    const Id id = in_.out.construct(words, lanes);
    if (part == kBool) return in_.numbers.truth(in_.numbers.runtime(id)).id;
    return part.isWide() ? in_.out.bitcast(part, id) : id;
  });
}

} // namespace

KernelEntry importKernel(Semantics& semantics, const Kernel& kernel) {
  Importer importer(semantics);
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const Parameter& entry : kernel.parameters) {
    const bool isConstant = entry.role == Parameter::Role::Constant;
    values.push_back(isConstant ? Value{}
                                : importer.parameter(entry, static_cast<uint16_t>(names.size())));
    names.emplace_back(entry.isCaptured ? std::string_view() : entry.name);
  }
  std::vector<Value> constants;
  constants.reserve(kernel.constants.size());
  for (const Constant& entry : kernel.constants)
    constants.push_back(entry.kind == Constant::Kind::Parameter
                            ? values[static_cast<size_t>(entry.number)]
                            : importer.constant(entry, constants));
  for (size_t i = 0; i < values.size(); ++i)
    if (kernel.parameters[i].role == Parameter::Role::Constant)
      values[i] = constants[kernel.parameters[i].constant];

  const Value signature = kernel.imports != nullptr ? constants[kernel.argument]
                                                    : semantics.flow.object(names, values, true);
  return {constants[kernel.body], {signature, namespaceValue(Namespace::G)}};
}

} // namespace gridloom
