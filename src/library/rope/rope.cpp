#include "library/rope/rope.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "library/copy/copy.h"
#include "library/launch.h"

namespace gridloom {
namespace {

// For turnsOfPair in rope.js. The lowest digit's factors also take radians to turns.
void passFactors(Launch& launch, double base, uint32_t pairs) {
  launch.list("factors");
  for (uint32_t unit = 1; unit == 1 || unit < pairs; unit *= 8) {
    launch.list("");
    for (uint32_t digit = 0; digit < 8; ++digit) {
      const double factor =
          std::pow(base, -1. * digit * unit / pairs) / (unit == 1 ? 2 * std::numbers::pi : 1);
      launch.whole("", std::bit_cast<int64_t>(factor < 1 ? static_cast<uint64_t>(factor * 0x1p64)
                                                         : UINT64_MAX));
    }
    launch.close();
  }
  launch.close();
}

} // namespace

void inferRope(Job& job) {
  const Call& call = job.call;
  const Array& x = call.array("x");
  job.requireFloats(x);
  job.require(x.shape.rank() >= 2 && x.shape.fromEnd(0) % 2 == 0,
              "it takes [..., length, depth], where the depth is even. Reshape the array.");
  const Array* offsets = call.optional("offset");
  const double offset = call.number("offset");
  job.require(
      offsets != nullptr && offsets->buffer
          ? offsets->type == kI32 && offsets->shape.rank() <= 1 &&
                (offsets->length == 1 || (x.shape.rank() > 2 && offsets->length == x.shape[0]))
          : offset == std::trunc(offset) && offset >= INT32_MIN && offset <= INT32_MAX,
      "offset must be a whole number that fits i32, or an i32 array with one for each "
      "batch.");
  job.require(call.number("base") >= 1, "base must be 1 or more.");
  if (const Array* frequencies = call.optional("frequencies")) {
    job.require(!call.has("base"), "frequencies take the place of base. Pass only one of them.");
    job.requireType(*frequencies, kFractions | setOf(Scalar::F64), "floats as frequencies");
    job.require(frequencies->shape == Shape{x.shape.fromEnd(0) / 2},
                "frequencies need one axis, half as long as the depth.");
  }
  job.returns(x.type, x.shape);
}

void planRope(Job& job) {
  const Call& call = job.call;
  const Array y = job.result();
  if (y.length == 0) return;
  const Array x = inOrder(job, call.array("x"));
  const uint32_t pairs = x.shape.fromEnd(0) / 2;
  Launch launch(job, "rope");
  const Operand offset = call.has("offset") ? call["offset"][0] : Operand{};
  if (offset.array.buffer)
    launch.in("offsets", offset.array).value("perOffset", x.length / offset.array.length);
  else launch.value("offset", kI32, offset);
  if (const Array* frequencies = call.optional("frequencies"))
    launch.in("frequencies", *frequencies);
  else passFactors(launch, call.number("base"), pairs);
  launch.in("x", x)
      .out("y", y)
      .value("length", x.shape.fromEnd(1))
      .value("pairs", pairs)
      .flag("isInterleaved", call.flag("interleaved"))
      .flag("isBackward", Turning{call.operation->variant} == Turning::Backward)
      .run(LaunchSize::threads(y.length));
}

} // namespace gridloom
