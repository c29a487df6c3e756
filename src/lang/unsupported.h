// The JavaScript that kernels do not have, and what to write instead.
#pragma once

#include <string_view>

#include "support/error.h"

namespace gridloom {

// Whether `key` is a keyword that starts such a construct.
bool isUnsupported(std::string_view key);

// `key` is such a keyword, or one of the other keys in the table.
uint32_t rowOfUnsupported(std::string_view key);
Failure unsupported(uint32_t row, Span at);
inline Failure unsupported(std::string_view key, Span at) {
  return unsupported(rowOfUnsupported(key), at);
}

} // namespace gridloom
