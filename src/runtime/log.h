// What a launch's console.log calls leave in memory: the number of lines, the number of words that
// follow, and then for each line its message, its thread and its numbers.
#pragma once

#include <span>

#include "runtime/array.h"

namespace gridloom {

struct Log {
  Array words;
  std::shared_ptr<const Shader> shader;

  // In the order of the threads, and for each thread in its own.
  std::vector<std::string> lines(std::span<const uint32_t> contents) const;
};

} // namespace gridloom
