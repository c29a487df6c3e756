#include "passes/reuse.h"

#include <algorithm>

#include "ir/rewriter.h"

namespace gridloom {
namespace {

// For each Var and Declare, the last instruction at which its contents matter.
std::vector<Id> endsOfLives(const Function& function) {
  std::vector<Id> ends(function.size());
  std::vector<Id> declarations(function.memories.size(), kNoId);
  std::vector<Id> loops;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Loop) loops.push_back(id);
    if (instr.op == Op::End && function[instr.imm].op == Op::Loop) loops.pop_back();
    if (instr.op == Op::Declare) declarations[instr.imm] = id;
    Id start = instr.accessesMemory() ? declarations[instr.imm] : kNoId;
    if (instr.op == Op::Get || instr.op == Op::Set) start = instr.args[0];
    if (start == kNoId) continue;
    // A loop that began after the declaration may come back to it.
    const auto loop = std::ranges::upper_bound(loops, start);
    ends[start] = loop != loops.end() ? function[*loop].imm : id;
  }
  return ends;
}

// For each `op`, the one whose place it takes, which may be itself.
std::vector<Id> homesOf(const Function& function, Op op) {
  const auto shapeOf = [&](const Instr& instr) {
    if (op == Op::Var) return std::pair{instr.type, 1U};
    return std::pair{function.memories[instr.imm].element, function.memories[instr.imm].length};
  };
  std::vector<Id> ends = endsOfLives(function);
  std::vector<Id> homes(function.size(), kNoId);
  std::vector<Id> kept;
  for (Id id = 0; id < function.size(); ++id) {
    if (function[id].op != op || function[id].type.isMatrix()) continue;
    const auto vacant = std::ranges::find_if(kept, [&](Id home) {
      return ends[home] < id && shapeOf(function[home]) == shapeOf(function[id]);
    });
    homes[id] = vacant != kept.end() ? *vacant : kept.emplace_back(id);
    ends[homes[id]] = ends[id];
  }
  return homes;
}

} // namespace

Function reuseArrays(Function function) {
  const std::vector<Id> homes = homesOf(function, Op::Declare);
  std::vector<uint32_t> memories(function.memories.size());
  for (Id id = 0; id < function.size(); ++id) {
    Instr& instr = function.code[id];
    if (instr.op == Op::Declare) memories[instr.imm] = function[homes[id]].imm;
    else if (!instr.accessesMemory()) continue;
    if (function.memories[instr.imm].space == Space::Private) instr.imm = memories[instr.imm];
  }
  return function;
}

Function reuseVariables(const Function& function) {
  const std::vector<Id> homes = homesOf(function, Op::Var);
  Builder out(function);
  std::vector<Id> variables(function.size());
  for (Id id = 0; id < function.size(); ++id)
    if (homes[id] == id)
      variables[id] = out.variable(out.constant(function[id].type, 0), function[id].name());
  Rewriter(function, out).run([&](Id old, Instr& instr) {
    if (homes[old] == kNoId) return out.copy(instr);
    out.op(Op::Set, variables[homes[old]], instr.args[0]);
    return variables[homes[old]];
  });
  return std::move(out.function);
}

} // namespace gridloom
