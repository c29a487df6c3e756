#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/function.h"
#include "support/error.h"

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
  Shape endingIn(uint32_t size) const { return with(rank_ - 1, size); }
  Shape with(uint32_t axis, uint32_t size) const;
  // Whether an array of this shape can be repeated to fill the other, as in NumPy.
  bool broadcastsTo(const Shape& other) const;
  // The axis as counted from 0, where `given` may count back from -1.
  std::optional<uint32_t> axisAt(double given) const;
  // Those of an array of this shape whose elements are in a row.
  Shape rowMajorStrides() const;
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

} // namespace gridloom
