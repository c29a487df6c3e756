// The part of Arrays that deals with atomics. One on a vector or a struct is one on each of its
// numbers.
#include <algorithm>

#include "ir/layout.h"
#include "lang/arrays.h"

namespace gridloom {

using Kind = Value::Kind;

Value Arrays::partOf(Value array, const Value& key) {
  const std::string_view name = key.is(Kind::String) ? key.node->text : std::string_view();
  const auto isAt = [&](size_t i) { return key.sameAs(Value::of(static_cast<double>(i))); };
  for (size_t i = 0; array.type.isStruct() && i < structOf(array.type).fields.size(); ++i)
    if (const Field& field = structOf(array.type).fields[i];
        isMat(array.type) ? isAt(i) : field.name == name)
      return fieldArray(array, field);
  for (uint32_t i = 0; array.type.isVector() && i < array.type.lanes; ++i) {
    const bool isNamed =
        name.size() == 1 && i < kMaxLanes && (name[0] == "xyzw"[i] || name[0] == "rgba"[i]);
    if (!isNamed && !isAt(i)) continue;
    if (!array.isSplit) {
      out_.nextHints.split.push_back(sites_[array.id]);
      return out_.fail({"The lanes of this array take no atomics."}); // In this attempt.
    }
    array.id += i;
    array.type = array.type.lane();
    return array;
  }
  return out_.fail({"An element of ", nameOf(array.type), " has no ",
                    name.empty() ? "such part. Name a field, or a lane by a constant"
                                 : concat({"'", name, "'. Check its spelling"}),
                    "."});
}

Value Arrays::atomic(Op op, Arguments arguments) {
  const Value& array = arguments[0];
  if (!array.is(Kind::Array))
    return out_.reject(array, concat({infoOf(op).name, " takes an array first"}));
  const Memory& memory = out_.function.memories[array.id];
  if (memory.space == Space::Private)
    return out_.fail({"No other thread sees a g.array, so it takes no atomics. Use g.shared."});
  if (op == Op::AtomicLoad && memory.isReadOnly()) return load(array, numbers_.index(arguments[1]));
  if (!isWritable(array)) return Value::of(0);
  const Value old = atomicOn(array, op, arguments[1], arguments.subspan(2));
  if (op != Op::AtomicLoad) noteFieldStore(array);
  return old;
}

Value Arrays::atomicOn(const Value& array, Op op, const Value& index, Arguments operands) {
  const OpInfo& info = infoOf(op);
  const Type type = array.type;
  std::vector<Value> olds;
  const auto onPart = [&](const Value& key, FunctionRef<Value(const Value&)> partOfOperand) {
    std::vector<Value> parts;
    for (const Value& operand : operands) parts.push_back(partOfOperand(operand));
    const Value part = partOf(array, key);
    olds.push_back(out_.mistake ? part : atomicOn(part, op, index, parts));
  };
  if (type.isVector() || isMat(type)) {
    const auto count =
        type.isVector() ? type.lanes : static_cast<uint32_t>(structOf(type).fields.size());
    for (uint32_t i = 0; i < count; ++i)
      onPart(Value::of(i), [&](const Value& given) {
        const Value operand = given.is(Kind::List) ? vectors_.ofList(given) : given;
        if (operand.isShaderValue() &&
            (operand.isMat() ? operand.count : operand.type.lanes) != count)
          return out_.reject(operand, concat({"The array holds ", nameOf(type)}));
        return operand.isMat() && isMat(type) ? flow_[operand.id + i] : vectors_.lane(operand, i);
      });
    if (op == Op::AtomicStore || out_.mistake) return {};
    return isMat(type) ? flow_.gather({.kind = Kind::Parts, .type = type}, olds, {}, true)
                       : vectors_.construct(olds);
  }
  if (type.isStruct()) {
    std::vector<std::string_view> names;
    for (const Field& field : structOf(type).fields)
      if (operands.empty()) names.emplace_back(field.name);
    for (const Value& operand : operands)
      if (!operand.is(Kind::Object) || operand.count != operands[0].count)
        return out_.reject(
            operand, concat({info.name, " on a struct takes an object with the fields to change"}));
    for (uint32_t i = 0; !operands.empty() && i < operands[0].count; ++i)
      names.push_back(flow_.nameOf(operands[0].id + i));
    for (const std::string_view name : names)
      onPart(out_.string(std::string(name)), [&](const Value& operand) {
        const Flow::Variable field = flow_.fieldOf(operand, name);
        return field != kNoId ? flow_.asNumber(readField(operand, field))
                              : out_.fail({noField(operand, name)});
      });
    return op == Op::AtomicStore ? Value{} : flow_.object(names, olds);
  }

  if (!contains(info.accepts & (kWords | kSingles), type))
    return out_.fail({info.name, " does not work on ", nameOf(type), ". Use an array of i32",
                      contains(info.accepts, kF32) ? ", u32 or f32." : " or u32."});
  Memory& memory = out_.function.memories[array.id];
  memory.isAtomic = true;
  // The device may hold a struct as unsigned words, whose order is not that of an i32.
  if (type == kI32 && array.number != 0 && (op == Op::AtomicMin || op == Op::AtomicMax))
    return inliner_.callEmbedded(
        "atomicByExchange",
        std::array{array, index, numbers_.runtime(numbers_.narrow(operands[0], type)),
                   Value::of(Kind::Op, std::to_underlying(info.combiner))});
  Instr instr{op, op == Op::AtomicStore ? kVoid : type};
  if (op == Op::TryExchange) instr.type.lanes = 2;
  instr.imm = array.id;
  instr.args[0] = numbers_.index(index);
  for (size_t i = 0; i < operands.size(); ++i)
    instr.args[i + 1] = numbers_.narrow(operands[i], type);
  return numbers_.runtime(out_.emit(instr));
}

} // namespace gridloom
