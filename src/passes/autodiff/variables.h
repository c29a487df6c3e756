// Keeps in variables the elements that a thread both reads and writes, since a backward kernel
// leaves the primal's arrays as they are.
#pragma once

#include "passes/autodiff/autodiff.h"

namespace gridloom {

// Which loads in a part of the code may see a write in it.
class Rereads {
public:
  Rereads(const Function& function, Id first, Id last);

  bool has(Id load) const { return writtenFrom_[function_[load].imm] < load; }

private:
  const Function& function_;
  std::vector<Id> writtenFrom_; // By memory.
};

// Such an element is loaded first and stored last, if its index is the same throughout the thread.
// Each access to any other array that is read again gets the time as one more operand: how many
// such stores the thread has made. That is, unless other threads may have written what it reads.
//
// Each Return becomes a Break, so that the stores are reached.
Function keepInVariables(const Function& function, const Derivative& derivative);

// The time of an access, if it has one.
inline Id timeOf(const Instr& access) {
  return access.op == Op::Load || access.op == Op::Store ? access.args[access.info().operands]
                                                         : kNoId;
}

} // namespace gridloom
