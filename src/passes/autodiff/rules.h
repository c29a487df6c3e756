// The functions of derivatives.js and journal.js as IR, each made once.
#pragma once

#include <memory>

#include "ir/rewriter.h"

namespace gridloom {

// Gradients are as precise as their values, and at least f32.
inline Type adjointOf(Type type) { return type.isWide() ? kF64 : kF32; }

class Rules {
public:
  explicit Rules(Extent workgroup) : workgroup_(workgroup) {}

  // Its arguments are the gradient of one lane of the instruction, that lane, and the same of each
  // operand. It yields what that adds to the gradient of one operand. Null if it is an op that only
  // moves values.
  const Function* of(const Function& function, const Instr& instr, uint32_t operand);
  // Its result is of the first operand's type. With an `element`, it takes an array first.
  const Function& named(std::string_view name, std::vector<Type> operands, uint32_t result = 0,
                        Type element = kVoid);

private:
  struct Instance {
    std::string_view name;
    std::vector<Type> operands;
    uint32_t result;
    Function function = {};
  };

  Extent workgroup_;
  std::vector<std::unique_ptr<Instance>> instances_;
};

} // namespace gridloom
