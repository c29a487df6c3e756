#include "lang/file_links.h"

namespace gridloom {
namespace {

std::string_view unquoted(const Token& token) {
  return token.kind == Token::Kind::String ? token.text.substr(1, token.text.size() - 2)
                                           : token.text;
}

// Reads a statement such as `import a, { b as c } from './d.js'` or `export * as e from './f.js'`.
void readClause(const Outline& file, size_t keyword, Links& links) {
  const bool isImport = file.at(keyword).text == "import";
  size_t end = file.past(keyword + 1);
  if (file.at(keyword + 1).kind == Token::Kind::String) --end;
  while (file.isAny(end, " , as ")) end = file.past(end + 1);
  const Token& source = file.at(file.at(end).text == "from" ? end + 1 : end);
  const bool hasSource = isImport || file.at(end).text == "from";
  if (hasSource && source.kind != Token::Kind::String) return;
  const std::string_view specifier = hasSource ? unquoted(source) : "";
  if (hasSource) links.specifiers.push_back(specifier);
  links.clauses.push_back({keyword, end});

  for (size_t i = keyword + 1; i < end; ++i) {
    if (file.isAny(i, " { } , ")) continue;
    const bool isDefault = i == keyword + 1 && file.at(i).text != "*";
    const Link link{specifier, isDefault ? "default" : unquoted(file.at(i)),
                    file.at(i).text.data()};
    if (file.at(i + 1).text == "as") i += 2;
    if (file.at(i).text == "*") links.stars.push_back(link);
    else (isImport ? links.imports : links.exports)[unquoted(file.at(i))] = link;
  }
}

} // namespace

Links::Links(const Outline& outline) {
  for (const Outline::Definition& definition : outline.definitions()) {
    const bool isDefault = outline.at(definition.value.first - 1).text == "default";
    for (const std::string_view name : definition.names)
      if (definition.isExported || isDefault)
        exports[isDefault ? "default" : name] = {{}, name, name.data()};
  }
  for (size_t i = 0; i < outline.size(); i = outline.past(i))
    if (outline.at(i - 1).text != "." &&
        (outline.at(i).text == "import"
             ? !outline.isAny(i + 1, " ( . ")
             : outline.at(i).text == "export" && outline.isAny(i + 1, " { * ")))
      readClause(outline, i, *this);
}

} // namespace gridloom
