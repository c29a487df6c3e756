// Prints function bodies for any C-like target. What differs between targets is in a Dialect.
#pragma once

#include <string>
#include <vector>

#include "targets/names.h"
#include "targets/program.h"

namespace gridloom {

// What the code around a body has named.
struct Surroundings {
  std::vector<std::string> memories = {}; // Those that are empty, the body declares.
  std::vector<std::string> helpers = {};
  std::vector<std::string> arguments = {};
  std::vector<std::pair<uint32_t, std::string>> launchWords = {};
  // For a thread's array that is declared outside the body, the statement that zeroes it.
  std::vector<std::pair<uint32_t, std::string>> resets = {};
};

// Makes the launch words the program's fields of `launch`.
void nameWords(const Kernel& kernel, Program& program, const Dialect& dialect,
               Surroundings& around);

// The function must be legalised and structured. Local names come from `names`. The closing brace
// is printed too.
Result<void> printBody(std::string& out, const Function& function, const Dialect& dialect,
                       Surroundings surroundings, Names& names, std::vector<LineOrigin>* origins);

Result<void> printHelpers(std::string& out, const Module& module, const Dialect& dialect,
                          const std::vector<std::string>& names);

} // namespace gridloom
