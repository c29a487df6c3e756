#include "library/rows/rows.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"

namespace gridloom {
namespace {

// The numbers that a thread holds, for rows that a few threads can hold, and for the rest.
constexpr uint32_t kFewNumbers = 8;
constexpr uint32_t kManyNumbers = 32;

// The lines along an axis, which are read and written `lanes` at a time.
struct Rows {
  Array x;
  Lines lines;
  uint32_t lanes;

  // A thread holds so many `numbers`.
  Teams teams(const Job& job, uint32_t numbers) const {
    Teams teams({lines.outer, lines.length / lanes, lines.inner}, numbers / lanes, job.workgroup());
    teams.splitFully();
    return teams;
  }
};

Array statesOf(Job& job, const char* reducer, Type state, const Array& x, Lines lines) {
  Array states = job.allocate(state, {lines.outer, lines.inner});
  reduceInto(job, reducer, state, x, lines, states);
  return states;
}

Array exponentialsOf(Job& job, const Rows& rows) {
  return statesOf(job, "exponentials", {Scalar::F32, 2}, rows.x, rows.lines);
}

Array squaresOf(Job& job, const Rows& rows) {
  return statesOf(job, "summingSquares", {Scalar::F32, 3}, rows.x, rows.lines);
}

Array momentsOf(Job& job, const Rows& rows) {
  const Teams teams = rows.teams(job, kManyNumbers);
  const Array chunks =
      job.allocate({Scalar::F32, 4}, {rows.lines.outer, teams.chunks, rows.lines.inner});
  teams.run(Launch(job, "chunkMoments")
                .in("x", rows.x.packed(rows.lanes))
                .out("y", chunks)
                .constant("lanes", rows.lanes)
                .constant("items", kManyNumbers / rows.lanes));
  return statesOf(job, "moments", chunks.type, chunks, Lines::along(chunks.shape, 1, 2));
}

struct Scaling {
  const char* kernel;
  // Gives a state for each row, where a workgroup cannot hold one.
  Array (*reduceRows)(Job& job, const Rows& rows);
  const Array* weight = nullptr;
  const Array* bias = nullptr;
  double epsilon = 0;
};

void scaleRows(Job& job, const Scaling& scaling) {
  const Array& x = job.call.array("x");
  const Array y = job.result();
  if (y.length == 0) return;

  const uint32_t axis = axisOf(job, x);
  const Lines lines = Lines::along(x.shape, axis, axis + 1);
  const Array source = inOrder(job, x);
  const bool isWide =
      lines.inner == 1 && lines.length % 4 == 0 &&
      std::ranges::all_of(std::array{&source, &y, scaling.weight, scaling.bias},
                          [](const Array* it) { return it == nullptr || it->isAligned(4); });
  const uint32_t lanes = isWide ? 4 : 1;
  const Rows rows{source, lines, lanes};
  const bool isLong = rows.teams(job, kManyNumbers).chunks > 1;
  const bool holdsMany = !isLong && rows.teams(job, kFewNumbers).chunks > 1;
  const uint32_t numbers = holdsMany ? kManyNumbers : kFewNumbers;

  Launch launch(job, scaling.kernel);
  if (isLong) launch.in("found", scaling.reduceRows(job, rows));
  if (scaling.weight != nullptr) launch.in("weight", scaling.weight->packed(lanes));
  if (scaling.bias != nullptr) launch.in("bias", scaling.bias->packed(lanes));
  launch.in("x", source.packed(lanes))
      .fills("y", y.packed(lanes))
      .value("count", lines.length)
      .value("rootEpsilon", kF32, std::sqrt(scaling.epsilon))
      .constant("lanes", lanes)
      .constant("items", numbers / lanes);
  rows.teams(job, numbers).run(launch);
}

// As kLossReductions lists them.
enum class Losses : uint8_t { Mean, Sum, Each };

Losses lossesOf(const Call& call) { return Losses{static_cast<uint8_t>(call.number("reduction"))}; }

} // namespace

void inferRows(Job& job) {
  const Array& x = job.call.array("x");
  job.requireFloats(x);
  const uint32_t axis = axisOf(job, x);
  for (const Array* factor : {job.call.optional("weight"), job.call.optional("bias")})
    if (factor != nullptr && job.requireFloats(*factor))
      job.require(factor->shape == Shape{x.shape[axis]},
                  "weight and bias need one axis, as long as the rows. Reshape them.");
  job.returns(x.type, x.shape);
}

void inferNorm(Job& job) {
  job.require(job.call.number("epsilon") >= 0, "epsilon must be 0 or more.");
  inferRows(job);
}

void planSoftmax(Job& job) { scaleRows(job, {"softmax", exponentialsOf}); }

void planLogSoftmax(Job& job) { scaleRows(job, {"logSoftmax", exponentialsOf}); }

void planRmsNorm(Job& job) {
  const Call& call = job.call;
  scaleRows(job, {"rmsNorm", squaresOf, call.optional("weight"), nullptr, call.number("epsilon")});
}

void planLayerNorm(Job& job) {
  const Call& call = job.call;
  scaleRows(job, {"layerNorm", momentsOf, call.optional("weight"), call.optional("bias"),
                  call.number("epsilon")});
}

Shape shapeOfRows(Job& job, const Array& logits) {
  job.requireFloats(logits);
  const uint32_t own = axisOf(job, logits);
  job.require(logits.shape[own] != 0, "the logits have an empty axis. Check the length first.");
  Shape shape;
  for (uint32_t axis = 0; axis < logits.shape.rank(); ++axis)
    if (axis != own) shape.push(logits.shape[axis]);
  return shape;
}

void inferCrossEntropy(Job& job) {
  const Array& labels = job.call.array("labels");
  const Shape shape = shapeOfRows(job, job.call.array("logits"));
  job.requireType(labels, kAny & ~(kFractions | kBools | setOf(Scalar::F64)), "integers as labels");
  job.require(labels.shape == shape,
              "the labels need the shape of the logits without their classes. Reshape them, or "
              "name the classes' axis.");
  const double ignored = job.call.number("ignoreIndex");
  job.require(std::abs(ignored) < INT32_MAX && ignored == std::trunc(ignored),
              "ignoreIndex must be a whole number that is smaller than 2 ** 31 - 1.");
  job.returns(kF32, lossesOf(job.call) == Losses::Each ? shape : Shape{});
}

void planCrossEntropy(Job& job) {
  const Array x = inOrder(job, job.call.array("logits"));
  const Array& labels = job.call.array("labels");
  const uint32_t axis = axisOf(job, x);
  const Lines lines = Lines::along(x.shape, axis, axis + 1);
  const Losses wanted = lossesOf(job.call);
  const bool isMean = wanted == Losses::Mean;
  const Type type = isMean ? Type{Scalar::F32, 2} : kF32;
  const Array y = job.result();
  const Array losses = wanted == Losses::Each ? y : job.allocate(type, labels.shape);
  if (labels.length != 0)
    Launch(job, "crossEntropy")
        .in("x", x)
        .in("labels", labels)
        .in("found", exponentialsOf(job, {x, lines, 1}))
        .out("y", losses)
        .value("length", lines.length)
        .factor("inner", lines.inner)
        .value("ignored", kI32, job.call.number("ignoreIndex"))
        .flag("isCounted", isMean)
        .trap("a label is out of range. Count the classes from 0, or pass it as ignoreIndex.",
              code::kArgument)
        .run(LaunchSize::threads(labels.length));
  if (wanted != Losses::Each)
    reduceInto(job, isMean ? "averagingCounted" : "summing", type, losses, {1, labels.length, 1},
               y);
}

} // namespace gridloom
