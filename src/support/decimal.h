#pragma once

#include <string>

namespace gridloom {

// As JavaScript's String(number): the fewest digits that read back as the same double.
std::string numberToString(double number);

} // namespace gridloom
