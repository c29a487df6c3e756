#include "support/text.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace gridloom {

void Piece::appendTo(std::string& out) const {
  if (!isNumber_) {
    out += text_;
  } else if (std::isnan(number_)) {
    out += "NaN";
  } else if (std::isinf(number_)) {
    out += number_ < 0 ? "-Infinity" : "Infinity";
  } else if (number_ == std::trunc(number_) && std::abs(number_) < 0x1p63) {
    out += std::to_string(static_cast<int64_t>(number_));
  } else {
    out += shortestDecimal(static_cast<float>(number_));
  }
}

void append(std::string& out, std::initializer_list<Piece> pieces) {
  for (const Piece& piece : pieces) piece.appendTo(out);
}

std::string concat(std::initializer_list<Piece> pieces) {
  std::string out;
  append(out, pieces);
  return out;
}

std::string shortestDecimal(float value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

char32_t takeCharacter(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const int length = std::countl_one(lead);
  char32_t code = lead & (0x7fU >> length);
  for (int i = 1; i < length && !text.empty() && (text.front() & 0xc0) == 0x80; ++i) {
    code = code << 6 | (text.front() & 0x3f);
    text.remove_prefix(1);
  }
  return code;
}

void appendCharacter(std::string& out, char32_t code) {
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xff80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing; i-- > 0;) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

} // namespace gridloom
