#include "passes/autodiff/rules.h"

#include "passes/autodiff/activity.h"
#include "passes/autodiff/derivatives.js.h"
#include "passes/autodiff/journal.js.h"
#include "passes/dead_code.h"
#include "passes/narrow.h"

namespace gridloom {
namespace {

const Node* findRule(std::string_view name) {
  static EmbeddedModules table{embedded::kDerivatives, embedded::kJournal};
  return table.find(name);
}

} // namespace

const Function* Rules::of(const Function& function, const Instr& instr, uint32_t operand) {
  const std::string_view name = instr.info().shortName();
  if (findRule(name) == nullptr) return nullptr;
  std::vector<Type> operands(2, adjointOf(instr.type));
  for (const Id each : instr.operands())
    operands.push_back(isReal(function[each].type) ? operands[0] : function[each].type);
  return &named(name, std::move(operands), operand);
}

const Function& Rules::named(std::string_view name, std::vector<Type> operands, uint32_t result,
                             Type element) {
  for (const auto& it : instances_)
    if (it->name == name && it->operands == operands && it->result == result) return it->function;
  Function function =
      elaborateCall(*findRule(name), {Op::Nop, operands, operands[0], element}, {workgroup_, false})
          .value();
  uint32_t place = 0;
  for (Instr& instr : function.code)
    if (instr.op == Op::Yield && place++ != result) instr = {};
  function = removeDeadCode(narrowNumbers(std::move(function)).function);
  instances_.push_back(
      std::make_unique<Instance>(name, std::move(operands), result, std::move(function)));
  return instances_.back()->function;
}

} // namespace gridloom
