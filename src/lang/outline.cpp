#include "lang/outline.h"

namespace gridloom {
namespace {

constexpr int kMaxWidenings = 200;

} // namespace

Outline::Outline(std::vector<Token> tokens) : tokens_(std::move(tokens)) {
  bool isConst = false;
  size_t pastLast = 0; // Where the latest initialiser ends.
  for (size_t i = 0; i + 1 < tokens_.size(); i = past(i)) {
    const std::string_view text = at(i).text;
    const std::string_view name = at(i + 1).text;
    const bool isNamed = at(i + 1).kind == Token::Kind::Word && i >= pastLast;
    if (isAny(i, " const let var ; ")) isConst = text == "const";
    if (isFunctionKeyword(i) && isNamed && !isAny(i - 1, " = async "))
      definitions_[name] = {i, *endOfFunction(i)};
    if (isConst && (text == "const" || text == ",") && isNamed && at(i + 2).text == "=") {
      pastLast = endOfExpression(i + 3);
      definitions_.emplace(name, Stretch{i + 3, pastLast});
    }
    if (text == "kernel" && name == "(")
      kernels_.push_back({i >= 2 && at(i - 1).text == "=" ? at(i - 2).text : text, i + 1});
  }
}

std::optional<Outline::Stretch> Outline::definitionOf(std::string_view name) const {
  const auto found = definitions_.find(name);
  return found != definitions_.end() ? std::optional(found->second) : std::nullopt;
}

std::string_view Outline::textOf(Stretch it) const {
  const std::string_view last = at(it.end - 1).text;
  return {at(it.first).text.data(), last.data() + last.size()};
}

const Token& Outline::tokenAround(Span place) const {
  return *std::ranges::partition_point(
      tokens_, [&](const Token& token) { return token.text.data() + token.text.size() <= place; });
}

bool Outline::isAny(size_t i, std::string_view words) const {
  return words.contains(concat({" ", at(i).text, " "}));
}

bool Outline::isFunctionKeyword(size_t i) const {
  return at(i).text == "function" && at(i - 1).text != "." && at(i + 1).text != ":";
}

std::optional<size_t> Outline::endOfFunction(size_t i) const {
  if (isFunctionKeyword(i)) return past(past(at(i + 1).text == "(" ? i + 1 : i + 2));
  if (at(past(i)).text != "=>") return std::nullopt;
  return endOfExpression(past(i) + 1);
}

std::optional<size_t> Outline::endOfMethod(size_t i) const {
  const bool isMethod = at(i + 1).text == "(" && at(past(i + 1)).text == "{" &&
                        at(i).text != "function" && isAny(i - 1, " { , ");
  return isMethod ? std::optional(past(past(i + 1))) : std::nullopt;
}

size_t Outline::endOfExpression(size_t first) const {
  size_t i = first;
  for (int conditionals = 0; at(i).kind != Token::Kind::End;) {
    const Token& token = at(i);
    // Even on a new line, most signs go on with the expression.
    const bool goesOn = token.kind == Token::Kind::Template ||
                        (token.kind == Token::Kind::Symbol && !isAny(i, " { ++ -- ! ~ "));
    const bool mayEnd = at(i - 1).kind != Token::Kind::Symbol || isAny(i - 1, " ) ] } ++ -- ");
    if (token.text == "?") ++conditionals;
    if (isAny(i, " , ; ) ] } ") || (token.text == ":" && conditionals-- == 0) ||
        (i != first && token.startsLine && mayEnd && !goesOn))
      break;
    i = isFunctionKeyword(i) ? *endOfFunction(i) : past(i);
  }
  return i;
}

std::map<std::string_view, std::vector<size_t>>
Outline::findMentions(const std::map<Span, Span>& compiled) {
  std::map<std::string_view, std::vector<size_t>> mentions;
  outer_.resize(tokens_.size());
  std::vector<bool> isInKernel(tokens_.size());
  for (size_t i = 0, open = tokens_.size() - 1; i + 1 < tokens_.size(); ++i) {
    outer_[i] = open;
    if (i != 0 && i == at(open).partner) {
      open = outer_[open];
    } else if (const auto code = compiled.find(at(i).text.data()); code != compiled.end()) {
      while (at(i + 1).text.data() < code->second) ++i;
    } else if (const auto end = isInKernel[open] ? endOfFunction(i) : std::nullopt) {
      i = std::min<size_t>(*end, at(open).partner) - 1;
    } else if (at(i).partner != 0) {
      isInKernel[i] = at(i).text == "(" ? isAny(i - 1, " kernel fn ") : isInKernel[open];
      open = i;
    } else if (at(i).kind == Token::Kind::Word && !isAny(i - 1, " . ?. ") &&
               (at(i + 1).text != ":" || !isAny(i - 1, " { , "))) {
      mentions[at(i).text].push_back(i);
    }
  }
  return mentions;
}

bool Outline::isListed(Stretch it) const {
  return isAny(it.first - 1, " ( [ { , : ... ") && isAny(it.end, " , ) ] } ") &&
         at(outer_[it.first]).partner != 0;
}

Outline::Stretch Outline::widen(Stretch it) const {
  for (int depth = 0; depth < kMaxWidenings && isListed(it); ++depth) {
    const size_t open = outer_[it.first];
    const bool isCallOrIndex = at(open - 1).kind == Token::Kind::Word
                                   ? !isAny(open - 1, " const let var async do else return delete ")
                                   : isAny(open - 1, at(open).text == "(" ? " ) ] ?. " : " ] ");
    if (isCallOrIndex && at(open).text != "{") break;
    it = {open, past(open)};
  }
  return it;
}

std::optional<size_t> Outline::endOfShadow(size_t mention) const {
  const Stretch it = widen({mention, mention + 1});
  const size_t open = outer_[it.first];
  const bool hasBlock = at(open).text == "(" && at(past(open)).text == "{";
  if (at(it.end).text == "=>") return endOfFunction(it.first);
  if (isAny(it.first - 1, " const let var function ") ||
      (hasBlock && isListed(it) && !isAny(open - 1, " if while switch for ")))
    return at(open).partner == 0 || at(it.first - 1).text == "function" ? mention
           : hasBlock                                                   ? past(past(open))
                                                                        : past(open);
  return std::nullopt;
}

bool Outline::onlyReads(size_t method) const {
  const size_t callback = method + 2;
  const size_t most = at(method).text == "reduce" ? 3 : 2;
  return isAny(method, " at concat includes indexOf join slice ") ||
         (isAny(method, " every filter forEach map reduce some ") &&
          at(past(callback)).text == "=>" && past(callback) - callback <= (2 * most) + 1 &&
          !isAny(past(callback) - 3, " ... "));
}

} // namespace gridloom
