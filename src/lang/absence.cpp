// The part of Flow that deals with null and undefined.
//
// Where they merge with another value the result is a Maybe: two flags, and that value as its
// payload. While a flag is set the payload means nothing.
#include <algorithm>
#include <cmath>

#include "lang/flow.h"

namespace gridloom {

using Kind = Value::Kind;

// Whether it merges as a Maybe. A read out of range does where that is what gets it tested.
bool Flow::isOptional(const Value& value, std::string_view name) const {
  return value.mayBeNothing() || (value.is(Kind::Runtime) && value.read != kNoId &&
                                  std::ranges::contains(out_.hints.optional, name));
}

// It is known wherever a branch has tested it.
Value Flow::flag(const Value& maybe, MaybeItem which) const {
  const Value& value = (*this)[maybe.id + which];
  for (const auto& [condition, holds] : facts_)
    if (value.is(Kind::Runtime) && condition == value.id) return Value::boolean(holds);
  return value;
}

Value Flow::isUndefined(const Value& value) {
  if (value.is(Kind::Undefined)) return Value::boolean(value.id == 0);
  const Value isOutOfRange = numbers_.isUndefined(value);
  if (!value.is(Kind::Maybe)) return isOutOfRange;
  const Value& payload = (*this)[value.id + kPayload];
  if (!payload.is(Kind::Unusable)) numbers_.isUndefined(payload); // Refuses a doubt that is left.
  return numbers_.either(flag(value, kIsUndefined), isOutOfRange);
}

Value Flow::isNull(const Value& value) {
  if (value.is(Kind::Unusable)) return out_.reject(value, {});
  if (value.is(Kind::Maybe)) return flag(value, kIsNull);
  return Value::boolean(value.is(Kind::Undefined) && value.id == 1);
}

Value Flow::isNothing(const Value& value) {
  if (value.is(Kind::Maybe) && payloadOf(value).is(Kind::Undefined)) return Value::boolean(true);
  const Value undefined = isUndefined(value);
  return numbers_.either(undefined, isNull(value));
}

Value Flow::truth(const Value& value) {
  if (value.isShaderValue()) return numbers_.unary(Operator::Not, numbers_.isUndefined(value));
  if (!value.is(Kind::Maybe)) return numbers_.truth(value);
  const Value payload = payloadOf(value);
  const Value isFalsy =
      payload.hasLanes() ? Value::boolean(false) : numbers_.unary(Operator::Not, payload);
  const Value flagged = numbers_.either(flag(value, kIsUndefined), flag(value, kIsNull));
  return numbers_.unary(
      Operator::Not,
      numbers_.either(numbers_.either(flagged, numbers_.isUndefined(value)), isFalsy));
}

Value Flow::payloadOf(const Value& value) const {
  if (!value.is(Kind::Maybe)) return value.ifDefined();
  const Value& payload = (*this)[value.id + kPayload];
  return payload.is(Value::Reason::Absent) ? Value{} : payload;
}

Value Flow::asMaybe(const Value& value, const Value& filler) {
  if (value.is(Kind::Maybe) && !(*this)[value.id + kPayload].is(Value::Reason::Absent))
    return value;
  // A doubt that cannot be tested stays with the payload.
  const bool isTested = value.mayBeNothing() || value.read != kNoId;
  const Value no = Value::boolean(false);
  const std::array items{isTested ? isUndefined(value) : no, isTested ? isNull(value) : no,
                         value.mayBeNothing() ? filler
                         : isTested           ? value.ifDefined()
                                              : value};
  return gather({.kind = Kind::Maybe, .doubts = static_cast<Doubts>(value.doubts & kMayBeMissing)},
                items);
}

Value Flow::asNumber(const Value& value) {
  if (!value.mayBeNothing()) return value;
  const Value nan = Value::of(NAN);
  if (value.is(Kind::Undefined)) {
    if (value.id == 0) suspect(value, "A number is needed");
    return value.id == 0 ? nan : Value::of(0);
  }
  Value number = payloadOf(value);
  if (number.is(Kind::Undefined)) number = nan;
  for (const MaybeItem which : {kIsUndefined, kIsNull}) {
    const Value isSet = flag(value, which);
    if (isSet.sameAs(Value::boolean(false))) continue;
    if (!number.isNumeric() || number.type.isLong()) return value;
    const Value instead = which == kIsNull ? Value::of(0) : nan;
    number = isSet.is(Kind::Runtime) ? numbers_.select(isSet.id, instead, number) : instead;
  }
  return number;
}

void Flow::suspect(const Value& nothing, std::string_view wanted) {
  if (out_.mistake) return;
  out_.reject(nothing, wanted);
  if (!isInLoop()) return;
  if (!out_.suspicion) out_.suspicion = out_.mistake;
  out_.mistake.reset();
}

Value Flow::mergeMaybes(const Merge& merge, std::span<const Value> values, std::string_view name,
                        int depth) {
  if (std::ranges::any_of(values, [](const Value& it) { return it.is(Kind::Unusable); }))
    return unmergeable(values, name);
  Value maybe{.kind = Kind::Maybe};
  std::array<std::vector<State>, 3> states;
  // Only the paths that have a payload set it.
  Merge present{merge.start, merge.journalSize, merge.variableCount};
  for (size_t k = 0; k < values.size(); ++k) {
    const Value& value = values[k];
    const bool isNothing = value.is(Kind::Undefined);
    std::array items{Value::boolean(isNothing && value.id == 0),
                     Value::boolean(isNothing && value.id == 1),
                     isNothing ? Value::unusable(Value::Reason::Absent) : value};
    maybe.doubts |= value.doubts & (value.is(Kind::Maybe) ? ~0U : kMayBeMissing);
    if (value.is(Kind::Maybe)) {
      for (uint32_t i = 0; i < items.size(); ++i)
        items[i] = fieldOn(merge.edges[k], value, value.id + i);
    } else if (value.read != kNoId) {
      items[kIsUndefined] = {
          .kind = Kind::Runtime, .type = kBool, .id = value.read, .count = kRangeTest};
      items[kPayload] = value.ifDefined();
    }
    for (uint32_t i = 0; i < items.size(); ++i)
      if (!items[i].is(Value::Reason::Absent)) states[i].push_back({items[i]});
    if (present.edges.size() < states[kPayload].size()) present.edges.push_back(merge.edges[k]);
  }
  std::array<Value, 3> merged{};
  for (uint32_t i = 0; i < merged.size(); ++i)
    merged[i] = states[i].empty() ? Value::unusable(Value::Reason::Absent)
                                  : mergeStates(i == kPayload ? present : merge, states[i], name,
                                                nullptr, depth + 1)
                                        .value;
  const std::array<std::string_view, 3> names{"isUndefined", "isNull", name};
  return gather(maybe, merged, names);
}

void Flow::addSketch(Sketch& sketch, const Edge& edge, std::string_view name, const Value& value,
                     int depth) {
  spend(1);
  if (depth == 0 && value.is(Kind::Undefined)) {
    sketch.emplace_back(name, Value::unusable(Value::Reason::Absent));
    return;
  }
  const bool isOlder = outlives(value, {0, 0, edge.firstInside});
  const bool isWhole = value.isAggregate() && depth < kMaxMergedDepth && !out_.mistake &&
                       (!value.is(Kind::Object) || value.number < edge.firstInside);
  const bool isKept = isWhole || value.isNumeric() || (isOlder && !value.isAggregate());
  sketch.emplace_back(name, isKept ? value : Value::unusable(Value::Reason::DependsOnPath));
  for (Variable field = value.id; isWhole && field < value.id + value.count; ++field)
    addSketch(sketch, edge, nameOf(field), fieldOn(edge, value, field), depth + 1);
}

Value Flow::zeroOf(const Sketch& sketch, size_t& next) {
  Value value = sketch[next++].second;
  if (value.is(Kind::Runtime)) {
    const Form form{value.numeric, value.type.lanes, value.isNumber};
    return numbers_.runtime(out_.constant(form.held(), 0), value.numeric);
  }
  if (!value.isAggregate()) return value;
  std::vector<std::string_view> names;
  std::vector<Value> items;
  while (items.size() < value.count) {
    names.push_back(sketch[next].first);
    items.push_back(zeroOf(sketch, next));
  }
  return gather(value.ifDefined(), items, names);
}

} // namespace gridloom
