#include "library/adamw/adamw.h"

#include <algorithm>
#include <cmath>

#include "ir/layout.h"
#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "library/launch.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// A thread takes so many floats.
constexpr uint32_t kQuad = 4;
// More would save few launches, and make each thread search longer for its parameter.
constexpr uint32_t kMaxUpdatedAtOnce = 8;

struct Trained {
  Array values;
  Array gradients;
};

uint32_t quadsOf(const Array& floats) {
  return static_cast<uint32_t>(ceilDivide(floats.length, kQuad));
}

double betaOf(const Call& call, size_t which) {
  return call.has("betas") ? call.number("betas", which) : std::array{0.9, 0.999}[which];
}

Operand rateOf(const Call& call) {
  return call.has("rate") ? call["rate"][0] : Operand{{}, call.number("rate")};
}

void checkSettings(Job& job) {
  const Call& call = job.call;
  const Operand rate = rateOf(call);
  job.require(!rate.array.buffer || (rate.array.type == kF32 && rate.array.length == 1),
              "rate must be a number, or an array of one f32.");
  for (const char* name : {"rate", "epsilon", "weightDecay"})
    if (const double number = call.number(name); number < 0 || !std::isfinite(number))
      job.require(false, concat({name, " must be a finite number from 0 up."}).c_str());
  for (const size_t which : {0, 1})
    job.require(betaOf(call, which) >= 0 && betaOf(call, which) < 1,
                "each of betas must be from 0 up to but not including 1.");
}

void checkParameters(Job& job) {
  const std::span<const Operand> params = job.call["params"];
  for (size_t i = 0; i < params.size(); ++i) {
    const Array& x = params[i].array;
    if (x.type.isStruct())
      job.require(std::ranges::all_of(partsOf(x.type),
                                      [](Part it) { return it.type.scalar == Scalar::F32; }),
                  "a struct can be trained only if it is all f32. Pass views of its fields.");
    else job.requireType(x, kFractions, "f32, f16 or bf16", UINT32_MAX);
    if (x.isReadOnly) job.check(readOnly("adamw: a parameter"));
    for (const std::span<const Operand> others : {params.first(i), job.call["others"]})
      job.require(
          std::ranges::none_of(others, [&](const Operand& it) { return x.overlaps(it.array); }),
          "two parameters share elements. List each once.");
  }
}

// Counts the step, and works out the factors that depend on the count or the rate.
void beginStep(Job& job, const Array& state) {
  const Operand rate = rateOf(job.call);
  const auto logOfBeta = [&](size_t which) {
    return std::max(std::log(betaOf(job.call, which)), -100.);
  };
  Launch launch(job, "adamwCount", 1);
  if (rate.array.buffer) launch.in("rates", rate.array);
  else launch.value("rate", kF32, rate);
  launch.out("state", state)
      .real("log1", kF32, logOfBeta(0))
      .real("log2", kF32, logOfBeta(1))
      .real("weightDecay", kF32, job.call.number("weightDecay"))
      .run(LaunchSize::threads(1));
}

// Their moments start at `first` in the state. It gives where they end.
uint32_t updateAtOnce(Job& job, std::span<const Trained> parts, const Array& state,
                      uint32_t first) {
  Launch launch(job, "adamwUpdate");
  launch.list("parts");
  uint32_t threads = 0;
  for (const auto& [values, gradients] : parts) {
    const bool isWide = values.takesVectors(kQuad) && gradients.isAligned(kQuad);
    launch.object("part")
        .out("values", values.packed(isWide ? kQuad : 1))
        .in("gradients", gradients.packed(isWide ? kQuad : 1))
        .value("begin", threads)
        .flag("isWide", isWide)
        .close();
    threads += quadsOf(values);
  }
  launch.close()
      .out("state", state)
      .value("first", first)
      .value("second", first + (state.length / 2))
      .real("share1", kF32, 1 - betaOf(job.call, 0))
      .real("share2", kF32, 1 - betaOf(job.call, 1))
      .real("epsilon", kF32, job.call.number("epsilon"))
      .run(LaunchSize::threads(threads));
  return first + threads;
}

} // namespace

void inferAdamw(Job& job) {
  checkSettings(job);
  checkParameters(job);
  double length = 1;
  for (const Operand& param : job.call["params"])
    length += 2. * quadsOf(floatsOf(job, param.array));
  job.returns({Scalar::F32, kQuad}, shapeOf(job, std::array{length}));
  if (!job.call.has("grads")) return;
  for (const Operand& param : job.call["params"]) job.inferred.push_back(param.array);
}

void planAdamw(Job& job) {
  const Call& call = job.call;
  const Array& state = call.results[0];
  if (!call.has("grads")) {
    job.clear(state);
    return;
  }
  std::vector<Trained> all;
  for (size_t i = 0; i < call["params"].size(); ++i)
    if (const Array& values = call["params"][i].array; values.length != 0)
      all.push_back(
          {floatsOf(job, values), floatsOf(job, apartFromResults(job, call["grads"][i].array))});
  beginStep(job, state);
  // Each takes two bindings, beside the state's.
  const size_t most = std::clamp((job.device().maxArrays - 1) / 2, 1U, kMaxUpdatedAtOnce);
  uint32_t first = 1;
  for (size_t i = 0; i < all.size() && !job.hasFailed(); i += most)
    first =
        updateAtOnce(job, std::span(all).subspan(i, std::min(most, all.size() - i)), state, first);
}

} // namespace gridloom
