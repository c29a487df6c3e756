// The gradient of a value with respect to what each buffer holds, at one point of a program.
//
// A buffer's *shadow* has the buffer's own layout, so that any view of it has its gradient in the
// same view of the shadow. Small floats have gradients of f32, in a shadow of twice the size. Most
// buffers only ever get gradients for one view, and need no shadow.
#pragma once

#include "library/gradient/backward.h"

namespace gridloom {

class Shadows {
public:
  // Call first, with each view that the others will be given.
  void expect(const Array& given);

  // The gradient is as for Backward::give.
  void add(Tracer& tracer, Array view, Array gradient);
  // Gives the view's gradient and leaves zeros, as befits what is about to be overwritten. It has
  // the `gradientTypeOf` the view's, or for zeros no buffer.
  Array take(Tracer& tracer, Array view);

private:
  struct Entry {
    uint64_t bytes = 0;
    // Either the shadow, or the only view that has a gradient. That may not be written.
    std::shared_ptr<Buffer> shadow = nullptr;
    Array view = {};
    Array gradient = {};
  };

  Array widened(Array view);
  // If not, the gradient is zeros.
  bool has(const Array& view) const;
  static Array inShadow(Tracer& tracer, Entry& entry, Array view);

  std::unordered_map<const Buffer*, Entry> entries_;
  // For a buffer with small floats, the one that stands for it as f32.
  std::unordered_map<const Buffer*, std::shared_ptr<Buffer>> doubled_;
};

} // namespace gridloom
