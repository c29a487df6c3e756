#include "passes/reuse.h"

#include <algorithm>
#include <numeric>

namespace gridloom {
namespace {

// For each private array, the last instruction at which its contents matter.
std::vector<Id> endsOfLives(const Function& function) {
  std::vector<Id> starts(function.memories.size());
  std::vector<Id> ends(function.memories.size());
  std::vector<Id> loops;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Loop) loops.push_back(id);
    if (instr.op == Op::End && function[instr.imm].op == Op::Loop) loops.pop_back();
    if (instr.op == Op::Declare) starts[instr.imm] = id;
    if (!instr.accessesMemory()) continue;
    // A loop that began after the array may come back to it.
    const auto loop = std::ranges::upper_bound(loops, starts[instr.imm]);
    ends[instr.imm] = loop != loops.end() ? function[*loop].imm : id;
  }
  return ends;
}

} // namespace

Function reuseArrays(Function function) {
  std::vector<Id> ends = endsOfLives(function);
  std::vector<uint32_t> homes(function.memories.size());
  std::iota(homes.begin(), homes.end(), 0);
  std::vector<uint32_t> kept;
  for (Id id = 0; id < function.size(); ++id) {
    Instr& instr = function.code[id];
    if (instr.op == Op::Declare) {
      const Memory& wanted = function.memories[instr.imm];
      const auto vacant = std::ranges::find_if(kept, [&](uint32_t index) {
        const Memory& memory = function.memories[index];
        return ends[index] < id && memory.element == wanted.element &&
               memory.length == wanted.length;
      });
      if (vacant == kept.end()) kept.push_back(instr.imm);
      else homes[instr.imm] = *vacant;
      ends[homes[instr.imm]] = ends[instr.imm];
    }
    if (instr.op == Op::Declare || instr.accessesMemory()) instr.imm = homes[instr.imm];
  }
  return function;
}

} // namespace gridloom
