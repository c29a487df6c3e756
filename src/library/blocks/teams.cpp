#include "library/blocks/teams.h"

#include <algorithm>
#include <bit>

#include "support/integers.h"

namespace gridloom {
namespace {

// Up to this many steps, a team alone is quicker than another launch.
constexpr uint32_t kMaxLoneSteps = 8;

uint32_t powerFor(uint64_t count, uint32_t most) {
  return std::bit_ceil(static_cast<uint32_t>(std::min<uint64_t>(count, most)));
}

} // namespace

Lines Lines::along(const Shape& shape, uint32_t first, uint32_t end) {
  Lines lines;
  for (uint32_t axis = 0; axis < shape.rank(); ++axis)
    (axis < first ? lines.outer : (axis < end ? lines.length : lines.inner)) *= shape[axis];
  return lines;
}

uint32_t workgroupFor(const Job& job, Lines lines, uint32_t usual) {
  const DeviceInfo& device = job.device();
  return device.target->isCpu && lines.inner == 1 ? device.features.maxSubgroupSize : usual;
}

Teams::Teams(Lines lines, uint32_t items, uint32_t workgroup, uint32_t coalesced)
    : lines(lines), along(powerFor(ceilDivide(lines.length, items),
                                   workgroup / powerFor(lines.inner, coalesced))),
      across(powerFor(lines.inner, workgroup / along)), step(along * items), span(lines.length),
      groups(ceilDivide(lines.outer, workgroup / along / across) *
             ceilDivide(lines.inner, across)) {}

void Teams::split(uint32_t enoughGroups) {
  const uint64_t steps = ceilDivide(lines.length, step);
  if (steps <= kMaxLoneSteps || groups == 0 || 4 * groups > enoughGroups) return;
  span = static_cast<uint32_t>(ceilDivide(steps, enoughGroups / groups)) * step;
  chunks = static_cast<uint32_t>(ceilDivide(lines.length, span));
}

void Teams::splitFully() {
  span = step;
  chunks = static_cast<uint32_t>(ceilDivide(lines.length, span));
}

void Teams::run(Launch& launch) const {
  launch
      .values("teams", {lines.outer, lines.length, lines.inner,
                        static_cast<uint32_t>(std::countr_zero(along)),
                        static_cast<uint32_t>(std::countr_zero(across)),
                        static_cast<uint32_t>(ceilDivide(lines.inner, across)), chunks, span})
      .runGroups(groups * chunks);
}

} // namespace gridloom
