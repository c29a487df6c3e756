// The typing rules of numbers: how JavaScript's operators become ops on the IR's types.
//
// Arithmetic on integers and literals becomes ops on Numbers, which mean what they do in
// JavaScript. Nothing here asks how many bits one needs: that is for passes/narrow.h.
#pragma once

#include <span>

#include "lang/value.h"

namespace gridloom {

// The run-time form that a variable takes where paths merge.
struct Form {
  Numeric numeric;
  uint8_t lanes = 1;
  bool isNumber = false;
  Doubts doubts = 0;

  bool operator==(const Form&) const = default;
  // As users see it, and as the IR holds it.
  Type type() const;
  Type held() const { return isNumber ? Type{Scalar::Number, lanes} : type(); }
  // Stands for any value of the form.
  Value sample() const;
};

class Numbers {
public:
  Numbers(Emitter& emitter, Inliner& inliner) : out_(emitter), inliner_(inliner) {}

  Value runtime(Id id) const;
  Value runtime(Id id, Numeric numeric, Doubts doubts = 0) const;

  // The narrowest form that holds all the values, if there is one.
  std::optional<Form> commonForm(std::span<const Value> values) const;
  // `value` in a form that holds it.
  Id widen(const Value& value, Form form);

  Value unary(Operator op, const Value& operand);
  Value binary(Operator op, const Value& a, const Value& b);
  // A builtin that is a row of the op table.
  Value apply(Op op, std::span<const Value> operands);
  Value select(Id condition, const Value& a, const Value& b);

  // A Boolean, or a run-time bool.
  Value truth(const Value& value);
  // `a || b` of two bools.
  Value either(const Value& a, const Value& b);
  // Whether it was read out of range, where JavaScript would have `undefined`.
  Value isUndefined(const Value& value);
  // `g.i32(value)` and the like, which saturate.
  Value convert(const Value& value, Type to);
  // What storing `value` in an array of `element` writes, as the widened type.
  Id narrow(const Value& value, Type element);
  // An i32 that is in range for an array only if `value` is.
  Id index(const Value& value);
  // The value's low 32 bits, as the bitwise operators see it.
  Id bits(const Value& value, Scalar as);
  // Whether `value` is a number or a vector. If not, that is a mistake.
  bool require(const Value& value);

  Value refuseVectorTest();
  // `Number(value)`
  Value toNumber(const Value& value);

private:
  Numeric numericOf(const Value& value) const;
  Form operandForm(std::span<const Value> operands);
  Value emit(Op op, Form form, std::span<const Value> operands);
  Value arithmetic(Op op, const Value& a, const Value& b);
  Form inexact(Op op, Form form) const;
  Value exactly(Op op, Form form, std::span<const Value> operands);
  Value onBits(Op op, Form form, std::span<const Value> operands);
  Value round(Op op, const Value& value);
  Value power(const Value& base, const Value& exponent);
  Value bitwise(Operator op, const Value& a, const Value& b);
  Value compare(Op op, const Value& a, const Value& b);
  Value onHalves(Op op, Form form, std::span<const Value> operands);
  Value collective(Op op, std::span<const Value> operands);
  Value callEmbedded(std::string_view name, const Value& a, const Value& b = {});
  Id asNumber(const Value& value) { return widen(value, {Numeric::Whole, value.type.lanes, true}); }
  // Whether it may be used as an integer without being rounded.
  bool isInteger(const Value& value) const;

  // longs.cpp
  Id toLong(const Value& value, Type to);
  Value saturateLong(const Value& value, Type to);
  Value onLongs(Op op, Form form, std::span<const Value> operands);
  Value shiftLong(bool isLeft, const Value& a, const Value& b);

  Emitter& out_;
  Inliner& inliner_;
};

} // namespace gridloom
