#include "lang/arrays.h"

#include <algorithm>

#include "ir/bits.h"
#include "ir/layout.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// The memory that WGSL promises a thread.
constexpr uint32_t kMaxPrivateBytes = 8192;

// The items of an Element's record, and the first two of its array's.
enum RecordItem : uint8_t { kFieldStamp, kWholeStamp, kPlace, kIndex };

Flow::Variable stampOf(const Value& array, RecordItem which) {
  return static_cast<Flow::Variable>(array.number) + which;
}

// The same array, seen as one of a field.
Value fieldArray(Value array, const Field& wanted) {
  for (const Field& field : structOf(array.type).fields) {
    if (&field == &wanted) break;
    array.id += static_cast<uint32_t>(partsOf(field.type).size());
  }
  array.type = wanted.type;
  return array;
}

} // namespace

Value Arrays::newStamp() { return Value::of(Kind::Stamp, ++stamps_); }

Value Arrays::declare(Memory memory) {
  Value array{.kind = Kind::Array,
              .type = memory.element,
              .id = static_cast<uint32_t>(out_.function.memories.size())};
  memory.stride = array.type.bytes();
  for (const auto [type, offset] : partsOf(array.type)) {
    flow_.spend(16);
    memory.element = type;
    memory.offset = offset;
    if (!memory.isParameter()) {
      memory.element = type.widened();
      memory.offset = 0;
      memory.stride = memory.element.bytes();
    }
    const uint32_t index = out_.add(memory);
    if (memory.space == Space::Private)
      array.count = out_.op(Op::Declare, kNoId, kNoId, kNoId, index) + 1;
  }
  if (array.type.isStruct()) array.number = flow_.list(std::array{newStamp(), newStamp()}).id;
  return array;
}

Value Arrays::declarePrivate(Type element, uint32_t length) {
  const size_t most = kMaxPrivateBytes / (4 * numbersOf(element).size());
  if (length > most)
    return out_.fail({"A length must be a whole number from 1 to ", most,
                      ", since a thread's array has at most ", kMaxPrivateBytes,
                      " bytes. Pass a longer one as an output."});
  return declare({.space = Space::Private, .element = element, .length = length});
}

void Arrays::trap(uint32_t reason) {
  const Value words = reserved({Space::Output, kU32, "trap", kTrapWords, kTrapParameter});
  const Id own = out_.launch(LaunchWord{LaunchWord::Kind::Trap});
  out_.store(words.id, own, out_.constant(kU32, reason));
}

Value Arrays::reserved(const Memory& memory) {
  const std::vector<Memory>& memories = out_.function.memories;
  const auto index = static_cast<uint32_t>(
      std::ranges::find(memories, memory.parameter, &Memory::parameter) - memories.begin());
  if (index == memories.size()) out_.add(memory);
  return {.kind = Kind::Array, .type = memory.element, .id = index};
}

void Arrays::suggestName(const Value& array, std::string_view name) {
  for (Memory& part :
       std::span(out_.function.memories).subspan(array.id, partsOf(array.type).size()))
    if (part.name.empty()) part.name = name;
}

Value Arrays::assemble(Type type, FunctionRef<Id(Type)> nextPart) {
  if (type.isStruct()) {
    std::vector<std::string_view> names;
    std::vector<Value> values;
    for (const Field& field : structOf(type).fields) {
      names.emplace_back(field.name);
      values.push_back(assemble(field.type, nextPart));
    }
    return flow_.asCopy(flow_.object(names, values));
  }
  std::vector<Value> lanes;
  for (uint32_t first = 0; first < type.lanes; first += partLanes(type)) {
    Id part = nextPart({type.scalar, partLanes(type)});
    if (type.scalar == Scalar::F16) part = out_.cast(Op::Convert, Scalar::F32, part);
    if (type.lanes == partLanes(type)) return numbers_.runtime(part);
    vectors_.addLanes(lanes, numbers_.runtime(part));
  }
  return vectors_.construct(lanes);
}

Value Arrays::load(const Value& array, Id index) {
  uint32_t memory = array.id;
  Id load = kNoId;
  Value element = assemble(array.type, [&](Type) { return load = out_.load(memory++, index); });
  if (!out_.isTrusted) {
    element.doubts = kMayBeUndefined;
    element.read = load;
  }
  if (array.type.isStruct() && !out_.function.memories[array.id].isReadOnly())
    tie(element, array, index);
  return element;
}

void Arrays::tie(const Value& element, const Value& array, Id index) {
  std::array<Value, 4> record{{{}, {}, array, numbers_.runtime(index)}};
  for (const RecordItem which : {kFieldStamp, kWholeStamp}) {
    if (!flow_[stampOf(array, which)].is(Kind::Stamp))
      flow_.assign(stampOf(array, which), newStamp());
    record[which] = flow_[stampOf(array, which)];
  }
  flow_.tie(element, Value::of(Kind::Element, flow_.list(record).id, stampOf(array, kFieldStamp)));
  for (const Field& field : structOf(array.type).fields)
    if (field.type.isStruct())
      tie(flow_[flow_.fieldOf(element, field.name)], fieldArray(array, field), index);
}

std::optional<Arrays::Origin> Arrays::originOf(const Value& object) const {
  const Value& head = flow_[object.id - 1];
  if (!head.is(Kind::Element)) return std::nullopt;
  const Value& array = flow_[head.id + kPlace];
  const auto holds = [&](RecordItem which) {
    return flow_[stampOf(array, which)].sameAs(flow_[head.id + which]);
  };
  return Origin{array, flow_[head.id + kIndex].id, holds(kFieldStamp), holds(kWholeStamp)};
}

std::string Arrays::noField(const Value& object, std::string_view key) const {
  std::string fields;
  for (uint32_t i = 0; i < object.count; ++i)
    if (const std::string_view name = flow_.nameOf(object.id + i); !name.empty())
      append(fields, {fields.empty() ? "" : ", ", name});
  return concat(
      {"There is no '", key, "' in { ", fields, " }. Check its spelling, or add it there."});
}

Value Arrays::readField(const Value& object, Flow::Variable field) {
  const std::optional<Origin> origin = originOf(object);
  if (!origin || origin->isUpToDate) return flow_[field];
  if (!origin->isInPlace) return Value::unusable(Value::Reason::Aliased);
  const Field& which = structOf(origin->array.type).fields[field - object.id];
  return load(fieldArray(origin->array, which), origin->index);
}

bool Arrays::storeField(const Value& object, Flow::Variable field, const Value& value) {
  const std::optional<Origin> origin = originOf(object);
  if (!origin) return false;
  if (!origin->isInPlace)
    out_.fail({"This element may have been replaced since it was read. Index the array again, or "
               "change a copy made with { ...element }."});
  const Field& which = structOf(origin->array.type).fields[field - object.id];
  store(fieldArray(origin->array, which), origin->index, value);
  flow_.assignField(stampOf(origin->array, kFieldStamp), newStamp());
  return true;
}

void Arrays::takeApart(const Value& value, Type type, bool wraps, std::vector<Id>& parts) {
  if (type.isStruct() ? !value.is(Kind::Object)
                      : value.hasLanes() && value.type.lanes != type.lanes)
    out_.reject(value, concat({"The array holds ", nameOf(type)}));
  if (out_.mistake) return;
  if (type.isStruct()) {
    for (const Field& field : structOf(type).fields) {
      const Flow::Variable own = flow_.fieldOf(value, field.name);
      takeApart(own != kNoId ? flow_.asNumber(readField(value, own))
                             : out_.fail({noField(value, field.name)}),
                field.type, wraps, parts);
    }
    return;
  }
  const Type part{type.scalar, partLanes(type)};
  for (uint32_t first = 0; first < type.lanes; first += part.lanes) {
    Id id = numbers_.narrow(
        value.isVector() && part == type ? value : vectors_.slice(value, first, part.lanes), part);
    if (wraps && part != part.widened() && !holdsFractions(part.scalar))
      id = lowBitsOf(out_, id, part.scalar);
    parts.push_back(id);
  }
}

Value Arrays::asStored(Type type, const Value& value) {
  std::vector<Id> parts;
  takeApart(value, type, true, parts);
  if (out_.mistake) return Value::of(0);
  auto next = parts.begin();
  return assemble(type, [&](Type) { return *next++; });
}

void Arrays::store(const Value& array, Id index, const Value& value) {
  if (!isWritable(array)) return;
  if (const auto origin = value.is(Kind::Object) ? originOf(value) : std::nullopt;
      origin && origin->isInPlace && origin->array.sameAs(array) && origin->index == index)
    return;
  // The stores come last and in a row, so that later passes can join them.
  std::vector<Id> parts;
  takeApart(value, array.type, !out_.function.memories[array.id].isParameter(), parts);
  for (uint32_t i = 0; i < parts.size(); ++i) out_.store(array.id + i, index, parts[i]);
  if (array.type.isStruct()) flow_.assign(stampOf(array, kWholeStamp), newStamp());
}

bool Arrays::isWritable(const Value& array) {
  if (const Memory& memory = out_.function.memories[array.id]; memory.isReadOnly())
    out_.fail({"'", memory.name,
               "' is an input, which cannot be written. Declare it with inout() or output() in the "
               "signature."});
  return !out_.mistake;
}

Value Arrays::atomic(Op op, Arguments arguments) {
  const Value& array = arguments[0];
  const OpInfo& info = infoOf(op);
  if (!array.is(Kind::Array))
    return out_.reject(array, concat({info.name, " takes an array first"}));
  if (array.type.isVector() || !contains(info.accepts & (kWords | kSingles), array.type))
    return out_.fail({info.name, " does not work on ", nameOf(array.type), ". Use an array of i32",
                      contains(info.accepts, kF32) ? ", u32 or f32." : " or u32."});
  Memory& memory = out_.function.memories[array.id];
  if (memory.space == Space::Private)
    return out_.fail({"No other thread sees a g.array, so it takes no atomics. Use g.shared."});
  if (op == Op::AtomicLoad && memory.isReadOnly()) return load(array, numbers_.index(arguments[1]));
  if (!isWritable(array)) return Value::of(0);
  memory.isAtomic = true;

  Instr instr{op, op == Op::AtomicStore ? kVoid : array.type};
  if (op == Op::TryExchange) instr.type.lanes = 2;
  instr.imm = array.id;
  instr.args[0] = numbers_.index(arguments[1]);
  for (size_t i = 1; i < info.operands; ++i)
    instr.args[i] = numbers_.narrow(arguments[i + 1], array.type);
  return numbers_.runtime(out_.emit(instr));
}

} // namespace gridloom
