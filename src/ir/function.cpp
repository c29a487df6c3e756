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

std::string_view nameOf(LaunchWord::Kind kind) {
  static constexpr std::array kNames{"scalar", "length",  "rank",   "shape",    "offset", "size",
                                     "stride", "threads", "groups", "elements", "trap",   "seed"};
  return kNames[std::to_underlying(kind)];
}

std::string_view suffixOf(LaunchWord::Derived derived) {
  static constexpr std::array kSuffixes{"", "_multiplier", "_shift", "_single", "_low", "_high"};
  return kSuffixes[std::to_underlying(derived)];
}

Id Function::endOf(Id opener) const {
  const Id closer = code[opener].imm;
  return code[closer].op == Op::Else ? code[closer].imm : closer;
}

bool Function::isPure(const Instr& instr) const {
  if (instr.op == Op::Load) return memories[instr.imm].isReadOnly();
  return instr.info().effect == Effect::Pure;
}

bool Function::has(Op op) const { return std::ranges::contains(code, op, &Instr::op); }

bool Function::continuesRun(Id store) const {
  Id next = store + 1;
  while (next < size() && code[next].op == Op::Const) ++next;
  return next < size() && code[next].op == Op::Store && code[next].args[0] == code[store].args[0] &&
         code[next].imm == code[store].imm + 1 && memories[code[next].imm].offset != 0;
}

void Function::rearrange(std::span<const Id> order) {
  std::vector<Id> moved(size());
  for (Id id = 0; id < order.size(); ++id) moved[order[id]] = id;
  std::vector<Instr> arranged;
  arranged.reserve(order.size());
  for (const Id old : order) {
    Instr& instr = arranged.emplace_back(code[old]);
    for (Id& operand : instr.args)
      if (operand != kNoId) operand = moved[operand];
    if (instr.opensRegion() || instr.op == Op::Else || instr.op == Op::End)
      instr.imm = moved[instr.imm];
  }
  code = std::move(arranged);
}

bool Function::isCooperative() const {
  return std::ranges::any_of(code, [](const Instr& instr) { return instr.info().isCollective(); });
}

} // namespace gridloom
