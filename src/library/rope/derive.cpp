// The derivative of a rotation is the rotation back.
#include "library/gradient/backward.h"
#include "library/rope/rope.h"

namespace gridloom {

void deriveRope(Backward& backward) {
  static const Operation back = [] {
    Operation operation = operationNamed("rope");
    operation.variant = std::to_underlying(Turning::Backward);
    return operation;
  }();
  backward.require(!backward.wants("frequencies"),
                   "its frequencies have no gradient. Pass them through stopGradient.");
  backward.give("x", backward.recordAll(back, {{"x", backward.gradient()}}, &backward.call)[0]);
}

} // namespace gridloom
