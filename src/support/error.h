// Failures as values: only TypeScript throws.
#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "support/text.h"

namespace gridloom {

// A position in kernel text. The text outlives everything that is compiled from it.
using Span = const char*;

// The line of generated code at this offset came from that position.
struct LineOrigin {
  uint32_t offset;
  Span at;
};

// The `code` of a GridloomError.
namespace code {
constexpr std::string_view kCompile = "compile";
constexpr std::string_view kArgument = "argument";
constexpr std::string_view kLimit = "limit";
constexpr std::string_view kOutOfMemory = "out-of-memory";
constexpr std::string_view kOverflow = "overflow";
constexpr std::string_view kThrown = "thrown";
constexpr std::string_view kRace = "race";
constexpr std::string_view kInternal = "internal";
} // namespace code

struct Error {
  Error() = default;
  Error(std::string code, std::string message, Span at = nullptr)
      : code(std::move(code)), message(std::move(message)), at(at) {}
  // Every function that passes on a failure would otherwise have its own copy of these.
  [[gnu::noinline]] Error(const Error&) = default;
  [[gnu::noinline]] Error(Error&&) noexcept = default;
  [[gnu::noinline]] Error& operator=(const Error&) = default;
  [[gnu::noinline]] Error& operator=(Error&&) noexcept = default;
  [[gnu::noinline]] ~Error() = default;

  std::string code;
  std::string message; // The cause, then the cure.
  Span at = nullptr;
  uint32_t line = 0; // These three are set by `locate`.
  uint32_t column = 0;
  std::string frame;
};

template <class T> using Result = std::expected<T, Error>;
using Failure = std::unexpected<Error>;

Failure failure(std::string_view code, std::initializer_list<Piece> message, Span at = nullptr);

bool isWithin(Span at, std::string_view source);

// Fills in the line, column and code frame if the error points into `source`.
bool locate(Error& error, std::string_view source);

} // namespace gridloom
