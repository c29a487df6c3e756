// A transform is linear, so its rule is its conjugate transpose.
#include "library/fft/fft.h"
#include "library/gradient/backward.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

// The half of a spectrum that a real signal of some `length` along the call's last axis has.
struct HalfSpectrum {
  HalfSpectrum(Backward& backward, const Array& signal) : backward(backward) {
    const Shape axes = axesOf(backward, signal);
    for (const uint32_t each : axes.sizes()) points *= signal.shape[each];
    axis = axes.fromEnd(0);
    length = signal.shape[axis];
    Shape shape{(length / 2) + 1};
    while (axis + shape.rank() < signal.shape.rank()) shape.push(1);
    frequencies = backward.reshape(backward.record("arange", {{"start", 1. * shape[0]}}), shape);
  }

  // Those frequencies that stand for their mirror images too are scaled by `ifPaired` as well.
  Array scaled(const Array& part, double scale, double ifPaired) const {
    return backward.map(
        "scaledFrequency",
        {{part}, {frequencies}, {{}, 1. * length}, {{}, scale}, {{}, scale * ifPaired}});
  }

  // Cut off at so many frequencies, or filled with zeros.
  Array resized(const Array& part, uint32_t size) const {
    if (backward.hasFailed()) return {};
    if (size <= part.shape[axis]) return backward.take(sliced(part, 0, size, axis));
    const Array zeros = backward.zeros(kF32, part.shape.with(axis, size - part.shape[axis]));
    const std::array parts{Operand{part}, Operand{zeros}};
    return backward.record("concat", {{"arrays", parts}, {"axis", 1. * axis}});
  }

  Backward& backward;
  uint32_t axis;
  uint32_t length;
  double points = 1; // Along all the axes.
  Array frequencies;
};

void deriveFromReal(Backward& backward) {
  const HalfSpectrum half(backward, backward.call.array("re"));
  const auto part = [&](size_t i) { return half.scaled(backward.gradient(i), half.points, 0.5); };
  backward.give("re",
                backward.recordAll(operationNamed("irfft"),
                                   {{"re", part(0)}, {"im", part(1)}, {"length", 1. * half.length}},
                                   &backward.call)[0]);
}

void deriveToReal(Backward& backward) {
  const Call& call = backward.call;
  const HalfSpectrum half(backward, call.results[0]);
  const std::vector<Array> parts =
      backward.recordAll(operationNamed("rfft"), {{"re", backward.gradient()}}, &call);
  for (size_t i = 0; const char* name : {"re", "im"})
    backward.give(name, half.resized(half.scaled(parts[i++], 1 / half.points, 2),
                                     call.array("re").shape[half.axis]));
}

// Swapping the two parts, before and after, conjugates a transform.
void deriveComplex(Backward& backward) {
  const Call& call = backward.call;
  const std::vector<Array> parts = backward.recordAll(
      *call.operation, {{"re", backward.gradient(1)}, {"im", backward.gradient(0)}}, &call);
  backward.give("re", parts[1]);
  backward.give("im", parts[0]);
}

} // namespace

void deriveFft(Backward& backward) {
  const Transform kind{backward.call.operation->variant};
  if (kind == Transform::FromReal) deriveFromReal(backward);
  else if (kind == Transform::ToReal) deriveToReal(backward);
  else deriveComplex(backward);
}

} // namespace gridloom
