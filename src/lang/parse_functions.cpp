// Functions, classes and patterns.
#include "lang/descent.h"
#include "lang/unsupported.h"

namespace gridloom {

// Whether one of these words stands before the name of a function or member, and is not that name.
bool Parser::isModifier(std::string_view words) const {
  return (peek(1).kind != Token::Kind::Symbol || peek(1).text == "[" || peek(1).text == "*") &&
         isAny(words);
}

void Parser::refuseModifier() {
  if (is("*")) refuse(" *");
  if (isModifier(" async ")) refuse("async");
}

// Parses the parameters and body of a function with `parse`.
Node* Parser::functionOf(const Token& token, bool isArrow, FunctionRef<void(Node&)> parse) {
  Node* function = node(Syntax::Function, token);
  scopes_.enter(function);
  Receiver own;
  Receiver* outer = isArrow ? receiver_ : std::exchange(receiver_, &own);
  parse(*function);
  if (own.arguments != nullptr) gatherArguments(*function, *own.arguments);
  if (own.usesThis) function->declaration = scopes_.declare("this", Declaration::Kind::Const);
  receiver_ = outer;
  scopes_.leave();
  return function;
}

bool Parser::isFunction() const {
  return is("function") || (is("async") && peek(1).text == "function");
}

// Gives the unsupported construct that such a function is, if any.
std::string_view Parser::functionKeyword() {
  const bool isAsync = accept("async");
  expect("function");
  if (accept("*") && !isAsync) return " *";
  return isAsync ? "async" : "";
}

// From the parameters on. One that is a `construct` is refused if it is called.
Node* Parser::functionRest(const Token& token, std::string_view construct) {
  if (!construct.empty() && is("(") && peek(pastPartner()).text == "{") {
    skip(pastPartner(pastPartner()));
    return node(Syntax::Function, token, nullptr, refused(construct, token));
  }
  const bool isArrow = !is("(") || peek(pastPartner()).text == "=>";
  return functionOf(token, isArrow, [&](Node& function) {
    List parameters(function.a);
    const Declaration::Kind outer = std::exchange(declaring_, Declaration::Kind::Parameter);
    if (accept("("))
      for (; more(")"); separator(")")) parameters.add(spreadOr(&Parser::innerPattern));
    else parameters.add(barePattern());
    declaring_ = outer;
    if (isArrow) expect("=>");
    function.b = isArrow && !is("{") ? assignment() : block();
  });
}

// The host gives a class that was captured its name, parent, methods and statics, so those are
// passed over.
Node* Parser::classExpression(bool isCaptured) {
  Node* made = node(Syntax::Class, take());
  scopes_.enter(made);
  if (!is("{") && !is("extends")) made->text = word().text;
  if (!isCaptured) {
    scopes_.declare(made->text, Declaration::Kind::Const);
    scopes_.declare("super", Declaration::Kind::Const);
  }
  if (accept("extends")) {
    made->d = name({.text = "super"});
    if (!isCaptured) made->a = postfix(nested(&Parser::primary));
    while (isCaptured && !atEnd() && (!is("{") || peek(pastPartner()).kind != Token::Kind::End))
      skip(peek().partner != 0 ? pastPartner() : 1);
  }
  expect("{");
  for (List members(made->b); more("}");) {
    if (accept(";") || (isCaptured && skipMethod())) continue;
    Node* member = classMember();
    if (member->text == "constructor" && !member->isStatic) made->c = member->a;
    else members.add(member);
  }
  scopes_.leave();
  return made;
}

// All but the constructor and private methods, which the host cannot see.
bool Parser::skipMethod() {
  size_t key = 0;
  while (peek(key).text == "*" ||
         (peek(key + 1).text != "(" &&
          std::string_view(" static async get set ").contains(concat({" ", peek(key).text, " "}))))
    ++key;
  size_t body = key;
  if (peek(key).text != "{") {
    const size_t parameters = peek(key).text == "[" ? pastPartner(key) : key + 1;
    if (peek(parameters).text != "(" || peek(key).text.contains("constructor") ||
        peek(key).text.starts_with('#'))
      return false;
    body = pastPartner(parameters);
  }
  if (peek(body).text == "{") skip(pastPartner(body));
  else take();
  return true;
}

// A field's value is a method that gives it, and so is a static block.
Node* Parser::classMember() {
  const bool isBlock = is("static") && peek(1).text == "{";
  const bool isStatic = isBlock || isModifier(" static ");
  if (isStatic) take();
  if (is("[")) refuse(" [");
  Node* member = isBlock ? node(Syntax::Property, {.text = "#"}) : key();
  member->isStatic = isStatic;
  if (!isBlock && is("(")) {
    member->a = functionRest(peek());
    return member;
  }
  member->role = Node::Role::Field;
  member->a = functionOf(peek(), false, [&](Node& function) {
    if (isBlock) function.b = block();
    else function.b = accept("=") ? assignment() : node(Syntax::Hole, peek());
  });
  if (!isBlock && !endsStatement()) unexpected("';'");
  return member;
}

Node* Parser::classDeclaration() {
  if (peek(1).kind != Token::Kind::Word) fail(peek(), {"This class has no name. Give it one."});
  declare(peek(1), Declaration::Kind::Let);
  Node* binding = node(Syntax::Bind, peek(), name(peek(1)));
  binding->b = classExpression();
  return binding;
}

// Turns `function (a, b) { ... }` into `function (...arguments) { var [a, b] = arguments; ... }`.
void Parser::gatherArguments(Node& function, const Token& token) {
  declare(token, Declaration::Kind::Parameter);
  Node* unpack = node(Syntax::Bind, token, node(Syntax::Array, token, function.a), name(token));
  function.a = node(Syntax::Spread, token, name(token));
  unpack->next = function.b;
  function.b = node(Syntax::Block, token, unpack);
}

// As an expression, it sees its own name unless it declares that itself.
Node* Parser::namedFunction(std::string_view construct) {
  Node* function = functionRest(word(), construct);
  if (!construct.empty()) return function;
  scopes_.enter(function);
  if (Declaration* self = scopes_.declare(function->text, Declaration::Kind::Const))
    self->function = function;
  scopes_.leave();
  return function;
}

Node* Parser::functionDeclaration() {
  const std::string_view construct = functionKeyword();
  const Token& token = word();
  Declaration* declaration = declare(token, Declaration::Kind::Function);
  Node* function = functionRest(token, construct);
  if (declaration != nullptr) declaration->function = function;
  return function;
}

Declaration* Parser::declare(const Token& token, Declaration::Kind kind) {
  Declaration* declaration = scopes_.declare(token.text, kind);
  if (declaration == nullptr) fail(token, {"'", token.text, "' is declared twice. Rename one."});
  return declaration;
}

Node* Parser::pattern(Declaration::Kind kind) {
  const Declaration::Kind outer = std::exchange(declaring_, kind);
  Node* parsed = nested(&Parser::barePattern);
  declaring_ = outer;
  return parsed;
}

Node* Parser::innerPattern() { return nested(&Parser::patternWithDefault); }

Node* Parser::barePattern() {
  if (is("[")) return array(&Parser::innerPattern);
  if (is("{")) return object(&Parser::innerPattern);
  if (isUnsupported(peek().text)) unexpected("a name");
  const Token& token = word();
  declare(token, declaring_);
  return name(token);
}

Node* Parser::patternWithDefault() {
  Node* target = barePattern();
  if (!is("=")) return target;
  Node* withDefault = node(Syntax::Assign, take(), target);
  withDefault->b = assignment();
  return withDefault;
}

} // namespace gridloom
