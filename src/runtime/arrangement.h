// Launches whose arrays cannot simply have a binding each. WebGPU lets no buffer be bound twice if
// either is writable, and has only a few bindings.
//
// - Writable arrays in one buffer share a binding, and see each other's writes.
// - An input in a buffer that is written shares that binding too if it overlaps nothing that is
//   written, or if each thread reads its own element before it writes. Otherwise it is copied.
// - While there are too many bindings, the smallest are copied into one buffer, and back if
//   written.
#pragma once

#include <span>
#include <vector>

#include "runtime/launch.h"

namespace gridloom {

struct Arrangement {
  std::vector<Array> arrays; // By parameter, where they now are.
  std::vector<Argument> arguments;
  std::vector<Sharing> sharings;
  std::vector<Command> before;
  std::vector<Command> after;
};

bool needsArranging(const Analysis& analysis, std::span<const Argument> arguments,
                    const DeviceInfo& info);

// It takes buffers from the sink, and leaves the commands to the caller.
Result<Arrangement> arrange(const Kernel& kernel, const Analysis& analysis,
                            std::span<const Argument> arguments, const DeviceInfo& info,
                            const CommandSink& sink);

} // namespace gridloom
