// The gradients of values on the way back, lane by lane.
//
// A gradient of 0 must stay 0 whatever it is multiplied by, or a branch that was not taken could
// add NaN. A test at each product would be slow, so one test covers a whole run of them.
#pragma once

#include "ir/builder.h"
#include "passes/normal_form.h"

namespace gridloom {

struct Adjoint {
  Id value = kNoId;  // None stands for 0.
  Id isZero = kNoId; // Where this holds it is 0, whatever the value.
};

class Adjoints {
public:
  Adjoints(const NormalForm& primal, const Marks& isActive, Builder& out);

  // Call for each active value, where both its own region and its users can see a variable.
  void declare(Id id);
  // `user` is the instruction that is being reversed.
  void add(Id user, Id id, uint32_t lane, Adjoint adjoint);
  Adjoint of(Id id, uint32_t lane);
  // Of a variable.
  void clear(Id id, uint32_t lane);

  // As one value, which is a 0 of this type if it has none.
  Id settled(Adjoint adjoint, Type type);
  Id isZero(Id value);

private:
  struct Lane {
    Adjoint near;        // From users in its own region.
    Id variable = kNoId; // From the others.
  };

  const NormalForm& primal_;
  const Marks& isActive_;
  Builder& out_;
  Marks isUsedDeeper_;
  std::vector<std::array<Lane, kMaxLanes>> lanes_;
};

} // namespace gridloom
