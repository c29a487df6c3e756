#include "passes/autodiff/sweeps.h"

#include <cassert>
#include <cmath>

#include "ir/rewriter.h"

namespace gridloom {

Sweeps::Sweeps(const Kernel& kernel, const NormalForm& primal, const Ends& ends,
               const Marks& isActive, const SweepPlan& plan, Rules& rules)
    : kernel_(kernel), primal_(primal), in_(primal.function), ends_(ends), isActive_(isActive),
      plan_(plan), rules_(rules), out_(in_), adjoints_(primal, isActive, out_),
      values_(in_.size(), kNoId), tape_(in_.size(), kNoId), isDeclared_(in_.memories.size()),
      gradients_(in_.memories.size(), kNoId), ownLoads_(in_.memories.size(), kNoId),
      checkpoints_(plan.loops.size()) {
  for (uint32_t memory = 0; memory < in_.memories.size(); ++memory) memories_.push_back(memory);
}

Function Sweeps::run() {
  out_.at = kGenerated;
  if (ends_.derivative != nullptr) runKernel();
  else runGrad();
  return std::move(out_.function);
}

void Sweeps::runKernel() {
  addGradientArrays();
  for (const LoopPlan& loop : plan_.loops) declareCheckpoints(loop);
  // Emulated matrices count on subgroups of 32.
  if (in_.has(Op::Converge)) out_.op(Op::Converge, number(0));
  bothWays(0, in_.size(), plan_.slice);
  storeOwnGradients();
}

// The rest of the kernel goes on, so the forward sweep leaves nothing out.
void Sweeps::runGrad() {
  const Slice all(plan_.slice.size(), true);
  const auto [first, last] = std::pair{primal_.first, primal_.last};
  forward(0, first, all);
  for (const LoopPlan& loop : plan_.loops) declareCheckpoints(loop);
  for (Id id = 0; id < first; ++id)
    if (isActive_[id]) adjoints_.declare(id);
  prepare(first, last, all);
  forward(first, last, all);
  const Id result = in_[ends_.slopes[0]].args[0];
  adjoints_.add(result, result, 0, {out_.constant(kF32, 1)});
  reverse(first, last, all);
  for (const Id slope : ends_.slopes)
    values_[slope] = adjoints_.settled(adjoints_.of(in_[slope].args[1], 0), in_[slope].type);
  for (Id id = last; id < in_.size(); ++id)
    if (values_[id] == kNoId) forward(id, id + 1, all);
}

Id Sweeps::valueOf(Id old) {
  if (in_[old].op == Op::Const) return out_.leaf(Op::Const, in_[old].type, in_[old].imm);
  assert(values_[old] != kNoId);
  return values_[old];
}

Id Sweeps::copy(Id old) {
  Instr instr = in_[old];
  for (Id& operand : instr.args)
    if (operand != kNoId) operand = valueOf(operand);
  if (instr.at != nullptr) out_.at = instr.at;
  return values_[old] = instr.accessesMemory() ? forwardAccess(instr) : out_.emit(instr);
}

uint32_t Sweeps::declarePrivate(Type element, uint32_t length, std::string_view name) {
  const uint32_t memory = out_.add({Space::Private, element, name, length});
  out_.op(Op::Declare, kNoId, kNoId, kNoId, memory);
  return memory;
}

// Declares what both sweeps of the code have to see, though it is made in a branch.
void Sweeps::prepare(Id first, Id last, const Slice& slice) {
  if (first == last) return;
  primal_.eachOutsideLoops(first, last, [&](Id id) {
    const Instr& instr = in_[id];
    if (isActive_[id]) adjoints_.declare(id);
    if (instr.op == Op::Loop && isActive_[id]) checkpointsOf(plan_.of(id)).isNext = true;
    if (instr.op == Op::Declare) {
      const Memory& memory = in_.memories[instr.imm];
      memories_[instr.imm] = declarePrivate(memory.element, memory.length, memory.name);
      isDeclared_[instr.imm] = true;
      if (isActive_[id])
        gradients_[instr.imm] = declarePrivate(
            memory.element.with(adjointOf(memory.element).scalar), memory.length, "gradients");
    }
    // Indices and conditions are quick to compute again, and later passes then know more of them.
    const bool isComputedAgain =
        instr.info().effect == Effect::Pure && (!isReal(instr.type) || instr.args[0] == kNoId);
    if (slice[id] && primal_.regions[id] != primal_.regions[first] && instr.type != kVoid &&
        instr.op != Op::Var && !isComputedAgain)
      tape_[id] = out_.variable(out_.constant(instr.type, 0), instr.name());
  });
}

void Sweeps::forward(Id first, Id last, const Slice& slice) {
  for (Id id = first; id < last; ++id) {
    const Instr& instr = in_[id];
    if (instr.op == Op::Loop && isActive_[id]) saveArrays(plan_.of(id));
    if (!slice[id] || instr.op == Op::Const || instr.op == Op::Nop) continue;
    if (instr.op != Op::Declare) copy(id);
    else if (const Memory& memory = in_.memories[instr.imm]; !isDeclared_[instr.imm])
      memories_[instr.imm] = declarePrivate(memory.element, memory.length, memory.name);
    if (tape_[id] != kNoId) out_.op(Op::Set, tape_[id], values_[id]);
  }
}

void Sweeps::bothWays(Id first, Id last, const Slice& slice) {
  prepare(first, last, slice);
  forward(first, last, slice);
  reverse(first, last, slice);
}

void Sweeps::reverse(Id first, Id last, const Slice& slice) {
  for (Id id = last; id-- > first;) {
    if (in_[id].op == Op::End) id = in_[id].imm;
    const Instr& instr = in_[id];
    if (!isActive_[id] || instr.op == Op::Declare) continue;
    if (instr.at != nullptr) out_.at = instr.at;
    if (instr.op == Op::Loop) {
      reverseLoop(plan_.of(id));
    } else if (instr.op == Op::If) {
      out_.op(Op::If, valueOf(instr.args[0]));
      reverseArm(id + 1, instr.imm, slice);
      out_.op(Op::Else);
      reverseArm(instr.imm + 1, in_.endOf(id), slice);
      out_.op(Op::End);
    } else if (instr.accessesMemory()) {
      reverseAccess(id);
    } else if (instr.op == Op::Barrier || instr.op == Op::StorageBarrier) {
      out_.op(instr.op);
    } else {
      const uint32_t lanes = in_[instr.op == Op::Set ? instr.args[0] : id].type.lanes;
      for (uint32_t lane = 0; lane < lanes; ++lane) reverseLane(id, lane);
    }
  }
}

void Sweeps::reverseArm(Id first, Id last, const Slice& slice) {
  for (Id id = first; id < last; ++id) {
    const Instr& instr = in_[id];
    if (instr.opensRegion()) id = in_.endOf(id);
    else if (tape_[id] != kNoId) values_[id] = out_.get(tape_[id]);
    else if (slice[id] && instr.info().effect == Effect::Pure && instr.type != kVoid) copy(id);
  }
  reverse(first, last, slice);
}

void Sweeps::reverseLane(Id id, uint32_t lane) {
  const Instr& instr = in_[id];
  const auto [a, b, c, d] = instr.args;
  const Adjoint adjoint = adjoints_.of(instr.op == Op::Set ? a : id, lane);
  if (adjoint.value == kNoId) return;
  switch (instr.op) {
  case Op::Set: adjoints_.clear(a, lane); [[fallthrough]];
  case Op::Proxy: adjoints_.add(id, b, lane, adjoint); return;
  case Op::Construct: adjoints_.add(id, instr.args[lane], 0, adjoint); return;
  case Op::Extract: adjoints_.add(id, a, instr.imm, adjoint); return;
  case Op::Select: {
    const Id zero = out_.constant(adjointOf(instr.type), 0);
    const Id value = adjoints_.settled(adjoint, out_.typeOf(zero));
    adjoints_.add(id, b, lane, {out_.op(Op::Select, valueOf(a), value, zero)});
    adjoints_.add(id, c, lane, {out_.op(Op::Select, valueOf(a), zero, value)});
    return;
  }
  case Op::Var:
  case Op::Get:
  case Op::Vary:
  case Op::Convert:
  case Op::Wrap:
  case Op::Halve:
  case Op::Fence: adjoints_.add(id, a, lane, adjoint); return;
  default: applyRule(id, lane, adjoint); return;
  }
}

void Sweeps::applyRule(Id id, uint32_t lane, Adjoint adjoint) {
  const Instr& instr = in_[id];
  const Op op = instr.op;
  const Type type = adjointOf(instr.type);
  const auto isFinite = [&](Id operand) {
    return std::isfinite(
        in_[operand].op == Op::Const ? decode(in_[operand].type.scalar, in_[operand].imm) : NAN);
  };
  const bool isSum =
      op == Op::Add || op == Op::Sub || op == Op::Neg || (op == Op::Mul && isFinite(instr.args[1]));
  if (!isSum && op != Op::Mul && op != Op::Fma) adjoint = {adjoints_.settled(adjoint, type)};
  const bool multiplies =
      !isSum && op != Op::Min && op != Op::Max && op != Op::Abs && !instr.info().isCollective();
  if (multiplies && adjoint.isZero == kNoId) adjoint.isZero = adjoints_.isZero(adjoint.value);

  const auto argument = [&](uint32_t place) {
    if (place == 0) return adjoint.value;
    const Id value = out_.extract(valueOf(place == 1 ? id : instr.args[place - 2]), lane);
    return isReal(out_.typeOf(value)) ? out_.cast(Op::Convert, type.scalar, value) : value;
  };
  for (uint32_t i = 0; i < instr.operandCount(); ++i)
    if (isActive_[instr.args[i]] && isReal(in_[instr.args[i]].type))
      adjoints_.add(id, instr.args[i], lane,
                    {inlineCall(out_, *rules_.of(in_, instr, i), argument), adjoint.isZero});
}

Function withoutMarkers(const Function& function) {
  return rewrite(function, [](Builder& out, Id, Instr& instr) {
    return instr.op == Op::Vary || instr.op == Op::Proxy ? instr.args[0] : out.emit(instr);
  });
}

} // namespace gridloom
