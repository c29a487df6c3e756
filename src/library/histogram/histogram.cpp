#include "library/histogram/histogram.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kMaxBins = 1 << 24;
constexpr uint32_t kMaxGroups = 1024;
constexpr uint32_t kLoads = 8;
constexpr uint32_t kByteValues = 256;

void passWhole(Launch& launch, const char* name, double whole) {
  launch.whole(name, static_cast<int64_t>(whole));
}

// Passes the range for values of a type, and names the function of histogram.js that takes it.
const char* passRange(Launch& launch, Type type, uint32_t bins, double low, double high) {
  if (type.isFloat()) {
    launch.real("low", type, low).real("high", type, high);
    return "floatBins";
  }
  if (low == std::trunc(low) && high == std::trunc(high) && std::max(-low, high) <= 0x1p36) {
    passWhole(launch, "low", low);
    passWhole(launch, "high", high);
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
  passWhole(launch, "start", isEmpty ? 0 : placeOf(first - low) + 3);
  passWhole(launch, "step", step);
  launch.value("fineStep", kU32, std::floor(std::fmod(step, 1) * 0x1p32))
      .value("shift", shift)
      .value("low", type, first)
      .value("high", type, last);
  return "steppedBins";
}

} // namespace

void inferHistogram(Job& job) {
  const Call& call = job.call;
  job.requireType(call.array("x"), kAny & ~kLongs & ~kBools,
                  "floats, or integers of up to 32 bits");
  const double bins = call.number("bins");
  job.require(bins >= 1 && bins <= kMaxBins && bins == std::trunc(bins),
              "bins must be a whole number from 1 to 16777216.");
  const double low = call.has("range") ? call.number("range", 0) : 0;
  const double high = call.has("range") ? call.number("range", 1) : 1;
  const Type own = call.array("x").type.loaded();
  if (job.require(low < high && std::max(-low, high) <= (own == kF64 ? DBL_MAX : FLT_MAX),
                  "the range must be two finite numbers, the lower first.") &&
      job.require(own != kF32 || static_cast<float>(low) < static_cast<float>(high),
                  "the ends of the range are the same f32. Widen it."))
    job.returns(kU32, {static_cast<uint32_t>(bins)});
}

void planHistogram(Job& job) {
  const Call& call = job.call;
  const Array& x = call.array("x");
  const Type own = x.type.loaded();
  const Array counts = job.result();
  const uint32_t count = counts.length;
  // Counting starts from zeros, which must not replace an input.
  Array source = apartFromResults(job, x);
  job.clear(counts);
  if (job.hasFailed() || x.length == 0) return;
  // The order does not matter.
  if (isTransposed(source)) source = inOrder(job, job.take(transposed(source, {})));
  // Bytes are tallied as they are, and then each of their 256 values is binned as a weight.
  Array tally;
  if (x.type.bytes() == 1) {
    tally = job.allocate(kU32, {kByteValues});
    job.clear(tally);
    const uint32_t lanes = source.isAligned(16) ? 16 : 1;
    Launch(job, "tallyBytes")
        .in("x", asBits(source.packed(lanes)))
        .out("tally", tally)
        .value("length", x.length)
        .constant("lanes", lanes)
        .runGroups(std::min<uint64_t>(ceilDivide(x.length, uint64_t{4} * lanes * job.workgroup()),
                                      kMaxGroups));
  }

  Launch launch(job, tally.buffer ? "binBytes" : "histogram");
  if (call.has("range")) {
    launch.function(
        "binner", passRange(launch, own, count, call.number("range", 0), call.number("range", 1)));
  } else if (tally.buffer) {
    launch.function("binner", "exactBins");
  } else {
    const Array found = job.allocate({own.scalar, 2}, {});
    reduceInto(job, "bounding", found.type, source, {1, x.length, 1}, found);
    launch.in("found", found).function("binner", own.isFloat() ? "floatBins" : "exactBins");
  }

  if (tally.buffer) {
    launch.in("tally", tally).out("counts", counts).type("type", x.type).runGroups(1);
    return;
  }
  const uint32_t room = count <= 256 ? 256 : std::min(job.device().maxSharedBytes / 4, 8192U);
  // A workgroup takes at least as many elements as it has bins to pass on.
  const uint32_t least = std::max(2 * kLoads * job.workgroup(), count <= room ? 4 * count : 0);
  launch.in("x", source)
      .out("counts", counts)
      .constant("room", count <= room ? room : 0)
      .constant("loads", kLoads)
      .runGroups(std::min<uint64_t>(ceilDivide(x.length, least), kMaxGroups));
}

} // namespace gridloom
