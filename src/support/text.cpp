#include "support/text.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace gridloom {

namespace {

std::string spell(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  if (number == std::trunc(number) && std::abs(number) < 0x1p63)
    return std::to_string(static_cast<int64_t>(number));
  return shortestDecimal(static_cast<float>(number));
}

} // namespace

void Piece::appendTo(std::string& out) const {
  const auto* text = static_cast<const char*>(data_);
  switch (size_) {
  case kNumber: out += spell(*static_cast<const double*>(data_)); break;
  case kString: out += *static_cast<const std::string*>(data_); break;
  case kTerminated: out += text; break;
  default: out.append(text, size_);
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
  std::string text(digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  if (const size_t exponent = text.find("e-0"); exponent != std::string::npos)
    text.erase(exponent + 2, 1);
  return text;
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
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xff80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing; i-- > 0;) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

} // namespace gridloom
