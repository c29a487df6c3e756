// Counts expressions, statements and calls inside one another, which bounds the native stack.
#pragma once

#include "lang/value.h"
#include "support/stack.h"

namespace gridloom {

class Nesting {
public:
  explicit Nesting(Emitter& emitter) : out_(emitter) {}

  // False after a mistake. Otherwise the caller calls `leave` when it has finished.
  bool enter() {
    if (depth_ == kMaxDepth)
      out_.fail({"Expressions and calls nest more than ", kMaxDepth,
                 " deep. Helpers are inlined, so write recursion and long sums as loops."},
                code::kLimit);
    if (!out_.mistake && !stack_.allows(depth_)) out_.fail({kOutOfStack}, code::kLimit);
    if (out_.mistake) return false;
    ++depth_;
    return true;
  }
  void leave() { --depth_; }

private:
  static constexpr int kMaxDepth = 1000;

  Emitter& out_;
  int depth_ = 0;
  StackGuard stack_;
};

} // namespace gridloom
