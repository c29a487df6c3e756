// What the library keeps between calls: the kernels that it has specialised so far.
#pragma once

#include <memory>
#include <unordered_map>

#include "tuning/tuner.h"

namespace gridloom {

// By the hash of a Launch.
using Launchables = std::unordered_map<uint64_t, std::shared_ptr<Launchable>>;

// A function of the user's, with the kernels that it is inlined in.
struct Callback {
  Kernel function; // Its body, with what that captures.
  Launchables kernels = {};
  std::unordered_map<uint64_t, Type> resultTypes = {};
};

struct Library {
  Runtime& runtime;
  Tuner& tuner;
  Launchables kernels = {};
};

// The kernel text of every folder. Its functions see each other, so their names are unique.
EmbeddedModules& libraryModules();

} // namespace gridloom
