#include "lang/signature.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

class Importer {
public:
  Importer(Semantics& semantics, Builtins& builtins, const Kernel& kernel)
      : in_(semantics), builtins_(builtins), kernel_(kernel) {}

  // Constants may refer to each other in circles, so all are made before any gets its items.
  Value constant(const Constant& constant);
  void link(const Constant& constant, Value& value, const std::vector<Value>& all);
  void fill(const Constant& constant, const Value& value, const std::vector<Value>& all);
  Value parameter(const Parameter& parameter, uint16_t index);

private:
  Value launchValue(const Parameter& parameter, uint16_t index);

  Semantics& in_;
  Builtins& builtins_;
  const Kernel& kernel_;
  std::vector<double> stampsOf_; // By parameter, as in an array's Value.
};

bool hasLink(const Constant& constant) {
  return !constant.names.empty() && constant.names.back() == Constant::kLink;
}

Value Importer::constant(const Constant& constant) {
  std::vector<Value> items(constant.items.size() - (hasLink(constant) ? 1 : 0));
  const std::vector<std::string_view> names(constant.names.begin(), constant.names.end());
  const auto foreign = [&](std::string why) {
    return Value::unusable(Value::Reason::Foreign, in_.out.string(std::move(why)).node);
  };
  switch (constant.kind) {
  case Constant::Kind::Number: return Value::of(constant.number);
  case Constant::Kind::Boolean: return Value::boolean(constant.number != 0);
  case Constant::Kind::String: return in_.out.string(constant.text);
  case Constant::Kind::Type: return {.kind = Kind::Type, .type = constant.type};
  case Constant::Kind::BigInt: {
    const auto word = [&](size_t i) {
      return encode(Scalar::U32, kernel_.constants[constant.items[i]].number);
    };
    return in_.numbers.runtime(in_.out.constant(constant.type, Lanes{word(0), word(1)}));
  }
  case Constant::Kind::Global: {
    const std::string_view path = constant.text;
    const std::optional<Failure> earlier = in_.out.mistake;
    std::optional<Value> value = builtins_.global(path.substr(0, path.find('.')));
    if (value && path.contains('.'))
      value = builtins_.member(*value, path.substr(path.find('.') + 1));
    if (!std::exchange(in_.out.mistake, earlier) && value) return *value;
    return foreign(
        concat({"Kernels have no ", path, ". Use it before the launch, and pass the result."}));
  }
  case Constant::Kind::Foreign: return foreign(constant.text);
  case Constant::Kind::List: {
    const Value type =
        constant.text.empty() ? Value{} : builtins_.global(constant.text).value_or(Value{});
    for (const double number : constant.numbers) items.push_back(Value::of(number));
    return in_.flow.gather({.kind = Kind::List, .number = type.number}, items, {}, true);
  }
  case Constant::Kind::Accessor: return in_.flow.gather({.kind = Kind::Accessor}, items, {}, true);
  case Constant::Kind::Object: return in_.flow.object(names, items, true);
  case Constant::Kind::Method: return {};
  case Constant::Kind::Parameter:
  case Constant::Kind::Function: break;
  }
  // Captures are an object in place of the outermost frame.
  return Value::closure(constant.function,
                        items.empty() ? kNoId
                                      : in_.flow.declare({}, in_.flow.object(names, items, true)));
}

void Importer::link(const Constant& constant, Value& value, const std::vector<Value>& all) {
  if (constant.kind == Constant::Kind::Method) {
    const Value& type = all[static_cast<size_t>(constant.number)];
    value = Value::closure(&asLazy(*type.node).method(constant.text), type.id);
  }
  if (!hasLink(constant) || !all[constant.items.back()].is(Kind::Object)) return;
  const Flow::Variable other = all[constant.items.back()].id;
  if (value.is(Kind::Closure)) value.count = other;
  else in_.flow.setPrototype(value, other);
}

void Importer::fill(const Constant& constant, const Value& value, const std::vector<Value>& all) {
  if (constant.kind == Constant::Kind::BigInt) return;
  const Value owner = value.is(Kind::Closure) && value.id != kNoId ? in_.flow[value.id] : value;
  for (uint32_t i = 0; i + (hasLink(constant) ? 1 : 0) < constant.items.size(); ++i)
    in_.flow.initialise(owner.id + i, all[constant.items[i]]);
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

KernelEntry importKernel(Semantics& semantics, Builtins& builtins, const Kernel& kernel) {
  Importer importer(semantics, builtins, kernel);
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const Parameter& entry : kernel.parameters) {
    const bool isConstant = entry.role == Parameter::Role::Constant;
    for (const Part& part : isConstant ? std::vector<Part>{} : partsOf(entry.type))
      semantics.out.hasDoubles |= part.type.scalar == Scalar::F64;
    values.push_back(isConstant ? Value{}
                                : importer.parameter(entry, static_cast<uint16_t>(names.size())));
    names.emplace_back(entry.isCaptured ? std::string_view() : entry.name);
  }
  std::vector<Value> constants;
  constants.reserve(kernel.constants.size());
  for (const Constant& entry : kernel.constants)
    constants.push_back(entry.kind == Constant::Kind::Parameter
                            ? values[static_cast<size_t>(entry.number)]
                            : importer.constant(entry));
  for (size_t i = 0; i < constants.size(); ++i)
    importer.link(kernel.constants[i], constants[i], constants);
  for (size_t i = 0; i < constants.size(); ++i)
    importer.fill(kernel.constants[i], constants[i], constants);
  for (size_t i = 0; i < values.size(); ++i)
    if (kernel.parameters[i].role == Parameter::Role::Constant)
      values[i] = constants[kernel.parameters[i].constant];

  const Value signature = kernel.imports != nullptr ? constants[kernel.argument]
                                                    : semantics.flow.object(names, values, true);
  return {constants[kernel.body], {signature, namespaceValue(Namespace::G)}};
}

} // namespace gridloom
