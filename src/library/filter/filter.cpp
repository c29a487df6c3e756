#include "library/filter/filter.h"

#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/map/map.h"
#include "library/scan/scan.h"
#include "library/sort/sort.h"
#include "library/take/take.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// The elements that a thread takes.
constexpr uint32_t kItems = 8;

void returnsKept(Job& job, Type type, const Shape& shape) {
  job.returns(type, shape);
  const Array* count = job.call.out(1);
  job.require(count == nullptr || (count->type == kI32 && count->length == 1),
              "count must be an array of one i32.");
  job.returns(kI32, {});
}

// These two give bools in a row, which can be read as vectors.

Array maskOfTest(Job& job, const Array& x) {
  Elementwise test{job.call.callback, nullptr, {{x}}};
  test.fit(job, x.shape);
  Array mask = job.allocate(kBool, x.shape);
  Launch launch(job, "passes");
  test.pass(launch);
  launch.out("mask", mask).run();
  return mask;
}

Array maskOf(Job& job, const Array& x) {
  if (x.type == kBool && x.isAligned(kItems) && x.walk().rank() == 0)
    return apartFromResults(job, x);
  Array mask = job.allocate(kBool, x.shape);
  Launch(job, "notZero")
      .in("keys", asBits(inOrder(job, x)))
      .out("mask", mask)
      .type("type", x.type)
      .run();
  return mask;
}

// With no `x` it keeps the indices. After them comes the `padding`, if there is any.
void compact(Job& job, const Array& x, const Array& mask, const Array& y,
             std::optional<int32_t> padding) {
  const Array count = job.result(1);
  if (job.hasFailed()) return;
  const auto tiles =
      static_cast<uint32_t>(ceilDivide(mask.length, uint64_t{kItems} * job.workgroup()));
  if (tiles == 0) {
    job.clear(count);
    return;
  }
  const auto run = [&](Launch& launch) {
    launch.in("mask", asBits(mask.packed(kItems)))
        .value("length", mask.length)
        .constant("items", kItems)
        .runGroups(tiles);
  };
  Launch launch(job, "compact");
  if (tiles > 1) {
    const Array counts = job.allocate(kI32, {tiles});
    const Array starts = job.allocate(kI32, {tiles});
    run(Launch(job, "countKept").out("counts", counts));
    scanInto(job, counts, {1, tiles, 1}, {}, true, starts);
    launch.in("starts", starts);
  }
  const uint32_t perWord = numbersPerWord(y);
  if (x.buffer) launch.in("x", asBits(x)).type("type", asBits(x).type);
  else launch.value("padding", kI32, padding.value_or(0));
  run(launch.out("y", perWord > 1 ? wordsOf(y) : (x.buffer ? asBits(y) : y))
          .out("count", count)
          .constant("perWord", perWord)
          .flag("isPadded", padding.has_value()));
}

std::optional<int32_t> paddingOf(const Job& job) {
  return job.call.flag("isPadded") ? std::optional(0) : std::nullopt;
}

// Of the call's mask, or of its function.
Array maskOfFilter(Job& job, const Array& x) {
  return job.call.has("mask") ? maskOf(job, job.call.array("mask")) : maskOfTest(job, x);
}

void inferKeptPlaces(Job& job) {
  returnsKept(job, kI32, {job.call.array(job.call.has("mask") ? "mask" : "x").length});
}

void planKeptPlaces(Job& job) {
  compact(job, {}, maskOfFilter(job, inOrder(job, job.call.array("x"))), job.result(), -1);
}

// Where each element or row that `filter` keeps has come from, and then -1.
constexpr Operation kKeptPlaces{"filter",
                                inferKeptPlaces,
                                planKeptPlaces,
                                nullptr,
                                {{"x", Attribute::Kind::Array},
                                 {"f", Attribute::Kind::Function},
                                 {"mask", Attribute::Kind::Array}},
                                {},
                                {"kept", "count"}};

} // namespace

void inferFilter(Job& job) {
  const Array& x = job.call.array("x");
  const Array* mask = job.call.optional("mask");
  Shape shape{mask != nullptr ? mask->length : x.length};
  if (mask != nullptr) {
    job.require(mask->type == kBool,
                "the mask must be bools. Make it with map(), or for indices use take.");
    Shape front = x.shape;
    front.truncate(mask->shape.rank());
    if (!job.require(mask->shape == front && (front.rank() != 0 || x.shape.rank() == 0),
                     "the mask needs the array's shape, or that of its first axes. Reshape it."))
      return;
    for (const uint32_t size : x.shape.sizes().subspan(mask->shape.rank())) shape.push(size);
  }
  returnsKept(job, x.type, shape);
}

void planFilter(Job& job) {
  const Array x = inOrder(job, job.call.array("x"));
  const Array mask = maskOfFilter(job, x);
  const Array y = job.result();
  if (y.shape.rank() == 1) {
    compact(job, x, mask, y, paddingOf(job));
    return;
  }
  const Array rows = job.allocate(kI32, {mask.length});
  const Array source = apartFromResults(job, x);
  compact(job, {}, mask, rows, -1);
  Selection selection = Selection::taken(job, y.shape, rows, 0);
  selection.isReported = false;
  gather(job, source, selection, y);
}

void deriveFilter(Backward& backward) {
  for (size_t i = 0; i < backward.call.captured().size(); ++i) backward.give("f", {}, i);
  if (!backward.wants("x")) return;
  const Array places = backward.recordAll(kKeptPlaces, {}, &backward.call)[0];
  backward.give("x", putBack(backward, backward.gradient(), places, 0, places.length));
}

void inferNonzero(Job& job) {
  job.requireType(job.call.array("x"), kAny, "numbers or bools");
  returnsKept(job, kI32, {job.call.array("x").length});
}

void planNonzero(Job& job) {
  const Array mask = maskOf(job, job.call.array("x"));
  compact(job, {}, mask, job.result(), paddingOf(job));
}

void inferUnique(Job& job) {
  const Array& x = job.call.array("x");
  requireKeys(job, x);
  returnsKept(job, x.type, {x.length});
}

void planUnique(Job& job) {
  const Array& x = job.call.array("x");
  const Array sorted = sortedRows(job, x, x.length);
  const Array mask = job.allocate(kBool, {x.length});
  Launch(job, "startsRun").in("keys", asBits(sorted)).out("mask", mask).type("type", x.type).run();
  compact(job, sorted, mask, job.result(), paddingOf(job));
}

} // namespace gridloom
