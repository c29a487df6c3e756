#pragma once

#include "targets/target.h"

namespace gridloom {

const RuleTable& wgslRules();

// Whether a name is a WGSL keyword, or would hide something that the generated code uses.
bool isReservedInWgsl(std::string_view name);

// Respells the branches of a kernel whose loops have too many paths for SwiftShader to compile.
// No pass may follow it, since a builder would undo that.
void limitPaths(Module& module);

// The program of a kernel that is written in WGSL.
Result<Program> describeWgsl(const Kernel& kernel);

} // namespace gridloom
