#include "library/copy/copy.h"

#include <algorithm>
#include <bit>

#include "library/launch.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Smaller arrays stay in the cache, where the order of the reads matters little.
constexpr uint32_t kMinTransposed = 1 << 14;

// The axis whose elements lie closest in memory, not counting those that repeat.
uint32_t closestAxis(const Walk& walk) {
  uint32_t closest = walk.rank() - 1;
  for (uint32_t axis = 0; axis < walk.rank(); ++axis)
    if (walk.strides[axis] != 0 && walk.strides[axis] < walk.strides[closest]) closest = axis;
  return closest;
}

// Whether neighbours in the array lie far apart in memory, while others lie close.
bool isTransposed(const Array& x) {
  const Walk walk = x.walk();
  const uint32_t bytes = x.type.bytes();
  return x.length >= kMinTransposed && bytes <= 8 && std::has_single_bit(bytes) &&
         walk.rank() > 1 && closestAxis(walk) != walk.rank() - 1;
}

void transpose(Job& job, const Array& from, const Array& to) {
  const Walk walk = from.walk();
  const Shape toStrides = Array{nullptr, to.type, walk.sizes}.asView().strides;
  const uint32_t rowAxis = closestAxis(walk);
  const uint32_t columnAxis = walk.rank() - 1;
  const uint32_t rows = walk.sizes[rowAxis];
  const uint32_t columns = walk.sizes[columnAxis];
  // Threads write whole words if they can.
  const uint32_t perWord = std::max(4 / to.type.bytes(), 1U);
  const uint32_t lanes = columns % perWord == 0 ? perWord : 1;

  const uint32_t items = to.type.lanes == 1 ? 8 : 4;
  const uint32_t tile = items * job.workgroup();
  const uint32_t height =
      std::min(std::bit_ceil(rows), std::max(32U, tile / std::bit_ceil(columns)));
  const uint32_t width = tile / height;

  // Tiles are two more axes of the batch, the last ones.
  std::array<Shape, 3> batch;
  const auto addAxis = [&](uint32_t axis, uint32_t step) {
    batch[0].push(static_cast<uint32_t>(ceilDivide(walk.sizes[axis], step)));
    batch[1].push(walk.strides[axis] * std::min(step, walk.sizes[axis] - 1));
    batch[2].push(toStrides[axis] * std::min(step, walk.sizes[axis] - 1));
  };
  for (uint32_t axis = 0; axis < columnAxis; ++axis)
    if (axis != rowAxis) addAxis(axis, 1);
  addAxis(rowAxis, height);
  addAxis(columnAxis, width);
  Launch(job, "transpose")
      .in("from", from.storage())
      .fills("to", to.packed(lanes))
      .values("sizes", batch[0])
      .values("fromStrides", batch[1])
      .values("toStrides", batch[2])
      .values("plane", {from.offset, rows, columns, walk.strides[rowAxis], walk.strides[columnAxis],
                        toStrides[rowAxis], static_cast<uint32_t>(std::countr_zero(height))})
      .type("type", to.type)
      .constant("items", items)
      .constant("lanes", lanes)
      .runGroups(static_cast<uint64_t>(batch[0].count()));
}

// `to` is no view.
void copyInRow(Job& job, const Array& from, const Array& to) {
  if (isTransposed(from)) transpose(job, asBits(from), asBits(to));
  else copy(job, from, to);
}

} // namespace

void inferContiguous(Job& job) { job.returns(job.call.array("x").type, job.call.array("x").shape); }

void planContiguous(Job& job) { copyInRow(job, job.call.array("x"), job.result()); }

void copy(Job& job, const Array& from, const Array& to) {
  if (!job.hasFailed())
    job.check(job.library.runtime.copier.copy(job.stream, from, to, 0, job.call.label));
}

Array contiguous(Job& job, const Array& x) {
  Array result = job.allocate(x.type, x.shape);
  copyInRow(job, x, result);
  return result;
}

Array inOrder(Job& job, const Array& x) { return isTransposed(x) ? contiguous(job, x) : x; }

Array plain(Job& job, const Array& x) { return x.isPlain() ? x : contiguous(job, x); }

} // namespace gridloom
