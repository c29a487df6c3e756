#include "lang/kernel.h"

#include <algorithm>
#include <cmath>

#include "lang/downlevel.h"
#include "lang/lexer.h"
#include "lang/parser.h"

namespace gridloom {
namespace {

// The last of `(0, a)`, or the node itself.
const Node* lastOf(const Node* node) {
  if (node->kind != Syntax::Sequence) return node;
  for (node = node->a; node->next != nullptr;) node = node->next;
  return node;
}

// The names in `() => [a, b]`. One that a minifier replaced by its value is empty.
std::vector<std::string> listedNames(const std::string& text) {
  const Result<Ast> thunk = parseFunction(text);
  const Node* list = thunk ? thunk->root->b : nullptr;
  if (list != nullptr && list->kind == Syntax::Block)
    for (list = list->a; list != nullptr && list->kind != Syntax::Return;) list = list->next;
  if (list != nullptr && list->kind == Syntax::Return) list = list->a;
  std::vector<std::string> names;
  if (list != nullptr && lastOf(list)->kind == Syntax::Array)
    for (const Node* item = lastOf(list)->a; item != nullptr; item = item->next)
      names.push_back(pathOf(*lastOf(item)));
  return names;
}

} // namespace

std::string pathOf(const Node& node) {
  if (isFreeName(node)) return std::string(node.text);
  if (node.kind != Syntax::Member || !isFreeName(*node.a)) return {};
  return concat({node.a->text, ".", node.text});
}

uint32_t Kernel::add(Constant constant) {
  constants.push_back(std::move(constant));
  return static_cast<uint32_t>(constants.size() - 1);
}

Result<uint32_t> Kernel::addFunction(std::string label, std::string_view text, size_t first,
                                     size_t size) {
  const uint32_t function = addLazyFunction({std::move(label), std::string(text)}, first, size);
  if (Result<const Node*> tree = sources_.back()->function.parsed(); !tree)
    return Failure(explain(std::move(tree.error())));
  return function;
}

uint32_t Kernel::addLazyFunction(Source source, size_t first, size_t size) {
  Source& kept = *sources_.emplace_back(std::make_shared<Source>(std::move(source)));
  kept.text = withoutEscapes(kept.text);
  kept.function.kind = Syntax::Unparsed;
  kept.function.text = std::string_view(kept.text).substr(first, size);
  return add({.kind = Constant::Kind::Function, .function = &kept.function});
}

Result<void> Kernel::nameCaptures(uint32_t function, const std::string& thunk, size_t count) {
  const std::vector<std::string> names = listedNames(withoutEscapes(thunk));
  for (const std::string& capture : names)
    // The plugin lists the tools' own.
    if (isToolHelper(capture) && sourceAt(constants[function].function->text.data())->file.empty())
      return misuse({"Build tools use the name '", capture, "' for a helper. Rename yours."});
  if (names.size() != count)
    return misuse({"The second argument of fn() must list its captures one by one. Write it as () "
                   "=> [a, b]."});
  Constant& constant = constants[function];
  for (size_t i = 0; i < count; ++i) {
    constant.names[i] = names[i];
    if (const Constant& item = constants[constant.items[i]];
        item.kind == Constant::Kind::Parameter && !names[i].empty())
      parameters[static_cast<size_t>(item.number)].name = names[i].substr(names[i].find('.') + 1);
  }
  return {};
}

Result<void> Kernel::addParameter(Parameter parameter) {
  if (parameters.size() == kMaxParameters)
    return misuse(
        {"A signature has at most ", kMaxParameters, " entries. Pass values in an array."},
        code::kLimit);
  if (parameter.role == Parameter::Role::Value) parameter.numbers = numbersOf(parameter.type);
  numbers_ += parameter.isArray() ? 1 : parameter.numbers.size();
  if (parameter.numbers.size() > 256 || numbers_ > kMaxNumbers)
    return misuse({"'", parameter.name, "' is over the limit of 256 numbers in one value, or ",
                   kMaxNumbers, " in a launch. Pass it in an array."},
                  code::kLimit);
  parameters.push_back(std::move(parameter));
  return {};
}

Result<uint32_t> Kernel::addCapture(Parameter parameter) {
  parameter.isCaptured = true;
  const auto index = static_cast<double>(parameters.size());
  return addParameter(std::move(parameter)).transform([&] {
    return add({Constant::Kind::Parameter, index});
  });
}

Result<void> Kernel::setWorkgroup(std::array<double, 3> sizes) {
  constexpr double kMaxThreads = 1024;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (sizes[axis] < 1 || sizes[axis] != std::trunc(sizes[axis]))
      return misuse({"A workgroup's sizes are whole numbers from 1 up, not ", sizes[axis], "."});
    workgroup[axis] = static_cast<uint32_t>(std::min(sizes[axis], kMaxThreads));
  }
  if (const double threads = sizes[0] * sizes[1] * sizes[2]; threads > kMaxThreads)
    return misuse({"A workgroup of ", threads, " threads is over the limit of ", kMaxThreads,
                   ". Most devices allow 256."},
                  code::kLimit);
  return {};
}

Result<void> Kernel::setWgsl(std::string_view code) {
  wgsl = code.substr(code.starts_with("\xef\xbb\xbf") ? 3 : 0);
  constexpr std::string_view kAttribute = "@workgroup_size(";
  const size_t at = code.find(kAttribute);
  const Extent given = workgroup;
  if (at != std::string_view::npos && at == code.rfind(kAttribute)) {
    code.remove_prefix(at + kAttribute.size());
    code = code.substr(0, code.find(')'));
    std::array<double, 3> sizes{};
    size_t axis = 0;
    for (const char c : code) {
      axis += c == ',' ? 1 : 0;
      if (c >= '0' && c <= '9' && axis < 3) sizes[axis] = (10 * sizes[axis]) + (c - '0');
    }
    if (sizes[0] != 0 && code.find_first_not_of("0123456789, ui\t\r\n") == std::string_view::npos)
      if (Result<void> status =
              setWorkgroup({sizes[0], std::max(sizes[1], 1.), std::max(sizes[2], 1.)});
          !status)
        return status;
  }
  if (!wgsl.empty() && workgroup[0] != 0 && (given[0] == 0 || given == workgroup)) return {};
  return misuse({"The size of its workgroup is not clear. Write one @workgroup_size in digits, or "
                 "give the same size as the option 'workgroup'."});
}

Failure Kernel::misuse(std::initializer_list<Piece> message, std::string_view kind) const {
  return Failure(explain(failure(kind, message).error()));
}

uint32_t Kernel::addTrap(Error error) const {
  error = explain(std::move(error));
  const auto place = std::ranges::find(traps, error.message, &Error::message) - traps.begin();
  if (std::cmp_equal(place, traps.size())) traps.push_back(std::move(error));
  return static_cast<uint32_t>(place + 1);
}

const Kernel& Kernel::partAt(Span at) const {
  for (const auto& part : parts)
    if (part->sourceAt(at) != nullptr || (part->imports != nullptr && part->imports->holds(at)))
      return part->partAt(at);
  return *this;
}

bool Kernel::isChecked(Span at) const {
  const Kernel& part = partAt(at);
  return !part.unchecked || at == kGenerated ||
         (part.imports != nullptr && at != nullptr && !part.imports->holds(at));
}

const Kernel::Source* Kernel::sourceAt(Span at) const {
  for (const auto& source : partAt(at).sources_)
    if (isWithin(at, source->text)) return source.get();
  return nullptr;
}

Error Kernel::explain(Error error) const {
  const Kernel& part = partAt(error.at);
  std::string place = concat({"In '", part.name, "'"});
  std::string origin =
      part.origin.empty() ? "" : concat({"\n\nThe kernel is defined at ", part.origin, "."});
  if (const Source* source = sourceAt(error.at)) {
    locate(error, source->text);
    if (!source->label.empty()) append(place, {", helper '", source->label, "'"});
    append(place, {", line ", error.line, ", column ", error.column});
    if (!source->file.empty())
      origin = concat({"\n\nThat is at ", source->file, ":", source->line + error.line - 1, "."});
    append(error.message, {"\n\n", error.frame, origin});
  }
  error.message = concat({place, ": ", error.message});
  error.at = nullptr;
  return error;
}

} // namespace gridloom
