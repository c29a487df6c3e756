// Plain exports for the library. `aim` names the caller's arrays for the results of the next call,
// and afterwards `takeResult` gives the new ones. An array that is left out has the handle 0.
#include <emscripten/emscripten.h>

#include "library/attention/attention.h"
#include "library/conv/conv.h"
#include "library/copy/copy.h"
#include "library/fft/fft.h"
#include "library/histogram/histogram.h"
#include "library/matmul/matmul.h"
#include "library/pixels/pixels.h"
#include "library/random/random.h"
#include "library/rows/rows.h"
#include "library/scan/scan.h"
#include "library/sort/sort.h"
#include "session.h"

namespace gridloom {
namespace {

class Request : public Job {
public:
  explicit Request(const char* name) : Job(*session().library, name) {
    for (size_t i = 0; i < outs.size(); ++i)
      if (session().outs[i] != 0) outs[i] = &session().arrays[session().outs[i]];
    wanted = session().wanted;
    captured = std::exchange(session().captured, {});
  }

  const Array* optional(uint32_t handle) {
    return handle != 0 ? inputs.emplace_back(&session().arrays[handle]) : nullptr;
  }
  const Array& array(uint32_t handle) { return *optional(handle); }

  // Each operand in `numbers` is a handle, then a number.
  Elementwise elementwise(uint32_t callback, uint32_t count) {
    Elementwise function;
    if (callback != 0) function.callback = session().callbacks[callback];
    for (size_t i = 0; i < count; ++i) {
      const Array* operand = optional(static_cast<uint32_t>(session().numbers[2 * i]));
      function.operands.push_back(
          {operand != nullptr ? *operand : Array{}, session().numbers[(2 * i) + 1]});
    }
    return function;
  }

  // The number of results.
  uint32_t end() {
    if (!session().accept(finish())) return 0;
    for (size_t i = 0; i < results.size(); ++i)
      if (outs[i] != nullptr) results[i] = {};
    session().results = std::move(results);
    return session().results.size();
  }
};

// The first `count` of `numbers`, or with -1 all axes.
Axes givenAxes(int32_t count, bool areKept) {
  if (count < 0) return {{}, areKept};
  return {std::span(session().numbers).first(count), areKept};
}

// The first value is in `numbers`, from `at` on.
Fold givenFold(uint32_t callback, int32_t at) {
  if (callback == 0) return {};
  return {session().callbacks[callback].get(), Argument(&session().numbers[std::max(at, 0)])};
}

std::optional<double> ifGiven(bool isGiven, double number) {
  return isGiven ? std::optional(number) : std::nullopt;
}

} // namespace

extern "C" {

// Takes over a kernel whose body is the function.
EMSCRIPTEN_KEEPALIVE uint32_t makeCallback(uint32_t kernel) {
  return session().callbacks.add(
      std::make_shared<Callback>(std::move(session().kernels.take(kernel)->kernel)));
}
EMSCRIPTEN_KEEPALIVE void releaseCallback(uint32_t callback) { session().callbacks.take(callback); }

EMSCRIPTEN_KEEPALIVE void aim(uint32_t first, uint32_t second, uint32_t type) {
  session().outs = {first, second};
  session().wanted = type != 0 ? typeFromCode(type) : kVoid;
  session().captured.clear();
}
// The next of what the function's `fn` lists hold: an array, or with 0 a number.
EMSCRIPTEN_KEEPALIVE void capture(uint32_t array, double number) {
  session().captured.push_back({array != 0 ? session().arrays[array] : Array{}, number});
}
EMSCRIPTEN_KEEPALIVE uint32_t resultType(uint32_t index) {
  return codeOf(session().results[index].type);
}
EMSCRIPTEN_KEEPALIVE uint32_t takeResult(uint32_t index) {
  return publish(std::move(session().results[index]));
}

EMSCRIPTEN_KEEPALIVE uint32_t callContiguous(uint32_t x) {
  Request job("contiguous");
  job.results.push_back(contiguous(job, job.array(x)));
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callFromImage(uint32_t height, uint32_t width) {
  Request job("gpu.fromImage");
  fromImage(job, {height, width});
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callMap(uint32_t f, uint32_t operands) {
  Request job("map");
  map(job, job.elementwise(f, operands));
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callReduction(uint8_t reduction, uint32_t x, int32_t axes,
                                            bool keepsAxes) {
  static constexpr std::array kNames{"sum", "prod", "mean", "min", "max", "argmin", "argmax"};
  Request job(kNames[reduction]);
  reduce(job, Reduction{reduction}, job.array(x), givenAxes(axes, keepsAxes));
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callReduce(uint32_t x, uint32_t f, int32_t axes, bool keepsAxes) {
  Request job("reduce");
  reduce(job, job.array(x), givenFold(f, axes), givenAxes(axes, keepsAxes));
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callScan(uint32_t x, uint32_t f, bool hasAxis, double axis,
                                       bool isExclusive) {
  Request job(f != 0 ? "scan" : "cumsum");
  scan(job, job.array(x), givenFold(f, 0), ifGiven(hasAxis, axis), isExclusive);
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callFilter(uint32_t x, uint32_t f, bool isPadded) {
  Request job("filter");
  filter(job, job.array(x), *session().callbacks[f], isPadded);
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callHistogram(uint32_t x, double bins, bool hasRange, double low,
                                            double high) {
  Request job("histogram");
  histogram(job, job.array(x), bins,
            hasRange ? std::optional(std::array{low, high}) : std::nullopt);
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callSort(uint32_t x, bool isDescending, bool givesIndices) {
  Request job(givesIndices ? "argsort" : "sort");
  (givesIndices ? argsort : sort)(job, job.array(x), isDescending);
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callSortPairs(uint32_t keys, uint32_t values, bool isDescending) {
  Request job("sortPairs");
  sortPairs(job, job.array(keys), job.array(values), isDescending);
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callTopk(uint32_t x, double k, bool isSmallest) {
  Request job("topk");
  topk(job, job.array(x), k, isSmallest);
  return job.end();
}

// With `scales`, b has the values of quantised weights.
EMSCRIPTEN_KEEPALIVE uint32_t callMatmul(uint32_t a, uint32_t b, uint32_t scales, double bits,
                                         double block, double k, uint32_t f, uint32_t operands) {
  Request job("matmul");
  const Array& left = job.array(a);
  const Array& right = job.array(b);
  if (scales == 0) {
    matmul(job, left, right, job.elementwise(f, operands));
  } else {
    const Quantized weights{right, job.array(scales), bits, block, k};
    matmul(job, left, weights, job.elementwise(f, operands));
  }
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callQuantize(uint32_t w, double bits, double block) {
  Request job("quantize");
  quantize(job, job.array(w), bits, block);
  return job.end();
}

// The pairs of stride, padding and dilation are in `numbers`.
EMSCRIPTEN_KEEPALIVE uint32_t callConv2d(uint32_t x, uint32_t w, uint32_t bias, double groups) {
  Request job("conv2d");
  const auto pair = [](size_t i) {
    return std::array{session().numbers[2 * i], session().numbers[(2 * i) + 1]};
  };
  conv2d(job, job.array(x), job.array(w), {pair(0), pair(1), pair(2), groups, job.optional(bias)});
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callAttention(uint32_t q, uint32_t k, uint32_t v, bool isCausal,
                                            bool hasOffset, double offset, uint32_t offsets,
                                            bool hasScale, double scale) {
  Request job("attention");
  attention(
      job, job.array(q), job.array(k), job.array(v),
      {isCausal, ifGiven(hasOffset, offset), job.optional(offsets), ifGiven(hasScale, scale)});
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callSoftmax(uint32_t x) {
  Request job("softmax");
  softmax(job, job.array(x));
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callLayerNorm(uint32_t x, uint32_t weight, uint32_t bias,
                                            double epsilon) {
  Request job("layerNorm");
  layerNorm(job, job.array(x), job.optional(weight), job.optional(bias), epsilon);
  return job.end();
}

EMSCRIPTEN_KEEPALIVE uint32_t callFft(uint32_t re, uint32_t im, bool isInverse) {
  Request job(isInverse ? "ifft" : "fft");
  fft(job, job.array(re), job.optional(im), isInverse);
  return job.end();
}

// The shape is in `numbers`.
EMSCRIPTEN_KEEPALIVE uint32_t callRandom(uint8_t distribution, uint32_t type, uint32_t rank,
                                         bool hasSeed, double seedLow, double seedHigh, double a,
                                         double b) {
  static constexpr std::array kNames{"uniform", "normal", "bernoulli"};
  Request job(kNames[distribution]);
  const Result<Shape> shape =
      Shape::from(std::span(session().numbers).first(std::min(rank, kMaxRank + 1)));
  if (!session().accept(shape)) return 0;
  random(job, Distribution{distribution}, typeFromCode(type), *shape,
         {{seedLow, seedHigh}, hasSeed}, a, b);
  return job.end();
}

} // extern "C"

} // namespace gridloom
