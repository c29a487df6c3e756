// Where the code of a kernel's files, if it were run, could use each of their top-level names.
#pragma once

#include "lang/file_modules.h"

namespace gridloom {

struct Use {
  const SourceFile* file;
  Outline::Stretch name; // With the namespaces before it, as in `a.b`.
  bool isInKernel;       // As in a Mention.
  bool isOfNamespace;    // The name is that of a whole namespace, which has it as a member.
};

// Leaves out declarations, imports and exports, and the functions that only kernels can call. Those
// in `compiled` count as such.
std::map<TopLevel, std::vector<Use>> findUses(const Modules& modules,
                                              const std::map<Span, Span>& compiled);

} // namespace gridloom
