#include "graph/shadows.h"

#include "library/map/map.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

bool isSameView(const Array& a, const Array& b) { return a.type == b.type && a.hasElementsOf(b); }

// Whether the gradient's buffer is all that the view's shadow would be. That of w.transpose() is.
bool liesLike(const Array& gradient, Array view) {
  if (!view.coversBuffer() || gradient.buffer->kind != Buffer::Kind::Temporary) return false;
  view.buffer = gradient.buffer;
  return gradient.coversBuffer() && isSameView(view, gradient);
}

// Floats along a last axis as elements of that type and shape. It undoes Tracer::floatsOf.
Array elementsOf(Tracer& tracer, Array floats, const Array& like) {
  if (!tracer.hasFailed() && !reinterpreted(floats, like.type))
    floats = tracer.record("contiguous", {{"x", floats}});
  if (tracer.hasFailed()) return {};
  return tracer.reshape(tracer.take(reinterpreted(floats, like.type)), like.shape);
}

} // namespace

Array Shadows::widened(Array view) {
  if (gradientTypeOf(view.type) == view.type) return view;
  std::shared_ptr<Buffer>& doubled = doubled_[view.buffer.get()];
  if (!doubled) {
    doubled = placeholder(Buffer::Kind::Temporary, 2 * view.buffer->capacity);
    doubled->usedBytes = 2 * view.buffer->usedBytes;
    doubled->isExposed = view.buffer->isExposed;
  }
  view.buffer = doubled;
  view.type = gradientTypeOf(view.type);
  view.unit *= 2;
  return view;
}

void Shadows::expect(const Array& given) {
  const Array view = widened(given);
  uint64_t& bytes = entries_[view.buffer.get()].bytes;
  bytes = std::max({bytes, view.bytes(), view.buffer->usedBytes});
}

bool Shadows::has(const Array& view) const {
  const Entry& entry = entries_.at(view.buffer.get());
  return view.length != 0 && (entry.shadow || entry.gradient.buffer);
}

Array Shadows::inShadow(Tracer& tracer, Entry& entry, Array view) {
  if (!entry.shadow) {
    const Array gradient = std::exchange(entry.gradient, {});
    const Shape words{static_cast<uint32_t>(entry.bytes / 4)};
    const bool isFilled = gradient.buffer && entry.view.coversBuffer();
    entry.shadow = (isFilled ? tracer.allocate(kU32, words) : tracer.zeros(kU32, words)).buffer;
    entry.view.buffer = entry.shadow;
    if (gradient.buffer) tracer.record("contiguous", {{"x", gradient}, {"out", entry.view}});
  }
  view.buffer = entry.shadow;
  return view;
}

void Shadows::add(Tracer& tracer, Array view, Array gradient) {
  if (tracer.hasFailed() || !gradient.buffer || view.length == 0 || gradient.length == 0) return;
  view = tracer.floatsOf(widened(view));
  gradient = tracer.floatsOf(gradient);
  if (gradient.length == view.length) {
    gradient = tracer.reshape(gradient, view.shape);
  } else {
    const Shape shape = broadcastShape(tracer, view.shape, gradient.shape);
    view = tracer.take(broadcastTo(view, shape));
    gradient = tracer.take(broadcastTo(gradient, shape));
  }
  if (tracer.hasFailed()) return;

  Shape repeated;
  for (uint32_t axis = 0; view.isView && axis < view.shape.rank(); ++axis)
    if (view.strides[axis] == 0 && view.shape[axis] > 1) {
      repeated.push(axis);
      view = tracer.take(sliced(view, 0, 1, axis));
    }
  view.isReadOnly = false;
  if (repeated.rank() != 0)
    gradient = tracer.record(
        "sum", {{"x", tracer.convert(gradient, view.type)}, {"axis", repeated}, {"keepDims", 1}});

  Entry& entry = entries_.at(view.buffer.get());
  if (!has(view)) {
    entry.view = view;
    entry.gradient = tracer.convert(gradient, view.type);
  } else if (!entry.shadow && isSameView(view, entry.view)) {
    gradient = tracer.reshape(gradient, entry.view.shape);
    entry.gradient = tracer.map("plus", {{entry.gradient}, {gradient}}, view.type);
  } else {
    const Array sum = inShadow(tracer, entry, view);
    tracer.map("plus", {{sum}, {gradient}}, view.type, sum);
  }
}

Array Shadows::take(Tracer& tracer, Array view) {
  view = widened(view);
  if (!has(view) || !hasFloats(view.type)) return {};
  Entry& entry = entries_.at(view.buffer.get());
  const Array floats = tracer.floatsOf(view);
  if (tracer.hasFailed()) return {};
  if (!entry.shadow && isSameView(floats, entry.view))
    return elementsOf(tracer, tracer.reshape(std::exchange(entry.gradient, {}), floats.shape),
                      view);
  if (!entry.shadow && view.coversBuffer() && liesLike(entry.gradient, entry.view))
    entry.shadow = std::exchange(entry.gradient, {}).buffer;
  Array own = inShadow(tracer, entry, view);
  if (view.coversBuffer()) {
    entry.shadow = nullptr;
    return own;
  }
  const Array gradient = tracer.record("contiguous", {{"x", own}});
  const Array zero = tracer.zeros(view.type, {});
  if (!tracer.hasFailed())
    tracer.record("contiguous", {{"x", tracer.take(broadcastTo(zero, view.shape))}, {"out", own}});
  return gradient;
}

} // namespace gridloom
