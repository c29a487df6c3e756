// The loop that every pass shares: copy a function instruction by instruction, changing some.
#pragma once

#include <vector>

#include "ir/builder.h"
#include "support/function_ref.h"

namespace gridloom {

// Walks one function and maps its ids to those of the function being built. It leaves out code
// that cannot run: after a jump, or in an arm whose condition has become a constant.
class Rewriter {
public:
  // Receives an instruction whose operands are already mapped, may change it, and returns what
  // stands for it.
  using Visit = FunctionRef<Id(Id old, Instr& instr)>;

  Rewriter(const Function& source, Builder& builder);

  // `reach` hears of each instruction that can run, even one that is then left out.
  void run(Visit visit, FunctionRef<void(Id old)> reach = [](Id) {});
  // The new id of a value that has been visited.
  Id operator[](Id old);

private:
  const Function& source_;
  Builder& builder_;
  std::vector<Id> map_;
};

// Rebuilds a whole function.
Function rewrite(const Function& source, FunctionRef<Id(Builder&, Id old, Instr& instr)> visit);

// Emits a copy of a function of Arguments, and gives what it yields. It asks only for the arguments
// that it uses. `memory` stands for the one array that it may access.
Id inlineCall(Builder& out, const Function& function, FunctionRef<Id(uint32_t)> argument,
              uint32_t memory = kNoId);

} // namespace gridloom
