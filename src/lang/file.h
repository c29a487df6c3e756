// Kernels in the text of a JavaScript module, which is read and never run.
//
// A kernel is a call of `kernel` at the top of the file. It may use what the file declares or
// imports, and Gridloom's types. All else in those files is passed over, and so must not be able to
// change what it uses.
#pragma once

#include <optional>

#include "lang/kernel.h"
#include "support/function_ref.h"

namespace gridloom {

struct FileSystem {
  std::string path = {}; // Of the kernel's file. Relative imports count from there.
  // Without it, no import is followed. A failure's message is the system's reason.
  std::optional<FunctionRef<Result<std::string>(const std::string& path)>> read = {};
};

// The name may be empty if the file has one kernel. Lines count in the whole file, and the message
// of an error in an imported one ends as Kernel::explain has it, with "That is at path:line."
Result<Kernel> readKernelFile(std::string_view text, std::string_view name,
                              const FileSystem& system = {});

} // namespace gridloom
