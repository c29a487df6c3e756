#include "passes/autodiff/plan.h"

#include "passes/autodiff/accumulation.h"
#include "passes/autodiff/variables.h"
#include "passes/uniformity.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// With all of them, 6,500 rounds are each computed three times more at most.
constexpr uint32_t kMaxCheckpoints = 32;
constexpr uint32_t kCheckpointBytes = 4096; // Half of what WGSL promises a thread.

class SweepPlanner {
public:
  SweepPlanner(const NormalForm& primal, const Marks& isActive, Rules& rules)
      : primal_(primal), in_(primal.function), isActive_(isActive), rules_(rules),
        rereads_(in_, primal.first, primal.last),
        firstFollower_(in_.size() + in_.memories.size(), kNoId), nextFollower_(in_.size(), kNoId),
        declarations_(in_.memories.size(), 0) {
    for (Id id = 0; id < in_.size(); ++id) {
      const Instr& instr = in_[id];
      Id leader = kNoId;
      if (instr.op == Op::Set || instr.op == Op::Break) leader = instr.args[0];
      if (instr.op == Op::End) leader = instr.imm;
      if (instr.op == Op::Else) leader = in_[instr.imm].imm;
      if (instr.writesMemory() || instr.op == Op::Declare) leader = nodeOf(instr.imm);
      if (instr.op == Op::Declare) declarations_[instr.imm] = id;
      if (leader != kNoId) nextFollower_[id] = std::exchange(firstFollower_[leader], id);
    }
  }

  Result<SweepPlan> run() {
    plan_.slice = sliceOf(primal_.first, primal_.last, nullptr);
    if (refusal_) return *std::move(refusal_);
    return std::move(plan_);
  }

private:
  Id nodeOf(uint32_t memory) const { return in_.size() + memory; }

  void refuse(Id id, std::initializer_list<Piece> what) {
    if (!refusal_) refusal_ = cannotFollow(in_[id], what);
  }

  // Those that go with it, in the range: a variable's Sets, a region's closers and Breaks, or a
  // memory's writes.
  std::vector<Id> followersOf(Id node, Id first, Id last) const {
    std::vector<Id> list;
    for (Id id = firstFollower_[node]; id != kNoId && id >= first; id = nextFollower_[id])
      if (id < last) list.push_back(id);
    return list;
  }

  // The work of making one slice.
  struct Slicing {
    Id first;
    Id last;
    bool isFirstRun;
    Slice slice;
    std::vector<Id> seenUpTo; // For a variable or a memory, whose writes are in the slice so far.
    std::vector<Id> pending = {};
  };

  void addFollowers(Slicing& work, Id node, Id first, Id last) const {
    for (const Id follower : followersOf(node, first, last)) work.pending.push_back(follower);
  }

  // Adds the writes that a read at that place may see.
  void addWrites(Slicing& work, Id node, Id declaration, Id place) const {
    for (Id region = primal_.regions[place]; region != kNoId && region > declaration;
         region = primal_.regions[region])
      if (in_[region].op == Op::Loop) place = in_[region].imm;
    const Id seen = std::max(work.seenUpTo[node], work.first);
    work.seenUpTo[node] = std::max(seen, place);
    addFollowers(work, node, seen, std::min(place, work.last));
  }

  void addMemory(Slicing& work, uint32_t index, Id place) const {
    const Memory& memory = in_.memories[index];
    const bool waits = memory.space == Space::Shared && !work.slice[nodeOf(index)];
    for (Id id = work.first; waits && id < work.last; ++id)
      if (in_[id].op == Op::Barrier || in_[id].op == Op::StorageBarrier) work.pending.push_back(id);
    // A journal is written once, for all later runs.
    if (!memory.isParameter()) addWrites(work, nodeOf(index), declarations_[index], place);
    else if (work.isFirstRun && !work.slice[nodeOf(index)])
      addFollowers(work, nodeOf(index), work.first, work.last);
    work.slice[nodeOf(index)] = true;
  }

  void addValue(std::vector<Id>& list, Id id) {
    if (in_[id].op != Op::Const) list.push_back(id);
    if (id >= primal_.first && in_[id].writesMemory())
      refuse(id, {"the value of ", in_[id].info().name,
                  ", which depends on the order of threads. Store it in one kernel, and use it in "
                  "the next."});
  }

  // What reversing an active instruction reads.
  void addNeeds(Slicing& work, Id id) {
    const Instr& instr = in_[id];
    std::vector<Id>& needs = work.pending;
    if (instr.op == Op::If) needs.push_back(id);
    else if (instr.op == Op::Select || instr.accessesElement()) addValue(needs, instr.args[0]);
    else if (instr.op == Op::Loop) addLoopNeeds(work, planLoop(id, work.last));
    for (uint32_t i = 0; i < instr.operandCount(); ++i)
      if (const Function* rule = isActive_[instr.args[i]] ? rules_.of(in_, instr, i) : nullptr)
        for (const Instr& it : rule->code)
          if (it.op == Op::Argument && it.imm != 0)
            addValue(needs, it.imm == 1 ? id : instr.args[it.imm - 2]);
  }

  void addLoopNeeds(Slicing& work, const LoopPlan& plan) const {
    for (Id id = 0; id < plan.loop; ++id)
      if (plan.slice[id] && in_[id].op != Op::Var) work.pending.push_back(id);
    for (const LoopPlan::State& state : plan.states)
      if (state.entry != kNoId) work.pending.push_back(state.entry);
    for (uint32_t memory = 0; memory < in_.memories.size(); ++memory)
      if (plan.slice[nodeOf(memory)] && declarations_[memory] < plan.loop)
        addMemory(work, memory, plan.loop);
    if (!plan.keepsOrder) work.pending.push_back(in_[plan.loop].imm + 1);
  }

  Slice sliceOf(Id first, Id last, const LoopPlan* loop) {
    const size_t nodes = firstFollower_.size();
    Slicing work{first, last, loop == nullptr, Slice(nodes), std::vector<Id>(nodes)};
    if (loop != nullptr && loop->keepsOrder) addFollowers(work, loop->loop, first, last);
    primal_.eachOutsideLoops(first, last, [&](Id id) {
      if (isActive_[id]) addNeeds(work, id);
    });
    // What the primal throws, its backward kernel throws too.
    for (uint32_t memory = 0; memory < in_.memories.size(); ++memory)
      if (in_.memories[memory].parameter == kTrapParameter) addMemory(work, memory, first);

    while (!work.pending.empty()) {
      const Id id = work.pending.back();
      work.pending.pop_back();
      if (work.slice[id]) continue;
      work.slice[id] = loop == nullptr || id != loop->loop;
      if (id >= first) addInputs(work, id);
    }
    return std::move(work.slice);
  }

  void addInputs(Slicing& work, Id id) {
    const Instr& instr = in_[id];
    if (const Id region = primal_.regions[id]; region != kNoId && region >= work.first)
      work.pending.push_back(in_[region].op == Op::Else ? in_[in_[region].imm].imm : region);
    for (const Id operand : instr.operands()) addValue(work.pending, operand);
    if (instr.opensRegion()) addFollowers(work, id, id, work.last);
    if (instr.op == Op::Get) addWrites(work, instr.args[0], instr.args[0], id);
    if (!instr.accessesElement() || instr.writesMemory()) return;
    const Memory& memory = in_.memories[instr.imm];
    if (!memory.isParameter() || timeOf(instr) != kNoId) addMemory(work, instr.imm, id);
    else if (rereads_.has(id))
      refuse(id, {"this read of '", memory.name,
                  "', which the kernel also writes. Keep the value in a variable, g.array or "
                  "g.shared, or read it in a later kernel."});
  }

  // `last` ends the code that runs before the loop is reversed.
  const LoopPlan& planLoop(Id loop, Id last) {
    const Id end = in_[loop].imm;
    LoopPlan plan{loop, onlyAccumulates(primal_, isActive_, loop)};
    const size_t earlier = plan_.loops.size();
    plan.slice = sliceOf(loop + 1, end, &plan);
    // An inner loop that winds an array back would spoil it for the next round.
    for (const LoopPlan& inner : std::span(plan_.loops).subspan(earlier))
      for (const LoopPlan::State& state : inner.states) plan.keepsOrder &= state.entry != kNoId;
    for (const Id exit : followersOf(loop, loop, end)) plan.slice[exit] = plan.keepsOrder;

    for (Id id = loop; in_[--id].op == Op::Get;)
      if (const Id variable = in_[id].args[0];
          plan.slice[variable] && std::ranges::none_of(plan.states, [&](const auto& it) {
            return in_[it.entry].args[0] == variable;
          }))
        plan.states.push_back(stateOfVariable(id, loop));
    for (uint32_t memory = 0; memory < in_.memories.size(); ++memory)
      if (plan.slice[nodeOf(memory)] && !in_.memories[memory].isParameter() &&
          declarations_[memory] < loop && !followersOf(nodeOf(memory), loop, last).empty())
        plan.states.push_back(stateOfArray(memory, loop));

    uint32_t bytes = 0;
    for (const LoopPlan::State& state : plan.states) {
      const Type type =
          state.entry != kNoId ? in_[state.entry].type : in_.memories[state.memory].element;
      if (state.changes) bytes += state.length * std::max(type.bytes(), 4U);
    }
    if (bytes != 0 && !plan.keepsOrder)
      plan.checkpoints = std::clamp(kCheckpointBytes / bytes, 2U, mostUsefulCheckpoints(loop));
    checkSubgroupOps(plan);
    return plan_.loops.emplace_back(std::move(plan));
  }

  // Each takes time to zero, so a loop that seems to count up to a small constant gets few.
  uint32_t mostUsefulCheckpoints(Id loop) const {
    uint32_t most = kMaxCheckpoints;
    for (const Id exit : followersOf(loop, loop, in_[loop].imm)) {
      if (in_[primal_.regions[exit]].op != Op::Else) continue;
      const Instr& test = in_[in_[primal_.regions[exit] - 1].args[0]];
      if (test.op == Op::Lt && in_[test.args[1]].op == Op::Const &&
          in_[test.args[1]].type == kI32 && in_[test.args[1]].imm >= 2)
        most = std::min(most, in_[test.args[1]].imm);
    }
    return most;
  }

  LoopPlan::State stateOfVariable(Id entry, Id loop) const {
    const Id variable = in_[entry].args[0];
    const std::vector<Id> sets = followersOf(variable, loop, in_[loop].imm);
    if (sets.size() != 1 || !in_[entry].type.isInteger() || in_[entry].type.isVector() ||
        !primal_.isInEachRound[sets[0]] || innermostLoop(sets[0]) != loop)
      return {entry, kNoId, !sets.empty()};
    const Id step = in_[sets[0]].args[1];
    const auto [a, b, c, d] = in_[step].args;
    const bool counts = (in_[step].op == Op::Add || in_[step].op == Op::Sub) && a > loop &&
                        in_[a].op == Op::Get && in_[a].args[0] == variable &&
                        (b < loop || in_[b].op == Op::Const || in_[b].op == Op::Launch);
    return {entry, kNoId, !counts, counts ? step : kNoId};
  }

  Id innermostLoop(Id id) const {
    do id = primal_.regions[id];
    while (in_[id].op != Op::Loop);
    return id;
  }

  LoopPlan::State stateOfArray(uint32_t index, Id loop) {
    const Memory& memory = in_.memories[index];
    const bool changes = !followersOf(nodeOf(index), loop, in_[loop].imm).empty();
    if (memory.space == Space::Private) return {kNoId, index, changes, kNoId, memory.length};
    // The threads save it together.
    const Divergence divergence = divergenceOf(loop, Effect::Group);
    if (divergence.threads || (changes && divergence.value))
      refuse(loop, {"a loop that reads '", memory.name,
                    "', which is written in it or after it, unless all threads of the workgroup "
                    "run the loop alike. Loop on a bound that they share, or write to another "
                    "array."});
    const auto share = ceilDivide(memory.length, volumeOf(in_.workgroup));
    return {kNoId, index, changes, kNoId, static_cast<uint32_t>(share)};
  }

  // Lanes that left at different rounds would not meet at them on the way back.
  void checkSubgroupOps(const LoopPlan& plan) {
    for (Id id = plan.loop; !plan.keepsOrder && id < in_[plan.loop].imm; ++id)
      if (in_[id].info().effect == Effect::Subgroup && (isActive_[id] || plan.slice[id]) &&
          divergenceOf(plan.loop, Effect::Subgroup).value)
        refuse(id, {in_[id].info().name,
                    " in a loop that the lanes may not all run alike. Loop on a bound that they "
                    "share, and guard the work inside."});
  }

  Divergence divergenceOf(Id id, Effect scope) {
    std::vector<Divergence>& all = divergence_[scope == Effect::Group ? 0 : 1];
    if (all.empty()) all = analyseDivergence(in_, scope);
    return all[id];
  }

  const NormalForm& primal_;
  const Function& in_;
  const Marks& isActive_;
  Rules& rules_;
  Rereads rereads_;
  std::vector<Id> firstFollower_; // By instruction, and then by memory.
  std::vector<Id> nextFollower_;
  std::vector<Id> declarations_; // By memory.
  std::array<std::vector<Divergence>, 2> divergence_;
  SweepPlan plan_;
  std::optional<Failure> refusal_;
};

} // namespace

Result<SweepPlan> planSweeps(const NormalForm& primal, const Marks& isActive, Rules& rules) {
  return SweepPlanner(primal, isActive, rules).run();
}

} // namespace gridloom
