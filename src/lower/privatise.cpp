#include "lower/privatise.h"

#include <algorithm>
#include <bit>

#include "ir/rewriter.h"
#include "lower/memory.h"

namespace gridloom {
namespace {

// Of all tables together, which then take half the workgroup memory that every device has.
constexpr uint32_t kSlots = 1024;
constexpr size_t kMaxTables = 8;
constexpr size_t kMaxTotals = 32; // Each takes a register.
// The code of a float add is long, and slow to compile. Where an array has more of them than the
// least here, they only leave their operands in a queue, which one loop works through.
constexpr uint32_t kMinQueued = 9;
constexpr uint32_t kMaxQueued = 256;
constexpr uint32_t kMinThreads = 64;
constexpr double kNone = -1; // As an index.

bool adds(const Instr& instr) { return instr.op == Op::AtomicAdd || instr.op == Op::AtomicSub; }

// The arrays that get a table: not those where each thread has its own element, as at `3 * g.id`.
std::vector<uint32_t> arraysToPrivatise(const Function& function) {
  constexpr uint8_t kOwn = 3; // A bit for each of g.x and g.y.
  std::vector<uint8_t> axes(function.size());
  const std::vector<uint8_t> isWatched = findWatched(function);
  std::vector<uint32_t> arrays;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Position && instr.imm < kOwn)
      axes[id] = instr.is(Position::Thread) ? kOwn : static_cast<uint8_t>(instr.imm);
    if (instr.op == Op::Add || instr.op == Op::Sub || instr.op == Op::Mul ||
        instr.op == Op::Bitcast)
      for (const Id operand : instr.operands()) axes[id] |= axes[operand];
    if (adds(instr) && axes[instr.args[0]] != kOwn && isWatched[instr.imm] == 0 &&
        function.memories[instr.imm].isParameter() && !function.memories[instr.imm].isShared &&
        !std::ranges::contains(arrays, instr.imm))
      arrays.push_back(instr.imm);
  }
  return arrays;
}

class Privatisation {
public:
  Privatisation(const Function& body, std::span<const uint32_t> arrays, bool hasPeers)
      : in_(body), out_(body) {
    slots_ = kSlots / std::bit_ceil(static_cast<uint32_t>(arrays.size()));
    const auto shared = [&](Type type, std::string_view name) {
      Memory memory{Space::Shared, type, name, slots_};
      memory.isAtomic = true;
      return out_.add(std::move(memory));
    };
    for (const uint32_t array : arrays) {
      const Type type = body.memories[array].element;
      Table& table = tables_.emplace_back(array, shared(kI32, "owners"), shared(type, "sums"));
      if (type != kF32) continue;
      if (hasPeers) {
        table.heldIndex = out_.variable(number(kNone), "heldIndex");
        table.heldSum = out_.variable(out_.constant(type, 0), "heldSum");
      }
      const auto count = static_cast<uint32_t>(std::ranges::count_if(
          body.code, [&](const Instr& it) { return adds(it) && it.imm == array; }));
      if (count == 1) continue;
      table.room = count < kMinQueued ? 0 : std::min(count, kMaxQueued);
      table.queue = out_.add({Space::Private, kWordPair, "queue", std::min(count, kMaxQueued)});
      out_.op(Op::Declare, kNoId, kNoId, kNoId, table.queue);
    }
  }

  Function run() {
    const Id first = out_.position(Position::Group);
    out_.jumpIf(out_.op(Op::Le, number(kPrivatisedGroups), first), Op::Return);
    for (const Instr& instr : in_.code)
      if (tableOf(instr) != nullptr && in_[instr.args[0]].op == Op::Const &&
          totalOf(instr) == nullptr && totals_.size() < kMaxTotals)
        totals_.push_back({&instr, out_.variable(out_.constant(instr.type, 0), "total")});
    eachStep(first, out_.position(Position::Groups), kPrivatisedGroups,
             [&](Id group) { runGroup(group); });
    // Totals are added once, so the queue costs them no time.
    for (Table& table : tables_) {
      table.queued = 0;
      if (table.queue != kNoId) table.room = out_.function.memories[table.queue].length;
    }
    for (const auto& [site, variable] : totals_) {
      const Id total = out_.get(variable);
      out_.when(out_.op(Op::Not, isZero(total)), kVoid, [&] {
        enqueue(*tableOf(*site), out_.leaf(Op::Const, kI32, in_[site->args[0]].imm), total);
        return kNoId;
      });
    }
    for (const Table& table : tables_) drain(table, 0);
    for (const Table& table : tables_)
      if (table.heldIndex != kNoId)
        addUnlessNone(table, out_.get(table.heldIndex), out_.get(table.heldSum));
    out_.op(Op::Barrier);
    eachStep(out_.position(Position::Local), number(slots_), volumeOf(in_.workgroup), [&](Id slot) {
      for (const Table& table : tables_) flush(table, slot);
    });
    return std::move(out_.function);
  }

private:
  struct Table {
    uint32_t array;
    uint32_t owners; // The complement of an index into the array, or 0.
    uint32_t sums;
    Id heldIndex = kNoId; // Vars. See `addWithPeers`.
    Id heldSum = kNoId;
    // Each add in the code has its own entry: the complement of an index or 0, and a value.
    uint32_t queue = kNoId;
    uint32_t room = 0;
    uint32_t queued = 0;
    std::vector<uint32_t> queuedAtLoops = {}; // For each open loop, how many came before it.
  };

  // What goes to a constant index is first summed by each thread.
  struct Total {
    const Instr* site;
    Id variable;
  };

  Table* tableOf(const Instr& instr) {
    const auto table = std::ranges::find(tables_, instr.imm, &Table::array);
    return adds(instr) && table != tables_.end() ? &*table : nullptr;
  }
  const Total* totalOf(const Instr& instr) const {
    const Instr& index = in_[instr.args[0]];
    for (const Total& total : totals_)
      if (index.op == Op::Const && total.site->imm == instr.imm &&
          in_[total.site->args[0]].imm == index.imm)
        return &total;
    return nullptr;
  }

  Id number(double value) { return out_.constant(kI32, value); }
  Id isZero(Id value) { return out_.op(Op::Eq, out_.bitcast(kI32, value), number(0)); }
  Id atomic(Op op, uint32_t memory, Id index, Id a = kNoId, Id b = kNoId) {
    return out_.emit({op, out_.function.memories[memory].element, {index, a, b, kNoId}, memory});
  }

  void eachStep(Id first, Id end, uint32_t step, FunctionRef<void(Id)> body) {
    const Id counter = out_.variable(first, "step");
    const Id loop = out_.op(Op::Loop);
    const Id count = out_.get(counter);
    out_.op(Op::If, out_.op(Op::Lt, count, end));
    out_.op(Op::Else);
    out_.op(Op::Break, loop);
    out_.op(Op::End);
    body(count);
    out_.op(Op::Set, counter, out_.op(Op::Add, count, number(step)));
    out_.op(Op::End);
  }

  // The body takes itself to be dispatched as one row of workgroups.
  void runGroup(Id group) {
    const Id block = out_.op(Op::Block);
    Rewriter(in_, out_).run([&](Id old, Instr& instr) {
      if (instr.op == Op::Return) return out_.op(Op::Break, block);
      const auto position = static_cast<Position>(instr.imm);
      if (instr.op == Op::Hardware && position > Position::Group && position < Position::Lane)
        return out_.bitcast(kU32, position == Position::GroupX ? group : number(0));
      for (Table& table : tables_) {
        if (instr.op == Op::Loop) table.queuedAtLoops.push_back(table.queued);
        if (instr.op != Op::End || in_[instr.imm].op != Op::Loop) continue;
        drain(table, table.queuedAtLoops.back());
        table.queuedAtLoops.pop_back();
      }
      Table* table = tableOf(instr);
      if (table == nullptr) return out_.emit(instr);
      const Id value = instr.op == Op::AtomicSub ? out_.op(Op::Neg, instr.args[1]) : instr.args[1];
      if (const Total* total = totalOf(in_[old]))
        out_.op(Op::Set, total->variable, out_.op(Op::Add, out_.get(total->variable), value));
      else enqueue(*table, instr.args[0], value);
      return out_.constant(instr.type, 0);
    });
    out_.op(Op::End);
    for (const Table& table : tables_) drain(table, 0);
  }

  void enqueue(Table& table, Id index, Id value) {
    if (table.queued == table.room) {
      addWithPeers(table, index, value);
      return;
    }
    const Id entry = out_.construct(
        kWordPair, {out_.bitcast(kU32, out_.op(Op::Not, index)), out_.bitcast(kU32, value)});
    out_.store(table.queue, number(table.queued++), entry);
  }

  // What a jump leaves in the queue is found by a drain further out.
  void drain(const Table& table, uint32_t first) {
    if (first == table.queued) return;
    eachStep(number(first), number(table.queued), 1, [&](Id place) {
      const Id entry = out_.load(table.queue, place);
      const Id index = out_.op(Op::Not, out_.bitcast(kI32, out_.extract(entry, 0)));
      out_.when(out_.op(Op::Not, isNone(index)), kVoid, [&] {
        out_.store(table.queue, place, out_.constant(kWordPair, 0));
        addWithPeers(table, index, out_.bitcast(kF32, out_.extract(entry, 1)));
        return kNoId;
      });
    });
  }

  // Gives the slot's owner, or now and then 0.
  Id claim(const Table& table, Id slot, Id own) {
    const auto tryToTake = [&] {
      return out_.emit(
          {Op::TryExchange, {Scalar::I32, 2}, {slot, number(0), own, kNoId}, table.owners});
    };
    const Id owner = out_.variable(atomic(Op::AtomicLoad, table.owners, slot), "owner");
    const auto ifFree = [&](FunctionRef<Id()> next) {
      out_.when(isZero(out_.get(owner)), kVoid, [&] { return out_.op(Op::Set, owner, next()); });
    };
    // Lanes that want one slot would queue for it, so only a few ask at first. The Fence keeps the
    // driver from giving the others what they have already read.
    ifFree([&] {
      const Id turn = out_.op(Op::And, out_.position(Position::Local), number(15));
      out_.when(isZero(turn), kVoid, tryToTake);
      const Id same = out_.bitcast(kI32, out_.op(Op::Fence, out_.bitcast(kF32, slot)));
      return atomic(Op::AtomicLoad, table.owners, same);
    });
    ifFree([&] {
      const Id tried = tryToTake();
      const Id old = out_.extract(tried, 0);
      return out_.op(Op::Select, isZero(out_.extract(tried, 1)), old, own);
    });
    return out_.get(owner);
  }

  Id add(const Table& table, Id index, Id value) {
    // Neighbours never want one slot, and nor do most indices that are a power of two apart.
    const Id page = out_.op(Op::Shr, index, out_.constant(kU32, std::countr_zero(slots_)));
    const Id hash = out_.op(Op::Add, index, out_.op(Op::Mul, page, number(421)));
    const Id slot = out_.op(Op::And, hash, number(slots_ - 1));
    const Id own = out_.op(Op::Not, index);
    out_.op(Op::If, out_.op(Op::Eq, claim(table, slot, own), own));
    atomic(Op::AtomicAdd, table.sums, slot, value);
    out_.op(Op::Else);
    atomic(Op::AtomicAdd, table.array, index, value);
    return out_.op(Op::End);
  }

  Id isNone(Id index) { return out_.op(Op::Eq, index, number(kNone)); }
  Id holdsForAllPeers(Id condition) {
    const Id all = out_.op(Op::PeersAll, out_.cast(Op::Convert, Scalar::I32, condition));
    return out_.op(Op::Not, isZero(all));
  }

  void addUnlessNone(const Table& table, Id index, Id value) {
    out_.when(out_.op(Op::Not, isNone(index)), kVoid, [&] { return add(table, index, value); });
  }

  // Lanes that all add to one element, as in a loop over parameters, sum their values, and one of
  // them holds on to that. Once all hold a sum, they add those side by side.
  void addWithPeers(const Table& table, Id index, Id value) {
    if (table.heldIndex == kNoId) {
      addUnlessNone(table, index, value);
      return;
    }
    const Id dueIndex = out_.variable(index, "dueIndex");
    const Id dueSum = out_.variable(value, "dueSum");
    const Id isCommon = holdsForAllPeers(out_.op(Op::Eq, index, out_.op(Op::PeersFirst, index)));
    out_.when(isCommon, kVoid, [&] {
      const Id sum = out_.op(Op::PeersSum, value);
      const Id held = out_.get(table.heldIndex);
      const Id areFull = holdsForAllPeers(out_.op(Op::Not, isNone(held)));
      out_.op(Op::Set, dueIndex, out_.op(Op::Select, areFull, held, number(kNone)));
      out_.op(Op::Set, dueSum, out_.get(table.heldSum));
      return out_.when(out_.op(Op::Or, areFull, isNone(held)), kVoid, [&] {
        const Id local = out_.position(Position::Local);
        const Id takes = out_.op(Op::Eq, local, out_.op(Op::PeersFirst, local));
        out_.op(Op::Set, table.heldIndex, out_.op(Op::Select, takes, index, number(kNone)));
        return out_.op(Op::Set, table.heldSum, sum);
      });
    });
    addUnlessNone(table, out_.get(dueIndex), out_.get(dueSum));
  }

  void flush(const Table& table, Id slot) {
    const Id sum = atomic(Op::AtomicLoad, table.sums, slot);
    out_.when(out_.op(Op::Not, isZero(sum)), kVoid, [&] {
      const Id index = out_.op(Op::Not, atomic(Op::AtomicLoad, table.owners, slot));
      return atomic(Op::AtomicAdd, table.array, index, sum);
    });
  }

  const Function& in_;
  Builder out_;
  uint32_t slots_;
  std::vector<Table> tables_;
  std::vector<Total> totals_;
};

} // namespace

bool canPrivatise(const Function& function) {
  if (volumeOf(function.workgroup) < kMinThreads || std::ranges::none_of(function.code, adds) ||
      function.isCooperative() ||
      std::ranges::contains(function.memories, Space::Shared, &Memory::space))
    return false;
  const size_t count = arraysToPrivatise(function).size();
  return count != 0 && count <= kMaxTables;
}

Function privatiseAdds(const Function& function, Grid grid, bool hasSubgroups, bool hasPeers) {
  const Function body =
      bindPositions(function, {grid == Grid::Line ? grid : Grid::FoldedBox, false, hasSubgroups});
  return Privatisation(body, arraysToPrivatise(function), hasPeers).run();
}

} // namespace gridloom
