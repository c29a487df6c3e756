// Lets a recursion end with an error before it overflows the stack. The engine's own limits on
// depth suit a page's main thread, but a worker may have half that stack or less.
#pragma once

#include <algorithm>

namespace gridloom {

// Whether the stack has about 60 KiB left. That holds a StackGuard's step, the deepest work that
// has no guard, and the 40 KiB that V8 wants free to compile a function of the host's. A host that
// can tell sets this.
inline bool (*hasStackRoom)() = nullptr;

constexpr const char* kOutOfStack =
    "The code nests too deep for this thread's stack, which is smaller in a worker. Write "
    "recursion and long sums as loops, and split deep expressions into steps.";

// Asking is slow, so this asks only in deep code, once for every few levels down.
class StackGuard {
public:
  // Call it at every level of one recursion.
  bool allows(int depth) {
    checked_ = std::min(checked_, std::max(depth, kShallow));
    if (depth < checked_ + kStep || hasStackRoom == nullptr) return true;
    if (!hasStackRoom()) return false;
    checked_ = depth;
    return true;
  }

private:
  static constexpr int kShallow = 16;
  static constexpr int kStep = 8;

  int checked_ = kShallow;
};

} // namespace gridloom
