// The op table. Its rows are in ops.def.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "ir/type.h"

namespace gridloom {

enum class Op : uint8_t {
#define OP(op, ...) op,
#include "ir/ops.def"
#undef OP
};

constexpr size_t kOpCount = std::to_underlying(Op::Nop) + 1;

// How an op's type follows from its operands'.
enum class Typing : uint8_t {
  Same,   // Operands and result share a type.
  Shift,  // As Same, but the count is unsigned.
  Test,   // Scalars of one type give a bool.
  Select, // A bool, then two of the result's type.
  Cast,   // Any result type with the operand's lanes.
  Given,  // Particular to the op.
};

enum class Effect : uint8_t {
  Pure,
  Read,
  Write,
  Group,    // Every thread of the workgroup takes part.
  Subgroup, // Every thread of the subgroup takes part.
  Control,
};

struct OpInfo {
  std::string_view name;
  uint8_t operands;
  Typing typing;
  TypeSet accepts;
  Effect effect;
  double (*onFloats)(double, double, double);
  int64_t (*onIntegers)(int64_t, int64_t, int64_t lo, int64_t hi);

  bool isCollective() const { return effect == Effect::Group || effect == Effect::Subgroup; }
  // The name without "Math." or "g.".
  std::string_view shortName() const { return name.substr(name.find('.') + 1); }
};

const OpInfo& infoOf(Op op);

// Whether `full` is `owner.name`.
bool isQualified(std::string_view full, std::string_view owner, std::string_view name);

// The op behind `owner.name`, such as Math.sin.
std::optional<Op> findBuiltin(std::string_view owner, std::string_view name);

} // namespace gridloom
