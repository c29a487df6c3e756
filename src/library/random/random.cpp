#include "library/random/random.h"

#include <algorithm>
#include <cmath>

#include "library/launch.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// No normal value lies further from the mean than so many standard deviations.
constexpr double kMostDeviations = 6.8;

double largestOf(Type type) {
  if (type == kF16) return 0x1.ffcp15;
  return type.scalar == Scalar::BF16 ? 0x1.fep127 : 0x1.fffffep127;
}

bool isFraction(Type type) { return contains(kFractions, type) && !type.isVector(); }

// Says what the result is, and gives its type.
Type returnsRandom(Job& job, Type usual) {
  const Type type = job.typeAskedFor(usual);
  job.returns(type, shapeOf(job));
  return type;
}

// `function` turns random words into values, with its parameters `a` and `b`.
void draw(Job& job, const char* function, double a, double b = 0) {
  const Array y = job.result();
  const std::span<const Operand> seed = job.call["seed"];
  const bool isWide = y.takesVectors(4);
  Launch(job, "random")
      .fills("y", y.packed(isWide ? 4 : 1))
      .flag("isWide", isWide)
      .value("low", kU32, seed[0])
      .value("high", kU32, seed[1])
      .value("a", kF32, a)
      .value("b", kF32, b)
      .function("draw", function)
      .type("type", y.type)
      .run(LaunchSize::threads(static_cast<double>(ceilDivide(y.length, 4))));
}

} // namespace

void inferUniform(Job& job) {
  const Type type = returnsRandom(job, kF32);
  const double low = job.call.number("low");
  const double high = job.call.number("high");
  job.require(
      isFraction(type) || (type == kU32 && low == 0 && high == 1),
      "it gives f32, f16 or bf16, or with no range all the bits of u32. Scale those with map().");
  job.require(low <= high && high - low <= largestOf(kF32),
              "low must not pass high, and high - low must fit f32.");
  job.require(std::max(-low, high) <= largestOf(type),
              "low and high must fit the type. Narrow the range, or use a wider type.");
}

void planUniform(Job& job) {
  draw(job, job.call.results[0].type == kU32 ? "drawWords" : "drawUniform", job.call.number("low"),
       job.call.number("high"));
}

void inferNormal(Job& job) {
  const Type type = returnsRandom(job, kF32);
  const double deviation = job.call.number("std");
  job.require(isFraction(type), "it gives f32, f16 or bf16. Convert those with map().");
  job.require(deviation >= 0 && std::abs(job.call.number("mean")) + (kMostDeviations * deviation) <=
                                    largestOf(type),
              "std must be 0 or more, and mean ± 6.8 std must fit the type.");
}

void planNormal(Job& job) {
  draw(job, "drawNormal", job.call.number("mean"), job.call.number("std"));
}

void inferBernoulli(Job& job) {
  const Type type = returnsRandom(job, kBool);
  job.require(contains(kAny & ~kLongs, type) && !type.isVector(),
              "it gives booleans, floats, or integers of up to 32 bits.");
  job.require(job.call.number("p") >= 0 && job.call.number("p") <= 1, "p must be from 0 to 1.");
}

void planBernoulli(Job& job) { draw(job, "drawBernoulli", job.call.number("p")); }

} // namespace gridloom
