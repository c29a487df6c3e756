// The derivatives of the functions of rows. Each is one pass over a row that a team holds. See
// rules.js.
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/reduce/reduce.h"
#include "library/rows/held.h"
#include "library/rows/rows.h"

namespace gridloom {
namespace {

enum class RowRule : uint8_t { Softmax, LogSoftmax, RmsNorm, LayerNorm };

// A second result has the terms of the weight's gradient.
void inferRowGradient(Job& job) {
  const Array& x = job.call.array("x");
  job.returns(x.type, x.shape);
  if (job.call.flag("hasTerms")) job.returns(kF32, x.shape);
}

void planRowGradient(Job& job) {
  static constexpr std::array<std::pair<const char*, Rows::Reducer>, 4> kRules{
      {{"softmaxRule", nullptr},
       {"logSoftmaxRule", nullptr},
       {"rmsNormRule", squaresOf},
       {"layerNormRule", momentsOf}}};
  const Call& call = job.call;
  const auto [rule, reducer] = kRules[static_cast<size_t>(call.number("rule"))];
  const Array y = job.result();
  const Array gradient = inOrder(job, call.array("gradient"));
  const Rows rows = Rows::of(job, {&y, &gradient, call.optional("weight")});
  const Array found = rows.found(job, reducer);
  const auto pass = [&](Launch& launch) -> Launch& {
    rows.pass(job, launch, found);
    return launch.in("gradient", gradient.packed(rows.lanes)).function("rule", rule);
  };

  Launch launch(job, "rowGradient");
  if (rows.isLong(job)) {
    const auto [outer, length, inner] = rows.lines;
    const Array chunks = job.allocate({Scalar::F32, 2}, {outer, rows.teams(job).chunks, inner});
    const Array sums = job.allocate(chunks.type, {outer, inner});
    Launch summing(job, "chunkGradientSums");
    rows.run(job, pass(summing).out("y", chunks));
    reduceInto(job, "summing", sums.type, chunks, Lines::along(chunks.shape, 1, 2), sums);
    launch.in("sums", sums);
  }
  if (call.flag("hasTerms")) launch.out("terms", job.result(1).packed(rows.lanes));
  rows.run(job, pass(launch).fills("y", y.packed(rows.lanes)));
}

// The `gradient` has the shape of the labels. A mean also has the number of them that is `counted`.
void planLossGradient(Job& job) {
  const Call& call = job.call;
  const Array y = job.result();
  const Rows rows = Rows::of(job, {&y});
  Launch launch(job, "crossEntropyGradient");
  rows.pass(job, launch, rows.found(job, exponentialsOf));
  if (call.has("counted")) launch.in("counted", call.array("counted"));
  rows.run(job, launch.in("labels", call.array("labels"))
                    .in("gradient", call.array("gradient"))
                    .fills("y", y.packed(rows.lanes))
                    .value("ignored", kI32, call.number("ignoreIndex"))
                    .trap(kStrayLabel, code::kArgument));
}

constexpr Operation kRowGradient{.name = "the gradient of rows",
                                 .infer = inferRowGradient,
                                 .plan = planRowGradient,
                                 .arguments = {{"x", Attribute::Kind::Array},
                                               {"gradient", Attribute::Kind::Array},
                                               {"weight", Attribute::Kind::Array},
                                               {"axis", Attribute::Kind::Number, -1},
                                               {"epsilon", Attribute::Kind::Number},
                                               {"rule", Attribute::Kind::Number},
                                               {"hasTerms", Attribute::Kind::Flag}},
                                 .results = {"x", "terms"}};

constexpr Operation kLossGradient{.name = "crossEntropy",
                                  .infer = inferRowGradient,
                                  .plan = planLossGradient,
                                  .arguments = {{"x", Attribute::Kind::Array},
                                                {"gradient", Attribute::Kind::Array},
                                                {"labels", Attribute::Kind::Array},
                                                {"counted", Attribute::Kind::Array},
                                                {"axis", Attribute::Kind::Number, -1},
                                                {"ignoreIndex", Attribute::Kind::Number}}};

// The rule reads the `rows`, which are the call's input or its result.
void deriveRows(Backward& backward, RowRule rule, const Array& rows) {
  const uint32_t axis = axisOf(backward, rows);
  const std::vector<Array> results =
      backward.recordAll(kRowGradient,
                         {{"x", rows},
                          {"gradient", backward.gradient()},
                          {"epsilon", backward.call.number("epsilon")},
                          {"rule", 1. * std::to_underlying(rule)},
                          {"hasTerms", backward.wants("weight") ? 1. : 0.}},
                         &backward.call);
  backward.give("x", results[0]);
  backward.give("weight", withAxisLast(results.back(), axis));
  backward.give("bias", withAxisLast(backward.gradient(), axis));
}

} // namespace

void deriveSoftmax(Backward& backward) {
  deriveRows(backward, RowRule::Softmax, backward.call.results[0]);
}

void deriveLogSoftmax(Backward& backward) {
  deriveRows(backward, RowRule::LogSoftmax, backward.call.results[0]);
}

void deriveRmsNorm(Backward& backward) {
  deriveRows(backward, RowRule::RmsNorm, backward.call.array("x"));
}

void deriveLayerNorm(Backward& backward) {
  deriveRows(backward, RowRule::LayerNorm, backward.call.array("x"));
}

void deriveCrossEntropy(Backward& backward) {
  const Call& call = backward.call;
  const Array& labels = call.array("labels");
  if (labels.length == 0) {
    backward.give("logits", {});
    return;
  }
  const double ignored = call.number("ignoreIndex");
  Array counted;
  Array gradient = backward.gradient();
  if (lossesOf(call) != Losses::Each)
    gradient = backward.reshape(gradient, {}).broadcast(labels.shape);
  if (lossesOf(call) == Losses::Mean)
    counted =
        backward.record("sum", {{"x", backward.map("labelCount", {{labels}, {{}, ignored}})}});
  backward.give("logits", backward.recordAll(kLossGradient,
                                             {{"x", call.array("logits")},
                                              {"gradient", gradient},
                                              {"counted", counted},
                                              {"ignoreIndex", ignored}},
                                             &call)[0]);
}

} // namespace gridloom
