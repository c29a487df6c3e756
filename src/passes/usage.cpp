#include "passes/usage.h"

namespace gridloom {

std::vector<Usage> usageOfMemories(const Function& function) {
  std::vector<Usage> usages(function.memories.size());
  uint32_t depth = 0;
  bool allArrive = true;
  bool mayHaveStored = false;
  for (const Instr& instr : function.code) {
    depth += (instr.opensRegion() ? 1 : 0) - (instr.op == Op::End ? 1 : 0);
    allArrive &= instr.op != Op::Return;
    mayHaveStored |= instr.op == Op::Loop;
    if (!instr.accessesMemory()) continue;
    const Memory& memory = function.memories[instr.imm];
    const bool isAtId = instr.accessesElement() && function[instr.args[0]].is(Position::Thread);
    Usage& usage = usages[instr.imm];
    if (!std::exchange(usage.isUsed, true))
      usage.isOverwritten = instr.op == Op::Store && depth == 0 && allArrive;
    usage.isStored |= instr.writesMemory();
    usage.isAtId |= isAtId;
    usage.isStoredAtId |= isAtId && instr.writesMemory();
    usage.isOnlyAtId &= isAtId;
    usage.isOverwritten &= isAtId;
    usage.isReadFirst &= !mayHaveStored;
    usage.isAtomic = memory.isAtomic;
    mayHaveStored |= instr.writesMemory() && memory.isParameter();
  }
  return usages;
}

std::vector<Usage> usageOfParameters(const Function& function, size_t count) {
  const std::vector<Usage> parts = usageOfMemories(function);
  std::vector<Usage> usages(count);
  for (size_t i = 0; i < parts.size(); ++i) {
    const Memory& memory = function.memories[i];
    if (!memory.isParameter() || memory.parameter >= count) continue;
    const Usage& part = parts[i];
    Usage& whole = usages[memory.parameter];
    whole = {.isUsed = whole.isUsed || part.isUsed,
             .isStored = whole.isStored || part.isStored,
             .isAtId = whole.isAtId || part.isAtId,
             .isStoredAtId = whole.isStoredAtId || part.isStoredAtId,
             .isOnlyAtId = whole.isOnlyAtId && part.isOnlyAtId,
             .isOverwritten = (memory.offset == 0 || whole.isOverwritten) && part.isOverwritten,
             .isReadFirst = whole.isReadFirst && part.isReadFirst,
             .isAtomic = whole.isAtomic || part.isAtomic};
  }
  return usages;
}

} // namespace gridloom
