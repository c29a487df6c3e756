#include "library/sort/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/copy/copy.h"
#include "library/scan/scan.h"
#include "library/take/take.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// The keys that a thread holds.
constexpr uint32_t kBitonicItems = 8;
constexpr uint32_t kRadixItems = 16;
constexpr uint32_t kHugeRadixItems = 20;
// Fewer keys are sorted in the time that another launch takes.
constexpr uint32_t kMinQualified = 1 << 15;
// Up to this many searches, merging sorted tiles is quicker than a radix sort's dozen launches.
constexpr double kMaxMergeSearches = 1 << 23;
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
  Lines lines;
  uint32_t bits = 8 * type.bytes(); // Those of a key that count.
};

// What is missing from `to` is not written.
Launch& pass(Launch& launch, const Pairs& from, const Pairs& to, Order order) {
  if (from.values.buffer) launch.in("values", asBits(from.values));
  if (to.keys.buffer) launch.out("sortedKeys", asBits(to.keys));
  if (to.values.buffer) launch.out("sortedValues", asBits(to.values));
  return launch.in("keys", asBits(from.keys))
      .value("flip", kI32, order.isDescending ? -1 : 0)
      .type("type", order.type);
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
  const Lines lines = order.lines;
  const uint32_t tile = kBitonicItems * job.workgroup();
  for (bool isLast = false; !isLast;) {
    const uint32_t width = std::min(std::bit_ceil(entrants.count), tile);
    const auto parts = static_cast<uint32_t>(ceilDivide(entrants.count, width));
    isLast = parts == 1;
    const Pairs next = isLast ? to : Pairs{{}, job.allocate(kU32, {lines.outer, parts, kept})};
    Launch launch(job, "bitonicSort");
    if (entrants.places.buffer) launch.in("places", entrants.places);
    if (entrants.heats != 0) launch.value("heats", entrants.heats);
    pass(launch, isLast ? from : Pairs{from.keys}, next, order)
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
  const Lines lines = order.lines;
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

// Sorts tiles in workgroup memory. A key's place is then the number of keys before it in all tiles.
void mergeSort(Job& job, const Pairs& from, const Pairs& to, Order order) {
  const Lines lines = order.lines;
  const uint32_t tile = kBitonicItems * job.workgroup();
  const auto parts = static_cast<uint32_t>(ceilDivide(lines.length, tile));
  const Array tiles = job.allocate(kWordPair, {lines.outer, parts, tile});
  Launch sort(job, "bitonicSort");
  pass(sort, {from.keys}, {}, order)
      .out("tiles", tiles)
      .value("length", lines.length)
      .constant("items", kBitonicItems)
      .values("sizes", {lines.outer, lines.length, static_cast<uint32_t>(std::countr_zero(tile)),
                        parts, tile})
      .runGroups(uint64_t{lines.outer} * parts);
  Launch merge(job, "mergeTiles");
  pass(merge, from, to, order)
      .in("tiles", tiles)
      .value("length", lines.length)
      .value("parts", parts)
      .constant("tile", tile)
      .run(LaunchSize::threads(tiles.length));
}

// A digit has as many values as a workgroup has threads.
void radixSort(Job& job, Pairs from, const Pairs& to, Order order) {
  const Lines lines = order.lines;
  const uint32_t digits = job.device().maxSharedBytes < (20 << 10) ? 128 : job.workgroup();
  const auto bits = static_cast<uint32_t>(std::countr_zero(digits));
  const bool isHuge = lines.length >= (1 << 23) && job.device().maxSharedBytes >= (24 << 10);
  const uint32_t items = isHuge ? kHugeRadixItems : kRadixItems;
  const auto tiles = static_cast<uint32_t>(ceilDivide(lines.length, uint64_t{items} * digits));
  const Array counts = job.allocate(kI32, {lines.outer, digits, tiles});
  const Array ends = job.allocate(kI32, counts.shape);
  for (uint32_t shift = 0; shift < order.bits; shift += bits) {
    // Every other pass, up to the last, writes to the results.
    const bool isEven = (ceilDivide(order.bits - shift, bits) - 1) % 2 == 0;
    Pairs next = isEven ? to : Pairs{};
    if (!next.keys.buffer && shift + bits < order.bits)
      next.keys = job.allocate(kU32, {lines.outer, lines.length});
    if (!isEven && to.values.buffer) next.values = job.allocate(kU32, {lines.outer, lines.length});
    const auto run = [&](Launch& launch) {
      launch.values("sizes", {lines.length, tiles, shift})
          .constant("items", items)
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

// The first `kept` of each row. The values have 4 bytes.
void sortInto(Job& job, Pairs from, const Pairs& to, uint32_t kept, Order order);

// Keys of 64 bits are sorted by their low words, then by their high ones, and move once at the end.
void sortLongs(Job& job, const Array& keys, const Pairs& to, uint32_t kept, Order order) {
  const Shape shape{order.lines.outer, order.lines.length};
  Array places;
  for (const uint32_t half : {0, 1}) {
    const Array words = job.allocate(kU32, shape);
    Launch launch(job, "halfKeys");
    if (half == 1) launch.in("places", places).value("length", shape[1]);
    launch.in("keys", asBits(keys)).out("words", words).type("type", order.type).run();
    const Array next = job.allocate(kI32, shape.endingIn(half == 0 ? shape[1] : kept));
    sortInto(job, {words, places}, {{}, next}, next.shape[1],
             {kU32, order.isDescending, order.lines});
    places = next;
  }
  if (to.keys.buffer) gather(job, keys, Selection::along(job, shape, places, 1), to.keys);
  if (to.values.buffer) copy(job, places, to.values);
}

void sortInto(Job& job, Pairs from, const Pairs& to, uint32_t kept, Order order) {
  if (job.hasFailed() || from.keys.length == 0 || kept == 0) return;
  from = {inOrder(job, from.keys), inOrder(job, from.values)};
  const Lines lines = order.lines;
  const uint32_t tile = kBitonicItems * job.workgroup();
  if (order.bits > 32) {
    sortLongs(job, from.keys, to, kept, order);
  } else if (lines.length <= tile || kept <= tile / 8) {
    tournament(job, from, qualifiers(job, from.keys, kept, order), to, kept, order);
  } else if (kept < lines.length) {
    const Pairs all{job.allocate(order.type, {lines.outer, lines.length}),
                    job.allocate(kI32, {lines.outer, lines.length})};
    sortInto(job, from, all, lines.length, order);
    copy(job, job.take(sliced(all.keys, 0, kept, 1)), to.keys);
    copy(job, job.take(sliced(all.values, 0, kept, 1)), to.values);
  } else if (1. * from.keys.length * lines.length / tile <= kMaxMergeSearches * order.bits / 32) {
    mergeSort(job, from, to, order);
  } else {
    radixSort(job, from, to, order);
  }
}

// The call's arrays, with its axis last.
struct Along {
  Along(Job& job, const char* name, bool isDescending)
      : job(job), axis(axisOf(job, job.call.array(name))), keys(input(name)),
        order{keys.type, isDescending, Lines::rows(keys.shape)} {}

  Array input(const char* name) const { return withAxisLast(job.call.array(name), axis); }
  Array result(size_t index = 0) const {
    return job.into(withAxisLast(job.call.results[index], axis));
  }
  void sort(const Array& values, const Pairs& to) const {
    sortInto(job, {keys, values}, to, order.lines.length, order);
  }

  Job& job;
  uint32_t axis;
  Array keys;
  Order order;
};

const Array& checkKeys(Job& job, const char* name) {
  const Array& keys = job.call.array(name);
  requireKeys(job, keys);
  axisOf(job, keys);
  return keys;
}

} // namespace

void requireKeys(Job& job, const Array& keys) {
  job.requireType(keys, kAny, "keys that are numbers or bools");
}

Array sortedRows(Job& job, const Array& keys, uint32_t length) {
  Array sorted = job.allocate(keys.type, {keys.length});
  sortInto(job, {keys}, {sorted}, length,
           {keys.type, false, {keys.length / std::max(length, 1U), length}});
  return sorted;
}

void sortWords(Job& job, const Array& keys, const Array& sorted, const Array& places,
               uint32_t bits) {
  sortInto(job, {keys}, {sorted, places}, keys.length,
           {kU32, false, {1, keys.length}, std::max(bits, 1U)});
}

void inferSort(Job& job) {
  const Array& x = checkKeys(job, "x");
  job.returns(x.type, x.shape);
}

void planSort(Job& job) {
  const Along along(job, "x", job.call.flag("descending"));
  along.sort({}, {along.result()});
}

void inferArgsort(Job& job) { job.returns(kI32, checkKeys(job, "x").shape); }

void planArgsort(Job& job) {
  const Along along(job, "x", job.call.flag("descending"));
  along.sort({}, {{}, along.result()});
}

void inferSortPairs(Job& job) {
  const Array& keys = checkKeys(job, "keys");
  const Array& values = job.call.array("values");
  job.require(keys.shape == values.shape, "the shapes differ. Give each key one value.");
  job.returns(keys.type, keys.shape);
  job.returns(values.type, values.shape);
}

void planSortPairs(Job& job) {
  const Along along(job, "keys", job.call.flag("descending"));
  const Array values = along.input("values");
  const Pairs to{along.result(0), along.result(1)};
  if (values.type.bytes() == 4 && along.order.bits <= 32) {
    along.sort(values, to);
    return;
  }
  // Other values move once, at the end.
  const Array source = values.overlaps(to.keys) ? contiguous(job, values) : values;
  const Array places = job.allocate(kI32, values.shape);
  along.sort({}, {to.keys, places});
  gather(job, source, Selection::along(job, values.shape, places, values.shape.rank() - 1),
         to.values);
}

void inferTopk(Job& job) {
  const Array& x = checkKeys(job, "x");
  const uint32_t axis = axisOf(job, x);
  const double k = job.call.number("k");
  if (!job.require(k >= 0 && k <= x.shape[axis] && k == std::trunc(k),
                   "k must be a whole number from 0 to the length of the axis."))
    return;
  const Shape shape = x.shape.with(axis, static_cast<uint32_t>(k));
  job.returns(x.type, shape);
  job.returns(kI32, shape);
}

void planTopk(Job& job) {
  const Along along(job, "x", !job.call.flag("smallest"));
  const Pairs to{along.result(0), along.result(1)};
  sortInto(job, {along.keys}, to, to.keys.shape.fromEnd(0), along.order);
}

} // namespace gridloom
