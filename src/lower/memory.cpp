#include "lower/memory.h"

#include <algorithm>
#include <bit>

#include "ir/bits.h"
#include "ir/rewriter.h"
#include "passes/usage.h"

namespace gridloom {
namespace {

bool needsCells(const Memory& memory, TypeSet small) {
  const Type element = memory.element;
  const bool isDeclarable =
      element.lane().bytes() >= 4 ||
      (contains(small, element) && (!element.isVector() || element.scalar == Scalar::F16));
  return memory.isParameter() && (memory.isShared || memory.stride != element.bytes() ||
                                  element.lanes == 3 || !isDeclarable);
}

class Packing {
public:
  Packing(const Function& function, TypeSet small, bool isRaceFree)
      : in_(function), out_(function), cellsOf_(function.memories.size(), kNoId),
        isWatched_(findWatched(function)), usages_(usageOfMemories(function)),
        isRaceFree_(isRaceFree) {
    // Vectorising leaves the narrow parts behind, unused.
    for (uint32_t part = 0; part < in_.memories.size(); ++part)
      if (usages_[part].isUsed && needsCells(in_.memories[part], small)) addPart(part);
    for (Id id = 0; id < in_.size(); ++id)
      if (in_[id].op == Op::Store && cellsOf_[in_[id].imm] != kNoId) fitCellsTo(id);
    for (Memory& memory : out_.function.memories)
      if (memory.isAtomic && memory.element == kF32) memory.element = kU32;
  }

  Function run() {
    Rewriter(in_, out_).run([&](Id old, Instr& instr) {
      if (instr.op != Op::Load && !in_.isPure(instr)) loaded_.clear();
      if (!instr.accessesMemory()) return out_.copy(instr);
      if (cellsOf_[instr.imm] == kNoId) return access(instr, isWatched_[instr.imm] != 0);
      if (instr.isAtomic()) return atomicOnPart(instr);
      return instr.op == Op::Load ? loadPart(instr) : storePart(old, instr);
    });
    return std::move(out_.function);
  }

private:
  // The bits that a run of stores puts in one word.
  struct Word {
    uint32_t index;
    Id bits;
  };

  void addPart(uint32_t index) {
    const Memory& part = in_.memories[index];
    const Scalar scalar = part.element.lane().bytes() == 4 ? part.element.scalar : Scalar::U32;
    std::vector<Memory>& memories = out_.function.memories;
    auto cells = std::ranges::find_if(
        memories.begin() + static_cast<ptrdiff_t>(in_.memories.size()), memories.end(),
        [&](const Memory& it) { return it.parameter == part.parameter; });
    if (cells == memories.end())
      cells =
          memories.insert(cells, {part.space, {scalar, kMaxLanes}, part.name, 0, part.parameter});
    cellsOf_[index] = static_cast<uint32_t>(cells - memories.begin());
    if (cells->element.scalar != scalar) cells->element.scalar = Scalar::U32;
    if (part.space == Space::Output) cells->space = Space::Output;
    cells->isView |= part.isView;
    cells->isAtomic |= part.isAtomic;
    narrow(*cells, part.isAtomic ? 4 : part.stride);
  }

  // Until no cell reaches across a multiple of `edges`.
  static void narrow(Memory& cells, uint32_t edges) {
    cells.element.lanes =
        static_cast<uint8_t>(std::clamp<uint32_t>(lowestBit(edges) / 4, 1, cells.element.lanes));
    cells.stride = cells.element.bytes();
  }

  static uint32_t lowestBit(uint32_t bytes) { return 1U << std::countr_zero(bytes); }

  // Where the part ends, with the padding after it.
  uint32_t endOf(uint32_t part) const {
    const bool isLast = part + 1 == in_.memories.size() || in_.memories[part + 1].offset == 0;
    const Memory& own = in_.memories[part];
    if (!isLast) return in_.memories[part + 1].offset;
    // What comes before the next element may be another field.
    return own.isShared ? own.offset + own.element.bytes() : own.stride;
  }

  void fitCellsTo(Id store) {
    const uint32_t part = in_[store].imm;
    uint32_t edges = in_.memories[part].stride;
    if (!std::exchange(isInRun_, in_.continuesRun(store))) edges |= in_.memories[part].offset;
    if (!isInRun_) edges |= endOf(part);
    Memory& cells = out_.function.memories[cellsOf_[part]];
    cells.isAtomic |= lowestBit(edges) < 4;
    narrow(cells, edges);
  }

  Id unsignedOp(Op op, Id a, uint32_t b) {
    return out_.op(op, out_.bitcast(kU32, a), out_.constant(kU32, b));
  }

  Id access(Instr instr, bool isWatched = true) {
    const Memory& memory = out_.function.memories[instr.imm];
    if (!memory.isAtomic) return out_.emit(instr);
    const Type type = instr.type;
    const Op op = instr.op;
    if ((op == Op::AtomicAdd || op == Op::AtomicSub) && type == kF32 && !isWatched) {
      const Id value = op == Op::AtomicSub ? out_.op(Op::Neg, instr.args[1]) : instr.args[1];
      return out_.op(Op::AtomicAdd, instr.args[0], value, kNoId, instr.imm);
    }
    if (op == Op::UniformLoad) out_.op(Op::Barrier);
    if (!instr.isAtomic()) instr.op = op == Op::Store ? Op::AtomicStore : Op::AtomicLoad;
    if (instr.op > Op::AtomicExchange) return out_.emit(instr);
    if (instr.args[1] != kNoId) instr.args[1] = out_.bitcast(memory.element, instr.args[1]);
    if (type == kVoid) return out_.emit(instr);
    instr.type = memory.element;
    const Id bits = out_.emit(instr);
    // WGSL knows that a workgroup's maximum is uniform.
    return out_.bitcast(type, op == Op::UniformLoad ? out_.op(Op::GroupMax, bits) : bits);
  }

  // The part is one word, and so is a cell, though that may be unsigned where the part is not.
  Id atomicOnPart(Instr instr) {
    const uint32_t part = instr.imm;
    const Type type = instr.type;
    instr.imm = cellsOf_[part];
    instr.args[0] = cellIndex(part, instr.args[0], in_.memories[part].offset);
    const Type cell = out_.function.memories[instr.imm].element;
    if (type.scalar != Scalar::I32 || cell == kI32)
      return access(instr, in_.memories[part].isShared ||
                               (isWatched_[part] != 0 && !in_.memories[part].isGradient));
    instr.type.scalar = cell.scalar;
    for (size_t i = 1; i < instr.operandCount(); ++i)
      instr.args[i] = out_.bitcast(cell, instr.args[i]);
    return out_.bitcast(type, access(instr));
  }

  Id cellIndex(uint32_t part, Id element, uint32_t byte) {
    const uint32_t cellBytes = out_.function.memories[cellsOf_[part]].stride;
    const Id first = unsignedOp(Op::Mul, element, in_.memories[part].stride / cellBytes);
    return out_.bitcast(kI32, unsignedOp(Op::Add, first, byte / cellBytes));
  }

  // For a stride that is no whole number of words: the word with this byte, and the bit it starts
  // at.
  std::pair<Id, Id> locate(uint32_t part, Id element, uint32_t byte) {
    const Id address =
        unsignedOp(Op::Add, unsignedOp(Op::Mul, element, in_.memories[part].stride), byte);
    const Id index = out_.bitcast(kI32, unsignedOp(Op::Shr, address, 2));
    return {index, unsignedOp(Op::Shl, unsignedOp(Op::And, address, 3), 3)};
  }

  Id loadCell(uint32_t cells, Id index) {
    for (const Id earlier : loaded_)
      if (out_[earlier].imm == cells && out_[earlier].args[0] == index) return earlier;
    const Memory& memory = out_.function.memories[cells];
    const Id cell = out_.emit({memory.isAtomic ? Op::AtomicLoad : Op::Load,
                               memory.element,
                               {index, kNoId, kNoId, kNoId},
                               cells});
    if (loaded_.size() == 4) loaded_.erase(loaded_.begin());
    return loaded_.emplace_back(cell);
  }

  // The bits from `byte` of the element on, at the low end of a word.
  Id loadBits(uint32_t part, Id element, uint32_t byte) {
    const uint32_t cells = cellsOf_[part];
    if (in_.memories[part].stride % 4 != 0) {
      const auto [index, shift] = locate(part, element, byte);
      return out_.op(Op::Shr, loadCell(cells, index), shift);
    }
    const Id cell = loadCell(cells, cellIndex(part, element, byte));
    const Id word = out_.extract(cell, byte / 4 % out_.typeOf(cell).lanes);
    return byte % 4 == 0 ? word : unsignedOp(Op::Shr, word, 8 * (byte % 4));
  }

  Id loadPart(const Instr& load) {
    const Memory& part = in_.memories[load.imm];
    const Type stored = part.element.isWide() ? kWordPair : part.element;
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t i = 0; i < stored.lanes; ++i) {
      const Id bits = loadBits(load.imm, load.args[0], part.offset + (i * stored.lane().bytes()));
      lanes[i] = fromBits(out_, bits, stored.scalar);
      if (stored.scalar == Scalar::F16) lanes[i] = out_.cast(Op::Convert, Scalar::F32, lanes[i]);
    }
    if (stored.scalar == Scalar::F16)
      return out_.cast(Op::Halve, Scalar::F16, out_.construct(stored.with(Scalar::F32), lanes));
    return out_.bitcast(load.type, out_.construct(stored.widened(), lanes));
  }

  // Clearing and setting waits for no answer, but would blend the values of threads that race.
  void insert(uint32_t part, Id index, Id mask, Id bits) {
    const uint32_t cells = cellsOf_[part];
    if (isRaceFree_ || (usages_[part].isOnlyAtId && !in_.memories[part].isShared)) {
      out_.emit({Op::AtomicAnd, kU32, {index, out_.op(Op::Not, mask), kNoId, kNoId}, cells});
      out_.emit({Op::AtomicOr, kU32, {index, bits, kNoId, kNoId}, cells});
    } else {
      out_.emit({Op::AtomicInsert, kVoid, {index, mask, bits, kNoId}, cells});
    }
  }

  Id storePart(Id old, const Instr& store) {
    const Memory& part = in_.memories[store.imm];
    const Type stored = part.element.isWide() ? kWordPair : part.element;
    const uint32_t laneBytes = stored.lane().bytes();
    const Id value = out_.bitcast(stored.widened(), store.args[1]);
    if (words_.empty()) runStart_ = part.offset;
    for (uint32_t i = 0; i < stored.lanes; ++i) {
      const uint32_t byte = part.offset + (i * laneBytes);
      const Id bits = toBits(out_, out_.extract(value, i), stored.scalar);
      if (part.stride % 4 != 0) {
        const auto [index, shift] = locate(store.imm, store.args[0], byte);
        const Id mask = out_.op(Op::Shl, out_.constant(kU32, (1U << 8 * laneBytes) - 1), shift);
        insert(store.imm, index, mask, out_.op(Op::Shl, bits, shift));
      } else if (words_.empty() || words_.back().index != byte / 4) {
        words_.push_back({byte / 4, unsignedOp(Op::Shl, bits, 8 * (byte % 4))});
      } else {
        const Id shifted = unsignedOp(Op::Shl, bits, 8 * (byte % 4));
        words_.back().bits = out_.op(Op::Or, words_.back().bits, shifted);
      }
    }
    if (!in_.continuesRun(old)) storeWords(store.imm, store.args[0]);
    return kNoId;
  }

  // Ends a run of stores with `part`.
  void storeWords(uint32_t part, Id element) {
    const uint32_t cells = cellsOf_[part];
    const Type type = out_.function.memories[cells].element;
    for (size_t next = 0; next < words_.size();) {
      const uint32_t cell = words_[next].index / type.lanes;
      std::array<Id, kMaxLanes> lanes{};
      lanes.fill(out_.constant(type.lane(), 0));
      for (; next < words_.size() && words_[next].index / type.lanes == cell; ++next)
        lanes[words_[next].index % type.lanes] = out_.bitcast(type.lane(), words_[next].bits);

      const uint32_t byte = cell * type.bytes();
      const Id index = cellIndex(part, element, byte);
      const uint32_t skipped = std::max(runStart_, byte) - byte;
      const uint32_t kept = std::min(endOf(part) - byte, 4U);
      const uint32_t mask = (UINT32_MAX << 8 * skipped) & (UINT32_MAX >> (32 - (8 * kept)));
      if (mask != UINT32_MAX) insert(part, index, out_.constant(kU32, mask), lanes[0]);
      else access({Op::Store, kVoid, {index, out_.construct(type, lanes), kNoId, kNoId}, cells});
    }
    words_.clear();
  }

  const Function& in_;
  Builder out_;
  std::vector<uint32_t> cellsOf_; // For each part, the memory that replaces it.
  std::vector<uint8_t> isWatched_;
  std::vector<Usage> usages_;
  bool isRaceFree_;
  std::vector<Id> loaded_; // The last few cells, while nothing has been written.
  std::vector<Word> words_;
  uint32_t runStart_ = 0;
  bool isInRun_ = false;
};

void widenHalves(Function& function) {
  const auto widen = [](Type& type) {
    if (type.scalar == Scalar::F16) type.scalar = Scalar::F32;
  };
  for (Instr& instr : function.code) {
    if (instr.op == Op::Const && instr.type == kF16)
      instr.imm = encode(Scalar::F32, decode(Scalar::F16, instr.imm));
    widen(instr.type);
  }
  for (Memory& memory : function.memories) {
    widen(memory.element);
    if (!memory.isParameter()) memory.stride = memory.element.bytes();
  }
}

} // namespace

std::vector<uint8_t> findWatched(const Function& function) {
  std::vector<uint8_t> isWatched(function.memories.size());
  std::vector<std::pair<uint32_t, bool>> last(
      function.memories.size()); // A phase, and whether it adds.
  uint32_t phase = 1;
  uint32_t depth = 0;
  for (const Instr& instr : function.code) {
    depth += (instr.opensRegion() ? 1 : 0) - (instr.op == Op::End ? 1 : 0);
    if (instr.op == Op::Barrier && depth == 0) ++phase;
    const auto adds = [](const Instr& it) {
      return it.op == Op::AtomicAdd || it.op == Op::AtomicSub;
    };
    for (const Id operand : instr.operands())
      if (adds(function[operand])) isWatched[function[operand].imm] = 1;
    if (!instr.accessesMemory()) continue;
    const std::pair now{function.memories[instr.imm].isParameter() ? 1 : phase, adds(instr)};
    if (std::exchange(last[instr.imm], now) == std::pair{now.first, !now.second})
      isWatched[instr.imm] = 1;
  }
  return isWatched;
}

Function packMemory(Function function, TypeSet small, bool isRaceFree) {
  const auto needsWork = [&](const Memory& memory) {
    return memory.isAtomic || needsCells(memory, small);
  };
  if (std::ranges::none_of(function.memories, needsWork)) return function;
  return Packing(function, small, isRaceFree).run();
}

void widenHalves(Module& module) {
  widenHalves(module.main);
  for (Module::Helper& helper : module.helpers) {
    widenHalves(helper.function);
    for (Type& type : helper.operands) type = type == kF16 ? kF32 : type;
    if (helper.result == kF16) helper.result = kF32;
  }
}

} // namespace gridloom
