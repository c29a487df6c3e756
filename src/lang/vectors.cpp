#include "lang/vectors.h"

#include <algorithm>

#include "ir/layout.h"

namespace gridloom {

using Kind = Value::Kind;

Value Vectors::lane(const Value& vector, uint32_t index) {
  if (vector.is(Kind::Parts) && vector.hasLanes()) {
    const uint32_t lanes = partLanes(vector.type);
    return lane(flow_[vector.id + (index / lanes)], index % lanes);
  }
  return vector.isVector() ? numbers_.runtime(out_.extract(vector.id, index), vector.numeric)
                           : vector;
}

std::optional<Value> Vectors::swizzle(const Value& vector, std::string_view key) {
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    if (key.empty() || key.size() > kMaxLanes ||
        key.find_first_not_of(letters) != std::string_view::npos)
      continue;
    std::vector<Value> lanes;
    for (const char letter : key) {
      const auto index = static_cast<uint32_t>(letters.find(letter));
      if (index >= vector.type.lanes)
        return out_.fail({"A vector of ", vector.type.lanes, " lanes has no '",
                          letters.substr(index, 1), "'. Use only ",
                          letters.substr(0, vector.type.lanes), "."});
      lanes.push_back(lane(vector, index));
    }
    return construct(lanes);
  }
  return std::nullopt;
}

void Vectors::addLanes(std::vector<Value>& lanes, const Value& value) {
  if (!value.hasLanes()) numbers_.require(value);
  for (uint32_t i = 0; i < value.type.lanes; ++i) lanes.push_back(lane(value, i));
}

Value Vectors::construct(Arguments lanes) {
  if (lanes.size() == 1 || out_.mistake) return lanes.empty() ? Value::of(0) : lanes[0];
  Form form = numbers_.commonForm(lanes).value_or(Form{Numeric::Float});
  // Literals alone have the type f32, since `1.0` cannot be told from `1`.
  if (form.numeric == Numeric::Bool || form.numeric == Numeric::Counter ||
      form.numeric == Numeric::Whole)
    form = out_.isTrusted ? Form{Numeric::Float} : Form{Numeric::WholeFloat, 1, true};
  const Type type = out_.accept(defineVector(form.type(), static_cast<double>(lanes.size())));
  if (out_.mistake) return Value::of(0);

  const uint8_t width = partLanes(type);
  std::vector<Value> parts;
  for (size_t first = 0; first < lanes.size(); first += width) {
    std::array<Id, kMaxLanes> ids{};
    for (size_t i = 0; i < width; ++i) ids[i] = numbers_.widen(lanes[first + i], form);
    parts.push_back(
        numbers_.runtime(out_.construct({form.held().scalar, width}, ids), form.numeric));
  }
  return parts.size() == 1 ? parts[0]
                           : flow_.gather({.kind = Kind::Parts, .type = type}, parts, {}, true);
}

Value Vectors::ofList(const Value& list) {
  std::vector<Value> lanes;
  for (const Value& item : flow_.itemsOf(list)) addLanes(lanes, item);
  if (lanes.size() < 2) out_.accept(defineVector(kF32, static_cast<double>(lanes.size())));
  return construct(lanes);
}

Value Vectors::slice(const Value& value, uint32_t first, uint32_t count) {
  if (!value.hasLanes()) return value;
  if (value.is(Kind::Parts) && count == partLanes(value.type))
    return flow_[value.id + (first / count)];
  std::vector<Value> lanes;
  lanes.reserve(count);
  for (uint32_t i = 0; i < count; ++i) lanes.push_back(lane(value, first + i));
  return construct(lanes);
}

Value Vectors::inParts(Arguments operands, FunctionRef<Value(Arguments)> op, bool byLane) {
  uint32_t lanes = 1;
  bool fits = true;
  for (const Value& operand : operands) {
    byLane |= operand.type.isWide() && !operand.is(Kind::Array);
    if (!operand.hasLanes()) continue;
    if (lanes != 1 && lanes != operand.type.lanes)
      return out_.fail({"These vectors differ in size. Build one of the right size with g.vec."});
    lanes = operand.type.lanes;
    fits &= operand.isVector();
  }
  if (lanes == 1 || (fits && !byLane)) return op(operands);

  const uint32_t width = byLane ? 1 : kMaxLanes;
  std::vector<Value> results;
  for (uint32_t first = 0; first < lanes; first += width) {
    std::vector<Value> parts;
    for (const Value& operand : operands) parts.push_back(slice(operand, first, width));
    const Value result = op(parts);
    if (result.type == kBool || result.is(Kind::Boolean)) return numbers_.refuseVectorTest();
    results.push_back(result);
  }
  if (byLane || out_.mistake) return construct(results);
  const Type type{results[0].type.scalar, static_cast<uint8_t>(lanes)};
  return flow_.gather({.kind = Kind::Parts, .type = type}, results, {}, true);
}

Value Vectors::apply(Op op, Arguments operands) {
  if (op == Op::SubgroupShuffle) numbers_.index(operands[1]); // Refuses a vector.
  return inParts(operands, [&](Arguments parts) { return numbers_.apply(op, parts); });
}

Value Vectors::unary(Operator op, const Value& operand) {
  if (!operand.is(Kind::Parts) || op == Operator::Void) return numbers_.unary(op, operand);
  return inParts({&operand, 1}, [&](Arguments parts) { return numbers_.unary(op, parts[0]); });
}

Value Vectors::binary(Operator op, const Value& a, const Value& b) {
  if (!a.hasLanes() && !b.hasLanes()) return numbers_.binary(op, a, b);
  return inParts(std::array{a, b},
                 [&](Arguments parts) { return numbers_.binary(op, parts[0], parts[1]); });
}

Value Vectors::convert(const Value& value, Type to) {
  if (value.hasLanes() && to.isVector() && value.type.lanes != to.lanes)
    return out_.reject(value, concat({"A ", nameOf(to), " is needed"}));
  const Value converted = inParts(
      {&value, 1}, [&](Arguments parts) { return numbers_.convert(parts[0], to.lane()); },
      to.isWide());
  return converted.hasLanes() ? converted : construct(std::vector(to.lanes, converted));
}

} // namespace gridloom
