// What the compiler can make. A program links only the targets that it names.
#pragma once

#include "lang/kernel.h"
#include "lower/rules.h"
#include "targets/program.h"

// NOLINTBEGIN(bugprone-dynamic-static-initializers): it cannot see that the targets are constants.
namespace gridloom {

struct Target {
  std::string_view name;
  const RuleTable& (*rules)() = nullptr; // With none, the ops stay as they are.
  Result<void> (*print)(const Kernel&, Program&) = nullptr;
  bool isOptimised = true;
  bool isChecked = false;
  TypeSet smallNumbers = 0;                      // Besides halves. See packMemory.
  Function (*finish)(const Function&) = nullptr; // A last pass, over the helpers too.
  bool unpacksMatrices = true;                   // It can load one of halves from vectors of words.
  // These are for when no device is there to ask.
  std::vector<MatrixShape> (*matrices)() = nullptr;
  uint32_t maxSubgroupSize = 128;
  // One core runs a workgroup, so its threads never contend. It sees to its own control flow.
  bool isCpu = false;
};

// IR for the checker, as close to the source as it can run.
extern const Target kChecked;
// Optimised IR, as text.
extern const Target kIr;
extern const Target kWgsl;
extern const Target kMetal;
extern const Target kCuda;
extern const Target kHip;
// Their code is a binary module. The second works on memory that threads share.
extern const Target kWasm;
extern const Target kSharedWasm;

} // namespace gridloom
// NOLINTEND(bugprone-dynamic-static-initializers)
