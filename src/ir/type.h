#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

namespace gridloom {

enum class Scalar : uint8_t {
  // clang-format off
  Void, Bool, I32, U32, F32, F16, I64, U64, F64,
  I8, U8, I16, U16, BF16, // Only in arrays. Loads widen them.
  Number,                 // JavaScript's, in two words. See passes/narrow.h.
  Matrix,                 // See MatrixType.
  Struct,                 // This and all above it number the structs of ir/layout.h.
  // clang-format on
};

// The most lanes of an IR value. Wider vectors, and those of 64-bit lanes, are held in parts.
constexpr uint32_t kMaxLanes = 4;

// A set of scalar types, one bit each.
using TypeSet = uint16_t;
constexpr TypeSet setOf(Scalar scalar) {
  return scalar < Scalar::Struct ? 1U << std::to_underlying(scalar) : 0;
}

constexpr TypeSet kBools = setOf(Scalar::Bool);
constexpr TypeSet kHalves = setOf(Scalar::F16);
constexpr TypeSet kSingles = setOf(Scalar::F32);
constexpr TypeSet kFloats = kSingles | kHalves;
constexpr TypeSet kDoubles = setOf(Scalar::F64);
constexpr TypeSet kJsNumbers = setOf(Scalar::Number);
constexpr TypeSet kReals = kSingles | kDoubles | kJsNumbers; // What Math takes.
constexpr TypeSet kWords = setOf(Scalar::I32) | setOf(Scalar::U32);
constexpr TypeSet kLongs = setOf(Scalar::I64) | setOf(Scalar::U64);
constexpr TypeSet kIntegers = kWords | kLongs;
constexpr TypeSet kNumbers = kIntegers | kFloats | kReals;
constexpr TypeSet kBits = kIntegers | kBools;
constexpr TypeSet kAny = 0xffff;

struct Type {
  Scalar scalar = Scalar::Void;
  uint8_t lanes = 1;

  bool operator==(const Type&) const = default;
  bool isVector() const { return lanes > 1 && scalar < Scalar::Matrix; }
  bool isFloat() const {
    return scalar == Scalar::F32 || scalar == Scalar::F16 || scalar == Scalar::F64;
  }
  // Of 32 bits.
  bool isInteger() const { return scalar == Scalar::I32 || scalar == Scalar::U32; }
  bool isLong() const { return scalar == Scalar::I64 || scalar == Scalar::U64; }
  // Of 64 bits.
  bool isWide() const { return isLong() || scalar == Scalar::F64 || isNumber(); }
  bool isNumber() const { return scalar == Scalar::Number; }
  bool isMatrix() const { return scalar == Scalar::Matrix; }
  bool isStruct() const { return scalar >= Scalar::Struct; }
  Type lane() const { return {scalar}; }
  Type with(Scalar other) const { return {other, lanes}; }
  // What a load of this type gives in the IR.
  Type widened() const;
  // What it gives in the kernel language, where halves widen too.
  Type loaded() const { return scalar == Scalar::F16 ? with(Scalar::F32) : widened(); }
  // In an array that the host sees, where vectors are packed.
  uint32_t bytes() const;

  // As one number, which is how the facade knows it.
  uint32_t code() const { return std::to_underlying(scalar) + (256U * lanes); }
  static Type fromCode(uint32_t code) {
    return {static_cast<Scalar>(code & 255), static_cast<uint8_t>(code >> 8)};
  }
};

constexpr Type kVoid{Scalar::Void};
constexpr Type kBool{Scalar::Bool};
constexpr Type kI32{Scalar::I32};
constexpr Type kU32{Scalar::U32};
constexpr Type kF32{Scalar::F32};
constexpr Type kF16{Scalar::F16};
constexpr Type kF64{Scalar::F64};
constexpr Type kI64{Scalar::I64};
constexpr Type kNumber{Scalar::Number};
// The bits of a 64-bit number, low word first.
constexpr Type kWordPair{Scalar::U32, 2};

constexpr bool contains(TypeSet set, Type type) { return (set & setOf(type.scalar)) != 0; }

// A matrix that a subgroup holds together. It is kept in the `lanes` of a Type.
struct MatrixType {
  enum class Role : uint8_t { Left, Right, Result };

  Role role;
  Scalar scalar;    // F16 or F32.
  uint32_t rows;    // 8, 16 or 32.
  uint32_t columns; // The same.

  static MatrixType of(Type type);
  Type type() const;
};

// The left, right and result types of a product.
using MatrixShape = std::array<Type, 3>;
MatrixShape productShape(Scalar operands, Scalar result, uint32_t m, uint32_t n, uint32_t k);

// As the kernel language spells it: "f32", "vec(i32, 4)".
std::string nameOf(Type type);

// Every scalar of up to 32 bits fits a double exactly, so values cross between types through one.
double decode(Scalar scalar, uint32_t bits);
// Stores as a typed array would: floats round and integers wrap.
uint32_t encode(Scalar scalar, double value);

bool holdsFractions(Scalar scalar);
double lowest(Scalar integer);
double highest(Scalar integer);

} // namespace gridloom
