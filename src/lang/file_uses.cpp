#include "lang/file_uses.h"

namespace gridloom {
namespace {

using Definition = Outline::Definition;
using Uses = std::map<TopLevel, std::vector<Use>>;

// Whether it calls nothing, so that its functions run only if other code uses its name.
bool isInert(const Outline& file, const Definition& definition) {
  for (size_t i = definition.value.first + 1; i < definition.value.end; ++i) {
    const bool calls = file.at(i).text == "(" && (file.at(i - 1).kind != Token::Kind::Symbol ||
                                                  file.isAny(i - 1, " ) ] } ?. "));
    if (!file.isInFunction(i) && (calls || file.at(i - 1).text == "new") &&
        !file.isImported(i - 1, " input output inout constant vec mat struct fn kernel "))
      return false;
  }
  return true;
}

void addUse(const Modules& modules, TopLevel used, Use use, Uses& uses) {
  const Outline& file = use.file->outline;
  while (used.name == "*" && file.at(use.name.end).text == ".") {
    const Modules::Found member = modules.exportOf(used.file, file.at(use.name.end + 1).text);
    if (!member || !*member) return;
    used = **member;
    use.name.end += 2;
  }
  use.isOfNamespace = used.name == "*";
  std::vector<TopLevel> all{used};
  for (size_t i = 0; i < all.size(); ++i) { // The list grows meanwhile.
    const TopLevel next = all[i];
    if (next.file == nullptr) continue;
    if (next.name != "*") {
      uses[next].push_back(use);
      continue;
    }
    for (const std::string_view name : modules.exportsOf(next.file))
      if (const Modules::Found member = modules.exportOf(next.file, name);
          member && *member && !std::ranges::contains(all, **member))
        all.push_back(**member);
  }
}

void addUses(const Modules& modules, const SourceFile& file, const std::map<Span, Span>& compiled,
             Uses& uses) {
  const Outline& outline = file.outline;
  for (const auto& [name, mentions] : outline.findMentions(compiled)) {
    const Modules::Found found = modules.find(file, name);
    if (!found || !*found || name == "default") continue;
    const Definition* own = outline.definitionOf(name);
    size_t hiddenUntil = 0;
    for (const auto [token, isInKernel] : mentions) {
      const auto hasToken = [token](Outline::Stretch it) { return it.has(token); };
      if (token < hiddenUntil || (own != nullptr && hasToken(own->target)) ||
          std::ranges::any_of(file.links.clauses, hasToken))
        continue;
      // Outside a function, `var` declares the same variable again.
      const bool isSame = outline.at(token - 1).text == "var" && !outline.isInFunction(token);
      if (const auto end = isSame ? std::nullopt : outline.endOfShadow(token)) hiddenUntil = *end;
      else addUse(modules, **found, {&file, {token, token + 1}, isInKernel, false}, uses);
    }
  }
}

} // namespace

Uses findUses(const Modules& modules, const std::map<Span, Span>& compiled) {
  Uses uses;
  std::set<const Definition*> dormant;
  for (const SourceFile& file : modules.files()) {
    addUses(modules, file, compiled, uses);
    for (const Definition& definition : file.outline.definitions())
      if (isInert(file.outline, definition)) dormant.insert(&definition);
  }
  // As a bundler shakes a tree: code that runs wakes the definitions that it uses.
  const auto isDormant = [&](const Use& use) {
    return dormant.contains(use.file->outline.definitionAround(use.name.first));
  };
  const auto wakes = [&](const Use& use) { return !use.isInKernel && !isDormant(use); };
  for (size_t count = 0; std::exchange(count, dormant.size()) != dormant.size();)
    for (const auto& [used, list] : uses)
      if (std::ranges::any_of(list, wakes))
        dormant.erase(used.file->outline.definitionOf(used.name));
  for (auto& [used, list] : uses)
    std::erase_if(list, [&](const Use& use) {
      return isDormant(use) && use.file->outline.isInFunction(use.name.first);
    });
  return uses;
}

} // namespace gridloom
