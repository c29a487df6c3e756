// What differs between the targets that are dialects of C++.
#pragma once

#include "targets/target.h"

namespace gridloom {

// Text that is printed only if the code uses the word. It may use the words of earlier ones.
struct Snippet {
  std::string_view word;
  std::string_view text;
};

// In these patterns $0, $1 and so on stand for what the comment lists.
struct Flavour {
  const RuleTable& (*rules)();
  std::string_view heading;
  std::span<const Snippet> support; // At the top of the file, after `ownSupport`.
  std::span<const Snippet> ownSupport;
  std::span<const Snippet> builtins; // g.local, the number of threads, that of groups of 32
  bool areBuiltinsParameters;        // Of the entry point. Otherwise they begin its body.
  std::array<std::string_view, 3>
      axes; // The vectors of g.localX, g.groupX and the dispatch's size.
  std::array<std::string_view, std::to_underlying(Scalar::Number)> scalars;
  std::string_view longSuffix;
  std::string_view vector; // lane, count
  std::string (*matrix)(MatrixType) = nullptr;
  std::string_view atomic;     // type
  std::string_view zeroAtomic; // element, zero
  std::string_view helper;     // Comes before its type.
  std::string_view table;      // The same, for constants that need no code.
  std::string_view shared;     // The same.
  std::string_view barrier;
  std::string_view entry;  // name, the number of threads
  std::string_view array;  // type, name, binding
  std::string_view launch; // binding
};

// The rows that all flavours end with.
std::span<const Rule> cppRules();
// Polyfills for them, beside the shared prelude.
EmbeddedModules& cppPrelude();

Result<void> printCpp(const Flavour& flavour, const Kernel& kernel, Program& program);

// Small numbers that an array of their own holds as they are.
constexpr TypeSet kSmallNumbers = kBools | setOf(Scalar::I8) | setOf(Scalar::U8) |
                                  setOf(Scalar::I16) | setOf(Scalar::U16) | setOf(Scalar::BF16);

} // namespace gridloom
