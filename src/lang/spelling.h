// What a name that does not exist may have been meant for.
#pragma once

#include <string>
#include <string_view>

namespace gridloom {

// What to write for a name that another language has, or else nothing.
std::string_view translationOf(std::string_view key);
// The one of `names`, each between blanks, that is spelt almost like it, or else nothing.
std::string_view nearestTo(std::string_view key, std::string_view names);
// A sentence with the cure. `names` are the members of `owner`, each between blanks.
std::string suggestionFor(std::string_view owner, std::string_view key, std::string_view names);

} // namespace gridloom
