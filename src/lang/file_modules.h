// A kernel file, the files that it imports, and what their names stand for.
#pragma once

#include <deque>
#include <set>

#include "lang/file.h"
#include "lang/file_links.h"

namespace gridloom {

struct SourceFile {
  SourceFile(std::string name, const Result<std::string>& contents);
  SourceFile(const SourceFile&) = delete; // Its tokens point into its text.

  std::string path;
  std::string text;
  std::optional<Error> problem; // It is an error only for a kernel that needs the file.
  Outline outline;
  Links links;
  std::map<std::string_view, const SourceFile*> imported = {}; // By their specifiers.
};

// A definition at the top of a file, or with the name "*" all that the file exports.
struct TopLevel {
  const SourceFile* file; // Null for Gridloom's own package.
  std::string_view name;

  auto operator<=>(const TopLevel&) const = default;
};

// Those that cannot be used, and why.
using Refusals = std::map<TopLevel, Error>;

class Modules {
public:
  // None if the name is not declared at all.
  using Found = std::optional<Result<TopLevel>>;

  Modules(std::string_view text, const FileSystem& system);

  // The first is the kernel's own.
  const std::deque<SourceFile>& files() const { return files_; }
  // Null for a place in none of them.
  const SourceFile* fileAt(Span place) const;

  Found find(const SourceFile& file, std::string_view name) const;
  Found exportOf(const SourceFile* file, std::string_view name) const;
  std::set<std::string_view> exportsOf(const SourceFile* file) const;

  // Adds to the message the line and column, with the file if that is an imported one.
  Error explain(Error error) const;
  // The message, and then where its cause is.
  std::string summarise(Error error) const;

private:
  using Trail = std::set<TopLevel>; // The exports that one search has asked for.

  const SourceFile* load(const std::string& path, const FileSystem& system);
  Found find(const SourceFile& file, std::string_view name, Trail& trail) const;
  Found exportOf(const SourceFile* file, std::string_view name, Trail& trail) const;
  Found follow(const SourceFile& file, const Link& link, Trail& trail) const;

  std::deque<SourceFile> files_;
  std::map<std::string, const SourceFile*> byPath_;
  bool readsFiles_;
};

// The types and functions of Gridloom that a kernel file may use.
std::vector<std::string> packageNames();

} // namespace gridloom
