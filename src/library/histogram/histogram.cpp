#include "library/histogram/histogram.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kMaxBins = 1 << 24;
constexpr uint32_t kMaxGroups = 1024;
constexpr uint32_t kLoads = 8;

// A launch takes a number of 64 bits as two words.
Argument wordsOf(uint64_t bits) {
  return std::array<double, kMaxLanes>{1. * static_cast<uint32_t>(bits),
                                       1. * static_cast<uint32_t>(bits >> 32)};
}

void passWhole(Call& call, const char* name, double whole) {
  call.value(name, {Scalar::I64}, wordsOf(static_cast<uint64_t>(static_cast<int64_t>(whole))));
}

// Passes the range for values of a type, and names the function of histogram.js that takes it.
const char* passRange(Call& call, Type type, uint32_t bins, double low, double high) {
  if (type == kF32) {
    call.value("low", type, low).value("high", type, high);
    return "floatBins";
  }
  if (type == kF64) {
    call.value("low", type, wordsOf(std::bit_cast<uint64_t>(low)))
        .value("high", type, wordsOf(std::bit_cast<uint64_t>(high)));
    return "floatBins";
  }
  if (low == std::trunc(low) && high == std::trunc(high) && std::max(-low, high) <= 0x1p36) {
    passWhole(call, "low", low);
    passWhole(call, "high", high);
    return "exactBins";
  }
  double first = std::max(std::ceil(low), lowest(type.scalar));
  double last = std::min(std::floor(high), highest(type.scalar));
  const bool isEmpty = first > last;
  if (isEmpty) std::tie(first, last) = std::pair{1, 0};
  const auto shift = static_cast<uint32_t>(30 - std::bit_width(bins));
  // It errs upwards, so that a value on an edge is in the bin that starts there.
  const auto placeOf = [&](double distance) {
    return distance / (high - low) * (bins << shift) * (0x1p32 + 0x1p-18);
  };
  const double step = first < last ? placeOf(1) : 0;
  passWhole(call, "start", isEmpty ? 0 : placeOf(first - low) + 3);
  passWhole(call, "step", step);
  call.value("fineStep", kU32, std::floor(std::fmod(step, 1) * 0x1p32))
      .value("shift", shift)
      .value("low", type, first)
      .value("high", type, last);
  return "steppedBins";
}

} // namespace

Array histogram(Job& job, const Array& x, double bins, std::optional<std::array<double, 2>> range) {
  job.requireType(x, kAny & ~kLongs & ~kBools, "floats, or integers of up to 32 bits");
  job.require(bins >= 1 && bins <= kMaxBins && bins == std::trunc(bins),
              "bins must be a whole number from 1 to 16777216.");
  const auto [low, high] = range.value_or(std::array{0., 1.});
  const Type own = x.type.loaded();
  job.require(low < high && std::max(-low, high) <= (own == kF64 ? DBL_MAX : FLT_MAX),
              "the range must be two finite numbers, the lower first.");
  if (job.hasFailed() ||
      !job.require(own != kF32 || static_cast<float>(low) < static_cast<float>(high),
                   "the ends of the range are the same f32. Widen it."))
    return {};

  const auto count = static_cast<uint32_t>(bins);
  Array counts = job.result(kU32, {count});
  // Counting starts from zeros, which must not replace an input.
  const Array source = counts.buffer == x.buffer ? contiguous(job, x) : plain(job, x);
  if (job.hasFailed()) return {};
  job.library.runtime.clear(counts);
  if (x.length == 0) return counts;

  Call call(job, "histogram");
  if (range) {
    call.function("binner", passRange(call, own, count, low, high));
  } else {
    const Array found = job.allocate({own.scalar, 2}, {});
    reduceInto(job, "bounding", found.type, source, {1, x.length, 1}, found);
    call.in("found", found).function("binner", own.isFloat() ? "floatBins" : "exactBins");
  }

  const uint32_t room = count <= 256 ? 256 : std::min(job.device().maxSharedBytes / 4, 8192U);
  // A workgroup takes at least as many elements as it has bins to pass on.
  const uint32_t least = std::max(2 * kLoads * job.workgroup(), count <= room ? 4 * count : 0);
  call.in("x", source)
      .out("counts", counts)
      .constant("room", count <= room ? room : 0)
      .constant("loads", kLoads)
      .launchGroups(std::min<uint64_t>(ceilDivide(x.length, least), kMaxGroups));
  return counts;
}

} // namespace gridloom
