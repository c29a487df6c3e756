// Building strings without std::format or streams, which would double the size of the wasm.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

namespace gridloom {

// One argument of `concat`: text, or a number that is spelled only when it is appended.
class Piece {
public:
  Piece(std::string_view text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  Piece(const char* text) : text_(text) {}
  template <class T>
    requires std::integral<T> || std::floating_point<T>
  Piece(T number) : number_(static_cast<double>(number)), isNumber_(true) {}

  void appendTo(std::string& out) const;

private:
  std::string_view text_;
  double number_ = 0;
  bool isNumber_ = false;
};

void append(std::string& out, std::initializer_list<Piece> pieces);
std::string concat(std::initializer_list<Piece> pieces);

// The shortest decimal that reads back as `value`.
std::string shortestDecimal(float value);

// Removes one UTF-8 character from the front of `text`, which must not be empty.
char32_t takeCharacter(std::string_view& text);

// Appends a character beyond ASCII, in UTF-8.
void appendCharacter(std::string& out, char32_t code);

} // namespace gridloom
