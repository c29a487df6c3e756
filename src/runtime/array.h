#pragma once

#include <memory>

#include "runtime/buffer.h"
#include "runtime/shape.h"

namespace gridloom {

// Strides are kept in a Shape, so one that goes backwards has wrapped.
constexpr int32_t signedStride(uint32_t stride) { return static_cast<int32_t>(stride); }

// The axes of an array, where neighbours that lie in a row count as one.
struct Walk {
  Shape sizes;
  Shape strides;

  bool operator==(const Walk&) const = default;
  // 0 if all the elements are in a row.
  uint32_t rank() const { return sizes.rank(); }
};

// Typed elements of a buffer. Copies share the buffer.
struct Array {
  std::shared_ptr<Buffer> buffer;
  Type type;
  Shape shape;
  uint32_t length = 0;
  // If not, it is all that the buffer holds, in row-major order.
  bool isView = false;
  uint32_t offset = 0;
  Shape strides = {};
  // The bytes that those two count in, if not whole elements: a field of 12 may come every 16.
  uint8_t unit = 0;
  bool isReadOnly = false; // It is a broadcast, or a view of one.

  // From its lowest byte to just after its highest.
  struct Reach {
    uint64_t begin;
    uint64_t end;
  };

  uint32_t step() const { return unit != 0 ? unit : type.bytes(); }
  uint64_t byteOffset() const { return uint64_t{offset} * step(); }
  int64_t byteStride(uint32_t axis) const { return int64_t{signedStride(strides[axis])} * step(); }
  Reach reach() const;
  // From the start of the buffer to the end of the word with its highest element.
  uint64_t bytes() const;
  Walk walk() const;
  // Whether it starts a buffer that can be copied from and read 16 bytes at a time, and is in a
  // row.
  bool isPlain() const;
  // Whether it has all the bytes that its buffer was made for, in any order.
  bool coversBuffer() const {
    return !isView || (!isReadOnly && length != 0 && !buffer->isExposed &&
                       uint64_t{length} * type.bytes() == buffer->usedBytes);
  }
  // Whether each index is the same bytes of the same buffer in both.
  bool hasElementsOf(const Array& other) const;
  // Whether they share a byte. Views that interleave do not.
  bool overlaps(const Array& other) const;
  Array asView() const;
  // Whether its elements can be moved so many at a time, from the first on. Elements in a row may
  // end in part of such a vector.
  bool isAligned(uint32_t lanes) const;
  // Whether those vectors can be stored too, which must then hold nothing of another array.
  bool takesVectors(uint32_t lanes) const {
    return isAligned(lanes) && (!isView || length % lanes == 0);
  }
  // Its scalars as such vectors.
  Array packed(uint32_t lanes) const;
  // To a shape that it fits, as in NumPy.
  Array broadcast(const Shape& other) const;
};

} // namespace gridloom
