#include "passes/scalarise.h"

#include <algorithm>

#include "ir/rewriter.h"

namespace gridloom {

Function scalarise(Function function) {
  std::vector<uint8_t> qualifies;
  qualifies.reserve(function.memories.size());
  for (const Memory& memory : function.memories)
    qualifies.push_back(memory.space == Space::Private ? 1 : 0);
  for (const Instr& instr : function.code)
    if (instr.accessesMemory() && function[instr.args[0]].op != Op::Const) qualifies[instr.imm] = 0;
  if (!std::ranges::contains(qualifies, 1)) return function;

  std::vector<std::vector<Id>> elements(function.memories.size());
  return rewrite(function, [&](Builder& out, Id, Instr& instr) {
    if ((!instr.accessesMemory() && instr.op != Op::Declare) || qualifies[instr.imm] == 0)
      return out.copy(instr);
    std::vector<Id>& variables = elements[instr.imm];
    if (instr.op == Op::Declare) {
      const Memory& memory = function.memories[instr.imm];
      while (variables.size() < memory.length)
        variables.push_back(out.variable(out.constant(memory.element, 0), memory.name));
      return kNoId;
    }
    const Id variable = variables[out[instr.args[0]].imm];
    if (instr.op == Op::Load) return out.get(variable);
    const Id value = instr.args[1];
    const bool isSame =
        value + 1 == out.size() && out[value].op == Op::Get && out[value].args[0] == variable;
    return isSame ? kNoId : out.op(Op::Set, variable, value);
  });
}

} // namespace gridloom
