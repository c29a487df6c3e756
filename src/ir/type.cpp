#include "ir/type.h"

#include <array>
#include <bit>
#include <cmath>

#include "support/text.h"

namespace gridloom {

std::string nameOf(Type type) {
  static constexpr std::array kNames{"void", "bool", "i32", "u32", "f32"};
  const char* scalar = kNames[std::to_underlying(type.scalar)];
  return type.isVector() ? concat({"vec(", scalar, ", ", type.lanes, ")"}) : scalar;
}

double decode(Scalar scalar, uint32_t bits) {
  if (scalar == Scalar::F32) return std::bit_cast<float>(bits);
  if (scalar == Scalar::I32) return static_cast<int32_t>(bits);
  return bits;
}

uint32_t encode(Scalar scalar, double value) {
  if (scalar == Scalar::F32)
    return std::isnan(value) ? 0x7fc00000 : std::bit_cast<uint32_t>(static_cast<float>(value));
  if (scalar == Scalar::Bool) return value != 0 && !std::isnan(value) ? 1 : 0;
  if (!std::isfinite(value)) return 0;
  if (std::abs(value) >= 0x1p63) value = std::fmod(value, 0x1p32);
  return static_cast<uint32_t>(static_cast<int64_t>(value));
}

double lowest(Scalar integer) { return integer == Scalar::I32 ? -0x1p31 : 0; }

double highest(Scalar integer) {
  if (integer == Scalar::Bool) return 1;
  return (integer == Scalar::I32 ? 0x1p31 : 0x1p32) - 1;
}

} // namespace gridloom
