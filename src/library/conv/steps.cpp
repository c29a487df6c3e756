#include "library/conv/steps.h"

#include <cmath>

namespace gridloom {

uint32_t wholeFrom(Job& job, const char* name, uint32_t axis, uint32_t least) {
  const double value = job.call.number(name, axis);
  if (value >= least && value <= kMaxStep && value == std::trunc(value))
    return static_cast<uint32_t>(value);
  job.require(
      false, concat({name, " must be a whole number from ", least, " to ", kMaxStep, "."}).c_str());
  return 1;
}

Steps Steps::of(Job& job, uint32_t axis) {
  return {wholeFrom(job, "stride", axis, 1), wholeFrom(job, "padding", axis, 0),
          wholeFrom(job, "dilation", axis, 1)};
}

uint32_t Steps::placesFor(Job& job, uint32_t size, uint32_t taps) const {
  const double room = size + (2. * padding) - ((taps - 1.) * dilation);
  const bool fits = job.require(
      taps != 0 && room >= 1, "the window is empty or larger than the padded image. Add padding.");
  return fits ? static_cast<uint32_t>(std::ceil(room / stride)) : 0;
}

} // namespace gridloom
