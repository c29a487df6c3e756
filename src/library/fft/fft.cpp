#include "library/fft/fft.h"

#include <algorithm>
#include <bit>

#include "library/blocks/teams.h"
#include "library/copy/copy.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// A thread holds this many points, as a power of two.
constexpr uint32_t kPointBits = 4;
// Within either of these, summing by the definition beats the five launches of a chirp.
constexpr uint32_t kShortLength = 64;
constexpr double kFewTerms = 1 << 25;

struct Signal {
  Array re;
  Array im;

  // The inverse transform is the forward one with the two parts swapped, before and after.
  Signal swapped(bool isSwapped = true) const { return isSwapped ? Signal{im, re} : *this; }
};

Signal allocateSignal(Job& job, const Shape& shape) {
  return {job.allocate(kF32, shape), job.allocate(kF32, shape)};
}

// The first launch scales what it reads, so that no sum overflows on the way to a result that fits.
Launch& pass(Launch& launch, const Signal& x, const Signal& y, double scale) {
  return launch.in("re", x.re)
      .in("im", x.im)
      .out("outRe", y.re)
      .out("outIm", y.im)
      .value("scale", kF32, scale);
}

// Of rows whose length is a power of two. A workgroup does a short one alone. A long one takes
// passes of equal radix, small enough that 16 neighbouring transforms share a workgroup.
void transform(Job& job, const Signal& source, const Signal& y, Lines lines, double scale) {
  Signal x = source;
  const auto bits = static_cast<uint32_t>(std::countr_zero(lines.length));
  const auto groupBits = static_cast<uint32_t>(std::countr_zero(job.workgroup()));
  uint32_t doneBits = 0;
  for (uint64_t passes = bits <= groupBits + kPointBits ? 1 : ceilDivide(bits, groupBits);
       passes > 0; --passes) {
    const auto radixBits = static_cast<uint32_t>(ceilDivide(bits - doneBits, passes));
    const uint32_t points = 1U << std::min(radixBits, kPointBits);
    Signal next = passes == 1 ? y : allocateSignal(job, {lines.outer, lines.length});
    Teams teams({lines.outer, 1U << radixBits, lines.length >> radixBits}, points, job.workgroup(),
                false);
    Launch launch(job, "fft");
    teams.run(pass(launch, x, next, doneBits == 0 ? scale : 1)
                  .value("done", 1U << doneBits)
                  .constant("points", points)
                  .constant("firstRadix", radixBits == 0 ? 1 : 2U << (radixBits - 1) % kPointBits));
    x = std::move(next);
    doneBits += radixBits;
  }
}

// Each is a kernel of its own. It gives 0 if none divides the length.
uint32_t radixOf(uint32_t length) {
  for (const uint32_t radix : {16, 15, 10, 7, 6, 5, 4, 3, 2})
    if (length % radix == 0) return radix;
  return 0;
}

bool isSmooth(uint32_t length) {
  for (uint32_t radix = 1; radix != 0; radix = radixOf(length)) length /= radix;
  return length == 1;
}

void transformByFactors(Job& job, const Signal& source, const Signal& y, Lines lines,
                        double scale) {
  Signal x = source;
  for (uint32_t done = 1; done < lines.length;) {
    const uint32_t radix = radixOf(lines.length / done);
    const bool isLast = done * radix == lines.length;
    const uint32_t transforms = y.re.length / radix;
    Signal next = isLast ? y : allocateSignal(job, y.re.shape);
    Launch launch(job, "mixedFft");
    pass(launch, x, next, done == 1 ? scale : 1)
        .value("length", lines.length)
        .value("done", done)
        .constant("radix", radix)
        .run(LaunchSize::threads(transforms));
    x = std::move(next);
    done *= radix;
  }
}

void transformPlainly(Job& job, const Signal& x, const Signal& y, Lines lines, double scale) {
  Launch launch(job, "plainFft");
  pass(launch, x, y, scale)
      .value("length", lines.length)
      .runGroups(ceilDivide(y.re.length, job.workgroup()));
}

// Bluestein's algorithm: a transform of any length is a convolution with a chirp. The chirp is
// transformed as one more row.
void transformByChirp(Job& job, const Signal& x, const Signal& y, Lines lines, double scale) {
  if (!job.require(lines.length < kMaxLength / 2,
                   "the rows are too long. Pad them to a power of two.", code::kLimit))
    return;
  const uint32_t padded = std::bit_ceil((2 * lines.length) - 1);
  const auto step = [&](const char* kernel, const Signal& from, const Signal& to, uint32_t rows,
                        uint32_t length, double factor = 1) {
    Launch launch(job, kernel);
    pass(launch, from, to, factor)
        .values("sizes", {lines.outer, lines.length, padded})
        .run(LaunchSize::threads(1. * rows * length));
  };
  const Signal a = allocateSignal(job, {lines.outer + 1, padded});
  const Signal b = allocateSignal(job, a.re.shape);
  step("chirpIn", x, a, lines.outer + 1, padded, scale);
  transform(job, a, b, {lines.outer + 1, padded}, 1);
  step("chirpProduct", b, a, lines.outer, padded, 1. / padded);
  transform(job, a.swapped(), b.swapped(), {lines.outer, padded}, 1);
  step("chirpOut", b, y, lines.outer, lines.length);
}

} // namespace

void inferFft(Job& job) {
  const Array& re = job.call.array("re");
  const Array* im = job.call.optional("im");
  job.requireType(re, kSingles, "f32");
  job.require(im == nullptr || (im->type == kF32 && im->shape == re.shape),
              "the two parts differ. Give them one type and shape.");
  job.require(re.shape.rank() != 0, "it needs an axis. Reshape the array.");
  job.returns(kF32, re.shape);
  job.returns(kF32, re.shape);
}

void planFft(Job& job) {
  const Array& re = job.call.array("re");
  const Array* im = job.call.optional("im");
  const bool isInverse = Direction{job.call.operation->variant} == Direction::Inverse;
  const Signal y{job.result(0), job.result(1)};
  if (job.hasFailed() || re.length == 0) return;

  const Signal x{plain(job, re),
                 im != nullptr ? plain(job, *im) : job.take(job.stream.zeros(kF32, re.shape))};
  const Lines lines = Lines::rows(re.shape);
  const bool isShort = lines.length <= job.workgroup() &&
                       (lines.length <= kShortLength || 1. * re.length * lines.length <= kFewTerms);
  auto method = transformByChirp;
  if (std::has_single_bit(lines.length)) method = transform;
  else if (isShort) method = transformPlainly;
  else if (isSmooth(lines.length)) method = transformByFactors;
  method(job, x.swapped(isInverse), y.swapped(isInverse), lines, isInverse ? 1. / lines.length : 1);
}

} // namespace gridloom
