#include "lang/file_scope.h"

#include "lang/parser.h"
#include "lang/typed_arrays.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// The functions of the package that a file may call. They are the first External values.
struct Export {
  std::string_view name;
  size_t operands;
  Parameter::Role role = Parameter::Role::Value;
};

constexpr auto kExports = std::to_array<Export>({
    {"input", 1, Parameter::Role::Input},
    {"output", 1, Parameter::Role::Output},
    {"inout", 1, Parameter::Role::Output},
    {"constant", 1, Parameter::Role::Constant},
    {"vec", 2},
    {"mat", 3},
    {"struct", 1},
    {"fn", 2},
});

constexpr std::string_view kNeedsRun =
    "This depends on a loop, or on a step that only a kernel takes. A kernel file is read, not "
    "run, so compute it with map, reduce or recursion.";
constexpr std::string_view kMadeFunction =
    "This is a function that another one makes, but a kernel file is read, not run. Declare it at "
    "the top of the file, or pass the kernel itself to compile().";

// The end of a generator, an async method or one with a computed key, if it begins here in a class.
std::optional<size_t> endOfOddMethod(const Outline& file, size_t i) {
  if (!file.isAny(i - 1, " { } ; ")) return std::nullopt;
  bool isOdd = false;
  for (; file.isAny(i, " static get set async * ") && file.at(i + 1).text != "("; ++i)
    isOdd |= file.isAny(i, " async * ");
  const size_t parameters = file.past(i);
  const bool isMethod =
      file.at(parameters).text == "(" && file.at(file.past(parameters)).text == "{";
  if (!isMethod || !(isOdd || file.at(i).text == "[")) return std::nullopt;
  return file.past(file.past(parameters));
}

} // namespace

FileScope::FileScope(const Modules& modules, const Refusals& refusals)
    : Elaborator({.workgroup = {1, 1, 1}, .isLinear = true}), modules(modules),
      refusals_(refusals) {}

Value FileScope::argumentsAt(size_t open) {
  const SourceFile& file = modules.files().front();
  std::vector<Token> tokens;
  addTokens(tokens, file.outline, {open, file.outline.past(open)});
  tokens.front().text = "[";
  tokens.back().text = "]";
  const Value arguments = evaluate(file, std::move(tokens));
  freeze(arguments, file.outline.at(open).text.data());
  return flow.latest(arguments);
}

Value FileScope::valueOfFound(const Result<TopLevel>& found) {
  if (found) return valueOf(*found);
  refuseAt(found.error().at, {found.error().message}, found.error().code);
  return Value::of(0);
}

Value FileScope::valueOf(TopLevel name) {
  if (out.mistake) return Value::of(0);
  if (const auto refused = refusals_.find(name); refused != refusals_.end())
    return valueOfFound(Failure(refused->second));
  if (name.file == nullptr && name.name != "*") return ofPackage(name.name);
  const auto [entry, isNew] = values_.try_emplace(name);
  if (entry->second) return *entry->second;
  if (!isNew) return refuse({"'", name.name, "' contains itself."}, code::kLimit);
  // What is made under run-time control flow is undone where that ends, so it could not be kept.
  flow.spend(out.size() / 64);
  for (const Instr& instr : out.function.code)
    if (instr.op == Op::If || instr.op == Op::Loop) return refuse({kNeedsRun});

  if (!nesting.enter()) return Value::of(0);
  const Span caller = out.at;
  const Value value = name.name == "*" ? namespaceOf(name.file) : define(*name.file, name.name);
  nesting.leave();
  if (out.mistake) return Value::of(0); // Or each constant that waits for it would copy it again.
  out.at = caller;
  if (name.name != "*") used_.push_back(name);
  return *(entry->second = flow.latest(value));
}

Value FileScope::ofPackage(std::string_view name) {
  for (uint8_t i = 1; Scalar{i} < Scalar::Number; ++i)
    if (const Type type{Scalar{i}}; nameOf(type) == name) return typeValue(type);
  for (uint32_t i = 0; i < kExports.size(); ++i)
    if (kExports[i].name == name) return Value::of(Kind::External, i);
  return refuse({"'", name,
                 "' is not known. A kernel file is read, not run, so declare it at the top of the "
                 "file, with its value, or import it from a file that does."});
}

Value FileScope::namespaceOf(const SourceFile* file) {
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (const std::string_view name : modules.exportsOf(file))
    if (const Modules::Found member = modules.exportOf(file, name)) {
      names.push_back(name);
      values.push_back(valueOfFound(*member));
    }
  return flow.object(names, values, true);
}

// A name in a pattern is `((pattern) => name)(value)`.
Value FileScope::define(const SourceFile& file, std::string_view name) {
  const Outline::Definition& definition = *file.outline.definitionOf(name);
  const bool isPattern = definition.target.end > definition.target.first + 1;
  std::vector<Token> tokens;
  const auto addSymbols = [&](std::initializer_list<std::string_view> symbols) {
    for (const std::string_view text : symbols)
      if (isPattern) tokens.push_back({.kind = Token::Kind::Symbol, .text = text});
  };
  addSymbols({"(", "("});
  if (isPattern) addTokens(tokens, file.outline, definition.target);
  addSymbols({")", "=>"});
  if (isPattern) tokens.push_back({.kind = Token::Kind::Word, .text = name});
  addSymbols({")", "("});
  addTokens(tokens, file.outline, definition.value);
  addSymbols({")"});
  const Value value = evaluate(file, std::move(tokens));
  freeze(value, file.outline.at(definition.value.first).text.data());
  return value;
}

const Node* FileScope::classAround(const Value& value) const {
  if (!value.is(Kind::Closure) || value.id == kNoId) return nullptr;
  const Value& frame = flow[value.id];
  const bool isClass = frame.is(Kind::Frame) && frame.node->kind == Syntax::Class;
  return isClass && frame.id == kNoId ? frame.node : nullptr;
}

std::string FileScope::nameOfBuiltin(const Value& value) {
  for (const std::string_view name : {"undefined", "null", "Math", "isNaN", "isFinite", "Number"})
    if (builtins.global(name)->sameAs(value)) return std::string(name);
  if (value.is(Kind::Namespace) && value.id == std::to_underlying(Namespace::Array))
    return std::string(classOf(value).name);
  if (value.is(Kind::Op)) return std::string(infoOf(static_cast<Op>(value.id)).name);
  // The functions of Math that are not ops.
  for (const std::string_view name :
       {"min", "max", "hypot", "clz32", "imul", "fround", "f16round", "random"})
    if (builtins.member(namespaceValue(Namespace::Math), name).sameAs(value))
      return concat({"Math.", name});
  return {};
}

const FileScope::Source* FileScope::sourceOf(const Value& value) const {
  return value.is(Kind::External) && value.id >= kExports.size()
             ? &sources_[value.id - kExports.size()]
             : nullptr;
}

Span FileScope::placeOf(Flow::Variable field, Span fallback) const {
  const Span key = flow.nameOf(field).data();
  return modules.fileAt(key) != nullptr ? key : fallback;
}

std::optional<Error> FileScope::error() const {
  if (!out.mistake) return std::nullopt;
  Error error = out.mistake->error();
  if (!isOwnError_ && error.code == code::kCompile)
    error.message +=
        " A kernel file is read, not run, so its constants can use only what a kernel can.";
  return error;
}

std::optional<Value> FileScope::captured(std::string_view path) {
  if (const auto found = functions_.find(path.data()); found != functions_.end())
    return found->second;
  const SourceFile* file = out.embeddedDepth == 0 ? modules.fileAt(out.at) : nullptr;
  if (file == nullptr) return std::nullopt;
  // Of a namespace, only the member that is named is evaluated.
  const size_t dot = path.find('.');
  Modules::Found found = modules.find(*file, path.substr(0, dot));
  if (found && *found && dot != std::string_view::npos) {
    if ((*found)->name != "*") return std::nullopt;
    if ((*found)->file == nullptr) return ofPackage(path.substr(dot + 1));
    found = modules.exportOf((*found)->file, path.substr(dot + 1));
  }
  return found ? std::optional(valueOfFound(*found)) : std::nullopt;
}

// Gridloom's own names need no import.
Value FileScope::imported(const Node& name) { return ofPackage(name.text); }

Value FileScope::call(const Value& callee, Arguments arguments, uint64_t site, const Value& self) {
  if (!callee.is(Kind::External) || out.mistake)
    return Elaborator::call(callee, arguments, site, self);
  if (callee.id < kExports.size()) return callExport(callee.id, arguments);
  Source& source = sources_[callee.id - kExports.size()];
  if (source.parsed == nullptr) source.parsed = keep(parseFunction(source.text));
  if (source.parsed == nullptr) return Value::of(0);
  return Elaborator::call(Value::closure(source.parsed), arguments, site, self);
}

// Each function becomes one name, which is all of its text. So it is parsed only if it is called or
// compiled, and may use anything otherwise. A class keeps the methods that a kernel could call.
void FileScope::addTokens(std::vector<Token>& tokens, const Outline& outline, Outline::Stretch it) {
  size_t classEnd = 0;
  for (size_t i = it.first; i < std::min(it.end, outline.size());) {
    const Token& token = outline.at(i);
    classEnd = std::max(classEnd, outline.endOfClass(i).value_or(0));
    const size_t open = outline.outerOf(i);
    if (i < classEnd && outline.at(open).partner + 1 == classEnd)
      if (const std::optional<size_t> end = endOfOddMethod(outline, i)) {
        i = *end;
        continue;
      }
    const bool isInside = it.has(open) && open != outline.size();
    const size_t limit = isInside ? outline.at(open).partner : it.end;
    const std::optional<size_t> method = isInside ? outline.endOfMethod(i) : std::nullopt;
    const std::optional<size_t> end = method ? method : outline.endOfFunction(i);
    if (!end || i == limit || i < classEnd) {
      tokens.push_back(outline.at(i++));
      continue;
    }
    if (method) tokens.insert(tokens.end(), {token, {.kind = Token::Kind::Symbol, .text = ":"}});
    const std::string_view text = outline.textOf({i, std::min(*end, limit)});
    functions_[text.data()] = add({text});
    tokens.push_back({.kind = Token::Kind::Word, .text = text});
    i = std::min(*end, limit);
  }
}

// Null after an error.
const Node* FileScope::keep(Result<Ast> ast) {
  if (ast) return trees_.emplace_back(*std::move(ast)).root;
  if (!out.mistake) out.mistake = Failure(std::move(ast.error()));
  return nullptr;
}

Value FileScope::evaluate(const SourceFile& file, std::vector<Token> tokens) {
  std::vector<uint32_t> open;
  Span end = file.text.data() + file.text.size();
  for (uint32_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (isWithin(text.data(), file.text)) end = text.data() + text.size();
    if (text == "(" || text == "[" || text == "{") open.push_back(i);
    if ((text != ")" && text != "]" && text != "}") || open.empty()) continue;
    tokens[open.back()].partner = i;
    open.pop_back();
  }
  tokens.push_back({.text = {end, 0}});
  const Node* thunk = keep(parseThunk(file.text, std::move(tokens)));
  return thunk != nullptr ? call(Value::closure(thunk), {}, 0, {}) : Value::of(0);
}

// Constants are not evaluated in the file's order, so none may hold state: a list that a function
// could change, or a closure's variables.
void FileScope::freeze(const Value& value, Span at) {
  const Span caller = out.at;
  for (std::vector<std::pair<Value, Span>> pending{{flow.latest(value), at}}; !pending.empty();) {
    const auto [next, place] = pending.back();
    pending.pop_back();
    out.at = place;
    const bool isBigInt = next.is(Kind::Runtime) && next.type.isLong() && out.bitsOf(next.id);
    const bool isOfClass = classAround(next) != nullptr;
    if (next.is(Kind::Closure) && !isOfClass && next.id != kNoId) refuse({kMadeFunction});
    if ((next.is(Kind::Runtime) && !isBigInt) || next.is(Kind::Parts) || next.is(Kind::Unusable) ||
        next.is(Kind::Array) || next.is(Kind::Maybe))
      refuse({kNeedsRun});
    if (isOfClass && next.count != 0) pending.emplace_back(flow.objectAt(next.count), place);
    if (!next.isGrowable()) continue;
    if (next.is(Kind::Object) && next.number != 0)
      pending.emplace_back(flow.objectAt(next.number), place);
    flow.freeze(next.id - 2); // Nor may it grow.
    for (Flow::Variable item = next.id; item < next.id + next.count; ++item) {
      if (flow.isFrozen(item)) continue;
      flow.freeze(item);
      pending.emplace_back(flow[item], placeOf(item, place));
    }
  }
  out.at = caller;
}

Value FileScope::add(Source source) {
  sources_.push_back(std::move(source));
  return Value::of(Kind::External, static_cast<uint32_t>(kExports.size() + sources_.size() - 1));
}

Value FileScope::callExport(uint32_t index, Arguments arguments) {
  const auto [name, operands, role] = kExports[index];
  if (arguments.size() != operands)
    return refuse({name, " was given ", arguments.size(), " arguments. Give it ", operands, "."});
  const Value& first = arguments[0];
  if (name == "fn") return withCaptures(first, arguments[1]);
  if (name == "vec" || name == "mat") {
    const Type lane = typeOf(first);
    for (const Value& size : arguments.subspan(1))
      if (!size.is(Kind::Number)) return refuse({"A number is needed here."});
    const double rows = arguments[1].number;
    return typeValue(name == "vec" ? defineVector(lane, rows)
                                   : defineMat(lane, rows, arguments[2].number));
  }
  if (name == "struct") {
    std::vector<Field> fields;
    const Span call = out.at;
    for (uint32_t i = 0; first.is(Kind::Object) && i < first.count; ++i) {
      out.at = placeOf(first.id + i, call);
      fields.push_back({std::string(flow.nameOf(first.id + i)), typeOf(flow[first.id + i])});
    }
    out.at = call;
    return typeValue(defineStruct(std::move(fields)));
  }
  return {.kind = Kind::Type, .type = typeOf(first), .id = std::to_underlying(role)};
}

Value FileScope::withCaptures(const Value& function, const Value& thunk) {
  if (function.is(Kind::Closure)) return refuse({kMadeFunction});
  if (sourceOf(function) == nullptr) return refuse({"fn needs a function."});
  const Value captures = sourceOf(thunk) != nullptr ? call(thunk, {}, 0, {}) : Value{};
  const Node* list = captures.is(Kind::List) ? sourceOf(thunk)->parsed->b : nullptr;
  const bool isLiteral = list != nullptr && list->kind == Syntax::Array;
  std::vector<std::string> names;
  for (const Node* item = isLiteral ? list->a : nullptr; item != nullptr; item = item->next)
    names.push_back(pathOf(*item));
  if (!isLiteral || names.size() != captures.count)
    return refuse({"A kernel file is read, not run, so write the captures of fn as () => [a, b]."});
  freeze(captures, out.at);
  return add({sourceOf(function)->text, std::move(names), captures});
}

Type FileScope::typeOf(const Value& value) {
  if (!value.is(Kind::Type) || value.id != 0) refuse({"A type such as f32 is needed here."});
  return out.mistake ? kF32 : value.type;
}

Value FileScope::typeValue(Result<Type> type) {
  return type ? Value{.kind = Kind::Type, .type = *type}
              : refuse({type.error().message}, type.error().code);
}

void FileScope::refuseAt(Span at, std::initializer_list<Piece> message, std::string_view kind) {
  if (at != nullptr) out.at = at;
  refuse(message, kind);
}

// For errors that need no word on kernel files added.
Value FileScope::refuse(std::initializer_list<Piece> message, std::string_view kind) {
  isOwnError_ |= !out.mistake;
  return out.fail(message, kind);
}

} // namespace gridloom
