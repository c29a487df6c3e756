// Building strings without std::format or streams, which would double the size of the wasm.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace gridloom {

// One argument of `concat`: text, or a number that is spelled only when it is appended. It only
// points at its argument, which keeps the code for the many messages small.
class Piece {
public:
  [[gnu::always_inline]] Piece(std::string_view text) : data_(text.data()), size_(text.size()) {}
  [[gnu::always_inline]] Piece(const std::string& text) : data_(&text), size_(kString) {}
  [[gnu::always_inline]] Piece(const char* text) : data_(text), size_(kTerminated) {}
  // The default is a temporary that lasts as long as the call which the piece is for.
  template <class T>
    requires std::is_arithmetic_v<T>
  [[gnu::always_inline]] Piece(T number, double&& kept = 0)
      : data_(&(kept = static_cast<double>(number))), size_(kNumber) {}

  void appendTo(std::string& out) const;

private:
  enum Special : size_t { kNumber = SIZE_MAX - 2, kString, kTerminated };

  const void* data_;
  size_t size_;
};

void append(std::string& out, std::initializer_list<Piece> pieces);
std::string concat(std::initializer_list<Piece> pieces);

// The shortest decimal that reads back as `value`.
std::string shortestDecimal(float value);

// Removes one UTF-8 character from the front of `text`, which must not be empty.
char32_t takeCharacter(std::string_view& text);

// Appends a character in UTF-8.
void appendCharacter(std::string& out, char32_t code);

} // namespace gridloom
