#include "library/copy/copy.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/gradient/backward.h"
#include "library/launch.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// Smaller arrays stay in the cache, where the order of the reads matters little.
constexpr uint32_t kMinTransposed = 1 << 14;

uint32_t lengthOfStride(uint32_t stride) { return std::abs(signedStride(stride)); }

// The axis whose elements lie closest in memory, not counting those that repeat.
uint32_t closestAxis(const Walk& walk) {
  uint32_t closest = walk.rank() - 1;
  for (uint32_t axis = 0; axis < walk.rank(); ++axis)
    if (walk.strides[axis] != 0 &&
        lengthOfStride(walk.strides[axis]) < lengthOfStride(walk.strides[closest]))
      closest = axis;
  return closest;
}

void transpose(Job& job, const Array& from, const Array& to) {
  const Walk walk = from.walk();
  const Shape toStrides = walk.sizes.rowMajorStrides();
  const uint32_t rowAxis = closestAxis(walk);
  const uint32_t columnAxis = walk.rank() - 1;
  const uint32_t rows = walk.sizes[rowAxis];
  const uint32_t columns = walk.sizes[columnAxis];
  // Threads write whole words if they can.
  const uint32_t perWord = std::max(4 / to.type.bytes(), 1U);
  const uint32_t lanes = columns % perWord == 0 && to.takesVectors(perWord) ? perWord : 1;
  const bool isRagged = lanes < numbersPerWord(to);

  const bool isDirect = job.device().target->isCpu && perWord == 1;
  const uint32_t workgroup = isDirect ? job.device().features.maxSubgroupSize : job.workgroup();
  const uint32_t items = (to.type.lanes == 1 ? 8 : 4) * job.workgroup() / workgroup;
  const uint32_t tile = items * workgroup;
  const uint32_t height =
      std::min({std::bit_ceil(rows), std::max(32U, tile / std::bit_ceil(columns)), tile / perWord});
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
  const Storage source(job, from);
  Launch launch(job, "transpose", workgroup);
  if (isRagged) launch.out("to", wordsOf(to));
  else launch.fills("to", to.packed(lanes));
  launch.in("from", source.array)
      .values("sizes", batch[0])
      .values("fromStrides", batch[1])
      .values("toStrides", batch[2])
      .values("plane",
              {source.start, rows, columns, walk.strides[rowAxis], walk.strides[columnAxis],
               toStrides[rowAxis], static_cast<uint32_t>(std::countr_zero(height))})
      .type("type", to.type)
      .constant("items", items)
      .constant("lanes", isRagged ? perWord : lanes)
      .flag("isDirect", isDirect)
      .flag("isRagged", isRagged)
      .runGroups(static_cast<uint64_t>(batch[0].count()));
}

} // namespace

void inferContiguous(Job& job) { job.returns(job.call.array("x").type, job.call.array("x").shape); }

void planContiguous(Job& job) { copy(job, job.call.array("x"), job.result()); }

void deriveCopy(Backward& backward) { backward.give("x", backward.unroundedGradient()); }

void deriveStop(Backward& backward) { backward.give("x", {}); }

void inferWrite(Job& job) {
  const Array& x = job.call.array("x");
  const Array& to = *job.call.out();
  const double offset = job.call.number("offset");
  job.require(x.type == to.type, concat({"the array to fill is of ", nameOf(to.type),
                                         ". Convert with map(), and pass it as out."})
                                     .c_str());
  job.require(
      offset >= 0 && offset == std::trunc(offset) && offset + x.length <= to.length,
      concat({"at offset ", offset, " it does not fit ", to.shape.text(), ". Check its length."})
          .c_str());
  job.require(
      std::min(x.shape.rank(), to.shape.rank()) < 2 || x.shape.fromEnd(0) == to.shape.fromEnd(0),
      concat({"its rows are not as long as those of ", to.shape.text(), ". Reshape one of them."})
          .c_str());
  job.returns(to.type, to.shape);
}

void planWrite(Job& job) {
  const Array& x = job.call.array("x");
  const Array& to = job.call.results[0];
  const double offset = job.call.number("offset");
  if (x.length == to.length) copy(job, x, to);
  else if (const Result<Array> flat = reshaped(to, Shape{to.length}))
    copy(job, x, job.take(sliced(*flat, offset, offset + x.length)));
  else job.check(job.library.runtime.copier.copy(job.stream, x, to, static_cast<uint32_t>(offset)));
}

bool isTransposed(const Array& x) {
  if (!x.isView || x.length < kMinTransposed) return false;
  const Walk walk = x.walk();
  const uint32_t bytes = x.type.bytes();
  return bytes <= 8 && std::has_single_bit(bytes) && x.unit == 0 && walk.rank() > 1 &&
         closestAxis(walk) != walk.rank() - 1;
}

void copy(Job& job, const Array& from, const Array& to) {
  if (job.hasFailed() || to.length == 0) return;
  // The order of the axes is free, so it is the one in which `to` lies.
  if (const Result<Array> alike = isTransposed(to) ? reshaped(from, to.shape) : Result<Array>{};
      alike && alike->buffer) {
    std::vector<double> axes;
    for (uint32_t axis = 0; axis < to.shape.rank(); ++axis)
      axes.insert(std::ranges::find_if(axes,
                                       [&](double it) {
                                         return lengthOfStride(
                                                    to.strides[static_cast<size_t>(it)]) <
                                                lengthOfStride(to.strides[axis]);
                                       }),
                  axis);
    copy(job, *transposed(*alike, axes), *transposed(to, axes));
  } else if (isTransposed(from)) {
    transpose(job, asBits(from), asBits(to));
  } else {
    const bool isRenewed =
        std::erase(job.untouched, to.buffer.get()) != 0 && from.buffer != to.buffer;
    job.check(job.library.runtime.copier.copy(job.stream, from, to, 0, job.call.label,
                                              isRenewed ? Fill::Renews : Fill::Unknown));
  }
}

Array contiguous(Job& job, const Array& x) {
  Array result = job.allocate(x.type, x.shape);
  copy(job, x, result);
  return result;
}

Array inOrder(Job& job, const Array& x) { return isTransposed(x) ? contiguous(job, x) : x; }

Array apartFromResults(Job& job, const Array& x) {
  const bool overlaps =
      std::ranges::any_of(job.call.results, [&](const Array& it) { return it.overlaps(x); });
  return overlaps ? contiguous(job, x) : x;
}

// It starts the buffer, which needs no variant of the kernel, unless a result may lie there.
Storage::Storage(const Job& job, const Array& x) : array{x.buffer, x.type, {}} {
  const auto [begin, end] = x.reach();
  const bool isShared = std::ranges::contains(job.call.results, x.buffer, &Array::buffer);
  array.isView = true;
  array.offset = isShared ? static_cast<uint32_t>(begin / 16 * 16 / x.type.bytes()) : 0;
  array.length =
      static_cast<uint32_t>(std::min<uint64_t>((end / x.type.bytes()) - array.offset, kMaxLength));
  array.shape = {array.length};
  array.strides = {1};
  start = x.offset - array.offset;
}

uint32_t widestLanes(const Array& x, uint32_t run) {
  uint32_t lanes = x.type.lanes == 1 && !x.type.isStruct() ? 16 / x.type.bytes() : 1;
  while (lanes > 1 && (run % lanes != 0 || !x.isAligned(lanes))) lanes /= 2;
  return lanes;
}

uint32_t lanesToStore(const Array& y) {
  const Type type = y.type;
  return type.lanes == 1 && !type.isWide() && !type.isStruct() && y.takesVectors(4) ? 4 : 1;
}

uint32_t numbersPerWord(const Array& y) {
  return y.type.bytes() < 3 && !y.isView ? 4 / y.type.bytes() : 1;
}

Array wordsOf(const Array& y) {
  const auto words = static_cast<uint32_t>(y.bytes() / 4);
  return {y.buffer, kI32, {words}, words};
}

} // namespace gridloom
