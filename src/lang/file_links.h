// The `import` and `export` statements of a file.
#pragma once

#include "lang/outline.h"

namespace gridloom {

// A name that another file exports, or with no specifier one of the file's own.
struct Link {
  std::string_view specifier;
  std::string_view name; // "*" stands for the namespace.
  Span at;
};

struct Links {
  explicit Links(const Outline& outline);

  std::map<std::string_view, Link> imports; // By the name that the file gives them.
  std::map<std::string_view, Link> exports;
  std::vector<Link> stars; // Of `export * from`.
  std::vector<std::string_view> specifiers;
  std::vector<Outline::Stretch> clauses; // The lists of names, which use none of them.
};

} // namespace gridloom
