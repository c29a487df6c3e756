// What the tokens of a file tell without parsing it: its declarations, its kernels, its functions
// and its names.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "lang/lexer.h"

namespace gridloom {

class Outline {
public:
  // The tokens from `first` to before `end`.
  struct Stretch {
    size_t first;
    size_t end;

    bool operator==(const Stretch&) const = default;
  };
  struct KernelCall {
    std::string_view name;
    size_t open; // The bracket of its arguments.
  };

  explicit Outline(std::vector<Token> tokens);

  // These are at the top of the file. A definition is a function's declaration, or the initialiser
  // of a `const`.
  const std::vector<KernelCall>& kernels() const { return kernels_; }
  std::optional<Stretch> definitionOf(std::string_view name) const;

  const Token& at(size_t i) const { return tokens_[std::min(i, tokens_.size() - 1)]; }
  size_t past(size_t i) const { return std::max<size_t>(at(i).partner, i) + 1; }
  std::string_view textOf(Stretch it) const;
  const Token& tokenAround(Span place) const;
  // The words have a space before and after each.
  bool isAny(size_t i, std::string_view words) const;
  // The end of a function that begins here, if one does.
  std::optional<size_t> endOfFunction(size_t i) const;
  // The same for a method of an object literal, from its key.
  std::optional<size_t> endOfMethod(size_t i) const;

  // Where each name is used. Kernel code is left out, since it can change no constant: `compiled`
  // has where such functions begin and end. What follows needs this call first.
  std::map<std::string_view, std::vector<size_t>>
  findMentions(const std::map<Span, Span>& compiled);
  // The bracket that the token is in or closes, or else the end.
  size_t outerOf(size_t i) const { return outer_[i]; }
  bool isListed(Stretch it) const;
  // The outermost literal or pattern that has this as an item.
  Stretch widen(Stretch it) const;
  // If this mention declares a name, the end of what it hides.
  std::optional<size_t> endOfShadow(size_t mention) const;
  // Whether this calls a method that keeps a list as it is, and shows it to no callback.
  bool onlyReads(size_t method) const;

private:
  bool isFunctionKeyword(size_t i) const;
  size_t endOfExpression(size_t first) const;

  std::vector<Token> tokens_;
  std::map<std::string_view, Stretch> definitions_;
  std::vector<KernelCall> kernels_;
  std::vector<size_t> outer_;
};

} // namespace gridloom
