// Code in a form that can be gone through backwards, or by several threads under one mask.
//
// It has no Blocks. A jump sets flags, and what it would have skipped is in a branch. Only the
// tests at the head of a loop, before which nothing has an effect, still leave that by a Break.
//
// Right before a loop stands a Get of each outer variable that it reads, and right after it one of
// the number of its rounds. Each workgroup op has the barriers that it implies written out.
#pragma once

#include "ir/function.h"

namespace gridloom {

// One for each instruction, and then any for each memory.
using Marks = std::vector<bool>;

struct NormalForm {
  Function function;
  // The part that has this form.
  Id first;
  Id last;
  Marks isInEachRound; // Of a Set: its loop has no next round without it.
  // The If, Else or Loop that each instruction stands in.
  std::vector<Id> regions = {};

  // Calls `visit` with each instruction of the range that is not in a loop there.
  template <class Visit> void eachOutsideLoops(Id from, Id to, Visit visit) const {
    for (Id id = from; id < to; ++id) {
      visit(id);
      if (function[id].op == Op::Loop) id = function[id].imm;
    }
  }
};

// Only the range changes. Jumps that leave it stay, and so does each Return.
NormalForm normalForm(const Function& function, Id first, Id last);

} // namespace gridloom
