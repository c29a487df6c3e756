#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace gridloom {

struct Token {
  // A Template is one stretch of text, from its ` or } to its ${ or `. A Pattern is a regular
  // expression.
  enum class Kind : uint8_t { End, Word, Number, BigInt, String, Template, Pattern, Symbol };

  Kind kind = Kind::End;
  bool startsLine = false;
  uint32_t partner = 0; // For an opening bracket, the index of the token that closes it.
  std::string_view text = {};
  double number = 0; // For a BigInt, its 64 bits.
};

// Spells out the \u escapes that bundlers write for letters beyond ASCII, so that a name in the
// text matches the same name in the signature.
std::string withoutEscapes(std::string_view source);

// The value of what stands between the quotes of a string or a template. A surrogate that has no
// partner is encoded like any other character.
Result<std::string> stringValue(std::string_view written);

// Splits JavaScript into tokens, the last of which is End. Brackets are checked to pair up.
Result<std::vector<Token>> tokenize(std::string_view source);

} // namespace gridloom
