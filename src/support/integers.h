#pragma once

#include <cstdint>

namespace gridloom {

constexpr uint64_t ceilDivide(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
constexpr uint64_t roundUp(uint64_t a, uint64_t step) { return ceilDivide(a, step) * step; }

constexpr uint64_t mixHash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29);
}

} // namespace gridloom
