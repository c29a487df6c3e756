// Loads, stores and atomics of a gang. Lanes whose elements are neighbours move them as one vector,
// and others one by one. Lanes that do not run touch nothing but element 0.
#pragma once

#include "targets/wasm/registers.h"

namespace gridloom::wasm {

// One register for each lane of an IR value.
using Value = std::array<Register, kMaxLanes>;

// An array is at the address in `base`, plus `offset`. In a private one, the gang's threads have
// each number side by side.
struct Place {
  Type element;
  bool isPrivate = false;
  Local base = 0;
  uint32_t offset = 0;

  uint32_t numberBytes() const;
  uint32_t stride() const { return numberBytes() * element.lanes * (isPrivate ? kGang : 1); }
};

Code loadOf(ValueType type);
Code storeOf(ValueType type);

class Accesses {
public:
  Accesses(Assembler& out, Registers& registers, const Place& place, const Mask& mask)
      : out_(out), registers_(registers), place_(place), mask_(mask) {}

  Value load(Register index);
  void store(Register index, const Value& value);
  // Gives the old value, and for a TryExchange also that it has been exchanged.
  Value atomic(const Instr& instr, std::span<const Register> operands);

private:
  void takeAddend(Register& index);
  bool holdsWords() const;
  bool movesQuads() const {
    return holdsWords() && !place_.isPrivate && place_.element.lanes == kGang;
  }
  uint32_t offsetOf(uint32_t number, uint32_t lane) const;
  Assembler& pushAddress(const Register& index, uint32_t lane);
  Register ofRunning(const Register& index);
  bool mayBeInRow(const Register& index) const;
  void withRow(const Register& index, FunctionRef<void()> inRow, FunctionRef<void()> otherwise);
  void eachRunning(FunctionRef<void(uint32_t lane)> code);
  void transpose(std::array<Local, kGang>& rows);
  void loadNumber(uint32_t offset);
  void storeNumber(const Register& value, uint32_t lane, uint32_t offset);
  Value gather(const Register& given);
  void scatter(const Register& index, const Value& value);
  Register updated(Op op, const Register& old, std::span<const Register> operands);

  Assembler& out_;
  Registers& registers_;
  Place place_;
  const Mask& mask_;
};

} // namespace gridloom::wasm
