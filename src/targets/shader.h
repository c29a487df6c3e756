// All that it takes to launch a compiled kernel. None of it is the compiler's IR.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "passes/cost.h"
#include "passes/reach.h"

namespace gridloom {

struct ArrayBinding {
  uint32_t memory;
  uint16_t parameter;
  bool isWritten;
};

struct Shader {
  std::string code = {};
  std::string name = {};
  std::string entryPoint = {};
  Extent workgroup = {1, 1, 1};
  // In binding order. The launch words follow them as one uniform buffer.
  std::vector<ArrayBinding> arrays = {};
  std::vector<LaunchWord> words = {};
  std::vector<Precondition> preconditions = {};
  Reach reach = {}; // It has to hold too.
  Cost cost = {};
  // What each trap means, if it has any. The buffer for them is then its last array.
  std::shared_ptr<const std::vector<Error>> traps = nullptr;
  std::vector<std::string> messages = {}; // Of console.log.
  uint32_t sharedBytes = 0;
  uint32_t vectorWidth = 1; // How many threads' work each real one does.
  // If not 0, so many workgroups do the work of all, and no more need be dispatched.
  uint32_t maxGroups = 0;
  bool isRaw = false; // The user wrote the code.
};

} // namespace gridloom
