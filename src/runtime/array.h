#pragma once

#include <memory>
#include <span>
#include <string>

#include "runtime/pool.h"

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
  std::span<const uint32_t> sizes() const { return {sizes_.data(), rank_}; }
  void push(uint32_t size) { sizes_[rank_++] = size; }
  // A double, since the product of any sizes has to fit.
  double count() const;
  std::string text() const;

private:
  std::array<uint32_t, kMaxRank> sizes_{};
  uint32_t rank_ = 0;
};

// A typed, row-major view of a whole buffer. Copies share the buffer.
struct Array {
  std::shared_ptr<Buffer> buffer;
  Type type;
  Shape shape;
  uint32_t length = 0;

  uint64_t bytes() const { return uint64_t{length} * type.bytes(); }
  // The same scalars in vectors of `lanes`, without those left over at the end.
  Array packed(uint8_t lanes) const {
    return {buffer, {type.scalar, lanes}, {length / lanes}, length / lanes};
  }
  Result<Array> reshaped(const Shape& other) const;
};

} // namespace gridloom
