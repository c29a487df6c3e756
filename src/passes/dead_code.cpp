#include "passes/dead_code.h"

#include <utility>

namespace gridloom {

Function removeDeadCode(Function function) {
  // An instruction can be live because another is: a Set with its Var, a Break with its target, a
  // private Store with its Declare. Those followers are listed from their leader.
  struct Links {
    Id region = kNoId;
    Id firstFollower = kNoId;
    Id nextFollower = kNoId;
    bool isLive = false;
  };
  std::vector<Links> links(function.size());
  std::vector<Id> declarations(function.memories.size(), kNoId);
  std::vector<Id> pending;
  const auto mark = [&](Id id) {
    if (id != kNoId && !std::exchange(links[id].isLive, true)) pending.push_back(id);
  };

  Id region = kNoId;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    links[id].region = region;
    if (instr.opensRegion()) region = id;
    if (instr.op == Op::Declare) declarations[instr.imm] = id;

    Id leader = kNoId;
    if (instr.op == Op::Set || instr.op == Op::Break) leader = instr.args[0];
    if (instr.op == Op::Store) leader = declarations[instr.imm];
    if (instr.op == Op::Else || instr.op == Op::End) leader = region;
    if (instr.op == Op::End) region = links[region].region;

    const bool synchronises =
        instr.op == Op::UniformLoad || (instr.info().isCollective() && instr.type == kVoid);
    if (leader != kNoId) links[id].nextFollower = std::exchange(links[leader].firstFollower, id);
    else if (instr.writesMemory() || instr.op == Op::Return || instr.op == Op::Yield ||
             instr.op == Op::Watch || instr.op == Op::Stray || synchronises)
      mark(id);
  }

  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    for (const Id operand : function[id].args) mark(operand);
    if (function[id].op == Op::Load) mark(declarations[function[id].imm]);
    mark(links[id].region);
    for (Id next = links[id].firstFollower; next != kNoId; next = links[next].nextFollower)
      mark(next);
  }

  std::vector<Id> live;
  live.reserve(function.size());
  for (Id id = 0; id < function.size(); ++id)
    if (links[id].isLive) live.push_back(id);
  function.rearrange(live);
  return function;
}

} // namespace gridloom
