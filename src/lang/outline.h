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

    bool has(size_t i) const { return i >= first && i < end; }
  };
  struct Definition {
    std::string_view keyword; // const, let, var, function or class
    Stretch target;           // The name, or a pattern with several.
    Stretch value;            // An initialiser, or all of a function or class.
    bool isExported = false;
    std::vector<std::string_view> names = {};
  };
  struct Mention {
    size_t token;
    bool isInKernel; // It is an argument of `kernel` or `fn`, or in a literal that is.
  };
  struct KernelCall {
    std::string_view name;
    size_t open; // The bracket of its arguments.
  };

  explicit Outline(std::vector<Token> tokens);

  // These are at the top of the file. What follows `export default` defines the name "default".
  const std::vector<KernelCall>& kernels() const { return kernels_; }
  const std::vector<Definition>& definitions() const { return definitions_; }
  // These give null if there is none.
  const Definition* definitionOf(std::string_view name) const;
  const Definition* definitionAround(size_t i) const;

  size_t size() const { return tokens_.size() - 1; }
  const Token& at(size_t i) const { return tokens_[std::min(i, tokens_.size() - 1)]; }
  size_t past(size_t i) const { return std::max<size_t>(at(i).partner, i) + 1; }
  std::string_view textOf(Stretch it) const;
  size_t tokenAround(Span place) const;
  // The words have a space before and after each.
  bool isAny(size_t i, std::string_view words) const;
  // The same, by the name that it was imported from if that is another.
  bool isImported(size_t i, std::string_view words) const;
  // Whether it is a word that may stand for a variable.
  bool isName(size_t i) const;
  bool isInFunction(size_t i) const { return isInFunction_[i]; }
  // The end of a function that begins here, if one does.
  std::optional<size_t> endOfFunction(size_t i) const;
  // The same for a method of an object literal, from its key.
  std::optional<size_t> endOfMethod(size_t i) const;
  std::optional<size_t> endOfClass(size_t i) const;

  // Where each name is used. Kernel code is left out, since it can change no constant: `compiled`
  // has where such functions begin and end.
  std::map<std::string_view, std::vector<Mention>>
  findMentions(const std::map<Span, Span>& compiled) const;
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
  void survey();
  void define(Definition definition);
  bool isKeyword(size_t i, std::string_view word) const;
  bool opensParameters(size_t i) const;
  std::optional<size_t> endOfDeclaration(size_t i) const;
  size_t endOfExpression(size_t first) const;

  std::vector<Token> tokens_;
  std::vector<Definition> definitions_;
  std::map<std::string_view, size_t> byName_;
  std::map<std::string_view, size_t> renamed_; // The token `a` of `a as b`, by b.
  std::vector<KernelCall> kernels_;
  std::vector<size_t> outer_;
  std::vector<bool> isInFunction_;
};

} // namespace gridloom
