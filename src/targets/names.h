#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace gridloom {

// Hands out distinct identifiers that stay as close to the user's as the target allows.
class Names {
public:
  using IsReserved = bool (*)(std::string_view);

  explicit Names(IsReserved isReserved) : isReserved_(isReserved) {}

  std::string claim(std::string_view wanted);

private:
  IsReserved isReserved_;
  std::unordered_map<std::string, uint32_t> lastSuffix_;
};

} // namespace gridloom
