#include "passes/hoist.h"

#include <algorithm>
#include <ranges>

namespace gridloom {
namespace {

// Others cost nothing where they are, and a register if they are kept.
bool isWorthMoving(const Function& function, const Instr& instr) {
  if (instr.args[0] == kNoId || instr.op == Op::Extract || instr.op == Op::Construct ||
      instr.op == Op::Bitcast)
    return false;
  return instr.op != Op::Add || function[instr.args[1]].op != Op::Const;
}

// A loop's counter stays next to it, so that the two are printed as a `for`.
Id startOf(const Function& function, Id loop) {
  return loop > 0 && function[loop - 1].op == Op::Var ? loop - 1 : loop;
}

// The `if` that ends the loop, if only values are computed before it and it does nothing else.
Id exitOf(const Function& function, Id loop) {
  Id exit = loop + 1;
  while (function[exit].op == Op::Get || function.isPure(function[exit])) ++exit;
  const bool leaves = function[exit].op == Op::If && function[exit + 1].op == Op::Else &&
                      function[exit + 2].op == Op::Break && function[exit + 3].op == Op::End;
  return leaves ? exit : kNoId;
}

// What the test does not need goes after it. Only then is the loop printed as a `for`, which Tint
// leaves unguarded and drivers unroll.
void putTestsFirst(Function& function) {
  std::vector<Id> order(function.size());
  for (Id id = 0; id < function.size(); ++id) order[id] = id;
  std::vector<uint8_t> isTested(function.size());
  for (Id loop = 0; loop < function.size(); ++loop) {
    const Id exit = function[loop].op == Op::Loop ? exitOf(function, loop) : kNoId;
    if (exit == kNoId) continue;
    for (Id id = exit + 3; id > loop; --id) {
      isTested[id] |= id >= exit ? 1 : 0;
      for (const Id operand : function[id].operands())
        if (operand > loop) isTested[operand] |= isTested[id];
    }
    Id next = loop + 1;
    for (const bool first : {true, false})
      for (Id id = loop + 1; id <= exit + 3; ++id)
        if ((isTested[id] != 0) == first) order[next++] = id;
  }
  function.rearrange(order);
}

} // namespace

Function hoistInvariants(Function function, bool withLoads) {
  if (!function.has(Op::Loop)) return function;
  std::vector<Id> ready(function.size());         // The first position at which it can be computed.
  std::vector<Id> before(function.size(), kNoId); // The start of the loop that it moves out of.
  std::vector<Id> regions;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.opensRegion()) regions.push_back(id);
    if (instr.op == Op::End) regions.pop_back();
    if (!function.isPure(instr) || (instr.op == Op::Load && !withLoads)) {
      ready[id] = id + 1;
      continue;
    }
    for (const Id operand : instr.operands()) ready[id] = std::max(ready[id], ready[operand]);
    if (!isWorthMoving(function, instr)) continue;
    for (const Id region : std::views::reverse(regions)) {
      if (region < ready[id] || function[region].op == Op::If) break;
      if (function[region].op == Op::Loop) before[id] = startOf(function, region);
    }
  }

  // Operands move along. Each start gets a list of what comes before it, in order.
  std::vector<Id> first(function.size(), kNoId);
  std::vector<Id> next(function.size());
  for (Id id = function.size(); id-- > 0;) {
    if (before[id] == kNoId) continue;
    for (const Id operand : function[id].operands())
      if (operand > before[id]) before[operand] = std::min(before[operand], before[id]);
    next[id] = std::exchange(first[before[id]], id);
  }
  std::vector<Id> order;
  order.reserve(function.size());
  for (Id id = 0; id < function.size(); ++id) {
    for (Id moved = first[id]; moved != kNoId; moved = next[moved]) order.push_back(moved);
    if (before[id] == kNoId) order.push_back(id);
  }
  function.rearrange(order);
  putTestsFirst(function);
  return function;
}

} // namespace gridloom
