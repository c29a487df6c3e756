#include "lang/file_constants.h"

#include "lang/typed_arrays.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

constexpr size_t kMaxConstants = 1 << 17;
constexpr int kMaxConstantDepth = 200;
// Each function keeps all the text of its file, so that its lines count from the top.
constexpr size_t kMaxTextBytes = 1 << 28;

// As a LazyFunction has it.
std::string keyOfMethod(const Node& type, const Node& function) {
  const Node* member = type.b;
  while (member != nullptr && member->a != &function) member = member->next;
  if (member == nullptr) return {};
  return concat({member->isStatic ? "static " : "",
                 member->role == Node::Role::Getter ? "get " : "",
                 member->role == Node::Role::Setter ? "set " : "", member->text});
}

} // namespace

uint32_t FileConstants::add(const Value& value, std::string_view label, Span at, int depth) {
  if (kernel_.constants.size() > kMaxConstants || depth == kMaxConstantDepth)
    scope_.refuseAt(at, {"This nests too deep, or is too large. Pass data as an input array."},
                    code::kLimit);
  if (!stack_.allows(depth)) scope_.refuseAt(at, {kOutOfStack}, code::kLimit);
  if (scope_.out.mistake) return 0;
  const FileScope::Source* source = scope_.sourceOf(value);
  const Node* type = scope_.classAround(value);
  if (type != nullptr && value.node != nullptr && type != value.node) {
    const uint32_t owner = add(scope_.flow[value.id + 1], label, at, depth + 1);
    return kernel_.add({.kind = Constant::Kind::Method,
                        .number = static_cast<double>(owner),
                        .text = keyOfMethod(*type, *value.node)});
  }
  if (source == nullptr && type == nullptr && !value.isGrowable() && !value.is(Kind::Accessor))
    return addScalar(value, label, at);

  // It is known before its items are added, which may lead back to it.
  const auto index = static_cast<uint32_t>(kernel_.constants.size());
  if (const auto [entry, isNew] = known_.try_emplace({value.kind, value.id}, index); !isNew)
    return entry->second;
  if (type != nullptr) return addClass(value, at, depth);
  if (source != nullptr) {
    const FileScope::Source function = *source;
    addFunction(function.text, label);
    if (!isCapturing_) listed_[function.text.data()] = function.text.data() + function.text.size();
    for (uint32_t i = 0; i < function.names.size(); ++i)
      addItem(index, function.names[i],
              add(scope_.flow[function.captures.id + i], function.names[i], at, depth + 1));
    return index;
  }
  const bool isList = value.is(Kind::List);
  kernel_.add({.kind = isList                   ? Constant::Kind::List
                       : value.is(Kind::Object) ? Constant::Kind::Object
                                                : Constant::Kind::Accessor,
               .text = std::string(isList ? classOf(value).name : "")});
  for (Flow::Variable item = value.id; item < value.id + value.count; ++item) {
    const std::string_view name = scope_.flow.nameOf(item);
    addItem(
        index, name,
        add(scope_.flow[item], name.empty() ? label : name, scope_.placeOf(item, at), depth + 1));
  }
  if (value.is(Kind::Object) && value.number != 0)
    addItem(index, Constant::kLink, add(scope_.flow.objectAt(value.number), label, at, depth + 1));
  return index;
}

void FileConstants::addItem(uint32_t owner, std::string_view name, uint32_t item) {
  if (scope_.out.mistake) return;
  Constant& constant = kernel_.constants[owner];
  // The link stays last.
  const int after = !constant.names.empty() && constant.names.back() == Constant::kLink ? 1 : 0;
  constant.items.insert(constant.items.end() - after, item);
  constant.names.emplace(constant.names.end() - after, name);
}

uint32_t FileConstants::addScalar(const Value& value, std::string_view label, Span at) {
  using enum Constant::Kind;
  const auto role = static_cast<Parameter::Role>(value.id);
  if (value.isKnownNumber())
    return kernel_.add({value.is(Kind::Number) ? Number : Boolean, value.number});
  if (value.is(Kind::String))
    return kernel_.add({.kind = String, .text = std::string(value.node->text)});
  if (value.is(Kind::Type) && role != Parameter::Role::Input && role != Parameter::Role::Output)
    return kernel_.add({.kind = Type, .type = value.type});
  if (value.is(Kind::Runtime)) {
    const Lanes words = *scope_.out.bitsOf(value.id);
    const uint32_t low = kernel_.add({.number = static_cast<double>(words[0])});
    const uint32_t high = kernel_.add({.number = static_cast<double>(words[1])});
    return kernel_.add({.kind = BigInt, .type = value.type, .items = {low, high}});
  }
  // The getter or setter of an object literal, which was parsed with that.
  if (const SourceFile* file =
          value.is(Kind::Closure) ? scope_.modules.fileAt(value.node->place()) : nullptr) {
    const Outline& outline = file->outline;
    size_t open = outline.tokenAround(value.node->place());
    if (outline.at(open).text != "(") ++open;
    return addFunction(outline.textOf({open - 1, outline.past(outline.past(open))}), label);
  }
  const std::string name = scope_.nameOfBuiltin(value);
  // A kernel knows a function of Math only as a member.
  if (name.contains('.'))
    return kernel_.addLazyFunction({std::string(label), concat({"(...a)=>", name, "(...a)"})});
  if (!name.empty()) return kernel_.add({.kind = Global, .text = name});
  scope_.refuseAt(at,
                  {"'", label,
                   "' cannot be compiled in. It must be a type such as f32, or made of numbers, "
                   "strings, lists, objects, functions and classes."});
  return 0;
}

// As web/kernels/constants.ts gives one: it captures its parent and itself, and links its statics.
uint32_t FileConstants::addClass(const Value& type, Span at, int depth) {
  const Outline& outline = scope_.modules.fileAt(type.node->place())->outline;
  size_t first = outline.tokenAround(type.node->place());
  if (outline.at(first).text != "class") --first;
  const std::string_view name = type.node->text;
  const uint32_t index = addFunction(outline.textOf({first, *outline.endOfClass(first)}), name);
  addItem(index, "super", add(scope_.flow[type.id + 2], "super", at, depth + 1));
  addItem(index, name, index);
  addItem(index, Constant::kLink, add(scope_.flow.objectAt(type.count), name, at, depth + 1));
  return index;
}

uint32_t FileConstants::addFunction(std::string_view text, std::string_view label) {
  const SourceFile& file = *scope_.modules.fileAt(text.data());
  textBytes_ += file.text.size();
  if (textBytes_ > kMaxTextBytes)
    scope_.refuseAt(text.data(),
                    {"The kernel reaches too many functions of so large a file. Split the file."},
                    code::kLimit);
  if (scope_.out.mistake) return 0;
  const bool isImported = &file != &scope_.modules.files().front();
  const uint32_t index = kernel_.addLazyFunction({.label = std::string(label),
                                                  .text = file.text,
                                                  .file = isImported ? file.path : "",
                                                  .line = 1},
                                                 text.data() - file.text.data(), text.size());
  functions_.emplace_back(index, text);
  return index;
}

uint32_t FileConstants::addTopLevel(const Result<TopLevel>& found, Refusals& refusals, int depth) {
  if (scope_.out.mistake) return 0;
  const auto refused = found ? refusals.find(*found) : refusals.end();
  if (!found || refused != refusals.end())
    return kernel_.add({.kind = Constant::Kind::Foreign,
                        .text = scope_.modules.summarise(found ? refused->second : found.error())});
  if (found->name != "*" || depth == kMaxConstantDepth) {
    const uint32_t index = add(scope_.valueOf(*found), found->name, found->name.data(), depth);
    if (std::optional<Error> error = scope_.error()) refusals[*found] = *std::move(error);
    return index;
  }
  // Each member of a namespace stands or falls alone.
  const auto [entry, isNew] = namespaces_.try_emplace(*found, kernel_.constants.size());
  if (!isNew) return entry->second;
  const uint32_t index = kernel_.add({Constant::Kind::Object});
  for (const std::string_view name : scope_.modules.exportsOf(found->file))
    if (const Modules::Found member = scope_.modules.exportOf(found->file, name))
      addItem(index, name, addTopLevel(*member, refusals, depth + 1));
  return index;
}

bool FileConstants::capture(Refusals& refusals) {
  isCapturing_ = true;
  // The list grows meanwhile.
  for (size_t next = 0; next < functions_.size() && !scope_.out.mistake; ++next) {
    const auto [index, text] = functions_[next];
    const SourceFile& file = *scope_.modules.fileAt(text.data());
    const size_t end = file.outline.tokenAround(text.data() + text.size());
    // A body in quotes is one token, and sees nothing around it.
    for (size_t i = file.outline.tokenAround(text.data()); i < end; ++i) {
      const std::string_view name = file.outline.at(i).text;
      if (!file.outline.isName(i) || name == "default" ||
          std::ranges::contains(kernel_.constants[index].names, name))
        continue;
      if (const Modules::Found found = scope_.modules.find(file, name))
        addItem(index, name, addTopLevel(*found, refusals, 0));
    }
  }
  return !scope_.out.mistake;
}

} // namespace gridloom
