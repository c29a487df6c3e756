#include "lang/file_changes.h"

namespace gridloom {
namespace {

bool canChange(const Value& value) {
  return value.is(Value::Kind::List) || value.is(Value::Kind::Object);
}

// The lists and objects in these, under the key if there is one.
std::vector<Value> changeablesIn(const Flow& flow, const std::vector<Value>& wholes,
                                 std::string_view key = {}) {
  std::vector<Value> parts;
  for (const Value& whole : wholes)
    for (Flow::Variable item = whole.id; item < whole.id + whole.count; ++item)
      if (canChange(flow[item]) && (key.empty() || flow.nameOf(item) == key))
        parts.push_back(flow[item]);
  // Constants can share a list, which would otherwise be counted again at every level.
  std::ranges::sort(parts, {}, &Value::id);
  parts.erase(std::ranges::unique(parts, {}, &Value::id).begin(), parts.end());
  return parts;
}

bool isHarmless(const Outline& file, FileScope& scope, size_t mention, const Value& value) {
  std::vector<Value> parts;
  if (canChange(value)) parts.push_back(value);
  size_t end = mention + 1;
  while (file.isAny(end, " [ . ")) {
    const bool isIndex = file.at(end).text == "[";
    const size_t next = isIndex ? file.past(end) : end + 2;
    if (!parts.empty() && file.isAny(next, " ( ?. "))
      return !isIndex && file.onlyReads(end + 1) &&
             std::ranges::all_of(parts, [](const Value& it) { return it.is(Value::Kind::List); }) &&
             changeablesIn(scope.flow, parts).empty();
    parts = changeablesIn(scope.flow, parts, isIndex ? "" : file.at(end + 1).text);
    end = next;
  }
  const bool isTakenApart = file.isAny(mention - 1, " ... of ") ||
                            (file.at(mention - 1).text == "=" && file.isAny(mention - 2, " ] } ") &&
                             file.isAny(file.outerOf(mention - 2) - 1, " const let var "));
  if (isTakenApart) parts = changeablesIn(scope.flow, parts);

  const Outline::Stretch it = file.widen({mention, end});
  const bool isAssigned = file.at(it.end).kind == Token::Kind::Symbol &&
                          file.at(it.end).text.ends_with('=') &&
                          !file.isAny(it.end, " == != === !== <= >= ");
  if (isAssigned || file.isAny(it.end, " ++ -- of in ") ||
      file.isAny(it.first - 1, " ++ -- delete "))
    return false;
  if (parts.empty() || file.at(it.first - 1).text == "export") return true;
  if (const size_t callee = file.outerOf(it.first) - 1; file.isListed(it))
    return file.isAny(callee, " kernel struct structuredClone ") ||
           (file.at(callee - 1).text == "." && file.isAny(callee - 2, " console JSON "));
  // It is in another constant, which then counts as used, and so must not change either.
  const std::string_view holder = file.at(it.first - 2).text;
  if (file.definitionOf(holder) != it) return false;
  scope.valueOf(holder);
  return !scope.error();
}

} // namespace

Result<void> refuseChanges(Outline& outline, FileScope& scope,
                           const std::map<Span, Span>& compiled) {
  auto mentions = outline.findMentions(compiled);
  for (size_t i = 0; i < scope.used().size(); ++i) { // The list grows meanwhile.
    const std::string_view name = scope.used()[i];
    const Value value = scope.valueOf(name);
    const size_t start = outline.definitionOf(name)->first;
    const bool isConst = outline.at(start - 1).text == "=";
    if (isConst && !canChange(value)) continue;
    size_t hiddenUntil = 0;
    for (const size_t mention : mentions[name]) {
      if (mention < hiddenUntil || mention + 2 == start) continue;
      if (const std::optional<size_t> end = outline.endOfShadow(mention)) hiddenUntil = *end;
      else if (!isHarmless(outline, scope, mention, value))
        return failure(
            code::kCompile,
            {"This may change '", name,
             "', on which the kernel depends, but a kernel file is read, not run. Declare it "
             "with its final value",
             canChange(value) ? concat({" and give other code structuredClone(", name, ")"}) : "",
             ", or pass the kernel itself to compile()."},
            outline.at(mention).text.data());
    }
  }
  return {};
}

} // namespace gridloom
