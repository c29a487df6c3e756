#include "library/make/make.h"

#include <algorithm>
#include <cmath>

#include "library/launch.h"

namespace gridloom {
namespace {

struct Ramp {
  explicit Ramp(const Call& call) : first(call.number("start")), step(call.number("step")) {
    if (call.has("count")) {
      count = call.number("count");
      last = count > 1 ? call.number("stop") : first;
      step = count > 1 ? (last - first) / (count - 1) : 0;
      return;
    }
    // As in Python, a lone bound is the end.
    const double stop = call.has("stop") ? call.number("stop") : std::exchange(first, 0);
    count = std::max(std::ceil((stop - first) / step), 0.);
    last = first + (std::max(count - 1, 0.) * step);
    isWhole = first == std::trunc(first) && step == std::trunc(step);
    looksWhole = isWhole && stop == std::trunc(stop);
  }

  double first;
  double step;
  double last = 0;
  double count = 0;
  bool isWhole = false;
  bool looksWhole = false;
};

bool isScalar(Type type) { return !type.isStruct() && !type.isVector(); }

} // namespace

void inferFull(Job& job) { job.returns(job.call.type(), shapeOf(job)); }

void planFull(Job& job) {
  const Array y = job.result();
  Launch(job, "fill").namedAfterJob().out("y", y).value("value", y.type, job.call["value"]).run();
}

void inferRamp(Job& job) {
  const Ramp ramp(job.call);
  const Type type = job.typeAskedFor(ramp.looksWhole ? kI32 : kF32);
  job.require(job.call.number("step") != 0, "step cannot be 0.");
  job.require(!job.call.has("count") || (ramp.count >= 0 && std::fmod(ramp.count, 1) == 0),
              "count must be a whole number from 0 up.");
  job.require(std::isfinite(ramp.last) && std::isfinite(ramp.step) && !std::isnan(ramp.count),
              "start, stop and step must be finite numbers.");
  job.require(ramp.count <= kMaxLength, "that is too many elements for one array. Split it.",
              code::kLimit);
  if (!job.require(isScalar(type) && type != kBool, "type must be that of one number.")) return;
  const auto [least, most] = std::minmax(ramp.first, ramp.last);
  if (holdsFractions(type.scalar))
    job.require(type == kF64 ||
                    std::isfinite(decode(type.scalar, encode(type.scalar, std::max(-least, most)))),
                "the type cannot hold its ends. Pass a wider one.");
  else if (job.require(ramp.isWhole,
                       "integers need arange, with a whole start and step. Pass a float type."))
    job.require(
        ramp.count == 0 || (least >= std::max(lowest(type.scalar), -0x1p53) &&
                            most <= std::min(highest(type.scalar), 0x1p53)),
        concat({"its ends do not fit ", nameOf(type),
                ". Pass a wider type, such as { type: i64 }, which takes them up to 2 ** 53."})
            .c_str());
  if (!job.hasFailed()) job.returns(type, {static_cast<uint32_t>(ramp.count)});
}

// Steps are taken in 64-bit integers, so that each element is rounded only once.
void planRamp(Job& job) {
  const Ramp ramp(job.call);
  const Array y = job.result();
  if (y.length == 0) return;
  const double step = y.length > 1 ? ramp.step : 0;
  Launch launch(job, holdsFractions(y.type.scalar) ? "floatRamp" : "wholeRamp");
  int exponent = 0;
  if (holdsFractions(y.type.scalar)) {
    const Type type = y.type.loaded();
    std::frexp(std::max({std::abs(ramp.first), std::abs(ramp.last), 0x1p-150}), &exponent);
    exponent -= 61;
    launch.real("first", type, ramp.first)
        .real("last", type, ramp.last)
        .flag("isDouble", type == kF64);
    if (type == kF64) launch.real("step", type, step);
    else launch.value("exponent", kI32, exponent);
  }
  if (y.type != kF64)
    launch.whole("start", static_cast<int64_t>(std::ldexp(ramp.first, -exponent)))
        .whole("step", static_cast<int64_t>(std::ldexp(step, -exponent)));
  launch.out("y", y).flag("isLong", y.type.isLong()).run();
}

void inferEye(Job& job) {
  const Type type = job.typeAskedFor(kF32);
  job.require(isScalar(type), "type must be that of one number.");
  job.returns(type, shapeOf(job, std::array{job.call.number("n"), job.call.number("n")}));
}

void planEye(Job& job) {
  const Array y = job.result();
  Launch(job, "eye")
      .out("y", y)
      .value("pitch", y.shape[0] + 1)
      .flag("isLong", y.type.isLong())
      .run();
}

} // namespace gridloom
