// Appends instructions, folding constants and sharing pure values as it goes.
#pragma once

#include <optional>
#include <vector>

#include "ir/evaluate.h"
#include "ir/function.h"
#include "support/function_ref.h"

namespace gridloom {

class Builder {
public:
  // Starts from the declarations of `header`, without its code.
  explicit Builder(const Function& header);

  Function function;
  Span at = nullptr; // Given to new instructions.

  const Instr& operator[](Id id) const { return function[id]; }
  Type typeOf(Id id) const { return function[id].type; }
  Id size() const { return function.size(); }

  // The id may be that of an earlier instruction with the same value.
  Id emit(Instr instr);
  // Like `emit`, but quicker, for an instruction that an earlier pass has already simplified.
  Id copy(const Instr& instr);
  // For ops whose type follows from their operands, and ops with no value.
  Id op(Op op, Id a = kNoId, Id b = kNoId, Id c = kNoId, uint32_t imm = 0);
  Id cast(Op op, Scalar to, Id value, uint32_t imm = 0);
  Id bitcast(Type to, Id value);
  Id leaf(Op op, Type type, uint32_t imm);

  Id constant(Type type, double value);
  Id constant(Type type, const Lanes& bits);
  Id position(Position position);
  Id launch(LaunchWord word, Type type = kI32);
  Id lengthOf(uint32_t memory);
  Id isInRange(uint32_t memory, Id index);

  Id construct(Type type, const std::array<Id, kMaxLanes>& lanes);
  Id splat(Id scalar, uint8_t lanes);
  Id extract(Id vector, uint32_t lane);
  // The same op on one lane of its operands, not yet emitted.
  Instr laneOf(Instr instr, uint32_t lane);

  Id variable(Id first, std::string_view name);
  Id get(Id variable);
  Id load(uint32_t memory, Id index);
  void store(uint32_t memory, Id index, Id value);
  uint32_t add(Memory memory);

  // Runs `code`, which gives a value of `type`, only if the condition holds. Otherwise that is 0.
  Id when(Id condition, Type type, FunctionRef<Id()> code);
  // Emits `if (condition) jump`, for a Return or a Break from `target`.
  void jumpIf(Id condition, Op jump, Id target = kNoId);
  // Closes the innermost region, whose code becomes part of its parent's.
  void dissolve();
  // Forgets the instructions from `size` on. Regions opened there must have been closed.
  void rewind(Id size);
  // Gives the value the user's name, unless it has one.
  void suggestName(Id id, std::string_view name);

  bool isConstant(Id id) const;
  std::optional<Lanes> bitsOf(Id id) const;
  // The value of a constant of up to 32 bits that is the same in all lanes.
  std::optional<double> numberOf(Id id) const;

private:
  struct Region {
    Id opener;
    Id arm; // The opener, or its Else.
  };
  struct Shared {
    Id id;
    uint32_t next; // In the same bucket.
  };

  Id append(const Instr& instr);
  Id share(const Instr& instr);
  void forgetFrom(Id first);
  uint32_t& bucketOf(const Instr& instr);

  std::vector<Region> regions_;
  std::vector<Shared> visible_; // Pure values in scope, oldest first.
  std::vector<uint32_t> buckets_;
};

} // namespace gridloom
