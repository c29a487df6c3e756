// The elements of arrays, and values passed at launch. Both are made of the parts in ir/layout.h.
//
// A struct is read as a copy, while JavaScript would give the array's own object. So the copy of a
// writable one knows where it came from, and its array has two stamps, which change with every
// store to a field and to a whole element. Until the second changes, the copy still stands for its
// element, and stores go through. Until the first does, its fields are up to date.
#include "ir/bits.h"
#include "ir/layout.h"
#include "lang/elaborator.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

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

Value Elaborator::newStamp() { return Value::of(Kind::Stamp, ++stamps_); }

Value Elaborator::declareArray(Memory memory) {
  Value array{.kind = Kind::Array,
              .type = memory.element,
              .id = static_cast<uint32_t>(out.function.memories.size())};
  memory.stride = array.type.bytes();
  for (const auto [type, offset] : partsOf(array.type)) {
    flow.spend(16);
    memory.element = type;
    memory.offset = offset;
    if (!memory.isParameter()) {
      memory.element = type.widened();
      memory.offset = 0;
      memory.stride = memory.element.bytes();
    }
    const uint32_t index = out.add(memory);
    if (memory.space == Space::Private)
      array.count = out.op(Op::Declare, kNoId, kNoId, kNoId, index) + 1;
  }
  if (array.type.isStruct()) array.number = list(std::array{newStamp(), newStamp()}).id;
  return array;
}

Value Elaborator::declareShared(Type element, uint32_t length) {
  const Value array = declareArray({.space = Space::Shared, .element = element, .length = length});
  // The device zeroes it only once.
  if (loops_ != 0 && !out.isTrusted)
    rule("clearShared", std::array{array, assemble(element, [&](Type part) {
                                     return out.constant(part.widened(), 0);
                                   })});
  return array;
}

Value Elaborator::raiseAlarm() {
  const std::vector<Memory>& memories = out.function.memories;
  const auto memory = static_cast<uint32_t>(
      std::ranges::find(memories, kAlarmParameter, &Memory::parameter) - memories.begin());
  if (memory == memories.size())
    out.add({Space::Output, kU32, "alarm", kAlarmWords, kAlarmParameter});
  const Id own = out.launch(LaunchWord{LaunchWord::Kind::Alarm});
  out.store(memory, own, out.constant(kU32, 1));
  return {};
}

// An element from its parts, in order. Halves widen.
Value Elaborator::assemble(Type type, FunctionRef<Id(Type)> nextPart) {
  if (type.isStruct()) {
    std::vector<std::string_view> names;
    std::vector<Value> values;
    for (const Field& field : structOf(type).fields) {
      names.emplace_back(field.name);
      values.push_back(assemble(field.type, nextPart));
    }
    return flow.asCopy(object(names, values, false));
  }
  std::vector<Value> lanes;
  for (uint32_t first = 0; first < type.lanes; first += partLanes(type)) {
    Id part = nextPart({type.scalar, partLanes(type)});
    if (type.scalar == Scalar::F16) part = out.cast(Op::Convert, Scalar::F32, part);
    if (type.lanes == partLanes(type)) return numbers.runtime(part);
    addLanes(lanes, numbers.runtime(part));
  }
  return vectorOf(lanes);
}

Value Elaborator::launchValue(const Parameter& parameter, uint16_t index) {
  Capture capture{kNumber};
  if (parameter.isCaptured)
    capture = options_.captures.empty() ? Capture::unchanged() : options_.captures[index];
  if (capture == Capture::unchanged()) return Value::of(parameter.first);
  if (capture.type == kVoid) return Value::of(std::bit_cast<double>(capture.bits));
  if (parameter.type.isNumber()) {
    const Id word = out.launch(LaunchWord{LaunchWord::Kind::Scalar, 0, index},
                               capture.type.isWide() ? kNumber : kI32);
    // It has the type of the literal that it stands for.
    if (capture.type == kU32) return numbers.runtime(out.bitcast(kU32, word));
    if (capture.type == kI64) return numbers.runtime(out.op(Op::Floor, word), Numeric::Whole);
    return numbers.runtime(word, capture.type == kI32 ? Numeric::Counter : Numeric::Ratio);
  }
  uint8_t next = 0;
  return assemble(parameter.type, [&](Type part) {
    const Type words = part.isWide() ? kWordPair : part.with(launchedAs(part.scalar));
    std::array<Id, kMaxLanes> lanes{};
    for (uint8_t i = 0; i < words.lanes; ++i) {
      lanes[i] = out.launch(LaunchWord{LaunchWord::Kind::Scalar, next++, index}, words.lane());
      out.suggestName(lanes[i], parameter.name);
    }
    const Id id = out.construct(words, lanes);
    if (part == kBool) return numbers.truth(numbers.runtime(id)).id;
    return part.isWide() ? out.bitcast(part, id) : id;
  });
}

Value Elaborator::loadElement(const Value& array, Id index) {
  uint32_t memory = array.id;
  Id load = kNoId;
  Value element = assemble(array.type, [&](Type) { return load = out.load(memory++, index); });
  if (!out.isTrusted) {
    element.doubts = kMayBeUndefined;
    element.read = load;
  }
  if (array.type.isStruct() && !out.function.memories[array.id].isReadOnly())
    tie(element, array, index);
  return element;
}

void Elaborator::tie(const Value& element, const Value& array, Id index) {
  std::array<Value, 4> record{{{}, {}, array, numbers.runtime(index)}};
  for (const RecordItem which : {kFieldStamp, kWholeStamp}) {
    if (!flow[stampOf(array, which)].is(Kind::Stamp))
      flow.assign(stampOf(array, which), newStamp());
    record[which] = flow[stampOf(array, which)];
  }
  flow.tie(element, Value::of(Kind::Element, list(record).id, stampOf(array, kFieldStamp)));
  for (const Field& field : structOf(array.type).fields)
    if (field.type.isStruct())
      tie(flow[flow.fieldOf(element, field.name)], fieldArray(array, field), index);
}

std::optional<Elaborator::Origin> Elaborator::originOf(const Value& object) const {
  const Value& head = flow[object.id - 1];
  if (!head.is(Kind::Element)) return std::nullopt;
  const Value& array = flow[head.id + kPlace];
  const auto holds = [&](RecordItem which) {
    return flow[stampOf(array, which)].sameAs(flow[head.id + which]);
  };
  return Origin{array, flow[head.id + kIndex].id, holds(kFieldStamp), holds(kWholeStamp)};
}

Value Elaborator::readField(const Value& object, Variable field) {
  const std::optional<Origin> origin = originOf(object);
  if (!origin || origin->isUpToDate) return flow[field];
  if (!origin->isInPlace) return Value::unusable(Value::Reason::Aliased);
  const Field& which = structOf(origin->array.type).fields[field - object.id];
  return loadElement(fieldArray(origin->array, which), origin->index);
}

void Elaborator::writeField(const Origin& origin, uint32_t field, const Value& value) {
  if (!origin.isInPlace)
    out.fail({"This element may have been replaced since it was read. Index the array again, or "
              "change a copy made with { ...element }."});
  storeElement(fieldArray(origin.array, structOf(origin.array.type).fields[field]), origin.index,
               value);
  flow.assignField(stampOf(origin.array, kFieldStamp), newStamp());
}

void Elaborator::takeApart(const Value& value, Type type, bool wraps, std::vector<Id>& parts) {
  if (type.isStruct() ? !value.is(Kind::Object)
                      : value.hasLanes() && value.type.lanes != type.lanes)
    out.reject(value, concat({"The array holds ", nameOf(type)}));
  if (out.mistake) return;
  if (type.isStruct()) {
    for (const Field& field : structOf(type).fields)
      takeApart(member(value, field.name), field.type, wraps, parts);
    return;
  }
  const Type part{type.scalar, partLanes(type)};
  for (uint32_t first = 0; first < type.lanes; first += part.lanes) {
    Id id = numbers.narrow(
        value.isVector() && part == type ? value : lanesFrom(value, first, part.lanes), part);
    if (wraps && part != part.widened() && !holdsFractions(part.scalar))
      id = lowBitsOf(out, id, part.scalar);
    parts.push_back(id);
  }
}

Value Elaborator::asStored(Type type, const Value& value) {
  std::vector<Id> parts;
  takeApart(value, type, true, parts);
  if (out.mistake) return Value::of(0);
  auto next = parts.begin();
  return assemble(type, [&](Type) { return *next++; });
}

void Elaborator::storeElement(const Value& array, Id index, const Value& value) {
  if (!isWritable(array)) return;
  if (const auto origin = value.is(Kind::Object) ? originOf(value) : std::nullopt;
      origin && origin->isInPlace && origin->array.sameAs(array) && origin->index == index)
    return;
  // The stores come last and in a row, so that later passes can join them.
  std::vector<Id> parts;
  takeApart(value, array.type, !out.function.memories[array.id].isParameter(), parts);
  for (uint32_t i = 0; i < parts.size(); ++i) out.store(array.id + i, index, parts[i]);
  if (array.type.isStruct()) flow.assign(stampOf(array, kWholeStamp), newStamp());
}

bool Elaborator::isWritable(const Value& array) {
  if (const Memory& memory = out.function.memories[array.id]; memory.isReadOnly())
    out.fail({"'", memory.name,
              "' is an input, which cannot be written. Declare it with inout() or output() in the "
              "signature."});
  return !out.mistake;
}

Value Elaborator::atomic(Op op, Arguments arguments) {
  const Value& array = arguments[0];
  const OpInfo& info = infoOf(op);
  if (!array.is(Kind::Array))
    return out.reject(array, concat({info.name, " takes an array first"}));
  if (array.type.isVector() || !contains(info.accepts & (kWords | kSingles), array.type))
    return out.fail({info.name, " does not work on ", nameOf(array.type), ". Use an array of i32",
                     contains(info.accepts, kF32) ? ", u32 or f32." : " or u32."});
  Memory& memory = out.function.memories[array.id];
  if (memory.space == Space::Private)
    return out.fail({"No other thread sees a g.array, so it takes no atomics. Use g.shared."});
  if (op == Op::AtomicLoad && memory.isReadOnly()) return element(array, arguments[1]);
  if (!isWritable(array)) return Value::of(0);
  memory.isAtomic = true;

  Instr instr{op, op == Op::AtomicStore ? kVoid : array.type};
  if (op == Op::TryExchange) instr.type.lanes = 2;
  instr.imm = array.id;
  instr.args[0] = numbers.index(arguments[1]);
  for (size_t i = 1; i < info.operands; ++i)
    instr.args[i] = numbers.narrow(arguments[i + 1], array.type);
  return numbers.runtime(out.emit(instr));
}

} // namespace gridloom
