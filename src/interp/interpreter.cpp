#include "interp/interpreter.h"

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// A thread, or a call of a helper.
struct Frame {
  explicit Frame(const Function& code)
      : function(code), values(code.size()), memories(code.memories.size()) {
    for (Id id = 0; id < code.size(); ++id)
      if (code[id].op == Op::Const) values[id] = {code[id].imm};
    for (size_t i = 0; i < memories.size(); ++i) memories[i] = code.memories[i].table;
  }

  const Function& function;
  std::vector<Lanes> values;
  std::vector<std::vector<uint32_t>> memories;
  Id next = 0;
  uint32_t local = 0;
  Operands arguments{};

  bool hasEnded() const { return next == function.size(); }
  Lanes& operand(size_t i) { return values[function[next].args[i]]; }
};

class Workgroup {
public:
  Workgroup(const Module& module, const Dispatch& dispatch)
      : module_(module), main_(module.main), dispatch_(dispatch), size_(volumeOf(main_.workgroup)),
        threads_(main_.isCooperative() ? size_ : 1, Frame(main_)), shared_(main_.memories.size()) {}

  void run(Extent group) {
    group_ = group;
    for (size_t i = 0; i < shared_.size(); ++i)
      if (const Memory& memory = main_.memories[i]; memory.space == Space::Shared)
        shared_[i].assign(size_t{memory.length} * memory.element.lanes, 0);

    // Threads that never wait run one after another in a single frame.
    for (uint32_t local = 0; local < size_; ++local) {
      Frame& thread = threads_[local % threads_.size()];
      thread.local = local;
      thread.next = 0;
      advance(thread);
    }
    // Uniformity analysis has shown that all threads wait at the same instruction.
    while (!threads_[0].hasEnded()) {
      const Instr& instr = main_[threads_[0].next];
      const size_t party = instr.info().effect == Effect::Subgroup ? dispatch_.subgroupSize : size_;
      for (size_t first = 0; first < size_; first += party)
        combine(instr, std::span(threads_).subspan(first, std::min(party, size_ - first)));
      for (Frame& thread : threads_) {
        ++thread.next;
        advance(thread);
      }
    }
  }

private:
  void combine(const Instr& instr, std::span<Frame> party) {
    if (instr.type == kVoid) return;
    Lanes result = instr.op == Op::UniformLoad ? load(party[0], instr) : party[0].operand(0);
    if (instr.op != Op::UniformLoad)
      for (Frame& thread : party.subspan(1))
        result = evaluate(instr, instr.type, {result, thread.operand(0)});
    for (Frame& thread : party) thread.values[thread.next] = result;
  }

  // Runs until the frame ends, yields, or has to wait for other threads.
  void advance(Frame& frame) {
    const Function& function = frame.function;
    for (; !frame.hasEnded(); ++frame.next) {
      const Instr& instr = function[frame.next];
      if (instr.info().isCollective()) return;
      Lanes& result = frame.values[frame.next];
      switch (instr.op) {
      case Op::Const:
      case Op::Nop:
      case Op::Loop:
      case Op::Block: break;
      case Op::Yield: return;
      case Op::Return: frame.next = function.size() - 1; break;
      case Op::Break: frame.next = function[instr.args[0]].imm; break;
      case Op::Else: frame.next = instr.imm; break;
      case Op::If:
        if (frame.operand(0)[0] == 0) frame.next = instr.imm;
        break;
      case Op::End:
        if (function[instr.imm].op == Op::Loop) frame.next = instr.imm;
        break;
      case Op::Var:
      case Op::Get: result = frame.operand(0); break;
      case Op::Set: frame.operand(0) = frame.operand(1); break;
      case Op::Declare: {
        const Memory& memory = function.memories[instr.imm];
        frame.memories[instr.imm].assign(size_t{memory.length} * memory.element.lanes, 0);
        break;
      }
      case Op::Load: result = load(frame, instr); break;
      case Op::Store: {
        const std::span<uint32_t> lanes = element(frame, instr);
        std::copy_n(frame.operand(1).begin(), lanes.size(), lanes.begin());
        break;
      }
      case Op::Argument: result = frame.arguments[instr.imm]; break;
      case Op::Launch: result = {launchValue(instr.imm)}; break;
      case Op::Hardware: result = {hardware(static_cast<Position>(instr.imm), frame.local)}; break;
      default: result = compute(frame, instr);
      }
    }
  }

  Lanes compute(Frame& frame, const Instr& instr) {
    Operands operands{};
    for (size_t i = 0; i < instr.operandCount(); ++i) operands[i] = frame.operand(i);
    if (instr.op != Op::Call) return evaluate(instr, frame.function[instr.args[0]].type, operands);
    Frame callee(module_.helpers[instr.imm].function);
    callee.arguments = operands;
    advance(callee);
    return callee.operand(0);
  }

  // Empty if the index is out of range.
  std::span<uint32_t> element(Frame& frame, const Instr& access) {
    const Memory& memory = frame.function.memories[access.imm];
    std::span<uint32_t> all = frame.memories[access.imm];
    if (memory.isParameter()) all = dispatch_.arrays[access.imm];
    if (memory.space == Space::Shared) all = shared_[access.imm];
    const size_t index = frame.operand(0)[0];
    const size_t lanes = memory.element.lanes;
    return index < all.size() / lanes ? all.subspan(index * lanes, lanes) : std::span<uint32_t>();
  }

  Lanes load(Frame& frame, const Instr& access) {
    Lanes value{};
    std::ranges::copy(element(frame, access), value.begin());
    return value;
  }

  uint32_t launchValue(uint32_t word) const {
    size_t i = 0;
    while (std::bit_cast<uint32_t>(dispatch_.words[i]) != word) ++i;
    return dispatch_.values[i];
  }

  uint32_t hardware(Position position, uint32_t local) const {
    const auto [width, height, depth] = main_.workgroup;
    switch (position) {
    case Position::LocalX: return local % width;
    case Position::LocalY: return local / width % height;
    case Position::LocalZ: return local / width / height;
    case Position::GroupX: return group_[0];
    case Position::GroupY: return group_[1];
    case Position::GroupZ: return group_[2];
    case Position::GroupsX: return dispatch_.groups[0];
    case Position::Lane: return local % dispatch_.subgroupSize;
    case Position::Subgroup: return local / dispatch_.subgroupSize;
    case Position::SubgroupSize: return dispatch_.subgroupSize;
    case Position::Subgroups:
      return static_cast<uint32_t>(ceilDivide(size_, dispatch_.subgroupSize));
    default: return local;
    }
  }

  const Module& module_;
  const Function& main_;
  const Dispatch& dispatch_;
  uint32_t size_;
  std::vector<Frame> threads_;
  std::vector<std::vector<uint32_t>> shared_;
  Extent group_{};
};

} // namespace

void interpret(const Module& module, const Dispatch& dispatch) {
  Workgroup workgroup(module, dispatch);
  for (uint32_t z = 0; z < dispatch.groups[2]; ++z)
    for (uint32_t y = 0; y < dispatch.groups[1]; ++y)
      for (uint32_t x = 0; x < dispatch.groups[0]; ++x) workgroup.run({x, y, z});
}

} // namespace gridloom
