#include "lang/objects.h"

#include <algorithm>
#include <cmath>

namespace gridloom {
namespace {

using Kind = Value::Kind;

bool isAmong(std::string_view names, std::string_view key) {
  return names.contains(concat({" ", key, " "}));
}

} // namespace

std::optional<double> indexIn(std::string_view key) {
  if (key.empty() || key.size() > 9 || (key.size() > 1 && key[0] == '0')) return std::nullopt;
  double index = 0;
  for (const char digit : key) {
    if (digit < '0' || digit > '9') return std::nullopt;
    index = (10 * index) + (digit - '0');
  }
  return index;
}

bool isInherited(const Value& object, std::string_view key) {
  if (key.starts_with("__") || key.starts_with('#') ||
      isAmong(" constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString "
              "toString valueOf ",
              key))
    return true;
  if (object.is(Kind::Closure)) return isAmong(" length name prototype ", key);
  if (object.is(Kind::List))
    return key.starts_with("byte") || isAmong(" buffer subarray BYTES_PER_ELEMENT toSpliced ", key);
  return object.isNumeric() && key.starts_with("to");
}

Value Objects::make(const Value& prototype) {
  return flow_.gather(
      {.kind = Kind::Object, .number = prototype.is(Kind::Object) ? prototype.id : 0.}, {});
}

std::string_view Objects::keyOf(const Value& key) {
  if (key.is(Kind::String)) return out_.key(key);
  if (key.is(Kind::Number) && key.number == std::trunc(key.number) && std::abs(key.number) < 0x1p53)
    return out_.key(out_.string(concat({key.number})));
  out_.reject(key, "A key must be a string or a whole number that is known at compile time. A list "
                   "takes any index");
  return {};
}

Value Objects::propertiesOf(const Value& value) {
  if (value.is(Kind::Closure) && value.count == 0) return flow_.object({}, {}, true);
  const Value object = value.is(Kind::Closure) ? flow_.objectAt(value.count) : flow_.latest(value);
  if (object.is(Kind::Object)) return object;
  out_.reject(object, "An object is needed");
  return make({});
}

std::pair<Flow::Variable, Value> Objects::find(const Value& object, std::string_view key) {
  for (Value owner = propertiesOf(object);; owner = propertiesOf(flow_.objectAt(owner.number))) {
    flow_.spend(owner.count / 16);
    const Flow::Variable field = flow_.fieldOf(owner, key);
    if (field != kNoId || owner.number == 0) return {field, owner};
  }
}

std::optional<Value> Objects::get(const Value& object, std::string_view key,
                                  const Value& receiver) {
  const auto [field, owner] = find(object, key);
  if (field == kNoId) return std::nullopt;
  const Value value = arrays_.readField(owner, field).asRead();
  if (!value.is(Kind::Accessor)) return value;
  const Value getter = flow_[value.id];
  return getter.is(Kind::Undefined) ? getter : inliner_.call(getter, {}, out_.site(), receiver);
}

void Objects::set(const Value& object, std::string_view key, const Value& value) {
  const Flow::Variable field = find(object, key).first;
  if (field == kNoId || !flow_[field].is(Kind::Accessor)) {
    define(object, key, value);
    return;
  }
  const Value setter = flow_[flow_[field].id + 1];
  if (setter.is(Kind::Undefined)) out_.fail({"'", key, "' has only a getter. Give it a setter."});
  inliner_.call(setter, {&value, 1}, out_.site(), object);
}

Value Objects::propertyOf(const Value& old, const Value& value, Node::Role role) {
  if (role != Node::Role::Getter && role != Node::Role::Setter) return value;
  std::vector<Value> pair = old.is(Kind::Accessor) ? flow_.itemsOf(old) : std::vector<Value>(2);
  pair[role == Node::Role::Setter ? 1 : 0] = value;
  return flow_.gather({.kind = Kind::Accessor}, pair);
}

void Objects::define(const Value& object, std::string_view key, const Value& value,
                     Node::Role role) {
  const Value own = propertiesOf(object);
  const Flow::Variable field = flow_.fieldOf(own, key);
  const Value item = propertyOf(field != kNoId ? flow_[field] : Value{}, value, role);
  if (field != kNoId) {
    if (!arrays_.storeField(own, field, item)) flow_.setItem(field, item);
    return;
  }
  if (flow_.isSealed(own))
    out_.fail({"'", key,
               "' cannot be added to this, which is read-only. Check its spelling, or "
               "add it to a copy made with { ...object }."});
  std::vector<Value> values = flow_.itemsOf(own);
  std::vector<std::string_view> names(own.count + 1, key);
  for (uint32_t i = 0; i < own.count; ++i) names[i] = flow_.nameOf(own.id + i);
  values.push_back(item);
  flow_.resize(own, values, names);
}

bool Objects::isThere(const Value& item) {
  if ((item.doubts & kMayBeMissing) == 0) return true;
  if (!item.is(Kind::Undefined))
    out_.fail({"A key or an item here exists on some paths only. Set it on all, with fill() for a "
               "list."});
  return false;
}

Value Objects::has(const Value& object, const Value& key) {
  if (const Value& list = flow_.latest(object); list.is(Kind::List) && key.is(Kind::Number))
    return Value::boolean(key.number >= 0 && key.number < list.count &&
                          key.number == std::trunc(key.number) &&
                          isThere(flow_[list.id + static_cast<uint32_t>(key.number)]));
  const std::string_view name = keyOf(key);
  if (object.is(Kind::List) && name == "length") return Value::boolean(true);
  const Flow::Variable field = find(object, name).first;
  if (field == kNoId && isInherited(object, name))
    return out_.fail({"Whether this has '", name, "' is not known in a kernel. Test another key."});
  return Value::boolean(field != kNoId && isThere(flow_[field]));
}

Value Objects::isInstance(const Value& value, const Value& type) {
  if (value.is(Kind::Unusable)) return out_.reject(value, {});
  if (type.is(Kind::Namespace) && type.id == std::to_underlying(Namespace::Array)) {
    if (value.is(Kind::Array) && value.number == 0 && type.number != 0)
      return out_.fail({"An array of the GPU has no class in a kernel. Pass a flag instead."});
    return Value::boolean((value.is(Kind::List) || (value.is(Kind::Array) && type.number != 0)) &&
                          value.number == type.number);
  }
  if (type.sameAs(namespaceValue(Namespace::Object)))
    return Value::boolean(value.kind >= Kind::Array || value.hasLanes());
  if (!type.is(Kind::Closure)) return out_.reject(type, "instanceof needs a class");
  const std::optional<Value> prototype = get(type, "prototype", type);
  for (Value it = value; prototype && it.is(Kind::Object) && it.number != 0;)
    if (it = flow_.objectAt(it.number); it.sameAs(*prototype)) return Value::boolean(true);
  return Value::boolean(false);
}

std::vector<std::string_view> Objects::keysOf(const Value& object) {
  std::vector<std::string_view> keys;
  if (object.is(Kind::List)) {
    for (uint32_t i = 0; i < object.count; ++i)
      if (isThere(flow_[object.id + i])) keys.push_back(keyOf(Value::of(i)));
    return keys;
  }
  const Value own = propertiesOf(object.is(Kind::Closure) ? Value{} : object);
  for (Flow::Variable field = own.id; field < own.id + own.count; ++field) {
    const std::string_view key = flow_.nameOf(field);
    if (key.starts_with('#') || !isThere(flow_[field])) continue;
    // Indices come first, in their order.
    const auto isLater = [&](std::string_view other) {
      return !indexIn(other) || indexIn(other) > indexIn(key);
    };
    keys.insert(indexIn(key) ? std::ranges::find_if(keys, isLater) : keys.end(), key);
  }
  return keys;
}

} // namespace gridloom
