#include "ir/function.h"

#include <algorithm>

namespace gridloom {

std::string_view nameOf(Position position) {
  static constexpr std::array<std::string_view, kPositionCount> kNames{
      "id",      "x",       "y",      "z",        "local",        "localX",   "localY",
      "localZ",  "group",   "groupX", "groupY",   "groupZ",       "groups",   "groupsX",
      "groupsY", "groupsZ", "lane",   "subgroup", "subgroupSize", "subgroups"};
  return kNames[std::to_underlying(position)];
}

Id Function::endOf(Id opener) const {
  const Id closer = code[opener].imm;
  return code[closer].op == Op::Else ? code[closer].imm : closer;
}

bool Function::isPure(const Instr& instr) const {
  if (instr.op == Op::Load) return memories[instr.imm].isReadOnly();
  return instr.info().effect == Effect::Pure;
}

bool Function::isCooperative() const {
  return std::ranges::any_of(code, [](const Instr& instr) { return instr.info().isCollective(); });
}

} // namespace gridloom
