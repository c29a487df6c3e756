#include "lang/lexer.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>

#include "lang/unsupported.h"

namespace gridloom {
namespace {

bool isDigit(char32_t c) { return c >= '0' && c <= '9'; }
bool isNewline(char32_t c) { return c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029; }

bool isSpace(char32_t c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return isNewline(c) || c == 0xa0 || c == 0xfeff || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
         c == 0x202f || c == 0x205f || c == 0x3000;
}

bool isWordPart(char32_t c) {
  if (c >= 0x80) return !isSpace(c);
  return isDigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$';
}

size_t wordLength(std::string_view text) {
  std::string_view rest = text;
  for (std::string_view next = rest; !next.empty(); rest = next) {
    if (!isWordPart(takeCharacter(next))) break;
  }
  return text.size() - rest.size();
}

size_t symbolLength(std::string_view text) {
  const char first = text[0];
  const auto at = [&](size_t i) { return i < text.size() ? text[i] : '\0'; };
  switch (first) {
  case '.': return text.starts_with("...") ? 3 : 1;
  case '=':
    if (at(1) == '>') return 2;
    [[fallthrough]];
  case '!':
    if (at(1) != '=') return 1;
    return at(2) == '=' ? 3 : 2;
  case '+':
  case '-': return at(1) == first || at(1) == '=' ? 2 : 1;
  case '/':
  case '%':
  case '^': return at(1) == '=' ? 2 : 1;
  case '?':
    if (at(1) != '?') return at(1) == '.' && !isDigit(at(2)) ? 2 : 1;
    [[fallthrough]];
  case '*':
  case '&':
  case '|':
  case '<':
  case '>': {
    size_t length = at(1) == first ? 2 : 1;
    if (text.starts_with(">>>")) length = 3;
    return at(length) == '=' ? length + 1 : length;
  }
  default: return std::string_view("()[]{};,:~").contains(first) ? 1 : 0;
  }
}

// Removes an escape such as \x41, \u0041 or \u{41} from the front of `text`, if one is there.
std::optional<char32_t> takeHexEscape(std::string_view& text) {
  const bool isBraced = text.starts_with("\\u{");
  if (!text.starts_with("\\x") && !text.starts_with("\\u")) return std::nullopt;
  const size_t first = isBraced ? 3 : 2;
  size_t end = first;
  char32_t code = 0;
  for (const size_t most = text[1] == 'x' ? 4 : 6; isBraced || end < most; ++end) {
    if (end == text.size()) return std::nullopt;
    const char c = text[end];
    if (isBraced && c == '}' && end > first) break;
    if (!isDigit(c) && ((c | 32) < 'a' || (c | 32) > 'f')) return std::nullopt;
    code = (16 * code) + (isDigit(c) ? c - '0' : (c | 32) - 'a' + 10);
    if (code > 0x10ffff) return std::nullopt;
  }
  text.remove_prefix(isBraced ? end + 1 : end);
  return code;
}

class Lexer {
public:
  explicit Lexer(std::string_view source) : rest_(source) { tokens_.reserve(source.size() / 2); }

  Result<std::vector<Token>> run() {
    while (problem_ == nullptr) {
      Token token{.startsLine = skipBlanks()};
      if (problem_ != nullptr) break;
      if (rest_.empty()) {
        if (!open_.empty())
          return failure(code::kCompile, {"This bracket is never closed. Add its partner."},
                         tokens_[open_.back()].text.data());
        token.text = rest_;
        tokens_.push_back(token);
        return std::move(tokens_);
      }
      if (rest_[0] == '@') return unsupported(" @", rest_.data());
      token.text = rest_.substr(0, scan(token));
      if (problem_ != nullptr) break;
      tokens_.push_back(token);
      rest_.remove_prefix(token.text.size());
    }
    return failure(code::kCompile, {problem_}, rest_.data());
  }

private:
  // Says whether a line ended among the blanks and comments.
  bool skipBlanks() {
    bool sawNewline = false;
    bool inLineComment = false;
    while (!rest_.empty()) {
      std::string_view next = rest_;
      const char32_t c = takeCharacter(next);
      if (isNewline(c)) {
        sawNewline = true;
        inLineComment = false;
      } else if (inLineComment || (c == '/' && next.starts_with('/'))) {
        inLineComment = true;
      } else if (c == '/' && next.starts_with('*')) {
        const size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) {
          problem_ = "This comment is never closed. Add */.";
          break;
        }
        sawNewline |= rest_.substr(0, end).find_first_of("\r\n") != std::string_view::npos;
        next = rest_.substr(end + 2);
      } else if (!isSpace(c)) {
        break;
      }
      rest_ = next;
    }
    return sawNewline;
  }

  // Whether a slash here starts a regular expression. The parser catches the doubtful cases.
  bool wantsValue() const {
    if (tokens_.empty()) return true;
    const std::string_view last = tokens_.back().text;
    const bool isMember = tokens_.size() > 1 && tokens_[tokens_.size() - 2].text.ends_with('.');
    if (last == "return") return !isMember;
    if (tokens_.back().kind != Token::Kind::Symbol) return last.ends_with("${");
    return !std::string_view(") ] } ++ --").contains(last) || last == "+" || last == "-";
  }

  // Classifies the next token and returns its length.
  size_t scan(Token& token) {
    const char first = rest_[0];
    if (isDigit(first) || (first == '.' && rest_.size() > 1 && isDigit(rest_[1])))
      return scanNumber(token);
    const bool resumesTemplate =
        first == '}' && !open_.empty() && tokens_[open_.back()].kind == Token::Kind::Template;
    if (resumesTemplate) open_.pop_back();
    if (first == '`' || resumesTemplate) {
      token.kind = Token::Kind::Template;
      return scanText('`');
    }
    if (first == '"' || first == '\'') {
      token.kind = Token::Kind::String;
      return scanText(first);
    }
    if (first == '/' && wantsValue()) {
      token.kind = Token::Kind::Pattern;
      return scanPattern();
    }
    const size_t mark = first == '#' ? 1 : 0; // Of a private name.
    if (const size_t length = wordLength(rest_.substr(mark))) {
      token.kind = Token::Kind::Word;
      return mark + length;
    }
    token.kind = Token::Kind::Symbol;
    pairBracket(first);
    const size_t length = symbolLength(rest_);
    if (length == 0) problem_ = "This character is not part of the kernel language. Remove it.";
    return length;
  }

  size_t scanText(char quote) {
    for (size_t i = 1; i < rest_.size(); i += rest_[i] == '\\' ? 2 : 1) {
      if (rest_[i] == quote) return i + 1;
      if (quote == '`' && rest_.substr(i).starts_with("${")) {
        open_.push_back(static_cast<uint32_t>(tokens_.size()));
        return i + 2;
      }
    }
    problem_ = "This string is never closed. Add its quote.";
    return 0;
  }

  size_t scanPattern() {
    bool isInClass = false;
    for (size_t i = 1; i < rest_.size() && rest_[i] != '\n'; i += rest_[i] == '\\' ? 2 : 1) {
      if (rest_[i] == '[' || rest_[i] == ']') isInClass = rest_[i] == '[';
      if (rest_[i] == '/' && !isInClass) return i + 1 + wordLength(rest_.substr(i + 1));
    }
    problem_ = "A value is missing before this slash. Add it.";
    return 0;
  }

  size_t scanNumber(Token& token) {
    const int prefix = rest_.size() > 1 && rest_[0] == '0' ? rest_[1] | 32 : 0;
    const int base = (prefix == 'x' ? 16 : 0) + (prefix == 'o' ? 8 : 0) + (prefix == 'b' ? 2 : 0);
    std::string digits;
    size_t length = base != 0 ? 2 : 0;
    for (; length < rest_.size(); ++length) {
      const char c = rest_[length];
      const bool inDecimal =
          base == 0 && ((c == '.' && !digits.contains('.')) ||
                        ((c == '+' || c == '-') && (rest_[length - 1] | 32) == 'e'));
      if (!inDecimal && (c < 0 || !isWordPart(c))) break;
      if (c != '_') digits += c;
    }
    const bool isBig = digits.ends_with('n');
    if (isBig) digits.pop_back();
    token.kind = isBig ? Token::Kind::BigInt : Token::Kind::Number;
    char* end = nullptr;
    if (base == 0 && !isBig) {
      token.number = std::strtod(digits.c_str(), &end);
    } else {
      errno = 0;
      const uint64_t bits = std::strtoull(digits.c_str(), &end, base != 0 ? base : 10);
      token.number = isBig ? std::bit_cast<double>(bits) : static_cast<double>(bits);
      if (errno != 0) problem_ = "This integer has more than 64 bits. Split it, or write a float.";
    }
    const bool isLegacyOctal =
        base == 0 && digits.size() > 1 && digits[0] == '0' && isDigit(digits[1]);
    if (digits.empty() || *end != '\0' || isLegacyOctal)
      problem_ = "This is not a number that a kernel can hold. Write it like 12, 1.5e3 or 0xff.";
    return length;
  }

  void pairBracket(char c) {
    if (c == '(' || c == '[' || c == '{') {
      open_.push_back(static_cast<uint32_t>(tokens_.size()));
    } else if (const size_t kind = std::string_view(")]}").find(c);
               kind != std::string_view::npos) {
      if (open_.empty() || tokens_[open_.back()].text[0] != "([{"[kind]) {
        problem_ = "This bracket closes nothing that is open. Check the brackets before it.";
        return;
      }
      tokens_[open_.back()].partner = static_cast<uint32_t>(tokens_.size());
      open_.pop_back();
    }
  }

  std::string_view rest_;
  std::vector<Token> tokens_;
  std::vector<uint32_t> open_;
  const char* problem_ = nullptr;
};

} // namespace

std::string withoutEscapes(std::string_view source) {
  std::string text;
  for (size_t at = 0; (at = source.find('\\')) != std::string_view::npos;) {
    std::string_view rest = source.substr(at);
    const char32_t code = rest.starts_with("\\u") ? takeHexEscape(rest).value_or(0) : 0;
    const bool isLetter = code >= 0x80 && !isSpace(code) && (code < 0xd800 || code > 0xdfff);
    text += source.substr(0, isLetter ? at : at + 2);
    if (isLetter) appendCharacter(text, code);
    source = isLetter ? rest : source.substr(std::min(at + 2, source.size()));
  }
  return text += source;
}

Result<std::string> stringValue(std::string_view written) {
  static constexpr std::string_view kNamed{"\0\b\f\n\r\t\v", 7};
  std::string value;
  char32_t last = 0;
  while (!written.empty()) {
    const Span at = written.data();
    const std::optional<char32_t> escaped = takeHexEscape(written);
    const bool isEscape = !escaped && written.size() > 1 && written[0] == '\\';
    if (isEscape) written.remove_prefix(1);
    char32_t code = escaped ? *escaped : takeCharacter(written);
    if (!escaped && code == '\r') { // A line ends in \n, however the file ends it.
      code = '\n';
      if (written.starts_with('\n')) written.remove_prefix(1);
    }
    if (isEscape && isNewline(code)) continue;
    if (isEscape && code < 0x80) {
      const bool isOctal =
          isDigit(code) && (code != '0' || (!written.empty() && isDigit(written[0])));
      if (isOctal || code == 'x' || code == 'u')
        return failure(code::kCompile,
                       {R"(This is not an escape. Write it like \n, \x41 or \u{41}.)"}, at);
      const size_t named = std::string_view("0bfnrtv").find(static_cast<char>(code));
      if (named < kNamed.size()) code = static_cast<unsigned char>(kNamed[named]);
    }
    if (last >> 10 == 0x36 && code >> 10 == 0x37) { // The halves of a surrogate pair.
      value.resize(value.size() - 3);
      code = 0x10000 + (last % 1024 * 1024) + (code % 1024);
    }
    appendCharacter(value, last = code);
  }
  return value;
}

Result<std::vector<Token>> tokenize(std::string_view source) { return Lexer(source).run(); }

} // namespace gridloom
