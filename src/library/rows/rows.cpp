#include "library/rows/rows.h"

#include <cmath>

#include "library/copy/copy.h"
#include "library/reduce/reduce.h"
#include "library/rows/held.h"

namespace gridloom {
namespace {

void scaleRows(Job& job, const char* kernel, Rows::Reducer reducer) {
  const Call& call = job.call;
  const Array y = job.result();
  if (y.length == 0) return;
  const Rows rows = Rows::of(job, {&y, call.optional("weight"), call.optional("bias")});
  Launch launch(job, kernel);
  rows.pass(job, launch, rows.found(job, reducer));
  rows.run(job, launch.fills("y", y.packed(rows.lanes)));
}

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

void planSoftmax(Job& job) { scaleRows(job, "softmax", exponentialsOf); }
void planLogSoftmax(Job& job) { scaleRows(job, "logSoftmax", exponentialsOf); }
void planRmsNorm(Job& job) { scaleRows(job, "rmsNorm", squaresOf); }
void planLayerNorm(Job& job) { scaleRows(job, "layerNorm", momentsOf); }

Losses lossesOf(const Call& call) { return Losses{static_cast<uint8_t>(call.number("reduction"))}; }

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
        .trap(kStrayLabel, code::kArgument)
        .run(LaunchSize::threads(labels.length));
  if (wanted != Losses::Each)
    reduceInto(job, isMean ? "averagingCounted" : "summing", type, losses, {1, labels.length, 1},
               y);
}

} // namespace gridloom
