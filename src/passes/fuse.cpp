#include "passes/fuse.h"

#include <bit>

#include "ir/bits.h"
#include "ir/rewriter.h"
#include "passes/autodiff/autodiff.h"
#include "passes/vectorise.h"

namespace gridloom {
namespace {

using Storage = Fusion::Storage;

// What a load of `to` gives after a store of `from`, whose lanes have the same size.
Id reloaded(Builder& out, Id value, Type from, Type to) {
  if (from == to && (holdsFractions(to.scalar) || to == to.widened())) return value;
  std::array<Id, kMaxLanes> lanes{};
  for (uint32_t i = 0; i < to.lanes; ++i)
    lanes[i] = fromBits(out, toBits(out, out.extract(value, i), from.scalar), to.scalar);
  return out.construct(to.widened(), lanes);
}

// A store would have rounded a float, so no device may regroup arithmetic across the register.
Id fenced(Builder& out, Id value) {
  return out.typeOf(value).scalar == Scalar::F32 ? out.op(Op::Fence, value) : value;
}

// Copies a function into another. With an `index`, that is its g.id.
void splice(Builder& out, const Function& function, Id index, FunctionRef<Id(Instr&)> emit) {
  const Id block = function.has(Op::Return) ? out.op(Op::Block) : kNoId;
  Rewriter(function, out).run([&](Id, Instr& instr) {
    if (instr.op == Op::Return) return out.op(Op::Break, block);
    return instr.op == Op::Position && index != kNoId ? index : emit(instr);
  });
  if (block != kNoId) out.op(Op::End);
}

// Each copy of a chain needs private arrays of its own.
void separateArrays(Function& function) {
  std::vector<uint32_t> current(function.memories.size(), kNoId);
  for (Instr& instr : function.code) {
    if (instr.op == Op::Declare) {
      current[instr.imm] = static_cast<uint32_t>(function.memories.size());
      function.memories.push_back(function.memories[instr.imm]);
    }
    if ((instr.op == Op::Declare || instr.accessesMemory()) && current[instr.imm] != kNoId)
      instr.imm = current[instr.imm];
  }
}

class Fuser {
public:
  Fuser(const Kernel& kernel, ElaborateOptions options)
      : kernel_(kernel), fusion_(*kernel.fusion), elaborating_(options) {
    header_.workgroup = options.workgroup;
  }

  Result<Elaborated> run() {
    std::vector<Function> chains;
    for (const Fusion::Chain& chain : fusion_.chains) {
      Result<Function> joined = join(chain);
      if (!joined) return Failure(std::move(joined.error()));
      chains.push_back(chains.empty() ? *std::move(joined) : widened(*std::move(joined), chain));
      header_.memories = chains.back().memories;
    }
    if (chains.size() == 1) return Elaborated{std::move(chains[0]), {}};

    Builder out(header_);
    Rewriter(chains[0], out).run([&](Id, Instr& instr) {
      for (size_t i = 1; i < chains.size() && instr.accessesMemory(); ++i)
        if (isOf(header_.memories[instr.imm], fusion_.chains[i].hosts))
          return attach(out, instr, chains[i], fusion_.chains[i]);
      return out.emit(instr);
    });
    separateArrays(out.function);
    return Elaborated{std::move(out.function), {}};
  }

private:
  static bool isOf(const Memory& memory, uint16_t parameter) {
    return memory.isParameter() && memory.parameter == parameter;
  }

  Type typeOf(uint16_t parameter) const { return kernel_.parameters[parameter].type; }

  // The memory of the fused kernel that stands for one of a part's.
  uint32_t adopt(Builder& out, Memory memory, const Fusion::Part& part) const {
    if (!memory.isParameter()) return out.add(std::move(memory));
    if (!isSupplied(memory.parameter)) {
      memory.parameter = fusion_.places[part.firstParameter + memory.parameter].parameter;
      if (kernel_.parameters[memory.parameter].role == Parameter::Role::Output)
        memory.space = Space::Output;
    }
    const std::vector<Memory>& all = out.function.memories;
    const auto same = std::ranges::find_if(all, [&](const Memory& it) {
      return isOf(it, memory.parameter) && it.offset == memory.offset;
    });
    return same != all.end() ? static_cast<uint32_t>(same - all.begin())
                             : out.add(std::move(memory));
  }

  Result<Function> codeOf(const Kernel& kernel, const Fusion::Part& part) const {
    return elaborateFused(kernel, {part.workgroup, true, elaborating_.matrices, {}, part.captures})
        .and_then([&](Elaborated&& it) -> Result<Function> {
          if (!kernel.derivative) return std::move(it.function);
          return differentiate(kernel, std::move(it.function));
        });
  }

  // The parts of a chain, one after the other.
  Result<Function> join(const Fusion::Chain& chain) {
    const bool isAttached = &chain != fusion_.chains.data();
    const bool isHost = !isAttached && fusion_.chains.size() > 1;
    Builder out(header_);
    std::vector<Id> registers; // By memory.
    for (; nextPart_ < chain.endPart; ++nextPart_) {
      const Fusion::Part& part = fusion_.parts[nextPart_];
      const Result<Function> code = codeOf(*kernel_.parts[nextPart_], part);
      if (!code) return code;
      const Function& function = *code;

      std::vector<uint32_t> memories;
      for (const Memory& own : function.memories) {
        const uint32_t index = memories.emplace_back(adopt(out, own, part));
        const uint16_t parameter = out.function.memories[index].parameter;
        const Type element = out.function.memories[index].element;
        registers.resize(out.function.memories.size(), kNoId);
        // What the chain has in common with the host is left for `attach`.
        if (!isHost && own.isParameter() && !isSupplied(parameter) && registers[index] == kNoId &&
            fusion_.places[parameter].storage == Storage::Registers &&
            (!isAttached || parameter != chain.own))
          registers[index] = out.variable(out.constant(element.widened(), 0), {});
      }
      const auto emit = [&](Instr& instr) {
        if (instr.op == Op::Launch) {
          auto word = std::bit_cast<LaunchWord>(instr.imm);
          if (word.kind < LaunchWord::Kind::Threads) word.parameter += part.firstParameter;
          instr.imm = std::bit_cast<uint32_t>(word);
        }
        if (!instr.accessesMemory() && instr.op != Op::Declare) return out.emit(instr);
        const Memory& own = function.memories[instr.imm];
        instr.imm = memories[instr.imm];
        if (isOf(own, kTrapParameter))
          instr.args[1] = out.op(Op::Add, instr.args[1], out.constant(kU32, part.earlierTraps));
        return access(out, instr, own.element, registers[instr.imm]);
      };
      if (isHost) Rewriter(function, out).run([&](Id, Instr& instr) { return emit(instr); });
      else splice(out, function, kNoId, emit);
    }
    return std::move(out.function);
  }

  // To the memory or to its register, by a part that sees its elements as `type`.
  static Id access(Builder& out, const Instr& instr, Type type, Id variable) {
    const Type element = out.function.memories[instr.imm].element;
    if (variable == kNoId && type == element) return out.emit(instr);
    if (instr.op == Op::Load) {
      const Id value = variable != kNoId ? out.get(variable) : out.load(instr.imm, instr.args[0]);
      return type == element ? value : reloaded(out, value, element, type);
    }
    const Id value = reloaded(out, instr.args[1], type, element);
    if (variable != kNoId) return out.op(Op::Set, variable, fenced(out, value));
    return out.op(Op::Store, instr.args[0], value, kNoId, instr.imm);
  }

  // Where the host moves vectors of the chain's elements, the chain does as many at a time.
  Function widened(Function function, const Fusion::Chain& chain) const {
    const uint32_t width = typeOf(chain.hosts).lanes / typeOf(chain.own).lanes;
    if (width == 1) return function;
    // Only those that are no views become vectors.
    for (Memory& memory : function.memories)
      memory.isView = memory.isParameter() && !isSupplied(memory.parameter) &&
                      fusion_.places[memory.parameter].storage == Storage::Memory;
    function = vectorise(function, width);
    for (Memory& memory : function.memories) memory.isView = false;
    return function;
  }

  // Runs the chain for the host's load or store. Their common elements pass through variables.
  Id attach(Builder& out, Instr host, const Function& function, const Fusion::Chain& chain) const {
    const Type type = typeOf(chain.hosts);
    const bool isStore = host.op == Op::Store;
    // A host loads from what it fills only to learn its type. A negative constant is out of range.
    if (!isStore && (kernel_.parameters[chain.hosts].role == Parameter::Role::Output ||
                     out.numberOf(host.args[0]).value_or(0) < 0))
      return out.constant(host.type, 0);

    // Vectorising has put one memory for each lane last.
    const uint32_t width = type.lanes / typeOf(chain.own).lanes;
    auto end = static_cast<uint32_t>(function.memories.size());
    while (!isOf(function.memories[end - 1], chain.own)) --end;
    const uint32_t first = end - width;
    const Type own = function.memories[first].element;
    const Type piece = width == 1 ? type : type.lane();
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t k = 0; k < width; ++k) {
      const Id stored = !isStore || width == 1 ? host.args[1] : out.extract(host.args[1], k);
      lanes[k] = out.variable(isStore ? reloaded(out, fenced(out, stored), piece, own)
                                      : out.constant(own.widened(), 0),
                              {});
    }
    splice(out, function, host.args[0], [&](Instr& instr) {
      if (instr.op == Op::Launch &&
          std::bit_cast<LaunchWord>(instr.imm).kind == LaunchWord::Kind::Elements)
        return out.launch(LaunchWord{LaunchWord::Kind::Length, 0, chain.own});
      if (!instr.accessesMemory() || instr.imm < first || instr.imm >= end) return out.emit(instr);
      return access(out, instr, own, lanes[instr.imm - first]);
    });
    if (isStore && fusion_.places[chain.hosts].storage == Storage::Registers) return kNoId;

    out.at = host.at;
    for (uint32_t k = 0; k < width; ++k) lanes[k] = reloaded(out, out.get(lanes[k]), own, piece);
    host.args[1] = width == 1 ? lanes[0] : out.construct(type.widened(), lanes);
    return isStore ? out.emit(host) : host.args[1];
  }

  const Kernel& kernel_;
  const Fusion& fusion_;
  ElaborateOptions elaborating_;
  Function
      header_; // Has the memories of all the chains so far, so that they agree on their numbers.
  uint32_t nextPart_ = 0;
};

} // namespace

Result<Elaborated> elaborateFused(const Kernel& kernel, ElaborateOptions options) {
  if (kernel.derivative)
    return elaborate(*kernel.parts[0], {.workgroup = options.workgroup,
                                        .isLinear = options.isLinear,
                                        .captures = kernel.derivative->captures,
                                        .isPrimal = true});
  return kernel.fusion ? Fuser(kernel, options).run() : elaborate(kernel, options);
}

} // namespace gridloom
