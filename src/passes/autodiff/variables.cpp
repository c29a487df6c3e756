#include "passes/autodiff/variables.h"

#include "ir/bits.h"
#include "ir/rewriter.h"

namespace gridloom {
namespace {

// Of one array. Each store has to ask whether its index is that of any other.
constexpr size_t kMaxKeptElements = 16;

class Keeper {
public:
  Keeper(const Function& function, const Derivative& derivative)
      : in_(function), derivative_(derivative), out_(function), arrays_(function.memories.size()),
        rereads_(function.memories.size()), early_(function.size(), kNoId) {
    const Rereads rereads(function, 0, function.size());
    for (Id id = 0; id < function.size(); ++id)
      if (function[id].accessesMemory() && !function[id].writesMemory() && rereads.has(id))
        rereads_[function[id].imm] = true;
  }

  Function run() {
    out_.at = kGenerated;
    findFixedValues();
    clock_ = out_.variable(out_.constant(kI32, 0), "time");
    for (uint32_t memory = 0; memory < arrays_.size(); ++memory) open(memory);
    const Id block = out_.op(Op::Block);
    Rewriter(in_, out_).run([&](Id old, Instr& instr) {
      if (instr.op == Op::Return) return out_.op(Op::Break, block);
      return instr.accessesElement() ? access(old, instr) : out_.emit(instr);
    });
    out_.op(Op::End);
    out_.at = kGenerated;
    for (uint32_t memory = 0; memory < arrays_.size(); ++memory)
      for (const Element& element : arrays_[memory].elements)
        if (element.isStored != kNoId)
          out_.when(arrays_[memory].isOwn ? out_.constant(kBool, 1) : out_.get(element.isStored),
                    kVoid, [&] {
                      out_.store(memory, element.index, out_.get(element.value));
                      return kNoId;
                    });
    return std::move(out_.function);
  }

private:
  struct Element {
    Id index;
    Id value = kNoId;    // A Var if the array is written.
    Id isStored = kNoId; // A Var, the same.
  };
  struct Kept {
    std::vector<Element> elements;
    bool isOwn = false;
    bool isTimed = false;
    bool mayBeOutside = false;
  };

  // Computes at the start all that depends only on the thread and on inputs. Most of that is dead.
  void findFixedValues() {
    bool isNeeded = false;
    for (uint32_t memory = 0; memory < arrays_.size(); ++memory)
      isNeeded |= rereads_[memory] && in_.memories[memory].isParameter();
    for (Id id = 0; isNeeded && id < in_.size(); ++id) {
      Instr instr = in_[id];
      bool isFixed = in_.isPure(instr) && instr.op != Op::Nop;
      for (Id& operand : instr.args)
        if (operand != kNoId) isFixed &= (operand = early_[operand]) != kNoId;
      if (isFixed) early_[id] = out_.emit(instr);
    }
  }

  void open(uint32_t memory) {
    const Memory& array = in_.memories[memory];
    if (!array.isParameter() || isSupplied(array.parameter)) return;
    const Derivative::Entry& entry = derivative_.entries[array.parameter];
    Kept& kept = arrays_[memory];
    kept.isOwn = entry.isOwn;
    kept.mayBeOutside = rereads_[memory] && !(entry.isOwn && entry.isCovered);
    const bool isWritable = array.space == Space::Output;
    if (entry.isOwn && (isWritable || entry.isWanted)) {
      kept.elements.push_back({out_.position(Position::Thread)});
    } else if (rereads_[memory] && !array.isAtomic && !in_.has(Op::Barrier) &&
               !in_.has(Op::StorageBarrier)) {
      for (const Instr& instr : in_.code)
        if (instr.accessesElement() && instr.imm == memory &&
            kept.elements.size() <= kMaxKeptElements &&
            !std::ranges::contains(kept.elements, early_[instr.args[0]], &Element::index))
          kept.elements.push_back({early_[instr.args[0]]});
      if (kept.elements.size() > kMaxKeptElements ||
          std::ranges::contains(kept.elements, kNoId, &Element::index))
        kept.elements.clear();
      const uint32_t bytes = array.element.lane().bytes();
      kept.isTimed = bytes == 4 || (bytes < 4 && array.stride == array.element.bytes());
    }
    for (Element& element : kept.elements) {
      element.value = out_.load(memory, element.index);
      if (!isWritable) continue;
      element.value = out_.variable(element.value, array.name);
      element.isStored = out_.variable(out_.constant(kBool, 0), {});
    }
  }

  Id access(Id old, Instr& instr) {
    const Kept& kept = arrays_[instr.imm];
    if (kept.elements.empty()) {
      if (!kept.isTimed) return out_.emit(instr);
      Id time = out_.get(clock_);
      if (instr.op == Op::Store)
        out_.op(Op::Set, clock_, time = out_.op(Op::Add, time, out_.constant(kI32, 1)));
      instr.args[instr.info().operands] = time;
      return out_.emit(instr);
    }
    const Element& own =
        kept.isOwn ? kept.elements[0]
                   : *std::ranges::find(kept.elements, early_[in_[old].args[0]], &Element::index);
    if (instr.op != Op::Store) return own.isStored != kNoId ? out_.get(own.value) : own.value;

    Id value = instr.args[1];
    if (const Type type = in_.memories[instr.imm].element;
        type != type.widened() && !holdsFractions(type.scalar))
      value = lowBitsOf(out_, value, type.scalar);
    if (kept.mayBeOutside)
      value = out_.op(Op::Select, out_.isInRange(instr.imm, own.index), value,
                      out_.constant(out_.typeOf(value), 0));
    for (const Element& other : kept.elements)
      out_.op(Op::Set, other.value,
              &other == &own ? value
                             : out_.op(Op::Select, out_.op(Op::Eq, own.index, other.index), value,
                                       out_.get(other.value)));
    return out_.op(Op::Set, own.isStored, out_.constant(kBool, 1));
  }

  const Function& in_;
  const Derivative& derivative_;
  Builder out_;
  std::vector<Kept> arrays_;
  std::vector<bool> rereads_; // By memory.
  std::vector<Id> early_;     // For each value that is fixed, its copy at the start.
  Id clock_ = kNoId;
};

} // namespace

// A write counts from the start of the outermost loop around it, and an atomic everywhere.
Rereads::Rereads(const Function& function, Id first, Id last)
    : function_(function), writtenFrom_(function.memories.size(), kNoId) {
  Id loop = kNoId;
  for (Id id = first; id < last; ++id) {
    const Instr& instr = function[id];
    if (loop == kNoId && instr.op == Op::Loop) loop = id;
    if (instr.op == Op::End && instr.imm == loop) loop = kNoId;
    if (instr.writesMemory())
      writtenFrom_[instr.imm] =
          std::min({writtenFrom_[instr.imm], loop, instr.isAtomic() ? 0 : id});
  }
}

Function keepInVariables(const Function& function, const Derivative& derivative) {
  return Keeper(function, derivative).run();
}

} // namespace gridloom
