// Where the numbers of an element lie in memory. Kernels and the host both ask here.
//
// Fields keep their order. A number is aligned to its size, a vector to its size up to 16 bytes,
// but one of 3 lanes only to a lane. A struct is aligned to its widest field, and at least to 4
// bytes.
#pragma once

#include <string>
#include <vector>

#include "ir/type.h"
#include "support/error.h"

namespace gridloom {

struct Field {
  std::string name;
  Type type;
  uint32_t offset = 0;

  bool operator==(const Field&) const = default;
};

struct Struct {
  std::vector<Field> fields;
  uint32_t bytes = 0;
  uint32_t alignment = 4;
  uint32_t depth = 1;
};

// Structs with the same fields are the same type.
Result<Type> defineStruct(std::vector<Field> fields);
const Struct& structOf(Type type);

Result<Type> defineVector(Type lane, double lanes);

// A small matrix is a struct whose fields are its rows, and all have this name.
constexpr std::string_view kRowName = "\x01";
Result<Type> defineMat(Type lane, double rows, double columns);
inline bool isMat(Type type) {
  return type.isStruct() && structOf(type).fields[0].name == kRowName;
}

// A piece of an element, with its offset in bytes.
struct Part {
  Type type;
  uint32_t offset;
};

// The lanes in each part of a vector.
uint8_t partLanes(Type vector);
// The pieces that are each one IR value, or with `byLane` one scalar.
std::vector<Part> partsOf(Type type, bool byLane = false);
// The pieces that each fit a double, as the host passes them. A 64-bit number is two u32.
std::vector<Part> numbersOf(Type type);

} // namespace gridloom
