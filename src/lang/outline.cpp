#include "lang/outline.h"

namespace gridloom {
namespace {

constexpr int kMaxWidenings = 200;

} // namespace

Outline::Outline(std::vector<Token> tokens) : tokens_(std::move(tokens)) {
  survey();
  const auto isNamed = [&](size_t i) {
    return at(i + 1).kind == Token::Kind::Word && at(i + 1).text != "extends";
  };
  std::string_view keyword; // Of the declaration that a comma would go on with.
  bool isExported = false;
  size_t pastLast = 0; // Where the latest definition ends.
  for (size_t i = 0; i < size(); i = past(i)) {
    if (isImported(i, " kernel ") && at(i + 1).text == "(") {
      const Definition* holder = definitionAround(i);
      const bool isHeld = holder != nullptr && holder->keyword != "default" &&
                          holder->value.first + (at(i - 1).text == "." ? 2 : 0) == i;
      kernels_.push_back({isHeld ? at(holder->target.first).text : "kernel", i + 1});
    }
    if (i < pastLast) continue;
    if (at(i).text != ",") {
      keyword = isAny(i, " const let var ") ? at(i).text : "";
      isExported = at(i - 1).text == "export";
    }
    if (const auto end = endOfDeclaration(i); end && isNamed(i) && !isAny(i - 1, " = async ")) {
      define({at(i).text, {i + 1, i + 2}, {i, pastLast = *end}, isExported});
    } else if (!keyword.empty() && at(past(i + 1)).text == "=") {
      const size_t first = past(i + 1) + 1;
      define({keyword, {i + 1, first - 1}, {first, pastLast = endOfExpression(first)}, isExported});
    } else if (isExported && at(i).text == "default") {
      // A function or class with a name is defined under that.
      const std::optional<size_t> declared = endOfDeclaration(i + 1);
      if (declared && isNamed(i + 1)) continue;
      pastLast = declared ? *declared : endOfExpression(i + 1);
      define({"default", {i, i + 1}, {i + 1, pastLast}, isExported});
    } else if (!keyword.empty() && at(i + 2).text == ",") {
      ++i; // A name with no value.
    }
  }
}

void Outline::survey() {
  outer_.resize(tokens_.size());
  isInFunction_.resize(tokens_.size());
  size_t functionEnd = 0;
  for (size_t i = 0, open = size(); i < size(); ++i) {
    outer_[i] = open;
    if (i != 0 && i == at(open).partner) open = outer_[open];
    else if (at(i).partner != 0) open = i;
    if (i >= functionEnd)
      functionEnd = opensParameters(i) ? past(past(i)) : endOfFunction(i).value_or(0);
    isInFunction_[i] = i < functionEnd;
    if (at(i).text == "as" && isAny(i - 2, " { , ")) renamed_[at(i + 1).text] = i - 1;
  }
}

void Outline::define(Definition definition) {
  const auto [first, end] = definition.target;
  for (size_t i = first; i < end; ++i)
    if (at(i).kind == Token::Kind::Word &&
        (i == first || (isAny(i - 1, " { [ , : ... ") && isAny(i + 1, " } ] , = "))))
      definition.names.push_back(at(i).text);
  // Of two functions with one name, the later counts.
  for (const std::string_view name : definition.names)
    if (definition.keyword == "function" || !byName_.contains(name))
      byName_[name] = definitions_.size();
  definitions_.push_back(std::move(definition));
}

const Outline::Definition* Outline::definitionOf(std::string_view name) const {
  const auto found = byName_.find(name);
  return found != byName_.end() ? &definitions_[found->second] : nullptr;
}

const Outline::Definition* Outline::definitionAround(size_t i) const {
  const auto found = std::ranges::partition_point(
      definitions_, [&](const Definition& it) { return it.value.end <= i; });
  return found != definitions_.end() && found->value.has(i) ? &*found : nullptr;
}

std::string_view Outline::textOf(Stretch it) const {
  const std::string_view last = at(it.end - 1).text;
  return {at(it.first).text.data(), last.data() + last.size()};
}

size_t Outline::tokenAround(Span place) const {
  const auto isBefore = [&](const Token& it) { return it.text.data() + it.text.size() <= place; };
  return std::ranges::partition_point(tokens_, isBefore) - tokens_.begin();
}

bool Outline::isAny(size_t i, std::string_view words) const {
  return words.contains(concat({" ", at(i).text, " "}));
}

bool Outline::isImported(size_t i, std::string_view words) const {
  const auto found = renamed_.find(at(i).text);
  return isAny(found != renamed_.end() ? found->second : i, words);
}

bool Outline::isName(size_t i) const {
  const bool isKey = (at(i + 1).text == ":" && isAny(i - 1, " { , ")) || opensParameters(i + 1);
  return at(i).kind == Token::Kind::Word && !isAny(i - 1, " . ?. ") && !isKey;
}

bool Outline::isKeyword(size_t i, std::string_view word) const {
  return at(i).text == word && at(i - 1).text != "." && at(i + 1).text != ":";
}

// Of a function or a method, but not of an arrow.
bool Outline::opensParameters(size_t i) const {
  return at(i).text == "(" && at(past(i)).text == "{" &&
         !isAny(i - 1, " if for while switch catch with await ") && at(i - 2).text != "extends";
}

std::optional<size_t> Outline::endOfFunction(size_t i) const {
  if (isKeyword(i, "function")) return past(past(at(i + 1).text == "(" ? i + 1 : i + 2));
  if (at(past(i)).text != "=>") return std::nullopt;
  return endOfExpression(past(i) + 1);
}

std::optional<size_t> Outline::endOfMethod(size_t i) const {
  const bool isMethod = at(i + 1).text == "(" && at(past(i + 1)).text == "{" &&
                        at(i).text != "function" && isAny(i - 1, " { , ");
  return isMethod ? std::optional(past(past(i + 1))) : std::nullopt;
}

std::optional<size_t> Outline::endOfClass(size_t i) const {
  if (!isKeyword(i, "class")) return std::nullopt;
  while (i < size() && at(i).text != "{") i = past(i);
  return past(i);
}

std::optional<size_t> Outline::endOfDeclaration(size_t i) const {
  return isKeyword(i, "function") ? endOfFunction(i) : endOfClass(i);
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
    i = endOfDeclaration(i).value_or(past(i));
  }
  return i;
}

std::map<std::string_view, std::vector<Outline::Mention>>
Outline::findMentions(const std::map<Span, Span>& compiled) const {
  std::map<std::string_view, std::vector<Mention>> mentions;
  std::vector<bool> isInKernel(tokens_.size());
  for (size_t i = 0; i < size(); ++i) {
    const size_t open = outer_[i];
    if (const auto code = compiled.find(at(i).text.data()); code != compiled.end()) {
      while (at(i + 1).text.data() < code->second) ++i;
    } else if (const auto end = isInKernel[open] ? endOfFunction(i) : std::nullopt) {
      i = std::max(std::min<size_t>(*end, at(open).partner) - 1, i);
    } else if (at(i).partner != 0) {
      isInKernel[i] = at(i).text == "(" ? isImported(i - 1, " kernel fn ") : isInKernel[open];
    } else if (isName(i)) {
      mentions[at(i).text].push_back({i, isInKernel[open]});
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
