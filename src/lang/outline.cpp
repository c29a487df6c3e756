#include "lang/outline.h"

namespace gridloom {
namespace {

constexpr int kMaxWidenings = 200;

} // namespace

bool Outline::isAny(size_t i, std::string_view words) const {
  return words.contains(concat({" ", at(i).text, " "}));
}

std::optional<size_t> Outline::endOfFunction(size_t i) const {
  if (at(i).text == "function") return past(past(at(i + 1).text == "(" ? i + 1 : i + 2));
  if (at(past(i)).text != "=>") return std::nullopt;
  for (i = past(past(i) + 1); at(i).kind != Token::Kind::End; i = past(i)) {
    const bool mayEnd =
        at(i - 1).kind != Token::Kind::Symbol || std::string_view(")]}").contains(at(i - 1).text);
    if (at(i).kind == Token::Kind::Word ? at(i).startsLine && mayEnd
                                        : std::string_view(", ; ) ] }").contains(at(i).text))
      break;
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
