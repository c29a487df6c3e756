#include "passes/barriers.h"

#include "ir/rewriter.h"

namespace gridloom {
namespace {

// Whether one thread may touch in `space` what another did before a barrier.
bool exchangesThrough(const Function& function, Space space, bool storesOnce) {
  bool loads = false;
  bool leavesOwnElement = false;
  bool hasAccessed = false;
  bool hasWaited = false; // Since an access.
  bool straddles = false;
  Id loopEnd = 0; // Of the outermost loop with a barrier in it.
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    const auto waits = [](const Instr& it) {
      return it.op == Op::Barrier || it.op == Op::StorageBarrier;
    };
    if (instr.op == Op::Loop && id > loopEnd &&
        std::ranges::any_of(std::span(function.code).subspan(id, instr.imm - id), waits))
      loopEnd = instr.imm;
    hasWaited |= hasAccessed && waits(instr);
    if (!instr.accessesMemory() || function.memories[instr.imm].space != space) continue;
    hasAccessed = true;
    straddles |= hasWaited || id < loopEnd;
    loads |= instr.type != kVoid;
    leavesOwnElement |=
        function.memories[instr.imm].isView || !function[instr.args[0]].is(Position::Thread);
  }
  return straddles && leavesOwnElement && (loads || !storesOnce);
}

} // namespace

Function widenBarriers(Function function, bool storesOnce) {
  const auto needsPartner = [&](Op barrier, Space other) {
    return function.has(barrier) && exchangesThrough(function, other, storesOnce);
  };
  const bool addsStorage = needsPartner(Op::Barrier, Space::Output);
  const bool addsShared = needsPartner(Op::StorageBarrier, Space::Shared);
  if (!addsStorage && !addsShared) return function;
  return rewrite(function, [&](Builder& out, Id, Instr& instr) {
    if (instr.op == Op::Barrier && addsStorage) out.op(Op::StorageBarrier);
    if (instr.op == Op::StorageBarrier && addsShared) out.op(Op::Barrier);
    return out.emit(instr);
  });
}

} // namespace gridloom
