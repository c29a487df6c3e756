#include "ir/layout.h"

#include <algorithm>
#include <memory>

#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kMaxStructBytes = 4096;
constexpr uint32_t kMaxStructDepth = 32;
constexpr uint32_t kFirstStruct = 256U * std::to_underlying(Scalar::Struct);
constexpr uint32_t kMaxStructs = 50'000;

std::vector<std::unique_ptr<Struct>>& structs() {
  static std::vector<std::unique_ptr<Struct>> all;
  return all;
}

uint32_t alignmentOf(Type type) {
  if (type.isStruct()) return structOf(type).alignment;
  return type.lanes == 3 ? type.lane().bytes() : std::min(type.bytes(), 16U);
}

enum class Cut : uint8_t { Values, Lanes, Numbers };

void addParts(std::vector<Part>& parts, Type type, uint32_t offset, Cut cut) {
  if (type.isStruct()) {
    for (const Field& field : structOf(type).fields)
      addParts(parts, field.type, offset + field.offset, cut);
    return;
  }
  Type part{type.scalar, partLanes(type)};
  if (cut != Cut::Values) part = type.lane();
  if (cut == Cut::Numbers && type.isWide() && !type.isNumber()) part = kU32;
  for (uint32_t at = 0; at < type.bytes(); at += part.bytes()) parts.push_back({part, offset + at});
}

} // namespace

Result<Type> defineStruct(std::vector<Field> fields) {
  if (fields.empty()) return failure(code::kArgument, {"A struct needs at least one field."});
  Struct made{std::move(fields)};
  for (Field& field : made.fields) {
    field.offset = static_cast<uint32_t>(roundUp(made.bytes, alignmentOf(field.type)));
    made.bytes = field.offset + field.type.bytes();
    made.alignment = std::max(made.alignment, alignmentOf(field.type));
    if (field.type.isStruct()) made.depth = std::max(made.depth, structOf(field.type).depth + 1);
  }
  made.bytes = static_cast<uint32_t>(roundUp(made.bytes, made.alignment));

  uint32_t index = 0;
  while (index < structs().size() && structs()[index]->fields != made.fields) ++index;
  if (made.bytes > kMaxStructBytes || made.depth > kMaxStructDepth || index == kMaxStructs)
    return failure(code::kLimit, {"A struct takes at most ", kMaxStructBytes, " bytes and nests ",
                                  kMaxStructDepth, " deep, and there can be ", kMaxStructs,
                                  " different ones. Use separate arrays."});
  if (index == structs().size()) structs().push_back(std::make_unique<Struct>(std::move(made)));
  return Type{static_cast<Scalar>((kFirstStruct + index) / 256), static_cast<uint8_t>(index)};
}

const Struct& structOf(Type type) {
  return *structs()[(256U * std::to_underlying(type.scalar)) + type.lanes - kFirstStruct];
}

Result<Type> defineVector(Type lane, double lanes) {
  if (lane.isVector() || lane == kBool || lane.scalar >= Scalar::Matrix ||
      (lanes != 2 && lanes != 3 && lanes != 4 && lanes != 8 && lanes != 16))
    return failure(code::kArgument, {"There is no vec(", nameOf(lane), ", ", lanes,
                                     "). A vector has 2, 3, 4, 8 or 16 numbers."});
  return Type{lane.scalar, static_cast<uint8_t>(lanes)};
}

Result<Type> defineMat(Type lane, double rows, double columns) {
  const auto fits = [](double size) { return size == 2 || size == 3 || size == 4; };
  if (lane.isVector() || !contains(kWords | kSingles | kDoubles, lane) || !fits(rows) ||
      !fits(columns))
    return failure(code::kArgument,
                   {"There is no mat(", nameOf(lane), ", ", rows, ", ", columns,
                    "). A matrix has 2 to 4 rows and columns of f32, f64, i32 or u32."});
  const Field row{std::string(kRowName), {lane.scalar, static_cast<uint8_t>(columns)}};
  return defineStruct(std::vector(static_cast<size_t>(rows), row));
}

uint8_t partLanes(Type vector) {
  return vector.isWide() ? 1 : std::min<uint8_t>(vector.lanes, kMaxLanes);
}

std::vector<Part> partsOf(Type type, bool byLane) {
  std::vector<Part> parts;
  addParts(parts, type, 0, byLane ? Cut::Lanes : Cut::Values);
  return parts;
}

std::vector<Part> numbersOf(Type type) {
  std::vector<Part> numbers;
  addParts(numbers, type, 0, Cut::Numbers);
  return numbers;
}

} // namespace gridloom
