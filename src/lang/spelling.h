// What a name that does not exist may have been meant for.
#pragma once

#include <string>
#include <string_view>

namespace gridloom {

// A sentence with the cure. `names` are the members of `owner`, each between blanks.
std::string suggestionFor(std::string_view owner, std::string_view key, std::string_view names);

} // namespace gridloom
