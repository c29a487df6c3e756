#include "library/fft/fft.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "library/blocks/teams.h"
#include "library/copy/copy.h"
#include "support/integers.h"

namespace gridloom {
namespace {

// The points that a thread transforms in its registers.
constexpr uint32_t kMaxRadix = 16;
// Where lines lie side by side, a workgroup takes at least so many, to read whole sectors of
// memory. While they all fit the cache, fewer passes matter more.
constexpr uint32_t kLinesAcross = 16;
constexpr uint32_t kCachedLinesAcross = 4;
constexpr double kCachedPoints = 1 << 21;
// Within either of these, summing by the definition beats the five launches of a chirp.
constexpr uint32_t kShortLength = 64;
constexpr double kFewTerms = 1 << 25;
// And within this, it takes no longer than any other kernel, and spares compiling one.
constexpr double kVeryFewTerms = 1 << 19;

// Lines of `given` points. Without `im` they are real.
struct Signal {
  Array re;
  Array im;
  uint32_t given;
  bool isHalf = false; // The points after the middle are the conjugates of those before it.
  // The inverse transform is the forward one with conjugates before and after.
  bool isConjugated = false;
  double scale =
      1; // It is applied on reading, so that no sum overflows on the way to a result that fits.

  Signal conjugated() const { return {re, im, given, isHalf, !isConjugated, scale}; }
};

Signal allocateSignal(Job& job, Lines lines) {
  const Shape shape{lines.outer, lines.length, lines.inner};
  return {job.allocate(kF32, shape), job.allocate(kF32, shape), lines.length};
}

// For `pointAt` and `putPoint` in fft.js.
Launch& pass(Launch& launch, const Signal& x, const Signal& y, Lines lines) {
  for (const auto& [name, signal] : {std::pair{"x", &x}, std::pair{"y", &y}}) {
    launch.object(name);
    for (const auto& [part, array] : {std::pair{"re", &signal->re}, std::pair{"im", &signal->im}}) {
      if (!array->buffer) continue;
      if (signal == &x) launch.in(part, *array);
      else launch.out(part, *array);
    }
    launch.value("given", signal->given)
        .value("scale", {Scalar::F32, 2},
               std::array<double, kMaxLanes>{signal->scale,
                                             signal->isConjugated ? -signal->scale : signal->scale})
        .flag("isScaled", signal->scale != 1)
        .flag("isHalf", signal->isHalf)
        .close();
  }
  return launch.value("length", lines.length).factor("inner", lines.inner);
}

// The fewest factors of at most `most`, as equal as they can be, with the odd ones first. There
// are none if it has a larger prime factor than a thread can take.
Shape factorsOf(uint32_t length, uint32_t most) {
  for (uint32_t count = 1; count <= kMaxRank; ++count) {
    std::array<uint32_t, kMaxRank> all{1, 1, 1, 1, 1, 1, 1, 1};
    const std::span factors(all.data(), count);
    uint32_t rest = length;
    for (const uint32_t prime : {13, 11, 7, 5, 3, 2})
      for (; rest % prime == 0; rest /= prime) *std::ranges::min_element(factors) *= prime;
    if (rest != 1) break;
    if (std::ranges::max(factors) > most) continue;
    Shape ordered;
    for (const uint32_t parity : {1, 0})
      for (size_t i = count; i-- > 0;)
        if (factors[i] % 2 == parity) ordered.push(factors[i]);
    return ordered;
  }
  return {};
}

// A workgroup transforms short lines alone. Long ones take several passes.
void transformByFactors(Job& job, const Signal& source, const Signal& y, Lines lines) {
  const uint32_t room = kMaxRadix * job.workgroup();
  const double points = 1. * lines.outer * lines.length * lines.inner;
  const bool areRows = lines.inner == 1 && lines.length <= room;
  const Shape radices = factorsOf(
      lines.length,
      areRows ? room : room / (points <= kCachedPoints ? kCachedLinesAcross : kLinesAcross));
  Signal x = source;
  uint32_t done = 1;
  for (const uint32_t radix : radices.sizes()) {
    const uint32_t workgroup = areRows && radix <= room / 2 ? job.workgroup() / 2 : job.workgroup();
    const uint32_t held = kMaxRadix * workgroup / radix;
    const uint32_t perGroup = areRows ? held : std::bit_floor(held);
    const auto count = static_cast<uint32_t>(points / radix);
    Signal next = done * radix == lines.length ? y : allocateSignal(job, lines);
    Launch launch(job, "fft", workgroup);
    pass(launch, x, next, lines)
        .value("count", count)
        .factor("stride", lines.length / radix)
        .factor("done", done)
        .constants("radices", factorsOf(radix, kMaxRadix))
        .constant("lines", perGroup)
        .flag("readsAcross", !areRows)
        .flag("writesAcross", lines.inner > 1 || done > 1)
        .runGroups(ceilDivide(count, perGroup));
    x = std::move(next);
    done *= radix;
  }
}

void transformPlainly(Job& job, const Signal& x, const Signal& y, Lines lines) {
  Launch launch(job, "plainFft");
  pass(launch, x, y, lines).runGroups(ceilDivide(y.re.length, job.workgroup()));
}

// Bluestein's algorithm: a transform of any length is a convolution with a chirp. The chirp is
// transformed as one more row.
void transformByChirp(Job& job, const Signal& x, const Signal& y, Lines lines) {
  if (!job.require(lines.length < kMaxLength / 2, "the axis is too long. Pad it to a power of two.",
                   code::kLimit))
    return;
  const uint32_t padded = std::bit_ceil((2 * lines.length) - 1);
  const uint32_t rows = lines.outer * lines.inner;
  const auto step = [&](const char* kernel, const Signal& from, const Signal& to, double threads) {
    Launch launch(job, kernel);
    pass(launch, from, to, lines).values("sizes", {rows, padded}).run(LaunchSize::threads(threads));
  };
  const Signal a = allocateSignal(job, {rows + 1, padded});
  const Signal b = allocateSignal(job, {rows + 1, padded});
  step("chirpIn", x, a, (rows + 1.) * padded);
  transformByFactors(job, a, b, {rows + 1, padded});
  step("chirpProduct", b, a, 1. * rows * padded);
  transformByFactors(job, a.conjugated(), b.conjugated(), {rows, padded});
  step("chirpOut", b, y, y.re.length);
}

void transform(Job& job, const Signal& x, const Signal& y, Lines lines) {
  const double terms = 1. * y.re.length * lines.length;
  const bool isSmooth = factorsOf(lines.length, kMaxLength).rank() != 0;
  const bool isPlain = isSmooth ? terms <= kVeryFewTerms && !std::has_single_bit(lines.length)
                                : lines.length <= kShortLength || terms <= kFewTerms;
  if (isPlain && lines.length <= job.workgroup()) transformPlainly(job, x, y, lines);
  else if (isSmooth) transformByFactors(job, x, y, lines);
  else transformByChirp(job, x, y, lines);
}

} // namespace

void inferFft(Job& job) {
  const Transform kind{job.call.operation->variant};
  const Array& re = job.call.array("re");
  const Array* im = job.call.optional("im");
  job.requireType(re, kSingles, "f32");
  job.require(im == nullptr || (im->type == kF32 && im->shape == re.shape),
              "the two parts differ. Give them one type and shape.");
  const Shape axes = axesOf(job, re);
  if (!job.require(axes.rank() != 0, "the list of axes is empty. Name one.")) return;
  const uint32_t last = axes.fromEnd(0);
  double length = re.shape[last];
  if (kind == Transform::FromReal && length != 0) length = std::floor(length / 2) + 1;
  if (kind == Transform::ToReal) {
    length = job.call.has("length") ? job.call.number("length") : std::max(2 * (length - 1), 0.);
    job.require(
        (length >= 1 && length <= kMaxLength && std::fmod(length, 1) == 0 && re.shape[last] != 0) ||
            (length == 0 && re.shape[last] == 0),
        "the signal's length must be a whole number from 1 up, and the spectrum not empty. Pass { "
        "length }.");
  }
  if (job.hasFailed()) return;
  const Shape shape = re.shape.with(last, static_cast<uint32_t>(length));
  job.returns(kF32, shape);
  if (kind != Transform::ToReal) job.returns(kF32, shape);
}

void planFft(Job& job) {
  const Transform kind{job.call.operation->variant};
  const bool isInverse = kind == Transform::Inverse || kind == Transform::ToReal;
  const Array* im = job.call.optional("im");
  const Array first = job.result(0);
  const Array second = kind == Transform::ToReal ? Array{} : job.result(1);
  if (job.hasFailed() || first.length == 0) return;

  // The real axis is the last that is listed. It is the first to go forward, and the last to go
  // back.
  const Shape axes = axesOf(job, job.call.array("re"));
  Signal x{inOrder(job, job.call.array("re")), im != nullptr ? inOrder(job, *im) : Array{}, 0};
  for (uint32_t i = 0; i < axes.rank(); ++i) {
    const uint32_t axis = isInverse ? axes[i] : axes.fromEnd(i);
    const Shape shape = x.re.shape.with(axis, first.shape[axis]);
    const bool isLast = i + 1 == axes.rank();
    x.isHalf = isLast && kind == Transform::ToReal;
    const Lines lines = Lines::along(x.isHalf ? shape : x.re.shape, axis, axis + 1);
    x.given = x.re.shape[axis];
    x.isConjugated = isInverse;
    x.scale = isInverse ? 1. / lines.length : 1;
    const Signal y{isLast ? first : job.allocate(kF32, shape),
                   isLast ? second : job.allocate(kF32, shape), shape[axis],
                   shape[axis] != lines.length, isInverse};
    transform(job, x, y, lines);
    x = y;
  }
}

} // namespace gridloom
