// What the library keeps between calls: the kernels that it has specialised so far.
#pragma once

#include <memory>
#include <unordered_map>

#include "runtime/tuner.h"

namespace gridloom {

// By a hash of a Call.
using Specialisations = std::unordered_map<uint64_t, Launchable>;

// A function of the user's, with the kernels that it is inlined in.
struct Callback {
  Kernel function; // Its body, with what that captures.
  Specialisations kernels = {};
  std::unordered_map<uint64_t, Type> resultTypes = {};
};

struct Library {
  Runtime& runtime;
  Tuner& tuner;
  Specialisations kernels = {};
};

// The kernel text of every folder. Its functions see each other, so their names are unique.
EmbeddedModules& libraryModules();

} // namespace gridloom
