// Vectors as lists of lanes. One that no IR value holds is kept in parts, and ops run on each part.
#pragma once

#include "lang/flow.h"

namespace gridloom {

// Everything here also takes scalars, which stand for the same number in every lane.
class Vectors {
public:
  Vectors(Emitter& emitter, Numbers& numbers, Flow& flow)
      : out_(emitter), numbers_(numbers), flow_(flow) {}

  Value construct(Arguments lanes);
  Value ofList(const Value& list);
  Value lane(const Value& vector, uint32_t index);
  // `vector.key`, if the key is one such as `x`, `zyx` or `rgb`.
  std::optional<Value> swizzle(const Value& vector, std::string_view key);
  Value slice(const Value& value, uint32_t first, uint32_t count);
  void addLanes(std::vector<Value>& lanes, const Value& value);

  // Runs `op` on operands that IR values can hold, or with `byLane` on scalars.
  Value inParts(Arguments operands, FunctionRef<Value(Arguments)> op, bool byLane = false);
  // Those of Numbers, for vectors of any width.
  Value apply(Op op, Arguments operands);
  Value unary(Operator op, const Value& operand);
  Value binary(Operator op, const Value& a, const Value& b);
  Value convert(const Value& value, Type to);

private:
  Emitter& out_;
  Numbers& numbers_;
  Flow& flow_;
};

} // namespace gridloom
