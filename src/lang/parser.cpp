#include "lang/parser.h"

#include "lang/descent.h"
#include "lang/downlevel.h"
#include "lang/normalise.h"
#include "lang/unsupported.h"

namespace gridloom {
namespace {

constexpr size_t kMaxSourceBytes = 1 << 20;
constexpr int kMaxNesting = 400;

Result<Ast> parse(std::string_view source, Result<Ast> (Parser::*start)()) {
  if (source.size() > kMaxSourceBytes)
    return failure(code::kLimit, {"A function of ", source.size(), " bytes is over the limit of ",
                                  kMaxSourceBytes, ". Pass large data as an input array."});
  Result<std::vector<Token>> tokens = tokenize(source);
  if (!tokens) return Failure(std::move(tokens.error()));
  undoDownlevelling(*tokens);
  Parser parser(source, std::move(*tokens));
  return (parser.*start)();
}

// Empty if the class has no such method. Its body is the last pair of braces.
std::string_view textOfMethod(std::string_view type, std::string_view key) {
  const std::vector<Token> tokens = tokenize(type).value_or(std::vector<Token>(1));
  std::string_view found = type.substr(0, 0);
  for (size_t i = 1; i + 2 < tokens.size();) {
    const Token& token = tokens[i];
    const size_t body = tokens[i + 1].partner + 1;
    if (token.partner == 0 && tokens[i + 1].text == "(" && tokens[body].text == "{") {
      std::string name(token.kind == Token::Kind::String
                           ? token.text.substr(1, token.text.size() - 2)
                           : token.text);
      size_t first = i;
      for (const std::string_view words : {" get set ", " * ", " async ", " static "})
        if (words.contains(concat({" ", tokens[first - 1].text, " "})))
          name = concat({tokens[--first].text, " ", name});
      if (name == key) found = {token.text.data(), tokens[tokens[body].partner].text.data() + 1};
    }
    i = token.partner == 0 || token.partner + 2 == tokens.size() ? i + 1 : token.partner + 1;
  }
  return found;
}

} // namespace

Result<Ast> Parser::function() {
  const Token& first = peek();
  const bool isAccessor = isAny(" get set ") && peek(1).kind != Token::Kind::Symbol;
  if (isAccessor) take();
  refuseModifier();
  // A method's key can be anything.
  const size_t afterKey = is("[") ? pastPartner() : 1;
  const bool isMethod = !is("function") && peek(afterKey).text == "(" &&
                        peek(pastPartner(afterKey)).text == "{" && !is("(");
  if (isMethod) skip(afterKey);
  ast_.root = isMethod ? functionRest(first) : is("class") ? classExpression(true) : assignment();
  accept(";");
  if (ast_.root->kind != Syntax::Function && ast_.root->kind != Syntax::Class)
    fail(first, {"This is not a function. Write (args, g) => { ... }."});
  return finish();
}

Result<Ast> Parser::module() {
  isGuarded_ = false; // The compiler's own modules are shallow, and must not fail.
  Node* first = nullptr;
  for (List functions(first); !atEnd();) {
    accept("export");
    functions.add(functionDeclaration());
  }
  ast_.root = first;
  return finish();
}

Result<Ast> Parser::thunk() {
  Node* function = node(Syntax::Function, peek());
  scopes_.enter(function);
  function->b = assignment();
  scopes_.leave();
  if (!atEnd()) unexpected("';'");
  ast_.root = function;
  return finish();
}

Result<Ast> Parser::finish() {
  if (!atEnd()) unexpected("the end of the function");
  if (hole_ != nullptr) refuse(" ,", *hole_);
  if (error()) return *error();
  Result<void> done = scopes_.resolve();
  anchor();
  if (done) done = decodeStrings();
  if (!done) return Failure(std::move(done.error()));
  normalise(ast_);
  return std::move(ast_);
}

Result<void> Parser::decodeStrings() {
  for (size_t i = 0; i < ast_.size(); ++i) {
    Node& it = ast_[i];
    if (it.kind != Syntax::String && it.kind != Syntax::Property) continue;
    if (it.text.contains('\\') || it.text.contains('\r')) {
      Result<std::string> value = stringValue(it.text);
      if (!value) return Failure(std::move(value.error()));
      it.written = std::exchange(it.text, ast_.keep(*std::move(value))).data();
    }
    if (it.kind == Syntax::Property && it.text == "__proto__")
      return unsupported(" __proto__", it.place());
  }
  return {};
}

// Gives the nodes of rewritten text a place in the source, for errors. Keys need their text.
void Parser::anchor() {
  Span last = source().data();
  for (size_t i = 0; i < ast_.size(); ++i) {
    Node& it = ast_[i];
    if (isInSource(it.text)) last = it.text.data();
    else if (it.kind == Syntax::Property || it.kind == Syntax::Member || isFreeName(it))
      it.written = last;
    else it.text = {last, 0};
  }
}

Node* Parser::node(Syntax kind, const Token& token, Node* a, Node* b) {
  Node& made = ast_.newNode();
  made = {.kind = kind, .text = token.text, .number = token.number, .a = a, .b = b};
  return &made;
}

Node* Parser::refused(std::string_view construct, const Token& token) {
  return node(Syntax::Refused, {.text = token.text, .number = 1. * rowOfUnsupported(construct)});
}

Node* Parser::nested(Node* (Parser::*parse)()) {
  if (++depth_ > kMaxNesting)
    fail(peek(), {"The code nests more than ", kMaxNesting, " deep. Split it into steps."});
  if (isGuarded_ && !error() && !stack_.allows(depth_)) fail(peek(), {kOutOfStack}, code::kLimit);
  Node* parsed = error() ? node(Syntax::Block, peek()) : (this->*parse)();
  --depth_;
  return parsed;
}

Result<Ast> parseFunction(std::string_view source) { return parse(source, &Parser::function); }
Result<Ast> parseModule(std::string_view source) { return parse(source, &Parser::module); }

Result<const Node*> LazyFunction::parsed() const {
  if (ast.root == nullptr) {
    Result<Ast> tree = parseFunction(key.empty() ? text : textOfMethod(text, key));
    if (!tree) return Failure(std::move(tree.error()));
    ast = *std::move(tree);
  }
  return ast.root;
}

const LazyFunction& LazyFunction::method(std::string_view wanted) const {
  for (const auto& known : methods)
    if (known->key == wanted) return *known;
  LazyFunction& made = *methods.emplace_back(std::make_unique<LazyFunction>());
  made.kind = kind;
  made.text = text;
  made.key = wanted;
  return made;
}

Result<Ast> parseThunk(std::string_view source, std::vector<Token> tokens) {
  return Parser(source, std::move(tokens)).thunk();
}

} // namespace gridloom
