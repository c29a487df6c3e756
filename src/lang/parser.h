// Parses the JavaScript subset. The tree points into `source`.
#pragma once

#include <string_view>

#include "lang/ast.h"
#include "lang/lexer.h"
#include "support/error.h"

namespace gridloom {

// One function or class, in any form that Function.prototype.toString gives.
Result<Ast> parseFunction(std::string_view source);

// A file of function declarations, each with or without `export`.
Result<Ast> parseModule(std::string_view source);

// One expression from `source`, as the function `() => expression`. The last token is End.
Result<Ast> parseThunk(std::string_view source, std::vector<Token> tokens);

} // namespace gridloom
