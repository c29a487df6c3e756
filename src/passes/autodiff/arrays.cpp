// The part of Sweeps that deals with memory.
//
// On the way back a load adds to its element's gradient, and a store takes that and leaves 0.
// Several threads may have loaded one element, or stored the same value to it, so where threads
// can meet these are atomics.
#include "ir/bits.h"
#include "passes/autodiff/sweeps.h"
#include "passes/autodiff/variables.h"

namespace gridloom {
namespace {

// How an array of numbers stands for one part of an array of elements.
struct Numbering {
  explicit Numbering(const Memory& part) {
    // A struct is counted in words. Only a lone float or vector has lanes of another size.
    const uint32_t size = std::min(part.element.lane().bytes(), 4U);
    perElement = part.isParameter() ? part.stride / size : part.element.lanes;
    first = part.offset / size;
  }

  uint32_t perElement;
  uint32_t first;
};

// The same part of an array of `gradientTypeOf` the elements.
Memory gradientPart(const Memory& part, Space space) {
  Memory memory{space, gradientTypeOf(part.element)};
  const uint32_t scale = memory.element.bytes() / part.element.bytes();
  memory.offset = part.offset * scale;
  memory.stride = part.stride * scale;
  return memory;
}

} // namespace

uint32_t Sweeps::parameterArray(uint16_t parameter, Memory memory) {
  const std::vector<Memory>& all = out_.function.memories;
  for (uint32_t index = 0; index < all.size(); ++index)
    if (all[index].isParameter() && all[index].parameter == parameter &&
        all[index].offset == memory.offset)
      return index;
  memory.parameter = parameter;
  if (!isSupplied(parameter)) memory.name = kernel_.parameters[parameter].name;
  return out_.add(std::move(memory));
}

void Sweeps::addGradientArrays() {
  for (uint32_t index = 0; index < in_.memories.size(); ++index) {
    const Memory& memory = in_.memories[index];
    if (memory.space == Space::Shared) {
      const uint32_t length = memory.length * memory.element.lanes;
      gradients_[index] = out_.add({Space::Shared, kF32, "gradients", length});
    }
    if (!memory.isParameter() || isSupplied(memory.parameter)) continue;
    out_.function.memories[index].space = Space::Input;
    out_.function.memories[index].isAtomic = false;
    const Derivative::Entry& entry = ends_.derivative->entries[memory.parameter];
    if (entry.after != 0)
      gradients_[index] =
          parameterArray(entry.after, entry.isOwn ? gradientPart(memory, Space::Input)
                                                  : Memory{Space::Output, kF32});
  }
}

// Each part is stored, so that nothing is left of what the array held.
void Sweeps::storeOwnGradients() {
  out_.at = kGenerated;
  std::vector<std::pair<uint32_t, Id>> stores;
  for (uint32_t index = 0; index < in_.memories.size(); ++index) {
    const Memory& memory = in_.memories[index];
    if (!memory.isParameter() || isSupplied(memory.parameter)) continue;
    const Derivative::Entry& entry = ends_.derivative->entries[memory.parameter];
    if (!entry.isOwn || entry.before == 0) continue;
    const Memory part = gradientPart(memory, Space::Output);
    const Id value = ownLoads_[index];
    stores.emplace_back(parameterArray(entry.before, part),
                        value != kNoId ? value : out_.constant(part.element.widened(), 0));
  }
  const Id thread = out_.position(Position::Thread);
  for (const auto& [memory, value] : stores) out_.store(memory, thread, value);
}

// Runs `code` with the place of the part's first number, if the index is in range.
Id Sweeps::atNumbers(uint32_t memory, Id index, Type type, FunctionRef<Id(Id)> code) {
  const Numbering numbering(in_.memories[memory]);
  return out_.when(out_.isInRange(memory, index), type, [&] {
    const Id start = out_.op(Op::Mul, index, number(numbering.perElement));
    return code(out_.op(Op::Add, start, number(numbering.first)));
  });
}

Id Sweeps::forwardAccess(Instr instr) {
  if (ends_.derivative != nullptr) {
    if (instr.op == Op::AtomicLoad && in_.memories[instr.imm].isParameter()) instr.op = Op::Load;
    if (timeOf(instr) != kNoId) return throughJournal(instr);
  }
  instr.imm = memories_[instr.imm];
  return out_.emit(instr);
}

// An access that goes to the array's journal. See journal.js.
Id Sweeps::throughJournal(const Instr& access) {
  const Memory& memory = in_.memories[access.imm];
  const uint32_t journal =
      parameterArray(ends_.derivative->entries[memory.parameter].journal, {Space::Output, kI32});
  out_.function.memories[journal].isAtomic = true;
  const auto call = [&](const char* name, std::initializer_list<Id> arguments) {
    const Function& rule = rules_.named(name, std::vector(arguments.size(), kI32), 0, kI32);
    return inlineCall(out_, rule, [&](uint32_t i) { return arguments.begin()[i]; }, journal);
  };
  const auto entryOf = [&](Id place, uint32_t lane) {
    return out_.op(Op::Mul, out_.op(Op::Add, place, number(lane + 1)), number(kJournalWords));
  };
  const Id index = access.args[0];
  const Scalar scalar = memory.element.scalar;
  const auto onLane = [&](Id first, uint32_t lane) {
    if (access.op == Op::Store) {
      const Id bits = out_.bitcast(kI32, toBits(out_, out_.extract(access.args[1], lane), scalar));
      const Id numbers =
          out_.op(Op::Mul, out_.lengthOf(access.imm), number(Numbering(memory).perElement));
      call("noteWrite", {entryOf(first, lane), timeOf(access), bits, entryOf(numbers, 0),
                         out_.lengthOf(journal)});
      return kNoId;
    }
    const Id entry = call("findWrite", {entryOf(first, lane), timeOf(access)});
    out_.when(out_.op(Op::Lt, entry, number(0)), kVoid, [&] { return trapLost(access); });
    const Id before = out_.extract(out_.load(access.imm, index), lane);
    const Id value = out_.variable(before, {});
    out_.when(out_.op(Op::Lt, number(0), entry), kVoid, [&] {
      const Id bits = out_.load(journal, out_.op(Op::Add, entry, number(2)));
      return out_.op(Op::Set, value, fromBits(out_, out_.bitcast(kU32, bits), scalar));
    });
    return out_.get(value);
  };
  return atNumbers(access.imm, index, access.type, [&](Id first) {
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < memory.element.lanes; ++lane) lanes[lane] = onLane(first, lane);
    return out_.construct(access.type, lanes);
  });
}

Id Sweeps::trapLost(const Instr& load) {
  const uint32_t reason = kernel_.parts[0]->addTrap(
      cannotFollow(load, {"a loop that reads elements of '", in_.memories[load.imm].name,
                          "' and overwrites them so many times. Give each pass over them a launch "
                          "of its own, or keep them in a g.array."})
          .error());
  const uint32_t words = parameterArray(kTrapParameter, {Space::Output, kU32, "trap", kTrapWords});
  out_.store(words, out_.launch(LaunchWord{LaunchWord::Kind::Trap}), out_.constant(kU32, reason));
  return kNoId;
}

void Sweeps::reverseAccess(Id id) {
  const Instr& instr = in_[id];
  const Memory& memory = in_.memories[instr.imm];
  const Id index = valueOf(instr.args[0]);
  const bool isOwn = memory.isParameter() && ends_.derivative->entries[memory.parameter].isOwn;
  if (!isOwn && memory.space != Space::Private) {
    reverseShared(id, index);
    return;
  }

  const uint32_t gradients = gradients_[instr.imm];
  const Type lane = adjointOf(memory.element);
  const Type type = memory.element.with(lane.scalar);
  if (instr.op == Op::Store) {
    const Id taken = out_.load(gradients, index);
    if (!isOwn) out_.store(gradients, index, out_.constant(type, 0));
    for (uint32_t k = 0; k < type.lanes; ++k)
      adjoints_.add(id, instr.args[1], k, {out_.extract(taken, k)});
    return;
  }
  std::array<Id, kMaxLanes> lanes{};
  for (uint32_t k = 0; k < type.lanes; ++k) lanes[k] = adjoints_.settled(adjoints_.of(id, k), lane);
  const Id term = out_.construct(type, lanes);
  if (isOwn) ownLoads_[instr.imm] = term; // It has one load, which every thread reaches.
  else out_.store(gradients, index, out_.op(Op::Add, out_.load(gradients, index), term));
}

// Of an element that other threads may reach.
void Sweeps::reverseShared(Id id, Id index) {
  const Instr& instr = in_[id];
  const uint32_t gradients = gradients_[instr.imm];
  const auto atomic = [&](Op op, Id place, Id operand) {
    Memory& memory = out_.function.memories[gradients];
    memory.isAtomic = memory.isGradient = true;
    return out_.emit({op, kF32, {place, operand, kNoId, kNoId}, gradients});
  };
  const Type type = in_.memories[instr.imm].element.with(Scalar::F32);
  if (!instr.writesMemory()) {
    atNumbers(instr.imm, index, kVoid, [&](Id first) {
      for (uint32_t lane = 0; lane < type.lanes; ++lane) {
        const Id term = adjoints_.settled(adjoints_.of(id, lane), kF32);
        out_.when(out_.op(Op::Not, adjoints_.isZero(term)), kVoid, [&] {
          return atomic(Op::AtomicAdd, out_.op(Op::Add, first, number(lane)), term);
        });
      }
      return kNoId;
    });
    return;
  }
  const bool adds = instr.op == Op::AtomicAdd || instr.op == Op::AtomicSub;
  const Id taken = atNumbers(instr.imm, index, type, [&](Id first) {
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      const Id place = out_.op(Op::Add, first, number(lane));
      lanes[lane] = adds ? out_.load(gradients, place)
                         : atomic(Op::AtomicExchange, place, out_.constant(kF32, 0));
    }
    return out_.construct(type, lanes);
  });
  for (uint32_t lane = 0; lane < type.lanes; ++lane) {
    const Id term = out_.extract(taken, lane);
    adjoints_.add(id, instr.args[1], lane,
                  {instr.op == Op::AtomicSub ? out_.op(Op::Neg, term) : term});
  }
}

} // namespace gridloom
