#include "passes/autodiff/activity.h"

#include "passes/autodiff/variables.h"

namespace gridloom {
namespace {

// The operands that its value changes smoothly with. The bits of a float count, to be refused.
std::span<const Id> carriersOf(const Function& function, const Instr& instr) {
  const std::span<const Id> operands = instr.operands();
  if (instr.accessesElement()) return operands.subspan(1, instr.info().operands - 1);
  if (instr.op == Op::Select || instr.op == Op::Proxy || instr.op == Op::Set)
    return operands.subspan(1);
  if (instr.op == Op::SubgroupShuffle) return operands.first(1);
  const bool rounds = instr.rounds() || instr.op == Op::Sign ||
                      (instr.info().typing == Typing::Cast && instr.op != Op::Bitcast &&
                       !isReal(instr.type) && isReal(function[operands[0]].type));
  return rounds || instr.type == kVoid || instr.type == kBool ? operands.first(0) : operands;
}

// Its nodes are the instructions, and for each memory what it held at first and what is written.
class Activity {
public:
  Activity(const NormalForm& primal, const Ends& ends)
      : primal_(primal), in_(primal.function), ends_(ends),
        rereads_(in_, primal.first, primal.last) {}

  Result<Marks> run() {
    for (Id id = primal_.first; id < primal_.last; ++id) connect(id);
    std::array<std::vector<Id>, 2> starts;
    for (const Id slope : ends_.slopes) {
      starts[kVaries].push_back(in_[slope].args[1]);
      starts[kMatters].push_back(in_[slope].args[0]);
    }
    for (uint32_t memory = 0; memory < in_.memories.size(); ++memory) {
      const Derivative::Entry* entry = entryOf(memory);
      if (entry == nullptr || !holdsFractions(in_.memories[memory].element.scalar)) continue;
      if (entry->isWanted) starts[kVaries].push_back(firstOf(memory));
      if (entry->isGiven) starts[kMatters].push_back(writtenTo(memory));
    }
    for (const Way way : {kVaries, kMatters}) spread(way, std::move(starts[way]));

    Marks isActive(in_.size());
    for (Id id = 0; id < primal_.last; ++id) {
      isActive[id] = (id >= primal_.first || in_[id].op == Op::Var) && isReversed(id);
      if (const Result<void> status = check(id, isActive[id]); !status)
        return Failure(status.error());
    }
    markBarriersAndRegions(isActive);
    return isActive;
  }

private:
  enum Way : uint8_t { kVaries, kMatters };

  Id firstOf(uint32_t memory) const { return in_.size() + (2 * memory); }
  Id writtenTo(uint32_t memory) const { return firstOf(memory) + 1; }
  bool isBoth(Id node) const { return reached_[kVaries][node] && reached_[kMatters][node]; }

  const Derivative::Entry* entryOf(uint32_t index) const {
    const Memory& memory = in_.memories[index];
    return ends_.derivative != nullptr && memory.isParameter() && !isSupplied(memory.parameter)
               ? &ends_.derivative->entries[memory.parameter]
               : nullptr;
  }

  void connect(Id id) {
    const Instr& instr = in_[id];
    Id to = instr.op == Op::Set ? instr.args[0] : id;
    if (instr.accessesElement() && instr.type != kVoid) {
      edges_.push_back({firstOf(instr.imm), id});
      if (rereads_.has(id) || instr.writesMemory()) edges_.push_back({writtenTo(instr.imm), id});
    }
    if (instr.writesMemory()) to = writtenTo(instr.imm);
    for (const Id operand : carriersOf(in_, instr)) edges_.push_back({operand, to});
  }

  void spread(Way way, std::vector<Id> pending) {
    const Id nodes = firstOf(static_cast<uint32_t>(in_.memories.size()));
    std::vector<Id> firstEdge(nodes, kNoId);
    std::vector<Id> nextEdge;
    nextEdge.reserve(edges_.size());
    for (const auto& edge : edges_)
      nextEdge.push_back(std::exchange(firstEdge[edge[way]], static_cast<Id>(nextEdge.size())));
    Marks& reached = reached_[way] = Marks(nodes);
    while (!pending.empty()) {
      const Id node = pending.back();
      pending.pop_back();
      if (reached[node]) continue;
      reached[node] = true;
      for (Id edge = firstEdge[node]; edge != kNoId; edge = nextEdge[edge])
        pending.push_back(edges_[edge][1 - way]);
    }
  }

  // What is overwritten loses its gradient, whatever takes its place.
  bool isReversed(Id id) const {
    const Instr& instr = in_[id];
    if (instr.op == Op::Set) return isBoth(instr.args[0]);
    if (!instr.writesMemory() && instr.op != Op::Declare) return isBoth(id);
    if (!reached_[kMatters][writtenTo(instr.imm)]) return false;
    if (instr.op == Op::AtomicAdd || instr.op == Op::AtomicSub)
      return reached_[kVaries][instr.args[1]];
    return reached_[kVaries][writtenTo(instr.imm)] || reached_[kVaries][firstOf(instr.imm)];
  }

  Result<void> check(Id id, bool isActive) const {
    const Instr& instr = in_[id];
    if (isActive && contains(kIntegers, instr.type) && !instr.accessesMemory())
      return cannotFollow(instr, {"a float into its bits and back. Compute with the float itself. "
                                  "To round it, write Math.fround or Math.f16round."});
    if (id < primal_.first || !instr.accessesMemory()) return {};
    const Memory& memory = in_.memories[instr.imm];
    if (ends_.derivative == nullptr && instr.writesMemory() && !isInside(instr.imm))
      return cannotFollow(instr, {"a function of g.grad that writes to '", memory.name,
                                  "'. Return a number, and write after the call."});
    if (instr.isAtomic() && isBoth(id) && (instr.writesMemory() || memory.isParameter()))
      return cannotFollow(instr, {"the value of ", instr.info().name,
                                  ", which depends on the order of threads. Read '", memory.name,
                                  "' in a later kernel."});
    if (!isActive) return {};
    if (instr.isAtomic() && instr.op != Op::AtomicAdd && instr.op != Op::AtomicSub &&
        instr.op != Op::AtomicLoad && (instr.op != Op::AtomicStore || memory.isParameter()))
      return cannotFollow(instr, {instr.info().name, ", since it cannot tell which thread won. "
                                                     "Use g.atomicAdd, a plain store, or max."});
    const Derivative::Entry* entry = entryOf(instr.imm);
    if (entry != nullptr && !entry->isOwn && entry->after == 0)
      return cannotFollow(instr, {"the fields of '", memory.name, "'. Make all its floats f32."});
    if (memory.element.scalar == Scalar::F64 && memory.space != Space::Private &&
        (entry == nullptr || !entry->isOwn))
      return cannotFollow(instr, {"the f64 of '", memory.name,
                                  "' to any index but g.id, since f64 has no atomics. Index it "
                                  "only at g.id, or make it f32."});
    return {};
  }

  // Whether only the part that is differentiated can see the memory, or only the runtime.
  bool isInside(uint32_t index) const {
    const Memory& memory = in_.memories[index];
    if (memory.space != Space::Private) return memory.isParameter() && isSupplied(memory.parameter);
    for (Id id = 0; id < in_.size(); ++id)
      if ((id < primal_.first || id >= primal_.last) && in_[id].imm == index &&
          (in_[id].accessesMemory() || in_[id].op == Op::Declare))
        return false;
    return true;
  }

  void markBarriersAndRegions(Marks& isActive) const {
    bool isExchanged = false;
    for (Id id = primal_.first; id < primal_.last; ++id)
      if (isActive[id] && in_[id].writesMemory()) {
        const Derivative::Entry* entry = entryOf(in_[id].imm);
        isExchanged |=
            entry != nullptr ? !entry->isOwn : in_.memories[in_[id].imm].space == Space::Shared;
      }
    for (Id id = primal_.last; id-- > primal_.first;) {
      if (in_[id].op == Op::Barrier || in_[id].op == Op::StorageBarrier) isActive[id] = isExchanged;
      Id region = primal_.regions[id];
      if (!isActive[id] || region == kNoId) continue;
      if (in_[region].op == Op::Else) region = in_[in_[region].imm].imm;
      if (region >= primal_.first) isActive[region] = true;
    }
  }

  const NormalForm& primal_;
  const Function& in_;
  const Ends& ends_;
  Rereads rereads_;
  std::vector<std::array<Id, 2>> edges_;
  std::array<Marks, 2> reached_;
};

} // namespace

Result<Marks> findActive(const NormalForm& primal, const Ends& ends) {
  return Activity(primal, ends).run();
}

Failure cannotFollow(const Instr& instr, std::initializer_list<Piece> what) {
  return failure(code::kCompile, {"A gradient cannot follow ", concat(what)}, instr.at);
}

} // namespace gridloom
