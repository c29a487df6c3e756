#include "passes/autodiff/adjoints.h"

#include "passes/autodiff/rules.h"

namespace gridloom {

Adjoints::Adjoints(const NormalForm& primal, const Marks& isActive, Builder& out)
    : primal_(primal), isActive_(isActive), out_(out), isUsedDeeper_(primal.last),
      lanes_(primal.last) {
  for (Id id = primal.first; id < primal.last; ++id)
    for (const Id operand : primal.function[id].operands())
      if (isActive[id] && primal.regions[operand] != primal.regions[id])
        isUsedDeeper_[operand] = true;
}

void Adjoints::declare(Id id) {
  const Instr& instr = primal_.function[id];
  if (instr.op != Op::Var && (!isUsedDeeper_[id] || instr.type == kVoid)) return;
  for (uint32_t lane = 0; lane < instr.type.lanes; ++lane)
    lanes_[id][lane].variable = out_.variable(out_.constant(adjointOf(instr.type), 0), "gradient");
}

void Adjoints::add(Id user, Id id, uint32_t lane, Adjoint adjoint) {
  if (!isActive_[id] || adjoint.value == kNoId) return;
  const Type type = adjointOf(primal_.function[id].type);
  adjoint.value = out_.cast(Op::Convert, type.scalar, adjoint.value);
  auto& [near, variable] = lanes_[id][lane];
  if (primal_.function[id].op == Op::Var || primal_.regions[id] != primal_.regions[user]) {
    const Id term = settled(adjoint, type);
    out_.op(Op::Set, variable, out_.op(Op::Add, out_.get(variable), term));
  } else if (near.value == kNoId) {
    near = adjoint;
  } else if (near.isZero == adjoint.isZero) {
    near.value = out_.op(Op::Add, near.value, adjoint.value);
  } else {
    const Id earlier = settled(near, type);
    near = {out_.op(Op::Add, earlier, settled(adjoint, type))};
  }
}

Adjoint Adjoints::of(Id id, uint32_t lane) {
  const auto [near, variable] = lanes_[id][lane];
  if (variable == kNoId) return near;
  const Id far = out_.get(variable);
  return {near.value == kNoId ? far : out_.op(Op::Add, far, settled(near, out_.typeOf(far)))};
}

void Adjoints::clear(Id id, uint32_t lane) {
  const Id variable = lanes_[id][lane].variable;
  out_.op(Op::Set, variable, out_.constant(out_.typeOf(variable), 0));
}

Id Adjoints::settled(Adjoint adjoint, Type type) {
  const Id zero = out_.constant(type, 0);
  if (adjoint.value == kNoId) return zero;
  return adjoint.isZero == kNoId ? adjoint.value
                                 : out_.op(Op::Select, adjoint.isZero, zero, adjoint.value);
}

// An Eq would have the quotients before it snapped.
Id Adjoints::isZero(Id value) {
  return out_.op(Op::Le, out_.op(Op::Abs, value), out_.constant(out_.typeOf(value), 0));
}

} // namespace gridloom
