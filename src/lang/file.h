// Kernels in the text of a JavaScript module, which is read and never run.
//
// A kernel is a call of `kernel` at the top of the file. Its arguments may use the file's `const`s
// and functions, and Gridloom's types. All else in the file is passed over, and so must not be able
// to change those.
#pragma once

#include "lang/kernel.h"

namespace gridloom {

// The name may be empty if the file has one kernel. Lines count in the whole file.
Result<Kernel> readKernelFile(std::string_view text, std::string_view name);

} // namespace gridloom
