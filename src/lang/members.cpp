#include "lang/members.h"

#include <algorithm>
#include <cmath>

#include "lang/spelling.h"
#include "lang/typed_arrays.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;
using Variable = Flow::Variable;

// A run-time index into a list of run-time values tests every item.
constexpr uint32_t kMaxPicked = 64;
// The longest array constructor that WGSL promises.
constexpr uint32_t kMaxTable = 2047;
constexpr uint32_t kMaxListLength = 1 << 16;

bool isIndexBelow(const Value& index, uint32_t count) {
  return index.is(Kind::Number) && index.number >= 0 && index.number < count &&
         index.number == std::trunc(index.number);
}

// For a member that the value lacks.
std::string cureFor(const Value& object, std::string_view key) {
  if (object.is(Kind::Undefined)) return "Check that it is passed, g included.";
  if (object.is(Kind::List) && key.size() == 1) return "Write [0], or make a vector with g.vec.";
  if (object.is(Kind::Array) && key == "size") return "Write length.";
  if (object.is(Kind::Array) && key == "element") return "Write x[i].";
  if (object.isShaderValue() && !translationOf(key).empty()) return suggestionFor({}, key, {});
  if (object.isNumeric() && !object.isVector())
    return "On numbers, write operators and the functions of Math.";
  return "Use a loop, an index or a function of g.";
}

} // namespace

Value Members::member(const Value& object, std::string_view key) {
  if (object.is(Kind::Object) || object.is(Kind::Closure))
    if (const std::optional<Value> value = objects_.get(object, key, object)) return *value;

  const bool isParameter = (object.is(Kind::Array) || object.is(Kind::Shape)) &&
                           out_.function.memories[object.id].isParameter();
  if (key == "shape" && object.is(Kind::Array) && isParameter)
    return Value::of(Kind::Shape, object.id);
  if (key == "length") {
    if (object.is(Kind::List) || object.isMat()) return Value::of(object.count);
    if (object.is(Kind::String)) return Value::of(codesOf(object).count);
    if (object.hasLanes()) return Value::of(object.type.lanes);
    if (object.is(Kind::Array))
      return isParameter ? numbers_.runtime(out_.lengthOf(object.id))
                         : Value::of(out_.function.memories[object.id].length);
    if (object.is(Kind::Shape))
      return numbers_.runtime(out_.launch(
          LaunchWord{LaunchWord::Kind::Rank, 0, out_.function.memories[object.id].parameter}));
  }
  if (object.hasLanes())
    if (const std::optional<Value> lanes = vectors_.swizzle(object, key)) return *lanes;
  const bool isList = object.is(Kind::List) || object.is(Kind::Array);
  if (const std::optional<double> index = indexIn(key); isList && index)
    return element(object, Value::of(*index));
  if (isList && key == "constructor") {
    if (isParameter)
      return out_.fail(
          {"This would copy a whole array of the GPU in each thread. Use a loop, or x[g.id]."});
    Value type = namespaceValue(Namespace::Array);
    type.number = object.type.isStruct() ? 0 : object.number;
    return type;
  }
  static constexpr std::string_view kResizers =
      " push pop shift unshift splice concat flat flatMap ";
  if (isList && isTyped(object) && kResizers.contains(concat({" ", key, " "})))
    return out_.fail({"A typed array has no ", key, ". Use a plain list."});
  const bool isGrid = object.is(Kind::Array) && !isTyped(object) && (key == "get" || key == "set");
  const char* owner = isGrid                    ? "Grid_"
                      : isList                  ? "List_"
                      : object.isText()         ? "String_"
                      : object.is(Kind::Object) ? "Plain_"
                      : object.isFunction()     ? "Function_"
                                                : nullptr;
  if (owner != nullptr)
    if (const Value method = inliner_.embedded(concat({owner, key})); method.is(Kind::Closure))
      return method;
  return absent(object, key);
}

// Where JavaScript has undefined, so does a kernel. The mistake is kept for whatever needs more.
Value Members::absent(const Value& object, std::string_view key) {
  if (object.is(Kind::Unusable) || (object.is(Kind::Undefined) && object.node != nullptr))
    return out_.reject(object, {});
  if (key.starts_with('#'))
    return out_.fail({"A kernel cannot see '", key,
                      "' in an object that was made outside it. Make the object in the kernel, or "
                      "the field public."});
  std::string mistake = object.is(Kind::Object)
                            ? arrays_.noField(object, key)
                            : concat({"In a kernel, ", describe(object), " has no '", key, "'. ",
                                      cureFor(object, key)});
  const bool isOpen = object.is(Kind::Object) ||
                      (object.is(Kind::List) && !flow_.isSealed(object)) ||
                      object.is(Kind::Closure) || (object.isNumeric() && !object.isVector());
  if (!isOpen || isInherited(object, key)) return out_.fail({mistake});
  if (key == "length" && object.isNumeric()) return {}; // It is how numbers are told from lists.
  return {.node = out_.string(std::move(mistake)).node};
}

Value Members::noElements(const Value& object) {
  if (object.read != kNoId && out_[object.read].op == Op::Load)
    return out_.fail({"This element of an array is a number, not a row. For several axes, write "
                      "x.get(i, j) and x.set(i, j, value)."});
  return out_.reject(object, "Only arrays, lists and vectors have elements");
}

Value Members::codesOf(const Value& string) {
  std::vector<Value> codes;
  if (!string.is(Kind::String))
    out_.reject(string, "A string that is known at compile time is needed");
  for (std::string_view rest = out_.mistake ? "" : string.node->text; !rest.empty();)
    if (codes.emplace_back(Value::of(takeCharacter(rest))).number >= 0xd800)
      out_.fail({"A kernel cannot take this string apart. Pass its numbers instead."});
  return flow_.list(codes);
}

Value Members::makeList(const Value& type, Arguments arguments) {
  const Value first = arguments.empty() ? Value::of(0) : arguments[0];
  const bool isLength = first.isNumeric() && !first.isVector();
  if (!isTyped(type) && (arguments.size() > 1 || !isLength)) return flow_.list(arguments);
  if (arguments.size() > 1)
    return out_.fail({"A typed array in a kernel is no view of a buffer. Use g.bitcast."});
  if (!isLength)
    return inliner_.call(inliner_.embedded("Array_from"), arguments, out_.site(), type);
  if (!isIndexBelow(first, kMaxListLength + 1))
    return out_.reject(first,
                       concat({"A length must be a whole number up to ", kMaxListLength,
                               " that is known at compile time, such as the most that it can be"}));
  const auto length = static_cast<uint32_t>(first.number);
  if (!isTyped(type) || length <= kMaxPicked) {
    const Value item = isTyped(type) ? asItemOf(type, Value::of(0)) : Value::missing();
    return flow_.gather({.kind = Kind::List, .number = type.number}, std::vector(length, item));
  }
  Value array = arrays_.declarePrivate({classOf(type).scalar}, length);
  array.number = type.number;
  return array;
}

// What a typed array makes of the value.
Value Members::asItemOf(const Value& list, const Value& value) {
  if (!isTyped(list)) return value;
  const Type type{classOf(list).scalar};
  if (type.isLong()) return numbers_.runtime(numbers_.narrow(value, type));
  Value number = flow_.asNumber(
      value.is(Kind::Undefined) && value.id == 0 && value.node == nullptr ? Value::of(NAN) : value);
  if (number.hasLanes() || number.type.isLong())
    return out_.reject(number, "A typed array holds numbers");
  number = numbers_.unary(Operator::Add, number);
  if (classOf(list).name.contains("Clamped"))
    number = inliner_.callEmbedded("clampedByte", {&number, 1});
  if (type == kF64) return numbers_.convert(number, type);
  if (number.isKnownNumber())
    return Value::of(decode(type.scalar, encode(type.scalar, number.number)));
  if (type == kF32) return numbers_.convert(number, type);
  return arrays_.asStored(type, numbers_.runtime(numbers_.bits(number, Scalar::I32)));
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
  if (object.is(Kind::Object)) return member(object, objects_.keyOf(index));
  if (object.is(Kind::String))
    return inliner_.callEmbedded("characterAt", std::array{object, index});
  if (!object.is(Kind::List) && !object.hasLanes() && !object.isMat()) return noElements(object);

  const uint32_t count = object.hasLanes() ? object.type.lanes : object.count;
  if (isIndexBelow(index, count)) {
    const auto i = static_cast<uint32_t>(index.number);
    return object.hasLanes() ? vectors_.lane(object, i) : flow_[object.id + i].asRead();
  }
  std::vector<Value> items;
  if (object.hasLanes()) vectors_.addLanes(items, object);
  else items = flow_.itemsOf(object);
  const Id place = numbers_.index(index);
  // Out of range it is 0 where it is used as a number, but these items are none.
  if (index.isKnownNumber() && !items.empty() && !numbers_.commonForm(items) &&
      !(items[0].is(Kind::Parts) || (flow_.haveOneShape(items) && items[0].isGrowable())))
    return {};
  Value item = pick(items, numbers_.runtime(place)).asRead();
  const Id length = out_.constant(kU32, static_cast<double>(items.size()));
  if (out_.isTrusted || item.is(Kind::Unusable)) return item;
  Id isAbsent = out_.op(Op::Le, length, out_.bitcast(kU32, place));
  if (item.is(Kind::Maybe) && item.doubts == 0) {
    flow_.initialise(item.id + kIsUndefined,
                     numbers_.either(flow_[item.id + kIsUndefined], numbers_.runtime(isAbsent)));
    return item;
  }
  item.doubts |= kMayBeUndefined;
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
  const auto hasPayload = [&](const Value& it) { return !flow_.payloadOf(it).is(Kind::Undefined); };
  const auto isFull = [&](const Value& it) { return it.is(Kind::Maybe) && hasPayload(it); };
  if (std::ranges::any_of(items, &Value::mayBeNothing) && !std::ranges::all_of(items, isFull)) {
    const auto other = std::ranges::find_if(items, hasPayload);
    const Value filler = other != items.end() ? flow_.payloadOf(*other) : Value::of(0);
    std::vector<Value> maybes;
    maybes.reserve(items.size());
    for (const Value& item : items) maybes.push_back(flow_.asMaybe(item, filler));
    return pick(maybes, index);
  }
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
  if (!form && std::ranges::all_of(items, [&](const Value& it) { return it.sameAs(items[0]); }))
    return items[0];
  if (!form)
    return out_.fail({"A run-time index needs a list of numbers, or of lists or objects of one "
                      "shape and with no matrices. Loop "
                      "with g.unroll or for...of instead."});
  if (items.size() > kMaxLanes && std::ranges::all_of(items, &Value::isKnownNumber) &&
      form->numeric != Numeric::Bool)
    return table(items, *form, index);
  if (items.size() > kMaxPicked)
    return out_.fail({"A list of over ", kMaxPicked,
                      " values cannot take a run-time index. Use new Float32Array(length), or "
                      "g.array(type, length)."},
                     code::kLimit);
  if (!out_.isConstant(index.id)) runTimeIndices.push_back(out_.at);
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

void Members::setMember(const Value& object, std::string_view key, const Value& value) {
  if (object.is(Kind::Object) || object.is(Kind::Closure)) objects_.set(object, key, value);
  else if (const std::optional<double> index = indexIn(key))
    setElement(object, Value::of(*index), value);
  else if (object.is(Kind::List) && key == "length") setLength(object, value);
  else if (object.hasLanes() || object.is(Kind::Unusable) || object.is(Kind::Undefined))
    setElement(object, {}, value);
  else out_.fail({"'", key, "' cannot be added to ", describe(object), ". Put both in an object."});
}

void Members::setLength(const Value& list, const Value& length) {
  if (isTyped(list) || flow_.isSealed(list))
    out_.fail({"This list cannot grow or shrink. Change a copy made with [...list]."});
  if (!isIndexBelow(length, kMaxListLength + 1))
    out_.reject(length, concat({"A length must be a whole number up to ", kMaxListLength,
                                " that is known at compile time"}));
  if (out_.mistake) return;
  std::vector<Value> items = flow_.itemsOf(list);
  items.resize(static_cast<size_t>(length.number), Value::missing());
  flow_.resize(list, items);
}

void Members::setElement(const Value& object, const Value& index, const Value& value) {
  if (object.is(Kind::Array)) {
    arrays_.store(object, numbers_.index(index), asItemOf(object, value));
  } else if (object.isMat()) {
    out_.fail({"A matrix cannot be changed in place. Assign a new one, as in m = m.with(0, row)."});
  } else if (object.hasLanes()) {
    out_.fail({"A vector cannot be changed in place. Assign a new one, as in v = v.with(0, lane), "
               "or for a matrix m = m.with(0, m[0].with(1, lane))."});
  } else if (object.is(Kind::Object)) {
    objects_.set(object, objects_.keyOf(index), value);
  } else if (!object.is(Kind::List)) {
    noElements(object);
  } else if (numbers_.index(index); index.isKnownNumber()) {
    if (index.number < 0 || (index.number >= object.count && isTyped(object))) return;
    if (index.number >= object.count) setLength(object, Value::of(index.number + 1));
    if (!out_.mistake)
      flow_.setItem(flow_.latest(object).id + static_cast<uint32_t>(index.number),
                    asItemOf(object, value));
  } else if (object.count == 0 || object.count > kMaxPicked) {
    out_.fail({"A run-time index cannot make a list grow, nor change one of over ", kMaxPicked,
               " items. Use new Float32Array(length), or g.array(type, length)."});
  } else {
    runTimeIndices.push_back(out_.at);
    // JavaScript would make the list longer.
    if (!isTyped(object) && !out_.isTrusted)
      flow_.branch(
          numbers_.binary(Operator::Ge, index, Value::of(object.count)),
          [&] {
            inliner_.trap("RangeError: a run-time index cannot make a list grow. Make it long "
                          "enough first, as in new Array(length).fill(0).");
          },
          [] {}, true);
    const Value item = asItemOf(object, value);
    for (uint32_t i = 0; i < object.count && !out_.mistake; ++i) {
      const Value matches = numbers_.apply(Op::Eq, std::array{index, Value::of(i)});
      flow_.branch(matches, [&] { flow_.setItem(object.id + i, item); }, [] {}, true);
    }
  }
}

} // namespace gridloom
