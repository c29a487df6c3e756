#include "targets/wasm/gangs.h"

#include "targets/wasm/prepare.h"

namespace gridloom::wasm {
namespace {

class GangAnalysis {
public:
  explicit GangAnalysis(const Function& function)
      : in_(function), facts_(function.size()), parents_(function.size(), kNoId),
        reads_(function.size(), {kNoId, 0}) {
    Id parent = kNoId;
    for (Id id = 0; id < in_.size(); ++id) {
      const Instr& instr = in_[id];
      if (instr.op == Op::End) parent = parents_[parent];
      parents_[id] = parent;
      if (instr.opensRegion()) parent = id;
      if (instr.op == Op::Get)
        reads_[instr.args[0]] = {std::min(reads_[instr.args[0]].first, id), id};
      for (Id it = id; instr.info().effect == Effect::Group && it != kNoId; it = parents_[it])
        facts_[it].isForAll = true;
      facts_[id].lastUse = id;
      for (const Id operand : instr.operands()) noteUse(operand, id);
    }
    for (Id id = 0; id < in_.size(); ++id)
      if (in_[id].op == Op::Break && facts_[in_[id].args[0]].isForAll)
        facts_[id].isForAll = facts_[parents_[id]].isForAll = true;
  }

  std::vector<GangFacts> run() {
    for (hasChanged_ = true; std::exchange(hasChanged_, false);)
      for (Id id = 0; id < in_.size(); ++id) visit(id);
    return std::move(facts_);
  }

private:
  void noteUse(Id value, Id user) {
    Id last = user;
    for (Id region = parents_[user]; region != kNoId && region > value; region = parents_[region])
      if (in_[region].op == Op::Loop) last = in_[region].imm;
    facts_[value].lastUse = std::max(facts_[value].lastUse, last);
  }

  void vary(Id id) {
    if (!facts_[id].isForAll) hasChanged_ |= !std::exchange(facts_[id].varies, true);
  }

  void visit(Id id) {
    const Instr& instr = in_[id];
    if (instr.op == Op::Set) {
      visitSet(id);
      return;
    }
    if (instr.op == Op::Break) {
      if (facts_[parents_[id]].varies) vary(instr.args[0]);
      return;
    }
    if (instr.info().effect == Effect::Subgroup && instr.op != Op::SubgroupShuffle) return;
    if (instr.op == Op::Argument || instr.isAtomic() ||
        (instr.op == Op::Hardware && instr.imm == std::to_underlying(Position::Lane)) ||
        (instr.op == Op::Load && in_.memories[instr.imm].space == Space::Private) ||
        std::ranges::any_of(instr.operands(), [&](Id it) { return facts_[it].varies; }))
      vary(id);
  }

  // Lanes that have left a loop do not care what becomes of a variable that only the loop reads. So
  // the counter of a loop that they leave at different times is still one number.
  void visitSet(Id id) {
    const auto [variable, value, c, d] = in_[id].args;
    const auto [firstRead, lastRead] = reads_[variable];
    bool onlyLeaversSkip = in_[id].imm == kInEachRound;
    bool isSeen = false;
    for (Id region = parents_[id]; region != kNoId && region > variable;
         region = parents_[region]) {
      const bool isLoop = in_[region].op == Op::Loop;
      if (facts_[region].varies) {
        vary(id);
        isSeen |= isLoop ? firstRead < region || lastRead > in_[region].imm : !onlyLeaversSkip;
      }
      onlyLeaversSkip &= !isLoop;
    }
    if (isSeen || facts_[value].varies) vary(variable);
  }

  const Function& in_;
  std::vector<GangFacts> facts_;
  std::vector<Id> parents_;              // The If or the Loop that each stands in.
  std::vector<std::pair<Id, Id>> reads_; // Of a Var, its first and last Get.
  bool hasChanged_ = false;
};

} // namespace

std::vector<GangFacts> analyseGangs(const Function& function) {
  return GangAnalysis(function).run();
}

Id exitOf(const Function& function, Id branch) {
  const Id middle = function[branch].imm;
  for (const Id last : {middle - 1, function[middle].imm - 1})
    if (function[last].op == Op::Break) return last;
  return kNoId;
}

} // namespace gridloom::wasm
