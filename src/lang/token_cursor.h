// Steps through tokens, and words the errors for those that do not fit. After the first error every
// token reads as End, so that a recursive descent unwinds.
#pragma once

#include <algorithm>
#include <optional>

#include "lang/lexer.h"

namespace gridloom {

class TokenCursor {
public:
  TokenCursor(std::string_view source, std::vector<Token> tokens)
      : source_(source), tokens_(std::move(tokens)) {}

  std::string_view source() const { return source_; }
  // Tokens that were rewritten have text of their own.
  bool isInSource(std::string_view text) const;
  size_t tokenCount() const { return tokens_.size(); }

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  // For a bracket that is so far ahead, how far ahead the token after its partner is.
  size_t pastPartner(size_t ahead = 0) const { return peek(ahead).partner + 1 - next_; }
  bool isAny(std::string_view texts) const {
    return texts.contains(concat({" ", peek().text, " "}));
  }
  bool atEnd() const { return peek().kind == Token::Kind::End; }
  bool is(std::string_view text) const {
    const std::string_view next = peek().text;
    return next.size() == text.size() && next[0] == text[0] && next == text;
  }

  void skip(size_t count) { next_ += count; }
  const Token& take() { return atEnd() ? peek() : tokens_[next_++]; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  const Token& word();
  // Whether another item follows in a list that `closer` ends.
  bool more(std::string_view closer) { return !accept(closer) && !atEnd(); }
  void separator(std::string_view closer);

  void fail(const Token& token, std::initializer_list<Piece> message,
            std::string_view kind = code::kCompile);
  // See lang/unsupported.h.
  void refuse(std::string_view construct) { refuse(construct, peek()); }
  void refuse(std::string_view construct, const Token& token);
  void unexpected(std::string_view wanted);
  const std::optional<Failure>& error() const { return error_; }

private:
  void stop(Failure error);
  Span placeOf(const Token& token) const;

  std::string_view source_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  std::optional<Failure> error_;
};

} // namespace gridloom
