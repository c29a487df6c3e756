// Kernels that the user wrote in WGSL. Only their interface is ours.
#include <algorithm>
#include <bit>

#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

// WGSL's alignment for the type, or 0 if it would lay the type out differently.
uint32_t alignmentInWgsl(Type type, bool isField) {
  if (!type.isStruct())
    return type.lanes == 3 && !isField ? 0 : std::min(std::bit_ceil(type.bytes()), 16U);
  uint32_t widest = 4;
  for (const Field& field : structOf(type).fields) {
    const uint32_t alignment = alignmentInWgsl(field.type, true);
    if (alignment == 0 || field.offset % alignment != 0) return 0;
    widest = std::max(widest, alignment);
  }
  return type.bytes() % widest == 0 ? widest : 0;
}

} // namespace

Result<Program> describeWgsl(const Kernel& kernel) {
  Program program{{.code = kernel.wgsl,
                   .workgroup = kernel.workgroup,
                   .cost = Cost(kernel.wgsl),
                   .isRaw = true}};
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const auto index = static_cast<uint16_t>(i);
    const Parameter& parameter = kernel.parameters[i];
    const Type type = parameter.type;
    const auto refuse = [&](const char* problem) {
      return failure(code::kArgument, {"'", parameter.name, problem});
    };
    if (parameter.isArray()) {
      if (alignmentInWgsl(type, false) == 0)
        return refuse("' has a vector of 3 lanes, which WGSL would place elsewhere. Use 4 lanes, "
                      "or follow it with a scalar.");
      program.arrays.push_back({0, index, parameter.role == Parameter::Role::Output});
      continue;
    }
    if (parameter.role == Parameter::Role::Constant ||
        !contains(kWords | kSingles | kBools, type) || type.lanes > kMaxLanes)
      return refuse(
          "' cannot be passed to WGSL. Pass arrays, bools, and numbers or vectors of 32 bits.");
    while (program.words.size() % std::bit_ceil(type.lanes) != 0)
      program.words.push_back(LaunchWord{LaunchWord::Kind::Elements});
    for (uint8_t lane = 0; lane < type.lanes; ++lane)
      program.words.push_back(LaunchWord{LaunchWord::Kind::Scalar, lane, index});
  }
  return program;
}

} // namespace gridloom
