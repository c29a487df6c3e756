// A compiled kernel: its code, and all that a host needs to launch it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "lang/kernel.h"
#include "passes/cost.h"
#include "passes/ranges.h"
#include "passes/usage.h"

namespace gridloom {

struct ArrayBinding {
  uint32_t memory;
  uint16_t parameter;
  bool isWritten;
};

struct Program {
  std::string code = {};
  std::string name = {};
  std::string entryPoint = {};
  std::vector<LineOrigin> origins = {}; // In the order of the code.
  Module module = {};                   // What the code was printed from.
  // In binding order. The launch words follow them as one uniform buffer.
  std::vector<ArrayBinding> arrays = {};
  std::vector<LaunchWord> words = {};
  std::vector<Field> fields = {}; // What the code calls each word.
  std::vector<Usage> usage = {};  // By parameter.
  std::vector<Precondition> preconditions = {};
  Cost cost = {};
  // What it means if a launch raises the alarm, which is then its last array.
  std::shared_ptr<const Error> alarm = nullptr;
  uint32_t sharedBytes = 0;
  bool isCooperative = false;
  bool readsAxes = false;   // g.x, g.y or g.z.
  bool isRaw = false;       // The user wrote the code.
  uint32_t vectorWidth = 1; // How many threads' work each real one does, or could in a variant.
  std::vector<std::string> messages = {}; // Of console.log.
  // If it is to be checked. A launch may run after its kernel is gone.
  std::shared_ptr<const Kernel> origin = nullptr;

  Extent workgroup() const { return module.main.workgroup; }
};

} // namespace gridloom
