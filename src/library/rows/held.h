// Rows that teams of threads hold in their registers. See heldRow in rows.js.
#pragma once

#include "library/blocks/teams.h"

namespace gridloom {

// The lines along an axis, which are read and written `lanes` at a time.
struct Rows {
  // Gives a state for each row.
  using Reducer = Array (*)(Job& job, const Rows& rows);

  Array x;
  Lines lines;
  uint32_t lanes;

  // Those of the call's `x` along its `axis`. The kernel moves the `others`, which may be null, in
  // the same vectors.
  static Rows of(Job& job, std::initializer_list<const Array*> others);

  // Whether a workgroup cannot hold one.
  bool isLong(const Job& job) const;
  // The states of long rows. For others, it has no buffer.
  Array found(Job& job, Reducer reducer) const;
  // A team for each row, or for each chunk of a long one.
  Teams teams(const Job& job) const;
  // With the call's `weight`, `bias` and `epsilon`.
  void pass(const Job& job, Launch& launch, const Array& found) const;
  void run(const Job& job, Launch& launch) const { teams(job).run(launch); }
};

Array exponentialsOf(Job& job, const Rows& rows);
Array squaresOf(Job& job, const Rows& rows);
Array momentsOf(Job& job, const Rows& rows);

} // namespace gridloom
