// The message for a name that a function uses and cannot see.
#include <algorithm>

#include "lang/elaborator.h"
#include "lang/spelling.h"

namespace gridloom {
namespace {

// Globals of the page, which it would not help to capture.
bool isOfHost(std::string_view name) {
  static constexpr std::string_view kNames = " ArrayBuffer DataView Date JSON Map Promise Proxy "
                                             "Reflect RegExp Set Symbol WeakMap document "
                                             "globalThis parseFloat performance process window ";
  return name.ends_with("Error") || name.starts_with("cov_") ||
         kNames.contains(concat({" ", name, " "}));
}

// With `quote` around each, and `last` before the last.
std::string listed(std::span<const std::string_view> names, const char* quote, const char* last) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i)
    append(text, {i == 0 ? "" : i + 1 == names.size() ? last : ", ", quote, names[i], quote});
  return text;
}

} // namespace

std::string Elaborator::whyUndefined(const Node& name) {
  const std::string_view text = name.text;
  if (text == "this")
    return "A kernel cannot see the 'this' around it. Put what it needs in a const, and list that "
           "with fn(theFunction, () => [name]).";
  if (text.starts_with('#')) return "A kernel cannot test for a private name. Use instanceof.";
  if (isOfHost(text))
    return concat({"Kernels have no ", text, ". Use it before the launch, and pass the result."});
  if (text == "g")
    return "'g' is not defined in this function. Add it as the last parameter, which a helper's "
           "caller has to pass.";
  if (signature_.is(Value::Kind::Object) && flow.fieldOf(signature_, text) != kNoId)
    return concat({"'", text,
                   "' is in the signature, but not defined in this function. Take it from "
                   "the body's first parameter, as in ({ ",
                   text, " }, g) =>, and pass it on to a helper."});

  const Node* outermost = &name;
  std::string declared = " ";
  for (; outermost->parentScope != nullptr; outermost = outermost->parentScope)
    for (const Declaration* it = outermost->parentScope->declarations; it != nullptr;
         it = it->nextInScope)
      append(declared, {it->name, " "});
  std::vector<std::string_view> names;
  bool hasList = false;
  for (const Node* it = outermost->nextFree; it != nullptr && names.size() < 64;
       it = it->nextFree) {
    const bool isCaptured = captured(it->text).has_value();
    const bool isOther = builtins.global(it->text) || isOfHost(it->text) ||
                         it->text.starts_with("__") || it->text == "g" || it->text == "this";
    hasList |= isCaptured;
    if ((it == &name || (!isCaptured && !isOther)) && !std::ranges::contains(names, it->text))
      names.push_back(it->text);
  }

  const std::string all = listed(names, "", ", ");
  // Shaders have these functions under bare names, but so may the page.
  std::string spellings;
  for (const Node* it = outermost->nextFree; it != nullptr; it = it->nextFree)
    if (const std::string builtin = Builtins::spellingOf(it->text);
        it->isCalled && !builtin.empty() && std::ranges::contains(names, it->text) &&
        !spellings.contains(builtin))
      append(spellings, {spellings.empty() ? " Write " : ", and ", builtin, " for ", it->text});
  const char* them = names.size() > 1 ? "them" : "it";
  std::string message =
      concat({listed(names, "'", " and "), names.size() > 1 ? " are" : " is", " not defined"});
  const Kernel::Source* source = kernel_ != nullptr ? kernel_->sourceAt(out.at) : nullptr;
  // The plugin and the reader of kernel files, which both give lines, capture all that exist.
  if (source != nullptr && source->line != 0) {
    append(message,
           {".", spellings, spellings.empty() ? " Declare " : ". If you mean your own: Declare ",
            them, " with a value, or import ", them, "."});
  } else {
    append(message, {" in the kernel, which cannot see the code around it.", spellings,
                     spellings.empty() ? " " : ". If you mean your own: "});
    if (hasList) append(message, {"Add ", them, " to this function's fn list"});
    else append(message, {"Wrap this function as fn(theFunction, () => [", all, "])"});
    if (signature_.is(Value::Kind::Object) && source != nullptr && source->label.empty())
      append(message, {", or add ", them, " to both the signature and the body's first parameter"});
    append(message,
           {". gridloom/plugin writes such lists, in packages too if they are in its `include`."});
  }
  if (const std::string_view near = nearestTo(text, declared); text.size() > 3 && !near.empty())
    append(message, {" Or did you mean ", near, "?"});
  return message;
}

} // namespace gridloom
