// The compiler, from a kernel to a program.
#pragma once

#include <optional>

#include "lang/elaborate.h"
#include "lower/entry.h"
#include "lower/views.h"
#include "passes/narrow.h"
#include "support/function_ref.h"
#include "targets/analysis.h"

namespace gridloom {

// What a program is specialised to, besides its kernel.
struct Variant {
  Extent workgroup = {256, 1, 1};
  Grid grid = Grid::Line;
  // Each array that the kernel indexes by g.id has an element for every thread.
  bool idInBounds = false;
  bool isVectorised = false; // If the kernel can be. It needs `idInBounds`.
  bool isIndirect = false;   // Then the launch words start with all threads and groups.
  std::vector<View> views = {};
  std::vector<Sharing> sharings = {};
  std::vector<Capture> captures = {};

  bool operator==(const Variant&) const = default;
};

// What a device may lack. Everything here is emulated without it.
struct Features {
  bool subgroups = false;
  bool halves = false;
  bool packedDot = false;
  std::vector<MatrixShape> matrices = {};
  uint32_t maxSubgroupSize = 128; // With matrices, a workgroup's width is a multiple of it.
  bool isSwiftShader = false;
};

// In their order. Not every kernel or target has them all. "promote" is passes/narrow.h.
constexpr auto kPasses = std::to_array<std::string_view>(
    {"elaborate", "promote", "snap", "gradient", "predicate", "vectorise", "hoist", "simplify",
     "scalarise", "unroll", "views", "privatise", "specials", "memory", "legalise", "positions",
     "structure", "finish"});

// Is shown the IR after each pass.
using Inspector = FunctionRef<void(std::string_view pass, const Function&)>;

struct CompileOptions {
  const Target* target = &kWgsl;
  Variant variant = {};
  Features features = {};
  std::optional<Inspector> inspect = {};
  // With these the program may have preconditions, which hold for these values.
  std::optional<WordValues> values = {};
  const Analysis* analysis = nullptr; // If the variant was chosen by one.
};

// The workgroup for a launch along `axes` axes: the kernel's own, or a default that fits the
// device.
Extent workgroupFor(const Kernel& kernel, uint32_t axes, uint32_t maxThreads);

Result<Program> compile(const Kernel& kernel, const CompileOptions& options);

} // namespace gridloom
