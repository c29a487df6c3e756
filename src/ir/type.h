#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace gridloom {

enum class Scalar : uint8_t { Void, Bool, I32, U32, F32 }; // web/types.ts has these numbers.

constexpr uint32_t kMaxLanes = 4;

// A scalar, or a vector of 2 to 4 numbers.
struct Type {
  Scalar scalar = Scalar::Void;
  uint8_t lanes = 1;

  bool operator==(const Type&) const = default;
  bool isVector() const { return lanes > 1; }
  bool isFloat() const { return scalar == Scalar::F32; }
  bool isInteger() const { return scalar == Scalar::I32 || scalar == Scalar::U32; }
  Type lane() const { return {scalar}; }
  Type with(Scalar other) const { return {other, lanes}; }
  // In an array that the host sees, where vectors are packed.
  uint32_t bytes() const { return 4U * lanes; }
};

constexpr Type kVoid{Scalar::Void};
constexpr Type kBool{Scalar::Bool};
constexpr Type kI32{Scalar::I32};
constexpr Type kU32{Scalar::U32};
constexpr Type kF32{Scalar::F32};

// A set of scalar types, one bit each.
using TypeSet = uint8_t;
constexpr TypeSet setOf(Scalar scalar) { return 1U << std::to_underlying(scalar); }
constexpr bool contains(TypeSet set, Type type) { return (set & setOf(type.scalar)) != 0; }

constexpr TypeSet kBools = setOf(Scalar::Bool);
constexpr TypeSet kFloats = setOf(Scalar::F32);
constexpr TypeSet kIntegers = setOf(Scalar::I32) | setOf(Scalar::U32);
constexpr TypeSet kNumbers = kIntegers | kFloats;
constexpr TypeSet kBits = kIntegers | kBools;
constexpr TypeSet kAny = 0xff;

// As the kernel language spells it: "f32", "vec(i32, 4)".
std::string nameOf(Type type);

// Every scalar fits a double exactly, so values cross between types through one.
double decode(Scalar scalar, uint32_t bits);
// Stores as a typed array would: floats round and integers wrap.
uint32_t encode(Scalar scalar, double value);

double lowest(Scalar integer);
double highest(Scalar integer);

} // namespace gridloom
