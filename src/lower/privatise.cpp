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
constexpr uint32_t kMinThreads = 64;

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
        function.memories[instr.imm].isParameter() && !std::ranges::contains(arrays, instr.imm))
      arrays.push_back(instr.imm);
  }
  return arrays;
}

class Privatisation {
public:
  Privatisation(const Function& body, std::span<const uint32_t> arrays) : in_(body), out_(body) {
    slots_ = kSlots / std::bit_ceil(static_cast<uint32_t>(arrays.size()));
    const auto shared = [&](Type type, std::string_view name) {
      Memory memory{Space::Shared, type, name, slots_};
      memory.isAtomic = true;
      return out_.add(std::move(memory));
    };
    for (const uint32_t array : arrays)
      tables_.push_back(
          {array, shared(kI32, "owners"), shared(body.memories[array].element, "sums")});
  }

  Function run() {
    const Id first = out_.position(Position::Group);
    out_.jumpIf(out_.op(Op::Le, number(kPrivatisedGroups), first), Op::Return);
    eachStep(first, out_.position(Position::Groups), kPrivatisedGroups,
             [&](Id group) { runGroup(group); });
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
  };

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
    Rewriter(in_, out_).run([&](Id, Instr& instr) {
      if (instr.op == Op::Return) return out_.op(Op::Break, block);
      const auto position = static_cast<Position>(instr.imm);
      if (instr.op == Op::Hardware && position > Position::Group && position < Position::Lane)
        return out_.bitcast(kU32, position == Position::GroupX ? group : number(0));
      const auto table = std::ranges::find(tables_, instr.imm, &Table::array);
      if (!adds(instr) || table == tables_.end()) return out_.emit(instr);
      const auto [index, value, c, d] = instr.args;
      add(*table, index, instr.op == Op::AtomicSub ? out_.op(Op::Neg, value) : value);
      return out_.constant(instr.type, 0);
    });
    out_.op(Op::End);
  }

  // Gives the slot's owner. Lanes that want one slot would queue for it, so few ask at first.
  Id claim(const Table& table, Id slot, Id own) {
    const Id owner = out_.variable(number(0), "owner");
    const Id waits =
        out_.variable(out_.op(Op::And, out_.position(Position::Local), number(15)), {});
    const Id loop = out_.op(Op::Loop);
    const Id seen = atomic(Op::AtomicLoad, table.owners, slot);
    out_.op(Op::Set, owner, seen);
    out_.jumpIf(out_.op(Op::Not, isZero(seen)), Op::Break, loop);
    out_.when(isZero(out_.get(waits)), kVoid, [&] {
      return out_.emit(
          {Op::TryExchange, {Scalar::I32, 2}, {slot, number(0), own, kNoId}, table.owners});
    });
    out_.op(Op::Set, waits, number(0));
    out_.op(Op::End);
    return out_.get(owner);
  }

  void add(const Table& table, Id index, Id value) {
    // Neighbours never want one slot, and nor do most indices that are a power of two apart.
    const Id page = out_.op(Op::Shr, index, out_.constant(kU32, std::countr_zero(slots_)));
    const Id hash = out_.op(Op::Add, index, out_.op(Op::Mul, page, number(421)));
    const Id slot = out_.op(Op::And, hash, number(slots_ - 1));
    const Id own = out_.op(Op::Not, index);
    out_.op(Op::If, out_.op(Op::Eq, claim(table, slot, own), own));
    atomic(Op::AtomicAdd, table.sums, slot, value);
    out_.op(Op::Else);
    atomic(Op::AtomicAdd, table.array, index, value);
    out_.op(Op::End);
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

Function privatiseAdds(const Function& function, Grid grid, bool hasSubgroups) {
  const Function body =
      bindPositions(function, {grid == Grid::Line ? grid : Grid::FoldedBox, false, hasSubgroups});
  return Privatisation(body, arraysToPrivatise(function)).run();
}

} // namespace gridloom
