// How a window moves over an image, for convolutions and pooling.
#pragma once

#include "library/job.h"

namespace gridloom {

constexpr uint32_t kMaxStep = 1 << 15;

// That option of the call along the height, which is axis 0, or the width.
uint32_t wholeFrom(Job& job, const char* name, uint32_t axis, uint32_t least);

struct Steps {
  uint32_t stride;
  uint32_t padding;
  uint32_t dilation;

  static Steps of(Job& job, uint32_t axis);
  // The places that a window of so many taps has along an axis of that size.
  uint32_t placesFor(Job& job, uint32_t size, uint32_t taps) const;
};

} // namespace gridloom
