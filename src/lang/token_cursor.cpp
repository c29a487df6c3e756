#include "lang/token_cursor.h"

#include <functional>

#include "lang/unsupported.h"

namespace gridloom {

bool TokenCursor::isInSource(std::string_view text) const {
  return !std::less{}(text.data(), source_.data()) &&
         !std::less{}(source_.data() + source_.size(), text.data());
}

bool TokenCursor::accept(std::string_view text) {
  if (!is(text)) return false;
  ++next_;
  return true;
}

void TokenCursor::expect(std::string_view text) {
  if (!accept(text)) unexpected(concat({"'", text, "'"}));
}

const Token& TokenCursor::word() {
  if (peek().kind != Token::Kind::Word) unexpected("a name");
  return take();
}

void TokenCursor::separator(std::string_view closer) {
  if (!is(closer)) expect(",");
}

void TokenCursor::fail(const Token& token, std::initializer_list<Piece> message,
                       std::string_view kind) {
  stop(failure(kind, message, placeOf(token)));
}

void TokenCursor::refuse(std::string_view construct, const Token& token) {
  stop(unsupported(construct, placeOf(token)));
}

void TokenCursor::unexpected(std::string_view wanted) {
  const Token& token = peek();
  if (isUnsupported(token.text)) refuse(token.text);
  else if (token.text == "code" && next_ != 0 && tokens_[next_ - 1].text == "native")
    fail(token, {"A built-in or bound function has no source. Wrap it, as in x => Math.sin(x)."});
  else if (atEnd()) fail(token, {"The text ends too early. Add ", wanted, "."});
  else fail(token, {"'", token.text, "' cannot stand here. Write ", wanted, "."});
}

void TokenCursor::stop(Failure error) {
  if (!error_) error_ = std::move(error);
  next_ = tokens_.size() - 1;
}

Span TokenCursor::placeOf(const Token& token) const {
  const Token* written = &token;
  while (!isInSource(written->text)) ++written; // End is in the source.
  return written->text.data();
}

} // namespace gridloom
