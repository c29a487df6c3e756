#include "library/gradient/kernels.h"

namespace gridloom {

std::vector<Array> launchBackward(Tracer& tracer, const Step&, std::span<const Array>,
                                  std::span<const uint8_t>) {
  tracer.require(false, "kernels have no derivative yet.");
  return {};
}

} // namespace gridloom
