#pragma once

#include <memory>
#include <span>
#include <string>

#include "runtime/buffer.h"

namespace gridloom {

class Shape {
public:
  Shape() = default;
  Shape(std::initializer_list<uint32_t> sizes) {
    for (const uint32_t size : sizes) push(size);
  }
  // Checks sizes that come from the user.
  static Result<Shape> from(std::span<const double> sizes);

  bool operator==(const Shape&) const = default;
  uint32_t rank() const { return rank_; }
  uint32_t operator[](size_t axis) const { return sizes_[axis]; }
  uint32_t& operator[](size_t axis) { return sizes_[axis]; }
  // Counted from the last axis. Those that are missing have the size 1.
  uint32_t fromEnd(uint32_t axis) const { return axis < rank_ ? sizes_[rank_ - 1 - axis] : 1; }
  // With another size for the last axis.
  Shape endingIn(uint32_t size) const;
  std::span<const uint32_t> sizes() const { return {sizes_.data(), rank_}; }
  void push(uint32_t size) { sizes_[rank_++] = size; }
  void truncate(uint32_t rank) {
    while (rank_ > rank) sizes_[--rank_] = 0;
  }
  // A double, since the product of any sizes has to fit.
  double count() const;
  std::string text() const;

private:
  std::array<uint32_t, kMaxRank> sizes_{};
  uint32_t rank_ = 0;
};

// Joins each axis with the next where one stride would do for both, in each list of strides. Axes
// of size 1 are left out.
void mergeAxes(Shape& sizes, std::span<Shape> strides);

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
  // If not, it is all that the buffer holds, in row-major order. The rest count in elements.
  bool isView = false;
  uint32_t offset = 0;
  Shape strides = {};

  // From the start of the buffer to the end of the word with its last element.
  uint64_t bytes() const;
  Walk walk() const;
  // Whether it starts a buffer that can be copied from and read 16 bytes at a time, and is in a
  // row.
  bool isPlain() const;
  // Whether each index is the same bytes of the same buffer in both.
  bool hasElementsOf(const Array& other) const;
  // Whether they share a byte. Views that interleave do not.
  bool overlaps(const Array& other) const;
  Array asView() const;
  // The same scalars in vectors of `lanes`, without those left over at the end.
  Array packed(uint32_t lanes) const;
  // The elements of its buffer, from the start up to its own last.
  Array storage() const;
  // To a shape that it fits, as in NumPy.
  Array broadcast(const Shape& other) const;
  // What this view of a whole array would be if it had been taken of `other`, which has that
  // array's shape.
  Result<Array> takenOf(const Array& other) const;
  Result<Array> reshaped(const Shape& other) const;
  // With no axes, they are reversed.
  Result<Array> transposed(std::span<const double> axes) const;
  // Along the first axis, with bounds as JavaScript's `slice` takes them.
  Result<Array> sliced(double begin, double end) const;
};

} // namespace gridloom
