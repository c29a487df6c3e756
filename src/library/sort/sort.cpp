#include "library/sort/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/copy/copy.h"
#include "library/scan/scan.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// The keys that a thread holds.
constexpr uint32_t kBitonicItems = 8;
constexpr uint32_t kRadixItems = 16;
// Fewer keys are sorted in the time that another launch takes.
constexpr uint32_t kMinQualified = 1 << 15;
// A thread runs a heat, and a large GPU needs many threads.
constexpr double kMaxHeatSize = 64;

// Keys, and the values that go with them. Without values, a key's is its index in the row.
struct Pairs {
  Array keys = {};
  Array values = {};
};

struct Order {
  Type type;
  bool isDescending;
};

Array asWords(Array array) {
  array.type = kU32;
  return array;
}

// What is missing from `to` is not written.
Launch& pass(Launch& launch, const Pairs& from, const Pairs& to, Order order) {
  if (from.values.buffer) launch.in("values", asWords(from.values));
  if (to.keys.buffer) launch.out("sortedKeys", asWords(to.keys));
  if (to.values.buffer) launch.out("sortedValues", asWords(to.values));
  return launch.in("keys", asWords(from.keys))
      .value("flip", kI32, order.isDescending ? -1 : 0)
      .type("type", order.type);
}

Pairs allocatePairs(Job& job, const Shape& shape) {
  return {job.allocate(kU32, shape), job.allocate(kU32, shape)};
}

// The keys of each row that are still in the running, as bitonicSort takes them.
struct Entrants {
  uint32_t count;
  Array places = {};
  uint32_t heats = 0;
};

// Sorts tiles in workgroup memory and keeps the front of each, until one tile holds all that is
// left.
void tournament(Job& job, const Pairs& from, Entrants entrants, const Pairs& to, uint32_t kept,
                Order order) {
  const Lines lines = Lines::rows(from.keys.shape);
  const uint32_t tile = kBitonicItems * job.workgroup();
  for (bool isLast = false; !isLast;) {
    const uint32_t width = std::min(std::bit_ceil(entrants.count), tile);
    const auto parts = static_cast<uint32_t>(ceilDivide(entrants.count, width));
    isLast = parts == 1;
    const Pairs next = isLast ? to : Pairs{{}, job.allocate(kU32, {lines.outer, parts, kept})};
    Launch launch(job, "bitonicSort");
    if (entrants.places.buffer) launch.in("places", entrants.places);
    if (entrants.heats != 0) launch.value("heats", entrants.heats);
    pass(launch, from, next, order)
        .value("length", lines.length)
        .constant("items", kBitonicItems)
        .values("sizes", {lines.outer, entrants.count,
                          static_cast<uint32_t>(std::countr_zero(width)), parts, kept})
        .runGroups(ceilDivide(uint64_t{lines.outer} * parts, tile / width));
    entrants = {parts * kept, next.values};
  }
}

// The first few keys of a row are all in the heats of its first few winners, so one pass over the
// keys rules out most of them.
Entrants qualifiers(Job& job, const Array& keys, uint32_t kept, Order order) {
  const Lines lines = Lines::rows(keys.shape);
  const auto size = static_cast<uint32_t>(std::min(std::sqrt(lines.length / kept), kMaxHeatSize));
  if (size < 4 || keys.length < kMinQualified) return {lines.length};
  const auto heats = static_cast<uint32_t>(ceilDivide(lines.length, size));
  const Array winners = job.allocate(kU32, {lines.outer, heats});
  Launch launch(job, "heatWinners");
  pass(launch, {keys}, {}, order)
      .value("length", lines.length)
      .value("heats", heats)
      .out("winners", winners)
      .run();
  const Array best = job.allocate(kU32, {lines.outer, kept});
  tournament(job, {keys}, {heats, winners}, {{}, best}, kept, order);
  return {size * kept, best, heats};
}

// A digit has as many values as a workgroup has threads.
void radixSort(Job& job, Pairs from, const Pairs& to, Lines lines, Order order) {
  const uint32_t digits = job.device().maxSharedBytes < (20 << 10) ? 128 : job.workgroup();
  const auto bits = static_cast<uint32_t>(std::countr_zero(digits));
  const auto tiles =
      static_cast<uint32_t>(ceilDivide(lines.length, uint64_t{kRadixItems} * digits));
  const Array counts = job.allocate(kI32, {lines.outer, digits, tiles});
  const Array ends = job.allocate(kI32, counts.shape);
  for (uint32_t shift = 0; shift < 32; shift += bits) {
    // Every other pass, up to the last, writes to the results.
    const bool isEven = (ceilDivide(32 - shift, bits) - 1) % 2 == 0;
    Pairs next = isEven ? to : Pairs{};
    if (!next.keys.buffer && shift + bits < 32)
      next.keys = job.allocate(kU32, {lines.outer, lines.length});
    if (!isEven && to.values.buffer) next.values = job.allocate(kU32, {lines.outer, lines.length});
    const auto run = [&](Launch& launch) {
      launch.values("sizes", {lines.length, tiles, shift})
          .constant("items", kRadixItems)
          .runGroups(uint64_t{lines.outer} * tiles);
    };
    Launch count(job, "countDigits", digits);
    run(pass(count, {from.keys}, {}, order).out("counts", counts));
    scanInto(job, counts, Lines::rows(counts.shape), {}, false, ends);
    Launch scatter(job, "scatterDigits", digits);
    run(pass(scatter, from, next, order).in("ends", ends));
    from = std::move(next);
  }
}

// The first `kept` of each row.
void sortInto(Job& job, const Array& keys, const Array& values, const Pairs& to, uint32_t kept,
              bool isDescending) {
  if (job.hasFailed() || keys.length == 0 || kept == 0) return;
  const Pairs from{plain(job, keys), values};
  const Lines lines = Lines::rows(keys.shape);
  const Order order{keys.type, isDescending};
  const uint32_t tile = kBitonicItems * job.workgroup();
  if (lines.length <= tile || kept <= tile / 8) {
    tournament(job, from, qualifiers(job, from.keys, kept, order), to, kept, order);
  } else if (kept == lines.length) {
    radixSort(job, from, to, lines, order);
  } else {
    const Pairs all = allocatePairs(job, keys.shape);
    radixSort(job, from, all, lines, order);
    for (const auto& [whole, front] :
         {std::pair{&all.keys, &to.keys}, std::pair{&all.values, &to.values}}) {
      Array view = whole->asView();
      view.shape = front->shape;
      view.length = front->length;
      copy(job, view, *front);
    }
  }
}

const Array& checkKeys(Job& job, const char* name) {
  const Array& keys = job.call.array(name);
  job.requireType(keys, kWords | kSingles, "keys of f32, i32 or u32");
  job.require(keys.shape.rank() != 0, "it needs an axis. Reshape the array.");
  return keys;
}

void sortWhole(Job& job, const Array& keys, const Array& values, const Pairs& to) {
  sortInto(job, keys, values, to, keys.shape.fromEnd(0), job.call.flag("descending"));
}

} // namespace

void inferSort(Job& job) {
  const Array& x = checkKeys(job, "x");
  job.returns(x.type, x.shape);
}

void planSort(Job& job) { sortWhole(job, job.call.array("x"), {}, {job.result()}); }

void inferArgsort(Job& job) { job.returns(kI32, checkKeys(job, "x").shape); }

void planArgsort(Job& job) { sortWhole(job, job.call.array("x"), {}, {{}, job.result()}); }

void inferSortPairs(Job& job) {
  const Array& keys = checkKeys(job, "keys");
  const Array& values = job.call.array("values");
  job.require(keys.shape == values.shape, "the shapes differ. Give each key one value.");
  job.returns(keys.type, keys.shape);
  job.returns(values.type, values.shape);
}

void planSortPairs(Job& job) {
  const Array& keys = job.call.array("keys");
  const Array& values = job.call.array("values");
  const Pairs to{job.result(0), job.result(1)};
  if (values.type.bytes() == 4) {
    sortWhole(job, keys, plain(job, values), to);
    return;
  }
  // Values of other sizes move once, at the end.
  const Array indices = job.allocate(kI32, keys.shape);
  sortWhole(job, keys, {}, {to.keys, indices});
  Launch(job, "gatherRows")
      .in("x", values)
      .in("indices", indices)
      .out("y", to.values)
      .value("length", keys.shape.fromEnd(0))
      .run();
}

void inferTopk(Job& job) {
  const Array& x = checkKeys(job, "x");
  const double k = job.call.number("k");
  if (!job.require(k >= 0 && k <= x.shape.fromEnd(0) && k == std::trunc(k),
                   "k must be a whole number from 0 to the length of a row."))
    return;
  const Shape shape = x.shape.endingIn(static_cast<uint32_t>(k));
  job.returns(x.type, shape);
  job.returns(kI32, shape);
}

void planTopk(Job& job) {
  const Pairs to{job.result(0), job.result(1)};
  sortInto(job, job.call.array("x"), {}, to, to.keys.shape.fromEnd(0), !job.call.flag("smallest"));
}

} // namespace gridloom
