#include "lang/members.h"

#include <algorithm>
#include <cmath>

namespace gridloom {
namespace {

using Kind = Value::Kind;
using Variable = Flow::Variable;

// A run-time index into a list of run-time values tests every item.
constexpr uint32_t kMaxPicked = 64;
// The longest array constructor that WGSL promises.
constexpr uint32_t kMaxTable = 2047;

bool isIndexBelow(const Value& index, uint32_t count) {
  return index.is(Kind::Number) && index.number >= 0 && index.number < count &&
         index.number == std::trunc(index.number);
}

} // namespace

Value Members::member(const Value& object, std::string_view key) {
  if (object.is(Kind::Object)) return arrays_.readField(object, key);

  const bool isParameter = (object.is(Kind::Array) || object.is(Kind::Shape)) &&
                           out_.function.memories[object.id].isParameter();
  if (key == "shape" && object.is(Kind::Array) && isParameter)
    return Value::of(Kind::Shape, object.id);
  if (key == "length") {
    if (object.is(Kind::List)) return Value::of(object.count);
    if (object.hasLanes()) return Value::of(object.type.lanes);
    if (object.is(Kind::Array))
      return isParameter ? numbers_.runtime(out_.lengthOf(object.id))
                         : Value::of(out_.function.memories[object.id].length);
    if (object.is(Kind::Shape))
      return numbers_.runtime(out_.launch(
          LaunchWord{LaunchWord::Kind::Rank, 0, out_.function.memories[object.id].parameter}));
  }
  if (const size_t index = std::string_view("xyzw").find(key);
      object.hasLanes() && key.size() == 1 && index < object.type.lanes)
    return vectors_.lane(object, static_cast<uint32_t>(index));
  if (object.is(Kind::Unusable)) return out_.reject(object, {});
  return out_.fail({"In a kernel, ", describe(object), " has no '", key, "'. ",
                    object.is(Kind::Undefined) ? "Check that it is passed, g included."
                                               : "Use a loop, an index or a function of g."});
}

Value Members::element(const Value& object, const Value& index) {
  if (object.is(Kind::Array)) return arrays_.load(object, numbers_.index(index));
  if (object.is(Kind::Shape)) {
    if (!isIndexBelow(index, kMaxRank))
      return out_.reject(index, concat({"An axis must be a constant below ", kMaxRank}));
    return numbers_.runtime(
        out_.launch(LaunchWord{LaunchWord::Kind::Shape, static_cast<uint8_t>(index.number),
                               out_.function.memories[object.id].parameter}));
  }
  if (!object.is(Kind::List) && !object.hasLanes())
    return out_.reject(object, "Only arrays, lists and vectors have elements");

  const uint32_t count = object.hasLanes() ? object.type.lanes : object.count;
  if (isIndexBelow(index, count)) {
    const auto i = static_cast<uint32_t>(index.number);
    return object.hasLanes() ? vectors_.lane(object, i) : flow_[object.id + i];
  }
  std::vector<Value> items;
  if (object.hasLanes()) vectors_.addLanes(items, object);
  else items = flow_.itemsOf(object);
  const Id place = numbers_.index(index);
  Value item = pick(items, numbers_.runtime(place));
  const Id length = out_.constant(kU32, static_cast<double>(items.size()));
  if (out_.isTrusted || item.is(Kind::Unusable)) return item;
  item.doubts |= kMayBeUndefined;
  Id isAbsent = out_.op(Op::Le, length, out_.bitcast(kU32, place));
  // The items may have been read out of range themselves.
  for (uint32_t i = 0; i < items.size(); ++i) {
    if ((items[i].doubts & kMayBeUndefined) == 0) continue;
    if (items[i].read == kNoId) return item;
    const Id isOwn = out_.op(Op::Eq, place, out_.constant(kI32, i));
    isAbsent = out_.op(Op::Select, isOwn, numbers_.narrow(numbers_.isUndefined(items[i]), kBool),
                       isAbsent);
  }
  item.read = isAbsent;
  return item;
}

// The item at a run-time index, or 0 out of range. Aggregates are picked field by field.
Value Members::pick(Arguments items, const Value& index) {
  flow_.spend(items.size());
  if (items.empty() || out_.mistake) return Value::of(0);
  if (flow_.haveOneShape(items) && !items[0].type.isMatrix()) {
    if (!nesting_.enter()) return Value::of(0); // A list can contain itself.
    const auto pickField = [&](std::span<const Variable> fields) {
      std::vector<Value> cells;
      cells.reserve(items.size());
      for (size_t i = 0; i < items.size(); ++i)
        cells.push_back(arrays_.readField(items[i], fields[i]));
      return pick(cells, index);
    };
    const Value picked = flow_.copyOf(items, pickField, true);
    nesting_.leave();
    return picked;
  }

  const std::optional<Form> form = numbers_.commonForm(items);
  for (const Value& item : items)
    if (item.is(Kind::Unusable)) return item;
  if (!form)
    return out_.fail({"A run-time index needs a list of numbers, or of lists or objects of one "
                      "shape and with no matrices. Loop "
                      "with g.unroll or for...of instead."});
  if (items.size() > kMaxLanes && std::ranges::all_of(items, &Value::isKnownNumber) &&
      form->numeric != Numeric::Bool)
    return table(items, *form, index);
  if (items.size() > kMaxPicked)
    return out_.fail(
        {"A list of over ", kMaxPicked, " values cannot take a run-time index. Use g.array."},
        code::kLimit);
  Value result = form->numeric == Numeric::Bool ? Value::boolean(false) : Value::of(0);
  for (size_t i = items.size(); i-- > 0;) {
    const Value matches = numbers_.binary(Operator::Eq, index, Value::of(static_cast<double>(i)));
    result = numbers_.select(numbers_.narrow(matches, kBool), items[i], result);
  }
  return result;
}

Value Members::table(Arguments items, Form form, const Value& index) {
  if (items.size() > kMaxTable)
    return out_.fail({"A list of over ", kMaxTable,
                      " constants cannot take a run-time index. Pass "
                      "it as an input array."},
                     code::kLimit);
  const auto lookUp = [&](Type type, FunctionRef<double(double)> entryFor) {
    Memory table{.space = Space::Table,
                 .element = type,
                 .name = "table",
                 .length = static_cast<uint32_t>(items.size())};
    for (const Value& item : items)
      table.table.push_back(encode(type.scalar, entryFor(item.number)));
    const std::vector<Memory>& memories = out_.function.memories;
    const auto same = std::ranges::find_if(memories, [&](const Memory& other) {
      return other.element == type && other.table == table.table;
    });
    return out_.load(same != memories.end() ? static_cast<uint32_t>(same - memories.begin())
                                            : out_.add(std::move(table)),
                     numbers_.index(index));
  };
  const auto isSingle = [](const Value& it) {
    return std::isnan(it.number) || it.number == static_cast<float>(it.number);
  };
  if (!form.isNumber || !isWhole(form.numeric)) {
    const Id item = lookUp(form.type(), [](double number) { return number; });
    return numbers_.runtime(item, isWhole(form.numeric) ? form.numeric : Numeric::Float,
                            form.doubts);
  }
  // Large whole numbers are sums of up to three floats, each what those before it have left over.
  Id sum = kNoId;
  for (int parts = 0; parts < (std::ranges::all_of(items, isSingle) ? 1 : 3); ++parts) {
    const Id part = lookUp(kF32, [&](double rest) {
      for (int i = 0; i < parts; ++i)
        rest = std::isfinite(static_cast<float>(rest)) ? rest - static_cast<float>(rest) : 0;
      return rest;
    });
    const Id whole = out_.cast(Op::Convert, Scalar::Number, out_.op(Op::Trunc, part));
    sum = sum == kNoId ? whole : out_.op(Op::Add, sum, whole);
  }
  return numbers_.runtime(sum, form.numeric, form.doubts);
}

void Members::setItem(Variable item, const Value& value) {
  if (flow_.isFrozen(item))
    out_.fail({"This is read-only: it may come from the signature, from an array, or from a "
               "run-time index into a list. Change a copy made with { ...object } or [...list]."});
  else flow_.assignField(item, value);
}

void Members::setMember(const Value& object, std::string_view key, const Value& value) {
  const Variable field = object.is(Kind::Object) ? flow_.fieldOf(object, key) : kNoId;
  if (field != kNoId && arrays_.storeField(object, field, value)) return;
  if (field != kNoId) setItem(field, value);
  else if (object.hasLanes() || object.is(Kind::Unusable)) setElement(object, {}, value);
  else
    out_.fail({"'", key, "' cannot be added to ", describe(object),
               ". Put it in an object literal from the start."});
}

void Members::setElement(const Value& object, const Value& index, const Value& value) {
  if (object.is(Kind::Array)) {
    arrays_.store(object, numbers_.index(index), value);
  } else if (object.hasLanes()) {
    out_.fail(
        {"A vector cannot be changed in place. Build a new one with g.vec, or v.with(i, lane)."});
  } else if (!object.is(Kind::List)) {
    out_.reject(object, "Only arrays and lists have elements to assign");
  } else if (isIndexBelow(index, object.count)) {
    setItem(object.id + static_cast<uint32_t>(index.number), value);
  } else if (index.isKnownNumber() || object.count == 0 || object.count > kMaxPicked) {
    out_.fail({"A list cannot grow, nor take a run-time index if it has over ", kMaxPicked,
               " items. Use g.array(type, length)."});
  } else {
    numbers_.index(index); // Checks its type.
    for (uint32_t i = 0; i < object.count && !out_.mistake; ++i) {
      const Value matches = numbers_.apply(Op::Eq, std::array{index, Value::of(i)});
      flow_.branch(matches, [&] { setItem(object.id + i, value); }, [] {}, true);
    }
  }
}

} // namespace gridloom
