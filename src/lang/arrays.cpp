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

} // namespace

// The same array, seen as one of a field.
Value Arrays::fieldArray(Value array, const Field& wanted) {
  for (const Field& field : structOf(array.type).fields) {
    if (&field == &wanted) break;
    array.id += static_cast<uint32_t>(partsOf(field.type, array.isSplit).size());
  }
  array.type = wanted.type;
  return array;
}

void Arrays::noteFieldStore(const Value& array) {
  if (array.number != 0) flow_.assignField(stampOf(array, kFieldStamp), newStamp());
}

Value Arrays::newStamp() { return Value::of(Kind::Stamp, ++stamps_); }

Value Arrays::declare(Memory memory) {
  Value array{.kind = Kind::Array,
              .type = memory.element,
              .id = static_cast<uint32_t>(out_.function.memories.size())};
  memory.stride = array.type.bytes();
  const uintptr_t site =
      memory.isParameter() ? memory.parameter : std::bit_cast<uintptr_t>(out_.at);
  array.isSplit = std::ranges::contains(out_.hints.split, site);
  for (const auto [type, offset] : partsOf(array.type, array.isSplit)) {
    flow_.spend(16);
    memory.element = type;
    memory.offset = offset;
    if (!memory.isParameter()) {
      memory.element = type.widened();
      memory.offset = 0;
      memory.stride = memory.element.bytes();
    }
    const uint32_t index = out_.add(memory);
    sites_.resize(index);
    sites_.push_back(site);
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
  for (Memory& part : std::span(out_.function.memories)
                          .subspan(array.id, partsOf(array.type, array.isSplit).size()))
    if (part.name.empty()) part.name = name;
}

Value Arrays::assemble(Type type, FunctionRef<Id(Type)> nextPart, bool byLane) {
  if (type.isStruct()) {
    std::vector<std::string_view> names;
    std::vector<Value> values;
    for (const Field& field : structOf(type).fields) {
      names.emplace_back(field.name);
      values.push_back(assemble(field.type, nextPart, byLane));
    }
    if (isMat(type)) return flow_.gather({.kind = Kind::Parts, .type = type}, values, {}, true);
    return flow_.asCopy(flow_.object(names, values));
  }
  std::vector<Value> lanes;
  const uint8_t width = byLane ? 1 : partLanes(type);
  for (uint32_t first = 0; first < type.lanes; first += width) {
    Id part = nextPart({type.scalar, width});
    if (type.scalar == Scalar::F16) part = out_.cast(Op::Convert, Scalar::F32, part);
    if (type.lanes == width) return numbers_.runtime(part);
    vectors_.addLanes(lanes, numbers_.runtime(part));
  }
  return vectors_.construct(lanes);
}

Value Arrays::load(const Value& array, Id index) {
  uint32_t memory = array.id;
  Id load = kNoId;
  Value element =
      assemble(array.type, [&](Type) { return load = out_.load(memory++, index); }, array.isSplit);
  if (!out_.isTrusted) {
    element.doubts = kMayBeUndefined;
    element.read = load;
  }
  if (element.is(Kind::Object) && !out_.function.memories[array.id].isReadOnly())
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
    if (field.type.isStruct() && !isMat(field.type))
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
  noteFieldStore(origin->array);
  return true;
}

void Arrays::takeApart(const Value& value, Type type, bool wraps, std::vector<Id>& parts) {
  if (value.is(Kind::List) && type.isVector()) {
    takeApart(vectors_.ofList(value), type, wraps, parts);
    return;
  }
  if (isMat(type)) {
    const std::vector<Field>& rows = structOf(type).fields;
    if ((!value.isMat() && !value.is(Kind::List)) || value.count != rows.size())
      out_.reject(value, concat({"The array holds ", nameOf(type)}));
    for (uint32_t i = 0; i < rows.size() && !out_.mistake; ++i)
      takeApart(Value(flow_[value.id + i]), rows[i].type, wraps, parts);
    return;
  }
  if (value.is(Kind::Unusable) || value.is(Kind::Undefined))
    out_.reject(value, concat({"The array holds ", nameOf(type)}));
  if (type.isStruct() ? !value.is(Kind::Object)
                      : value.hasLanes() && value.type.lanes != type.lanes)
    out_.fail({"The array holds ", nameOf(type), ", but this is ", describe(value),
               ". Store a value of that type, or declare the array with this one."});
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
  if (array.isSplit)
    for (const Id part : std::exchange(parts, {}))
      for (uint32_t lane = 0; lane < out_.typeOf(part).lanes; ++lane)
        parts.push_back(out_.extract(part, lane));
  for (uint32_t i = 0; i < parts.size(); ++i) out_.store(array.id + i, index, parts[i]);
  if (array.type.isStruct() && !isMat(array.type))
    flow_.assign(stampOf(array, kWholeStamp), newStamp());
}

bool Arrays::isWritable(const Value& array) {
  if (const Memory& memory = out_.function.memories[array.id]; memory.isReadOnly())
    out_.fail({"'", memory.name,
               "' is an input, which cannot be written. Declare it with inout() or output() in the "
               "signature."});
  return !out_.mistake;
}

bool Arrays::isUntouchedOutput(const Value& array) const {
  const std::vector<Memory>& memories = out_.function.memories;
  return memories[array.id].space == Space::Output &&
         std::ranges::none_of(out_.function.code, [&](const Instr& it) {
           return it.accessesMemory() && memories[it.imm].parameter == memories[array.id].parameter;
         });
}

Value Arrays::placeOf(const Value& array, Arguments indices) {
  if (!array.is(Kind::Array)) return out_.reject(array, "An array is needed");
  const Memory& memory = out_.function.memories[array.id];
  const size_t most = memory.isParameter() ? kMaxRank : 1;
  if (indices.empty() || indices.size() > most)
    return out_.fail({"This array takes from 1 to ", most, " indices. Give one for each axis."});
  if (!memory.isParameter()) return indices[0];
  const Rank rank{memory.parameter, static_cast<uint32_t>(indices.size())};
  if (!std::ranges::contains(ranks, rank)) ranks.push_back(rank);
  if (indices.size() == 1) return indices[0];

  Id place = out_.constant(kI32, 0);
  Id isInside = out_.constant(kBool, 1);
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    const Id index = numbers_.index(indices[axis]);
    const Id size = out_.launch(
        LaunchWord{LaunchWord::Kind::Shape, static_cast<uint8_t>(axis), rank.parameter});
    place = out_.op(Op::Add, out_.op(Op::Mul, place, size), index);
    isInside = out_.op(Op::And, isInside,
                       out_.op(Op::Lt, out_.bitcast(kU32, index), out_.bitcast(kU32, size)));
  }
  return numbers_.runtime(out_.op(Op::Select, isInside, place, out_.constant(kI32, -1)));
}

} // namespace gridloom
