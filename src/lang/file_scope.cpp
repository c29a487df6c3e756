#include "lang/file_scope.h"

#include "lang/parser.h"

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
    {"struct", 1},
    {"fn", 2},
});

constexpr std::string_view kNeedsRun =
    "This depends on a loop, or on a step that only a kernel takes. A kernel file is read, not "
    "run, so compute it with map, reduce or recursion.";
constexpr std::string_view kMadeFunction =
    "This is a function that another one makes, but a kernel file is read, not run. Declare it at "
    "the top of the file, or pass the kernel itself to compile().";

} // namespace

FileScope::FileScope(std::string_view file, const Outline& outline)
    : Elaborator({.workgroup = {1, 1, 1}, .isLinear = true}), file_(file), outline_(outline) {}

Value FileScope::argumentsAt(size_t open) {
  std::vector<Token> tokens = withoutFunctions({open, outline_.past(open)});
  tokens.front().text = "[";
  tokens[tokens.front().partner].text = "]";
  const Value arguments = evaluate(std::move(tokens));
  freeze(arguments, outline_.at(open).text.data());
  return arguments;
}

Value FileScope::valueOf(std::string_view name) {
  const auto [entry, isNew] = values_.try_emplace(name);
  if (entry->second) return *entry->second;
  if (!isNew) return refuse({"'", name, "' contains itself."}, code::kLimit);
  // What is made under run-time control flow is undone where that ends, so it could not be kept.
  flow.spend(out.size() / 64);
  for (const Instr& instr : out.function.code)
    if (instr.op == Op::If || instr.op == Op::Loop) return refuse({kNeedsRun});

  const Outline::Stretch it = *outline_.definitionOf(name);
  const Value value = evaluate(withoutFunctions(it));
  freeze(value, outline_.at(it.first).text.data());
  if (out.mistake) return Value::of(0); // Or each constant that waits for it would copy it again.
  used_.push_back(name);
  return *(entry->second = value);
}

const FileScope::Source* FileScope::sourceOf(const Value& value) const {
  return value.is(Kind::External) && value.id >= kExports.size()
             ? &sources_[value.id - kExports.size()]
             : nullptr;
}

Span FileScope::placeOf(Flow::Variable field, Span fallback) const {
  const Span key = flow.nameOf(field).data();
  return isWithin(key, file_) ? key : fallback;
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
  return outline_.definitionOf(path) ? std::optional(valueOf(path)) : std::nullopt;
}

Value FileScope::imported(const Node& node) {
  const std::string_view name = node.text;
  for (uint8_t i = 1; Scalar{i} < Scalar::Number; ++i)
    if (const Type type{Scalar{i}}; nameOf(type) == name) return typeValue(type);
  for (uint32_t i = 0; i < kExports.size(); ++i)
    if (kExports[i].name == name) return Value::of(Kind::External, i);
  return refuse({"'", name,
                 "' is not known. A kernel file is read, not run, so declare it there as a const "
                 "of numbers, types and functions."});
}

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
// compiled, and may use anything otherwise.
std::vector<Token> FileScope::withoutFunctions(Outline::Stretch it) {
  std::vector<Token> tokens;
  std::vector<size_t> open; // Among `tokens`. Until they close, their partners are the file's.
  for (size_t i = it.first; i < it.end && outline_.at(i).kind != Token::Kind::End;) {
    const Token& token = outline_.at(i);
    const size_t limit = open.empty() ? it.end : tokens[open.back()].partner;
    const std::optional<size_t> method = open.empty() ? std::nullopt : outline_.endOfMethod(i);
    const std::optional<size_t> end = method ? method : outline_.endOfFunction(i);
    if (i == limit) {
      tokens[open.back()].partner = static_cast<uint32_t>(tokens.size());
      open.pop_back();
    } else if (end) {
      if (method) tokens.insert(tokens.end(), {token, {.kind = Token::Kind::Symbol, .text = ":"}});
      const std::string_view text = outline_.textOf({i, std::min(*end, limit)});
      functions_[text.data()] = add({text});
      tokens.push_back({.kind = Token::Kind::Word, .text = text});
      i = std::min(*end, limit);
      continue;
    } else if (token.partner != 0) {
      open.push_back(tokens.size());
    }
    tokens.push_back(token);
    ++i;
  }
  tokens.push_back({.text = outline_.at(it.end).text.substr(0, 0)});
  return tokens;
}

// Null after an error.
const Node* FileScope::keep(Result<Ast> ast) {
  if (ast) return trees_.emplace_back(*std::move(ast)).root;
  if (!out.mistake) out.mistake = Failure(std::move(ast.error()));
  return nullptr;
}

Value FileScope::evaluate(std::vector<Token> tokens) {
  const Node* thunk = keep(parseThunk(file_, std::move(tokens)));
  return thunk != nullptr ? call(Value::closure(thunk), {}, 0, {}) : Value::of(0);
}

// Constants are not evaluated in the file's order, so none may hold state: a list that a function
// could change, or a closure's variables.
void FileScope::freeze(const Value& value, Span at) {
  const Span caller = out.at;
  for (std::vector<std::pair<Value, Span>> pending{{value, at}}; !pending.empty();) {
    const auto [next, place] = pending.back();
    pending.pop_back();
    out.at = place;
    const bool isBigInt = next.is(Kind::Runtime) && next.type.isLong() && out.bitsOf(next.id);
    if (next.is(Kind::Closure)) refuse({kMadeFunction});
    if ((next.is(Kind::Runtime) && !isBigInt) || next.is(Kind::Parts) || next.is(Kind::Unusable))
      refuse({kNeedsRun});
    if (!next.is(Kind::List) && !next.is(Kind::Object)) continue;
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
  if (name == "vec") {
    const Type lane = typeOf(first);
    if (!arguments[1].is(Kind::Number)) return refuse({"A number is needed here."});
    return typeValue(defineVector(lane, arguments[1].number));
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

// For errors that need no word on kernel files added.
Value FileScope::refuse(std::initializer_list<Piece> message, std::string_view kind) {
  isOwnError_ |= !out.mistake;
  return out.fail(message, kind);
}

} // namespace gridloom
