#include "lang/file_modules.h"

#include <ranges>

namespace gridloom {
namespace {

constexpr size_t kMaxFileBytes = 1 << 20;
constexpr size_t kMaxFiles = 1024;
constexpr size_t kMaxReexports = 1024;

constexpr std::string_view kBundleCure =
    "Bundle the kernel's file first: npx esbuild FILE --bundle --format=esm --external:gridloom | "
    "npx gridloom -";

bool isRelative(std::string_view specifier) {
  return specifier.starts_with("./") || specifier.starts_with("../");
}

// The path without `.` and `..`, by its text alone.
std::string normalised(std::string path) {
  std::ranges::replace(path, '\\', '/');
  std::vector<std::string_view> parts;
  for (const auto range : std::views::split(path, '/')) {
    const std::string_view part(range);
    if (part == ".." && !parts.empty() && parts.back() != ".." && !parts.back().empty())
      parts.pop_back();
    else if (part != "." && (!part.empty() || part.data() == path.data())) parts.push_back(part);
  }
  std::string result;
  for (const std::string_view& part : parts)
    append(result, {&part == parts.data() ? "" : "/", part});
  return result;
}

// A token that JavaScript cannot have there, but TypeScript can.
bool isTypeScript(const Outline& file, size_t i) {
  const auto isWord = [&](size_t k) { return file.at(k).kind == Token::Kind::Word; };
  if (file.at(i).text == ":") {
    const size_t last = file.at(i - 1).text == "?" ? i - 2 : i - 1;
    const size_t first = file.isAny(last, " ) ] } ") ? file.outerOf(last) : last;
    if (file.at(first).text == "(")
      return file.isAny(first - 1, " function ") || file.isAny(first - 2, " function ") ||
             (file.isAny(first - 1, " = ( , ") && file.at(i + 2).text == "=>" &&
              file.isAny(i + 1, " number boolean void "));
    return file.isAny(first - 1, " const let var ") ||
           (file.isAny(first - 1, " ( , ") && file.at(file.outerOf(first)).text == "(");
  }
  if (!isWord(i) || !isWord(i + 1) || file.at(i + 1).startsLine) return false;
  if (file.isAny(i, " interface enum type ")) return file.isAny(i + 2, " { = < extends ");
  return file.isAny(i, " as satisfies ") && file.isAny(i + 1, " const number any unknown ");
}

Result<std::vector<Token>> tokensOf(SourceFile& file, const Result<std::string>& contents) {
  if (!contents) return Failure(contents.error());
  const std::string_view text = *contents;
  if (text.size() > kMaxFileBytes)
    return failure(code::kLimit, {"A file of ", text.size(), " bytes is over the limit of ",
                                  kMaxFileBytes, ". Pass large data as an input array."});
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return failure(code::kCompile, {"This file is in UTF-16. Save it as UTF-8."});
  file.text = withoutEscapes(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  if (file.text.starts_with("#!")) file.text.replace(0, 2, "//");
  if (file.path.ends_with(".json")) file.text.insert(0, "export default ");
  return tokenize(file.text);
}

std::vector<Token> tokensOrNone(SourceFile& file, const Result<std::string>& contents) {
  Result<std::vector<Token>> tokens = tokensOf(file, contents);
  if (tokens) return *std::move(tokens);
  file.problem = std::move(tokens.error());
  return std::vector<Token>(1);
}

bool isPackageName(std::string_view name) {
  return name == "kernel" || std::ranges::contains(packageNames(), name);
}

// A page may import Gridloom by any path, as a file that takes `kernel` from it shows.
bool isOfPackage(const SourceFile& file, const Link& link) {
  const bool isNamed = link.specifier.contains("gridloom");
  if (isNamed && !isRelative(link.specifier)) return true;
  const auto kernel = file.links.imports.find("kernel");
  return isPackageName(link.name) && (isNamed || (kernel != file.links.imports.end() &&
                                                  kernel->second.specifier == link.specifier));
}

} // namespace

std::vector<std::string> packageNames() {
  std::vector<std::string> names{"input", "output", "inout",  "constant",
                                 "vec",   "mat",    "struct", "fn"};
  for (uint8_t i = 1; Scalar{i} < Scalar::Number; ++i) names.push_back(nameOf(Type{Scalar{i}}));
  return names;
}

SourceFile::SourceFile(std::string name, const Result<std::string>& contents)
    : path(std::move(name)), outline(tokensOrNone(*this, contents)), links(outline) {
  const auto refuse = [&](std::string_view what, Span at) {
    problem = failure(code::kCompile,
                      {what, " TypeScript, but a kernel file is JavaScript. ", kBundleCure}, at)
                  .error();
  };
  for (size_t i = 0; i < outline.size() && !problem; ++i)
    if (isTypeScript(outline, i)) refuse("This is", outline.at(i).text.data());
  for (const std::string_view ending : {".ts", ".mts", ".cts", ".tsx"})
    if (contents && path.ends_with(ending)) refuse("This file is", nullptr);
}

Modules::Modules(std::string_view text, const FileSystem& system)
    : readsFiles_(system.read.has_value()) {
  byPath_[normalised(system.path)] = &files_.emplace_back(system.path, std::string(text));
  // Even a file that the kernel takes nothing from could change what it takes from another.
  for (size_t i = 0; i < files_.size() && readsFiles_; ++i) { // The list grows meanwhile.
    SourceFile& file = files_[i];
    const std::string folder = file.path.substr(0, file.path.find_last_of("/\\") + 1);
    for (const std::string_view specifier : file.links.specifiers)
      if (isRelative(specifier))
        file.imported[specifier] = load(normalised(concat({folder, specifier})), system);
  }
}

// Tries the endings that bundlers do.
const SourceFile* Modules::load(const std::string& path, const FileSystem& system) {
  const std::string stem = path.substr(0, path.size() - (path.ends_with(".js") ? 3 : 0));
  Result<std::string> first =
      failure(code::kLimit, {"It is over the limit of ", kMaxFiles, " files"});
  for (const std::string& each :
       {path, path + ".js", path + ".mjs", path + "/index.js", stem + ".ts", path + "/index.ts"}) {
    if (const auto known = byPath_.find(each); known != byPath_.end()) return known->second;
    if (files_.size() >= kMaxFiles) break;
    const Result<std::string> text = (*system.read)(each);
    if (text) return byPath_[each] = &files_.emplace_back(each, text);
    if (each == path) first = text;
  }
  first.error().message += ". Check the path, which counts from the file that imports it.";
  return byPath_[path] = &files_.emplace_back(path, first);
}

const SourceFile* Modules::fileAt(Span place) const {
  for (const SourceFile& file : files_)
    if (isWithin(place, file.text)) return &file;
  return nullptr;
}

Modules::Found Modules::find(const SourceFile& file, std::string_view name) const {
  Trail trail;
  return find(file, name, trail);
}

Modules::Found Modules::exportOf(const SourceFile* file, std::string_view name) const {
  Trail trail;
  return exportOf(file, name, trail);
}

Modules::Found Modules::find(const SourceFile& file, std::string_view name, Trail& trail) const {
  if (const Outline::Definition* definition = file.outline.definitionOf(name))
    return TopLevel{&file, *std::ranges::find(definition->names, name)};
  const auto link = file.links.imports.find(name);
  return link != file.links.imports.end() ? follow(file, link->second, trail) : std::nullopt;
}

Modules::Found Modules::exportOf(const SourceFile* file, std::string_view name,
                                 Trail& trail) const {
  if (file == nullptr) return TopLevel{nullptr, name};
  if (trail.size() == kMaxReexports || !trail.insert({file, name}).second) return std::nullopt;
  if (const auto link = file->links.exports.find(name); link != file->links.exports.end())
    return follow(*file, link->second, trail);
  // A file that cannot be read is to blame only if no other has the name.
  Found blamed;
  for (const Link& star : file->links.stars) {
    const Found whole = follow(*file, star, trail);
    if (name == "default" || (*whole && (*whole)->file == nullptr && !isPackageName(name)))
      continue;
    if (!*whole) blamed = whole;
    else if (Found found = exportOf((*whole)->file, name, trail); found && *found) return found;
    else if (found) blamed = std::move(found);
  }
  return blamed;
}

Modules::Found Modules::follow(const SourceFile& file, const Link& link, Trail& trail) const {
  const auto refuse = [&](std::initializer_list<Piece> message) {
    return failure(code::kCompile, message, link.at);
  };
  const std::string_view specifier = link.specifier;
  if (specifier.empty()) {
    if (Found found = find(file, link.name, trail)) return found;
    return refuse({"'", link.name, "' gets no value where it is declared. Make it a const."});
  }
  if (isOfPackage(file, link)) return TopLevel{nullptr, link.name};
  if (!isRelative(specifier))
    return refuse({"The kernel needs '", specifier,
                   "', but only imports that start with ./ or ../ are followed. ", kBundleCure});
  if (!readsFiles_)
    return refuse({"The kernel needs '", specifier,
                   "', but the text of a file has no imports to follow. Use npx gridloom, or pass "
                   "the kernel itself to compile()."});
  const SourceFile& other = *file.imported.find(specifier)->second;
  if (other.problem && other.problem->at != nullptr) return Failure(*other.problem);
  if (other.problem)
    return refuse(
        {"The kernel needs '", other.path, "', which cannot be read. ", other.problem->message});
  if (link.name == "*") return TopLevel{&other, link.name};
  if (Found found = exportOf(&other, link.name, trail)) return found;
  return refuse({"'", other.path, "' does not export '", link.name,
                 "'. Export it there, as a const, a function or a class."});
}

std::set<std::string_view> Modules::exportsOf(const SourceFile* file) const {
  static const std::vector<std::string> kOfPackage = packageNames();
  std::set<std::string_view> names;
  std::vector<const SourceFile*> sources{file};
  for (size_t i = 0; i < sources.size(); ++i) { // The list grows meanwhile.
    if (sources[i] == nullptr) {
      names.insert(kOfPackage.begin(), kOfPackage.end());
      continue;
    }
    for (const auto& [name, link] : sources[i]->links.exports)
      if (i == 0 || name != "default") names.insert(name);
    for (const Link& star : sources[i]->links.stars) {
      Trail trail;
      const Found whole = follow(*sources[i], star, trail);
      if (*whole && !std::ranges::contains(sources, (*whole)->file))
        sources.push_back((*whole)->file);
    }
  }
  return names;
}

Error Modules::explain(Error error) const {
  const SourceFile* file = fileAt(error.at);
  if (file != nullptr && locate(error, file->text)) {
    error.message = concat({"At line ", error.line, ", column ", error.column, ": ", error.message,
                            "\n\n", error.frame});
    if (file != &files_.front())
      append(error.message, {"\n\nThat is at ", file->path, ":", error.line, "."});
  }
  error.at = nullptr;
  return error;
}

std::string Modules::summarise(Error error) const {
  const SourceFile* file = fileAt(error.at);
  if (file == nullptr || !locate(error, file->text)) return error.message;
  const bool isNamed = !file->path.empty() && file->path != "-";
  return concat({error.message, "\nThe cause is at ", isNamed ? file->path + ':' : "line ",
                 error.line, isNamed ? ":" : ", column ", error.column, "."});
}

} // namespace gridloom
