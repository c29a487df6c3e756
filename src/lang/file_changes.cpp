#include "lang/file_changes.h"

#include "lang/file_uses.h"

namespace gridloom {
namespace {

constexpr std::string_view kMayChange = "This may change '";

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

// The value if it can change. For a class, its static fields if it has any.
std::vector<Value> stateOf(const FileScope& scope, const Value& value) {
  if (canChange(value)) return {value};
  if (scope.classAround(value) != value.node || value.node == nullptr) return {};
  for (const Node* member = value.node->b; member != nullptr; member = member->next)
    if (member->isStatic && member->role == Node::Role::Field)
      return {scope.flow.objectAt(value.count)};
  return {};
}

bool onlyReads(const FileScope& scope, const Use& use, std::vector<Value> parts) {
  const Outline& file = use.file->outline;
  auto [mention, end] = use.name;
  if (use.isOfNamespace && !parts.empty() && !use.isInKernel) return false;
  if (file.isAny(mention - 1, " new extends instanceof ") && !file.isAny(end, " [ . ")) return true;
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
  if (parts.empty()) return true;
  const size_t callee = file.outerOf(it.first) - 1;
  return file.isListed(it) &&
         (file.isImported(callee, " kernel struct structuredClone ") ||
          (file.at(callee - 1).text == "." && file.isAny(callee - 2, " console JSON ")));
}

// Whether it is in the value of other constants, and those can be evaluated. That changes nothing,
// and they then count as used, and so must not change either.
bool isEvaluated(FileScope& scope, const Use& use) {
  const Outline& file = use.file->outline;
  const Outline::Definition* holder = file.definitionAround(use.name.first);
  if (holder == nullptr || holder->names.empty() || file.isInFunction(use.name.first)) return false;
  for (const std::string_view name : holder->names) {
    if (file.definitionOf(name) != holder) return false;
    scope.valueOf({use.file, name});
  }
  return !scope.out.mistake;
}

} // namespace

bool refuseChanges(FileScope& scope, const std::map<Span, Span>& compiled, Refusals& refusals) {
  auto uses = findUses(scope.modules, compiled);
  for (size_t i = 0; i < scope.used().size(); ++i) { // The list grows meanwhile.
    const TopLevel used = scope.used()[i];
    const Value value = scope.valueOf(used);
    const std::vector<Value> state = stateOf(scope, value);
    if (used.file->outline.definitionOf(used.name)->keyword == "const" && state.empty() &&
        !value.isFunction())
      continue;
    for (const Use& use : uses[used]) {
      if (onlyReads(scope, use, state) || isEvaluated(scope, use)) continue;
      const std::string_view name = use.file->outline.textOf(use.name);
      const std::optional<Error> ofHolder = scope.error();
      refusals[used] =
          ofHolder && ofHolder->message.starts_with(kMayChange)
              ? *ofHolder
              : failure(code::kCompile,
                        {kMayChange, use.isOfNamespace ? used.name : name,
                         "', on which the kernel depends, but a kernel file is read, not run. "
                         "Declare it with its final value",
                         canChange(value) && !use.isOfNamespace
                             ? concat({" and give other code structuredClone(", name, ")"})
                             : "",
                         ", or pass the kernel itself to compile()."},
                        name.data())
                    .error();
      return false;
    }
  }
  return true;
}

} // namespace gridloom
