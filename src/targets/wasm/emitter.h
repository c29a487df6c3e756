// Turns one prepared function into WebAssembly. A helper takes and gives a whole gang's values. The
// kernel runs a range of workgroups, as wasm.cpp describes.
#pragma once

#include "targets/program.h"
#include "targets/wasm/accesses.h"
#include "targets/wasm/gangs.h"

namespace gridloom::wasm {

// The memory that a run has to itself, whose address is in global 0. It has the pool of constants,
// the tables, arrays, and then the gangs' frames.
struct Scratch {
  std::string pool;
  std::string tables = std::string(kPoolBytes, 0); // With room for the pool.
  uint32_t bytes = kPoolBytes;

  uint32_t reserve(uint32_t size);
};

// The kernel's parameters.
enum Parameter : uint8_t {
  kWordsAt,
  kArraysAt,
  kGroupsX,
  kGroupsY,
  kScratchAt,
  kFirstGroup,
  kEndGroup,
  kParameters
};

// What a helper takes for operands of these types, or gives.
std::vector<ValueType> valueTypesOf(std::span<const Type> types);

class Emitter {
public:
  // `tables` has the offset in the scratch memory of each memory that is one.
  Emitter(const Function& function, std::vector<ValueType> parameters, Scratch& scratch,
          std::span<const uint32_t> tables);

  // These give an entry of the code section.
  std::string helper(std::span<const Type> operands);
  std::string kernel(const Program& program);

private:
  // kernel.cpp
  void runGroup();
  void forAllGangs(Id first, Id last);
  void phase(Id first, Id last);
  void moveState(Id id, bool isSaved);

  // emitter.cpp
  void placeArrays(Local frame, FunctionRef<uint32_t(uint32_t bytes)> reservePrivate);
  Local lasting(ValueType type);
  void setMask(const Mask& mask);
  void statements(Id first, Id last);
  void branch(Id id);
  void exitTest(Id branch, Id exit);
  void loop(Id id, FunctionRef<void()> body);
  void zero(const Place& place, uint32_t length);
  Value valueOf(Id id) const;
  Value compute(Id id);
  void pushForCall(Id id);
  Value call(const Instr& instr, bool varies);
  Value acrossLanes(const Instr& instr);
  Register computeLane(const Instr& instr, uint32_t lane);

  const Function& in_;
  Scratch& scratch_;
  std::span<const uint32_t> tables_;
  std::vector<GangFacts> facts_;
  Assembler out_;
  Registers registers_{out_};
  std::vector<Value> values_;
  std::vector<Place> places_;
  std::vector<Value> arguments_;
  Mask mask_;
  Label exit_ = 0; // Of the innermost loop.
  Local scratchAt_ = 0;

  // Of the kernel.
  const Program* program_ = nullptr;
  std::array<Local, kPositionCount> positions_{};
  // A gang's frame has its private arrays, and what it keeps from one phase to another.
  Local frame_ = 0;
  Local frameStep_ = 0;
  uint32_t frameBytes_ = 0;
  std::vector<uint32_t> slots_; // By value.
};

} // namespace gridloom::wasm
