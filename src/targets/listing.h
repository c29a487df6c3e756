// The compiler without a device, as `gridloom/tools` and the command line offer it.
#pragma once

#include "targets/compile.h"

namespace gridloom {

// 'ir', 'wgsl', 'msl', 'cuda' or 'hip'.
Result<const Target*> findTarget(std::string_view name);

// Those of the target's features that are wanted.
struct WantedFeatures {
  bool subgroups = true;
  bool halves = true;
  bool packedDot = true;
  bool matrices = true;

  Features of(const Target& target) const;
};

struct Request {
  std::string target = "wgsl";
  std::string after = {}; // One of kPasses, whose IR is then the code.
  uint32_t axes = 1;      // Of the launch.
  WantedFeatures features = {};
  // If not 0, the host promises that every count, size and whole launch value is from 1 to this.
  uint32_t upTo = 0;
};

// Whether its target and its pass exist.
Result<void> checkRequest(const Request& request);

// The backward kernel for all its arrays of floats, which the kernel has to outlive.
Result<Kernel> backwardKernelFor(const Kernel& kernel, uint32_t axes);

// The program for a launch on arrays of any length.
Result<Program> compile(const Kernel& kernel, const Request& request);

// All that a host needs but the code, as `Compiled` in web/tools.ts describes it.
std::string describeInJson(const Kernel& kernel, const Program& program, bool withCode);

} // namespace gridloom
