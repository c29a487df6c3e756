#include "library/scatter/scatter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/reduce/reduce.h"
#include "library/sort/sort.h"
#include "library/take/take.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// For each eight exponents of an f32, and then for its two infinities and NaN.
constexpr uint32_t kFloatBuckets = 35;
// A table may take about as much memory as a sort of the values would, or what can be cleared and
// read in the time of a sort's launches.
constexpr double kTableBytesPerValue = 18;
constexpr double kSmallTableBytes = 32 << 20;
constexpr uint32_t kFewValues = 2048; // So few are sorted in one launch.
constexpr uint32_t kMaxTableGroups = 512;
constexpr uint32_t kTableLoads = 8;
constexpr uint32_t kRunSpan = 16;

struct Scatter {
  Array target;
  Array indices;
  Operand values;
  std::optional<uint32_t> axis; // Without one, the target has one axis.
  bool isAlongAxis = false;

  Selection selection(Job& job) const {
    return isAlongAxis ? Selection::along(job, target.shape, indices, *axis)
                       : Selection::taken(job, target.shape, indices, axis);
  }

  // What the values are added up in.
  Type state() const { return holdsFractions(target.type.scalar) ? target.type.loaded() : kI64; }

  void passValues(Launch& launch) const {
    if (values.array.buffer) launch.in("values", values.array);
    else launch.value("number", kNumber, values);
    launch.type("state", state());
  }

  Launch& passTarget(Launch& launch) const {
    return launch.out("y", target)
        .holding(target.type, "a sum does not fit its array. Make the target, or for bincount the "
                              "result, with { type: i64 }, or { type: f32 } for floats.");
  }
};

// Each element has exact sums in a table, which take integer atomics.
void addInTable(Job& job, const Scatter& scatter, const Selection& selection, uint32_t buckets) {
  // With an odd pitch, an element's buckets have different slots in a workgroup's cache.
  const uint32_t pitch = scatter.target.length | 1;
  const Array table = job.allocate(kI32, {buckets, pitch, 2});
  job.clear(table);
  const uint32_t count = selection.indices.length;
  const uint32_t slots = job.device().maxSharedBytes < (24 << 10) ? 1024 : 2048;
  Launch add(job, "addToTable");
  selection.pass(add);
  scatter.passValues(add);
  add.out("table", table)
      .value("count", count)
      .value("pitch", pitch)
      .constant("slots", slots)
      .constant("loads", kTableLoads)
      .runGroups(std::min<uint64_t>(ceilDivide(count, uint64_t{kTableLoads} * job.workgroup()),
                                    kMaxTableGroups));
  Launch total(job, "addFromTable");
  scatter.passTarget(total)
      .in("table", table)
      .value("pitch", pitch)
      .type("state", scatter.state())
      .run(LaunchSize::threads(scatter.target.length));
}

// The indices are sorted, and each run of equal ones is added up in its order. The array is seen as
// `lines`, along which they count.
void addInRuns(Job& job, Scatter scatter, const Selection& selection, Lines lines) {
  uint32_t count = selection.indices.length;
  Array keys = job.allocate(kU32, {count});
  Launch launch(job, "scatterKeys");
  selection.pass(launch);
  launch.out("keys", keys).value("outside", lines.length).run();
  const Array sorted = job.allocate(kU32, {count});
  Array order = job.allocate(kI32, {count});
  sortWords(job, keys, sorted, order, std::bit_width(lines.length));

  // Runs that reach the ends of a chunk are left to the next level, which has two keys for each.
  for (keys = sorted; !job.hasFailed();) {
    const auto chunks = static_cast<uint32_t>(ceilDivide(count, kRunSpan));
    Launch add(job, "addRuns");
    scatter.passValues(add);
    scatter.passTarget(add).in("keys", keys);
    if (order.buffer) add.in("order", std::exchange(order, {}));
    if (chunks > 1) {
      keys = job.allocate(kU32, {2 * chunks});
      scatter.values = {job.allocate(scatter.state(), {lines.outer, 2 * chunks, lines.inner})};
      add.out("nextKeys", keys).out("parts", scatter.values.array);
    }
    add.values("sizes", {count, chunks, lines.length})
        .factor("inner", lines.inner)
        .constant("span", kRunSpan)
        .run(LaunchSize::threads(1. * lines.outer * chunks * lines.inner));
    if (chunks == 1) return;
    count = 2 * chunks;
  }
}

void addAt(Job& job, Scatter scatter) {
  Array& values = scatter.values.array;
  if (scatter.target.type.isVector()) {
    scatter.axis = scatter.axis.value_or(0);
    scatter.target = withLaneAxis(job, scatter.target);
    if (values.buffer) values = withLaneAxis(job, values);
    if (scatter.isAlongAxis) scatter.indices = withLaneAxis(job, scatter.indices);
  }
  const Selection selection = scatter.selection(job);
  const Array& target = scatter.target;
  if (job.hasFailed() || selection.indices.length == 0) return;
  if (values.buffer) values = inOrder(job, values).broadcast(selection.shape);

  const uint32_t buckets = scatter.state() == kF32 ? kFloatBuckets : 1;
  const double bytes = 8. * buckets * (target.length | 1);
  const double room =
      std::max(kTableBytesPerValue * selection.indices.length,
               selection.indices.length > kFewValues ? kSmallTableBytes : kSmallTableBytes / 32);
  if (target.type != kF64 &&
      bytes <= std::min(room, static_cast<double>(job.device().maxArrayBytes))) {
    addInTable(job, scatter, selection, buckets);
  } else if (scatter.isAlongAxis || !scatter.axis) {
    addInRuns(job, scatter, selection, {1, target.length, 1});
  } else {
    const Lines lines = Lines::along(target.shape, *scatter.axis, *scatter.axis + 1);
    addInRuns(job, scatter, Selection::taken(job, {lines.length}, scatter.indices, 0), lines);
  }
}

Scatter scatterOf(Job& job, const Array& target) {
  const Array& indices = job.call.array("indices");
  const Operand& values = job.call["values"][0];
  const uint32_t rank = target.shape.rank();
  const bool isAlongAxis = job.call.has("axis") && rank > 1 && indices.shape.rank() == rank &&
                           values.array.shape.rank() <= rank;
  return {target, indices, values, axisOf(job, target), isAlongAxis};
}

bool isSummable(Type type) { return !type.isStruct() && type.lanes <= kMaxLanes; }

} // namespace

void inferScatterAdd(Job& job) {
  const Array& target = job.call.array("target");
  const Scatter scatter = scatterOf(job, target);
  const auto& [values, number, variable] = scatter.values;
  requireIndices(job, scatter.indices);
  job.require(isSummable(target.type) && target.type != kBool,
              "the target must have numbers, or vectors of up to 4.");
  job.require(!values.buffer ||
                  (isSummable(values.type) &&
                   (values.type.lanes == 1 || values.type.lanes == target.type.lanes)),
              "the values must be numbers, or vectors with the target's lanes.");
  job.require(holdsFractions(target.type.scalar) ||
                  (values.buffer ? !holdsFractions(values.type.scalar)
                                 : std::fmod(number, 1) == 0 && std::abs(number) <= 0x1p53),
              "integers cannot take fractions. Give the target a float type, or round the values "
              "with map().");
  const Selection selection = scatter.selection(job);
  job.require(values.shape.broadcastsTo(selection.shape),
              concat({"the values do not broadcast to ", selection.shape.text(),
                      ", the shape of what the indices select. Reshape them."})
                  .c_str());
  job.require(selection.shape.count() * target.type.lanes <= kMaxLength,
              "the indices select too many elements. Split them.", code::kLimit);
  job.returns(target.type, target.shape);
}

void planScatterAdd(Job& job) {
  const Array& target = job.call.array("target");
  const Array& y = job.call.results[0];
  Scatter scatter = scatterOf(job, y);
  scatter.indices = apartFromResults(job, scatter.indices);
  scatter.values.array = apartFromResults(job, scatter.values.array);
  if (!y.hasElementsOf(target)) copy(job, target, y);
  addAt(job, scatter);
}

void inferBincount(Job& job) {
  const Array& keys = job.call.array("keys");
  const Array* weights = job.call.optional("weights");
  if (keys.type != kBool) requireIndices(job, keys);
  job.require(job.call.has("length"),
              "it needs a length, which is one more than the largest key. Pass { length }.");
  const double length = job.call.number("length");
  job.require(length >= 0 && length <= kMaxLength && length == std::trunc(length),
              "length must be a whole number from 0 up.");
  if (weights != nullptr) {
    job.requireType(*weights, kAny, "weights that are numbers, or vectors of up to 4", 4);
    job.require(weights->shape == keys.shape, "the shapes differ. Give each key one weight.");
  }
  if (!job.hasFailed())
    job.returns(totalOf(job, weights != nullptr ? weights->type : Type{Scalar::U8}),
                {static_cast<uint32_t>(length)});
}

void planBincount(Job& job) {
  const Array keys = apartFromResults(job, job.call.array("keys"));
  const Array* weights = job.call.optional("weights");
  const Operand values =
      weights != nullptr ? Operand{apartFromResults(job, *weights)} : Operand{{}, 1};
  const Array& y = job.call.results[0];
  job.clear(y);
  addAt(job, {y, keys, values, std::nullopt});
}

void deriveScatterAdd(Backward& backward) {
  const Array gradient = backward.gradient();
  backward.give("target", gradient);
  if (!backward.wants("values")) return;
  const Scatter scatter = scatterOf(backward, gradient);
  Array taken = backward.record(
      scatter.isAlongAxis ? "takeAlongAxis" : "take",
      {{"x", gradient}, {"indices", scatter.indices}, {"axis", 1. * *scatter.axis}});
  // A number was added to each lane.
  if (taken.type.lanes != scatter.values.array.type.lanes)
    taken = backward.record("sum", {{"x", backward.floatsOf(taken)}, {"axis", -1}});
  backward.give("values", taken);
}

void deriveBincount(Backward& backward) {
  Array keys = backward.call.array("keys");
  if (keys.type == kBool) keys = backward.map("unchanged", {{keys}}, kI32);
  backward.give("weights",
                backward.record("take", {{"x", backward.gradient()}, {"indices", keys}}));
}

} // namespace gridloom
