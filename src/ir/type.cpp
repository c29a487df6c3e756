#include "ir/type.h"

#include <array>
#include <bit>
#include <cmath>

#include "ir/layout.h"
#include "ir/minifloat.h"
#include "support/text.h"

namespace gridloom {
namespace {

struct ScalarInfo {
  const char* name;
  uint8_t bytes;
  Scalar widened;
  double lowest = 0;
  double highest = 0; // 0 for floats.
};

const ScalarInfo& infoOf(Scalar scalar) {
  using enum Scalar;
  static constexpr auto kScalars = std::to_array<ScalarInfo>({
      {"void", 0, Void},
      {"bool", 1, Bool, 0, 1},
      {"i32", 4, I32, -0x1p31, 0x1p31 - 1},
      {"u32", 4, U32, 0, 0x1p32 - 1},
      {"f32", 4, F32},
      {"f16", 2, F16},
      {"i64", 8, I64, -0x1p63, 0x1p63}, // No double is one less.
      {"u64", 8, U64, 0, 0x1p64},
      {"f64", 8, F64},
      {"i8", 1, I32, -128, 127},
      {"u8", 1, I32, 0, 255},
      {"i16", 2, I32, -32768, 32767},
      {"u16", 2, I32, 0, 65535},
      {"bf16", 2, F32},
      {"number", 8, Number},
  });
  return kScalars[std::to_underlying(scalar)];
}

} // namespace

Type Type::widened() const { return with(infoOf(scalar).widened); }

uint32_t Type::bytes() const {
  return isStruct() ? structOf(*this).bytes : uint32_t{infoOf(scalar).bytes} * lanes;
}

MatrixType MatrixType::of(Type type) {
  const uint32_t code = type.lanes;
  return {static_cast<Role>(code & 3), (code & 4) != 0 ? Scalar::F16 : Scalar::F32,
          8U << (code >> 3 & 3), 8U << (code >> 5)};
}

Type MatrixType::type() const {
  return {Scalar::Matrix,
          static_cast<uint8_t>(std::to_underlying(role) | (scalar == Scalar::F16 ? 4 : 0) |
                               rows / 16 << 3 | columns / 16 << 5)};
}

MatrixShape productShape(Scalar operands, Scalar result, uint32_t m, uint32_t n, uint32_t k) {
  using enum MatrixType::Role;
  return {MatrixType{Left, operands, m, k}.type(), MatrixType{Right, operands, k, n}.type(),
          MatrixType{Result, result, m, n}.type()};
}

std::string nameOf(Type type) {
  if (isMat(type)) {
    const std::vector<Field>& rows = structOf(type).fields;
    return concat(
        {"mat(", nameOf(rows[0].type.lane()), ", ", rows.size(), ", ", rows[0].type.lanes, ")"});
  }
  if (type.isStruct()) {
    std::string text = "struct({";
    for (const Field& field : structOf(type).fields)
      append(text, {text.ends_with('{') ? " " : ", ", field.name, ": ", nameOf(field.type)});
    return text + " })";
  }
  if (type.isMatrix()) {
    static constexpr std::array kRoles{"left", "right", "result"};
    const auto [role, scalar, rows, columns] = MatrixType::of(type);
    return concat({kRoles[std::to_underlying(role)], "Matrix(", infoOf(scalar).name, ", ", rows,
                   ", ", columns, ")"});
  }
  const char* scalar = infoOf(type.scalar).name;
  return type.isVector() ? concat({"vec(", scalar, ", ", type.lanes, ")"}) : scalar;
}

double decode(Scalar scalar, uint32_t bits) {
  switch (scalar) {
  case Scalar::F32: return std::bit_cast<float>(bits);
  case Scalar::F16: return kHalfFormat.unpack(bits);
  case Scalar::BF16: return std::bit_cast<float>(bits << 16);
  case Scalar::I32: return static_cast<int32_t>(bits);
  case Scalar::I16: return static_cast<int16_t>(bits);
  case Scalar::I8: return static_cast<int8_t>(bits);
  default: return bits;
  }
}

uint32_t encode(Scalar scalar, double value) {
  if (scalar == Scalar::F32)
    return std::isnan(value) ? 0x7fc00000 : std::bit_cast<uint32_t>(static_cast<float>(value));
  if (scalar == Scalar::F16) return kHalfFormat.pack(value);
  if (scalar == Scalar::BF16) return kBrainFormat.pack(value);
  if (scalar == Scalar::Bool) return value != 0 && !std::isnan(value) ? 1 : 0;
  if (!std::isfinite(value)) return 0;
  if (std::abs(value) >= 0x1p63) value = std::fmod(value, 0x1p32);
  const auto bits = static_cast<uint32_t>(static_cast<int64_t>(value));
  return scalar < Scalar::I8 ? bits : bits % (1U << 8 * infoOf(scalar).bytes);
}

bool holdsFractions(Scalar scalar) { return infoOf(scalar).highest == 0; }
double lowest(Scalar integer) { return infoOf(integer).lowest; }
double highest(Scalar integer) { return infoOf(integer).highest; }

} // namespace gridloom
