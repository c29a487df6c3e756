#include "library/sample/sample.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/copy/copy.h"
#include "library/launch.h"
#include "library/rows/rows.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// The kernel counts them in f32.
constexpr uint32_t kMaxTokens = 1 << 24;
constexpr uint32_t kFewestSamplingThreads = 32;
constexpr const char* kSamplingRanges =
    "temperature must be a finite number from 0, topK a whole number from 1, and topP a number "
    "from 0 to 1.";

// A number, or an input of a recording.
Operand settingOf(const Call& call, const char* name) {
  return call.has(name) ? call[name][0] : Operand{.number = call.number(name)};
}

} // namespace

void inferSample(Job& job) {
  const Call& call = job.call;
  const Array& logits = call.array("logits");
  job.returns(kI32, shapeOfRows(job, logits));
  job.require(logits.shape[axisOf(job, logits)] <= kMaxTokens,
              "a row can have at most 2 ** 24 logits. Draw a part of it first.", code::kLimit);
  const std::array settings{settingOf(call, "temperature"), settingOf(call, "topK"),
                            settingOf(call, "topP")};
  const auto& [temperature, topK, topP] = settings;
  const std::array names{"temperature", "topK", "topP"};
  const std::array fits{temperature.number >= 0 && std::isfinite(temperature.number),
                        topK.number >= 1 && topK.number == std::trunc(topK.number),
                        topP.number >= 0 && topP.number <= 1};
  for (size_t i = 0; i < settings.size(); ++i)
    if (const bool isArray = !!settings[i].array.buffer; isArray || !fits[i])
      job.require(false,
                  concat({names[i], " is ", isArray ? "an array" : concat({settings[i].number}),
                          ", but ", kSamplingRanges})
                      .c_str());
}

void planSample(Job& job) {
  const Call& call = job.call;
  const Array y = job.result();
  if (y.length == 0) return;
  const Array& logits = call.array("logits");
  const Array x = inOrder(job, withAxisLast(logits, axisOf(job, logits)));
  const uint32_t length = x.shape.fromEnd(0);
  const Operand temperature = settingOf(call, "temperature");
  const Operand topK = settingOf(call, "topK");
  const Operand topP = settingOf(call, "topP");
  const bool isSorted =
      (temperature.variable != 0 || temperature.number != 0) &&
      (topK.variable != 0 || topK.number < length || topP.variable != 0 || topP.number < 1);

  const uint32_t threads =
      std::clamp(std::bit_ceil(length) / 2, kFewestSamplingThreads, job.workgroup());
  const auto chunks = static_cast<uint32_t>(ceilDivide(length, uint64_t{2} * threads));
  // As one array, they would outgrow a binding that holds the logits.
  const Array tops = job.allocate(kF32, {y.length, isSorted ? length : chunks});
  const Array weights = job.allocate(kF32, tops.shape);
  const auto launchOf = [&](const char* kernel) {
    Launch launch(job, kernel, threads);
    launch.in("x", x)
        .value("length", length)
        .value("chunks", chunks)
        .value("temperature", kF32, temperature)
        .value("topK", kF32, topK)
        .value("topP", kF32, topP)
        .flag("isSorted", isSorted);
    return launch;
  };
  launchOf("weighChunks")
      .out("tops", tops)
      .out("weights", weights)
      .flag("hasInputs", (temperature.variable | topK.variable | topP.variable) != 0)
      .trap(kSamplingRanges, code::kArgument)
      .runGroups(uint64_t{y.length} * chunks);
  launchOf("drawToken")
      .in("tops", tops)
      .in("weights", weights)
      .fills("y", y)
      .value("low", kU32, call["seed"][0])
      .value("high", kU32, call["seed"][1])
      .constant("items", std::bit_ceil(static_cast<uint32_t>(ceilDivide(chunks, threads))))
      .trap("a row of logits has NaN or Infinity, or nothing but -Infinity. Check what computes "
            "and masks them.",
            code::kArgument)
      .runGroups(y.length);
}

} // namespace gridloom
