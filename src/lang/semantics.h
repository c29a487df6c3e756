// What values mean, apart from any syntax: one class for each kind. Each uses only those above it.
#pragma once

#include "lang/console.h"
#include "lang/elaborate.h"
#include "lang/matrices.h"
#include "lang/members.h"

namespace gridloom {

struct Semantics {
  Semantics(const ElaborateOptions& options, Inliner& inliner)
      : options(options), inliner(inliner) {
    out.isPrimal = options.isPrimal;
  }
  Semantics(const Semantics&) = delete;

  const ElaborateOptions options;
  Inliner& inliner;
  Emitter out{Function{.code = {}, .memories = {}, .workgroup = options.workgroup}};
  Nesting nesting{out};
  Numbers numbers{out, inliner};
  Flow flow{out, numbers};
  // How many random numbers the thread has drawn.
  const Flow::Variable draws = flow.declare("draws", Value::of(0));
  Vectors vectors{out, numbers, flow};
  Arrays arrays{out, numbers, flow, vectors, inliner};
  Objects objects{out, flow, arrays, inliner};
  Members members{out, numbers, flow, nesting, vectors, arrays, objects, inliner};
  Matrices matrices{out, numbers, flow, arrays, inliner, options.matrices};
  ConsoleLog log{out, numbers, flow, vectors, arrays, inliner};
};

} // namespace gridloom
