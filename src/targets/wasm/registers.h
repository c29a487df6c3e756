// Where a number of each thread of a gang is held, and the arithmetic on those.
#pragma once

#include "support/function_ref.h"
#include "targets/wasm/assembler.h"

namespace gridloom::wasm {

struct Register {
  enum class Kind : uint8_t {
    Constant, // `bits`
    Uniform,  // One local for all lanes.
    Linear,   // The local is lane 0, and each lane has `bits` more than the one before.
    Packed,   // A vector. A bool is 0 or all ones there.
    Spread,   // A local for each lane, since 64 bits leave no room for four.
  };

  Kind kind = Kind::Constant;
  Type type = kU32;
  uint32_t bits = 0;
  std::array<Local, kGang> locals = {};
  // Is yet to be added to a Uniform or Linear word, so that it can become an access's offset.
  uint32_t addend = 0;

  bool isUniform() const { return kind <= Kind::Uniform; }
  std::span<const Local> heldIn() const {
    return std::span(locals).first(kind == Kind::Spread ? kGang : (kind == Kind::Constant ? 0 : 1));
  }
  // Of each of those.
  ValueType valueType() const;
};

// The lanes that run, as a vector and as its bits. There is always at least one.
struct Mask {
  Local vector = 0;
  Local bits = 0;
  bool isFull = false; // All are known to run.

  Register running() const { return {Register::Kind::Packed, kBool, 0, {vector}}; }
};
constexpr uint32_t kAllLanes = (1U << kGang) - 1;

ValueType valueTypeOf(Type type);

class Registers {
public:
  explicit Registers(Assembler& out) : out_(out) {}

  // These leave it on the stack.
  Assembler& pushLane(const Register& value, uint32_t lane);
  Assembler& pushVector(const Register& value);
  // These take it from there.
  Register popUniform(Type type) {
    return {Register::Kind::Uniform, type, 0, {out_.pop(valueTypeOf(type))}};
  }
  Register popPacked(Type type) {
    return {Register::Kind::Packed, type, 0, {out_.pop(ValueType::V128)}};
  }
  // From code that pushes one lane. If it `isUniform`, that is asked only for the first.
  Register byLane(Type type, bool isUniform, FunctionRef<void(uint32_t lane)> push);

  Register declare(Type type, bool varies);
  // Only the lanes of the mask change, if there is one.
  void assign(const Register& to, const Register& value, const Mask* mask = nullptr);
  Register copyOf(const Register& value);

  // An op of opcodes.h.
  Register apply(Op op, Type type, std::span<const Register> operands);
  Register select(const Register& condition, const Register& a, const Register& b);
  // To a type of the same size.
  Register bitcast(Type to, Register value);
  // Between a wide number and its two words.
  Register wordOf(const Register& wide, uint32_t which, Type type);
  Register joined(const Register& low, const Register& high, Type type);

private:
  std::optional<Register> linear(Op op, Type type, std::span<const Register> operands);
  Register extreme(Op op, const Register& a, const Register& b);

  Assembler& out_;
};

} // namespace gridloom::wasm
