#include "library/random/random.h"

#include <algorithm>
#include <cmath>

#include "library/call.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// No normal value lies further from the mean than so many standard deviations.
constexpr double kMostDeviations = 6.8;

double largestOf(Type type) {
  if (type == kF16) return 0x1.ffcp15;
  return type.scalar == Scalar::BF16 ? 0x1.fep127 : 0x1.fffffep127;
}

} // namespace

Array random(Job& job, Distribution distribution, Type type, const Shape& shape, Seed seed,
             double a, double b) {
  const bool isFraction = contains(kFractions, type) && !type.isVector();
  const char* draw = "drawBernoulli";
  if (distribution == Distribution::Uniform) {
    job.require(
        isFraction || (type == kU32 && a == 0 && b == 1),
        "it gives f32, f16 or bf16, or with no range all the bits of u32. Scale those with map().");
    job.require(a <= b && b - a <= largestOf(kF32),
                "low must not pass high, and high - low must fit f32.");
    job.require(std::max(-a, b) <= largestOf(type),
                "low and high must fit the type. Narrow the range, or use a wider type.");
    draw = isFraction ? "drawUniform" : "drawWords";
  } else if (distribution == Distribution::Normal) {
    job.require(isFraction, "it gives f32, f16 or bf16. Convert those with map().");
    job.require(b >= 0 && std::abs(a) + (kMostDeviations * b) <= largestOf(type),
                "std must be 0 or more, and mean ± 6.8 std must fit the type.");
    draw = "drawNormal";
  } else {
    job.require(contains(kAny & ~kLongs, type) && !type.isVector(),
                "it gives booleans, floats, or integers of up to 32 bits.");
    job.require(a >= 0 && a <= 1, "p must be from 0 to 1.");
  }
  Array y = job.result(type, shape);
  // The last quad may reach into the buffer's spare room.
  const auto quads = static_cast<uint32_t>(ceilDivide(y.length, 4));
  Call call(job, "random");
  if (!seed.isGiven && job.library.runtime.isRecording()) {
    const Array replays = job.allocate(kI32, {1});
    Call(job, "countReplay", 1).out("replays", replays).launch();
    call.in("replays", replays);
  }
  call.out("y", {y.buffer, {type == kBool ? Scalar::U8 : type.scalar, 4}, {quads}, quads})
      .value("key", kWordPair, std::array{seed.words[0], seed.words[1], 0., 0.})
      .value("a", kF32, a)
      .value("b", kF32, b)
      .function("draw", draw)
      .type("type", type)
      .launch();
  return y;
}

} // namespace gridloom
