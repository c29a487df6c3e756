#include "lang/parser.h"

#include <utility>

#include "lang/downlevel.h"
#include "lang/normalise.h"
#include "lang/scopes.h"
#include "lang/token_cursor.h"
#include "lang/unsupported.h"
#include "support/stack.h"

namespace gridloom {
namespace {

constexpr size_t kMaxSourceBytes = 1 << 20;
constexpr int kMaxNesting = 400;

struct Infix {
  std::string_view text;
  Operator op;
  int precedence;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"??", Operator::Coalesce, 1},
    {"||", Operator::Or, 2},
    {"&&", Operator::And, 3},
    {"|", Operator::BitOr, 4},
    {"^", Operator::BitXor, 5},
    {"&", Operator::BitAnd, 6},
    {"===", Operator::Eq, 7},
    {"!==", Operator::Ne, 7},
    {"==", Operator::Eq, 7},
    {"!=", Operator::Ne, 7},
    {"<", Operator::Lt, 8},
    {"<=", Operator::Le, 8},
    {">", Operator::Gt, 8},
    {">=", Operator::Ge, 8},
    {"<<", Operator::Shl, 9},
    {">>", Operator::Shr, 9},
    {">>>", Operator::UnsignedShr, 9},
    {"+", Operator::Add, 10},
    {"-", Operator::Sub, 10},
    {"*", Operator::Mul, 11},
    {"/", Operator::Div, 11},
    {"%", Operator::Rem, 11},
    {"**", Operator::Pow, 12},
});

const Infix* findInfix(std::string_view text) {
  for (const Infix& infix : kInfixes)
    if (infix.text[0] == text[0] && infix.text == text) return &infix;
  return nullptr;
}

// Appends to a list of nodes.
class List {
public:
  explicit List(Node*& head) : tail_(&head) {}
  void add(Node* node) { *std::exchange(tail_, &node->next) = node; }

private:
  Node** tail_;
};

// Recursive descent.
class Parser : TokenCursor {
public:
  Parser(std::string_view source, std::vector<Token> tokens)
      : TokenCursor(source, std::move(tokens)), scopes_(ast_, tokenCount()) {}

  Result<Ast> function() {
    const Token& first = peek();
    refuseModifier();
    // A method's key can be anything.
    const size_t afterKey = is("[") ? pastPartner() : 1;
    const bool isMethod = !is("function") && peek(afterKey).text == "(" &&
                          peek(pastPartner(afterKey)).text == "{" && !is("(");
    if (isMethod) skip(afterKey);
    ast_.root = isMethod ? functionRest(first) : assignment();
    accept(";");
    if (ast_.root->kind != Syntax::Function)
      fail(first, {"This is not a function. Write (args, g) => { ... }."});
    return finish();
  }

  Result<Ast> module() {
    isGuarded_ = false; // The compiler's own modules are shallow, and must not fail.
    Node* first = nullptr;
    for (List functions(first); !atEnd();) {
      accept("export");
      functions.add(functionDeclaration());
    }
    ast_.root = first;
    return finish();
  }

  Result<Ast> thunk() {
    Node* function = node(Syntax::Function, peek());
    scopes_.enter(function);
    function->b = assignment();
    scopes_.leave();
    if (!atEnd()) unexpected("';'");
    ast_.root = function;
    return finish();
  }

private:
  Result<Ast> finish() {
    if (!atEnd()) unexpected("the end of the function");
    if (hole_ != nullptr) refuse(" ,", *hole_);
    if (error()) return *error();
    Result<void> done = scopes_.resolve();
    anchor();
    if (done) done = decodeStrings();
    if (done) done = normalise(ast_);
    if (!done) return Failure(std::move(done.error()));
    return std::move(ast_);
  }

  Result<void> decodeStrings() {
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
  void anchor() {
    Span last = source().data();
    for (size_t i = 0; i < ast_.size(); ++i) {
      Node& it = ast_[i];
      if (isInSource(it.text)) last = it.text.data();
      else if (it.kind != Syntax::Property && it.kind != Syntax::Member) it.text = {last, 0};
    }
  }

  Node* node(Syntax kind, const Token& token, Node* a = nullptr, Node* b = nullptr) {
    Node& made = ast_.newNode();
    made = {.kind = kind, .text = token.text, .number = token.number, .a = a, .b = b};
    return &made;
  }

  Node* nested(Node* (Parser::*parse)()) {
    if (++depth_ > kMaxNesting)
      fail(peek(), {"The code nests more than ", kMaxNesting, " deep. Split it into steps."});
    if (isGuarded_ && !error() && !stack_.allows(depth_)) fail(peek(), {kOutOfStack}, code::kLimit);
    Node* parsed = error() ? node(Syntax::Block, peek()) : (this->*parse)();
    --depth_;
    return parsed;
  }

  // Expressions

  Node* expression() {
    Node* first = assignment();
    if (!is(",")) return first;
    Node* sequence = node(Syntax::Sequence, peek());
    List items(sequence->a);
    for (items.add(first); accept(",");) items.add(assignment());
    return sequence;
  }

  Node* assignment() { return nested(&Parser::arrowOrAssignment); }

  Node* arrowOrAssignment() {
    const size_t afterParameters = is("(") ? pastPartner() : 1;
    if (peek(afterParameters).text == "=>") return functionRest(peek());

    const Token* hole = hole_;
    Node* left = binary(0);
    if (is("=") || is("of")) hole_ = hole; // It was a pattern, which may have holes.
    if (is("?")) {
      Node* choice = node(Syntax::Conditional, take(), left);
      choice->b = assignment();
      expect(":");
      choice->c = assignment();
      return choice;
    }
    const std::string_view text = peek().text;
    if (peek().kind != Token::Kind::Symbol || !text.ends_with('=')) return left;
    Node* assign = node(Syntax::Assign, take(), left);
    if (text != "=") assign->op = findInfix(text.substr(0, text.size() - 1))->op;
    noteAssigned(left);
    assign->b = assignment();
    return assign;
  }

  Node* binary(int above) {
    Node* left = nested(&Parser::unary);
    while (peek().kind == Token::Kind::Symbol) {
      const Infix* infix = findInfix(peek().text);
      if (infix == nullptr || infix->precedence <= above) break;
      left = node(Syntax::Binary, take(), left);
      left->op = infix->op;
      if (infix->op == Operator::Pow) left->b = nested(&Parser::exponent);
      else if (infix->op == Operator::Coalesce) left->b = nested(&Parser::fallback);
      else left->b = binary(infix->precedence);
    }
    return left;
  }

  // Grouped from the right, `a ?? b ?? c` means the same, and each test sees a value of its own.
  Node* fallback() { return binary(0); }
  Node* exponent() { return binary(findInfix("*")->precedence); }

  Node* unary() {
    if (is("++") || is("--")) {
      const Token& token = take();
      return step(Syntax::Assign, token, nested(&Parser::unary));
    }
    static constexpr auto kPrefixes =
        std::to_array<std::pair<std::string_view, Operator>>({{"!", Operator::Not},
                                                              {"~", Operator::BitNot},
                                                              {"-", Operator::Sub},
                                                              {"+", Operator::Add},
                                                              {"void", Operator::Void},
                                                              {"typeof", Operator::TypeOf}});
    for (const auto& [text, op] : kPrefixes) {
      if (!is(text)) continue;
      Node* prefix = node(Syntax::Unary, take());
      prefix->op = op;
      prefix->a = nested(&Parser::unary);
      if (is("**"))
        fail(peek(), {"It is not clear what is raised here. Write (-a) ** b or -(a ** b)."});
      return prefix;
    }
    Node* operand = postfix(primary());
    if ((is("++") || is("--")) && !peek().startsLine) return step(Syntax::Postfix, take(), operand);
    return operand;
  }

  // ++ or --
  Node* step(Syntax kind, const Token& token, Node* target) {
    Node* update = node(kind, token, target, node(Syntax::Number, token));
    update->b->number = 1;
    update->op = token.text == "++" ? Operator::Add : Operator::Sub;
    noteAssigned(target);
    return update;
  }

  void noteAssigned(Node* target) {
    if (target->kind == Syntax::Name && target->assignedEnd == nullptr) {
      target->assignedEnd = target; // Marks it as noted.
      target->assigned = std::exchange(lastAssigned_, target);
    }
  }

  Node* postfix(Node* value) {
    if (value->kind == Syntax::String || value->kind == Syntax::Array) value = concatenation(value);
    while (true) {
      if (is("?.")) return optionalChain(value);
      if (peek().text.starts_with('`')) refuse(" `");
      if (accept(".")) {
        value = node(Syntax::Member, word(), value);
      } else if (is("[")) {
        value = node(Syntax::Index, take(), value);
        value->b = expression();
        expect("]");
      } else if (accept("(")) {
        value = node(Syntax::Call, {.text = value->text}, value);
        for (List arguments(value->b); more(")"); separator(")"))
          arguments.add(spreadOr(&Parser::assignment));
      } else {
        return value;
      }
    }
  }

  // `a?.b.c` is `(t => t === undefined ? undefined : t.b.c)(a)`, where t is spelled `?.`.
  Node* optionalChain(Node* object) {
    const Token& token = peek();
    Node* function = node(Syntax::Function, token);
    scopes_.enter(function);
    declare(token, Declaration::Kind::Parameter);
    function->a = name(token);
    Node* nothing = node(Syntax::Unary, token, node(Syntax::Number, token));
    nothing->op = Operator::Void;
    function->b = node(Syntax::Conditional, token,
                       node(Syntax::Binary, token, name(token), nothing), nothing);
    function->b->a->op = Operator::Eq;
    function->b->c = nested(&Parser::restOfChain);
    scopes_.leave();
    return node(Syntax::Call, token, function, object);
  }

  Node* restOfChain() {
    Node* object = name(take());
    return postfix(is("[") || is("(") ? object : node(Syntax::Member, word(), object));
  }

  Node* primary() {
    if (peek().kind == Token::Kind::Number) return node(Syntax::Number, take());
    if (peek().kind == Token::Kind::BigInt) return node(Syntax::BigInt, take());
    if (peek().kind == Token::Kind::String) return string();
    if (peek().text.starts_with('`')) return templateLiteral();
    if (is("[")) return array(&Parser::assignment);
    if (is("{")) return object(&Parser::assignment);
    if (accept("(")) {
      Node* inner = expression();
      expect(")");
      return inner;
    }
    if (is("function")) {
      const Token& keyword = take();
      refuseModifier();
      return is("(") ? functionRest(keyword) : namedFunction();
    }
    if (is("/") || is("/=")) refuse(" /");
    if (peek().kind != Token::Kind::Word || isUnsupported(peek().text)) unexpected("a value");
    if (is("arguments")) {
      if (argumentsUse_ == nullptr) refuse(" arguments");
      else *argumentsUse_ = &peek();
    }
    return name(take());
  }

  Node* name(const Token& token) {
    Node* use = node(Syntax::Name, token);
    scopes_.use(use);
    return use;
  }

  Node* string() {
    Node* literal = node(Syntax::String, take());
    literal->text.remove_suffix(literal->text.ends_with('{') ? 2 : 1);
    literal->text.remove_prefix(1);
    return literal;
  }

  Node* sum(Node* left, Node* right) {
    Node* made = node(Syntax::Binary, {.text = right->text}, left, right);
    made->op = Operator::Add;
    return made;
  }

  Node* templateLiteral() {
    bool isOpen = peek().text.ends_with('{');
    Node* text = string();
    while (isOpen) {
      text = sum(text, expression());
      if (!peek().text.starts_with('}')) {
        unexpected("'}'");
        break;
      }
      isOpen = peek().text.ends_with('{');
      if (Node* piece = string(); !piece->text.empty()) text = sum(text, piece);
    }
    return text;
  }

  // `"a".concat(b, c)` is how ES5 spells a template, and `[a].concat(b, c)` a spread.
  Node* concatenation(Node* whole) {
    const bool isText = whole->kind == Syntax::String;
    Node** tail = &whole->a;
    while (is(".") && peek(1).text == "concat" && peek(2).text == "(") {
      for (skip(3); more(")"); separator(")")) {
        Node* part = assignment();
        while (*tail != nullptr) tail = &(*tail)->next;
        if (isText) whole = sum(whole, part);
        else *tail = node(Syntax::Spread, {.text = part->text}, part);
      }
    }
    return whole;
  }

  Node* spreadOr(Node* (Parser::*item)()) {
    if (!is("...")) return (this->*item)();
    Node* spread = node(Syntax::Spread, take());
    const bool isPattern = item != &Parser::assignment;
    spread->a = nested(isPattern ? &Parser::barePattern : item);
    if (isPattern && is(",")) fail(peek(), {"Nothing can follow a rest element. Move it last."});
    return spread;
  }

  Node* array(Node* (Parser::*element)()) {
    Node* literal = node(Syntax::Array, take());
    for (List elements(literal->a); more("]"); separator("]")) {
      if (is(",") && element == &Parser::assignment && hole_ == nullptr) hole_ = &peek();
      elements.add(is(",") ? node(Syntax::Hole, peek()) : spreadOr(element));
    }
    return literal;
  }

  Node* object(Node* (Parser::*value)()) {
    Node* literal = node(Syntax::Object, take());
    for (List properties(literal->a); more("}"); separator("}")) {
      if (is("...")) {
        properties.add(spreadOr(value));
        continue;
      }
      refuseModifier();
      if (is("[") || peek().kind == Token::Kind::Number) refuse(" [");
      // In the shorthand `{ a }`, the key is read again as the value.
      const bool isMethod = peek(1).text == "(" && value == &Parser::assignment;
      const bool isShorthand = peek(1).text != ":" && !isMethod;
      if (isShorthand && peek().kind != Token::Kind::Word) unexpected("a name");
      Node* property = peek().kind == Token::Kind::String
                           ? string()
                           : node(Syntax::Property, isShorthand ? peek() : word());
      property->kind = Syntax::Property;
      property->a = isShorthand || accept(":") ? (this->*value)() : functionRest(peek());
      properties.add(property);
    }
    return literal;
  }

  // Functions and patterns

  // What may stand before the name of a function or method.
  void refuseModifier() {
    if (is("*")) refuse(" *");
    if (peek(1).kind == Token::Kind::Symbol && peek(1).text != "[" && peek(1).text != "*") return;
    if (is("get") || is("set")) refuse(" get");
    if (is("async")) refuse("async");
  }

  // From the parameters on.
  Node* functionRest(const Token& token) {
    Node* function = node(Syntax::Function, token);
    scopes_.enter(function);
    const bool isArrow = !is("(") || peek(pastPartner()).text == "=>";
    const Token* arguments = nullptr;
    const Token** outerUse = isArrow ? argumentsUse_ : std::exchange(argumentsUse_, &arguments);
    List parameters(function->a);
    const Declaration::Kind outer = std::exchange(declaring_, Declaration::Kind::Parameter);
    if (accept("("))
      for (; more(")"); separator(")")) parameters.add(spreadOr(&Parser::innerPattern));
    else parameters.add(barePattern());
    declaring_ = outer;
    if (isArrow) expect("=>");
    function->b = isArrow && !is("{") ? assignment() : block();
    if (arguments != nullptr) gatherArguments(*function, *arguments);
    argumentsUse_ = outerUse;
    scopes_.leave();
    return function;
  }

  // Turns `function (a, b) { ... }` into `function (...arguments) { var [a, b] = arguments; ... }`.
  void gatherArguments(Node& function, const Token& token) {
    declare(token, Declaration::Kind::Parameter);
    Node* unpack = node(Syntax::Bind, token, node(Syntax::Array, token, function.a), name(token));
    function.a = node(Syntax::Spread, token, name(token));
    unpack->next = function.b;
    function.b = node(Syntax::Block, token, unpack);
  }

  // As an expression, it sees its own name unless it declares that itself.
  Node* namedFunction() {
    Node* function = functionRest(word());
    scopes_.enter(function);
    if (Declaration* self = scopes_.declare(function->text, Declaration::Kind::Const))
      self->function = function;
    scopes_.leave();
    return function;
  }

  Node* functionDeclaration() {
    expect("function");
    refuseModifier();
    const Token& token = word();
    Declaration* declaration = declare(token, Declaration::Kind::Function);
    Node* function = functionRest(token);
    if (declaration != nullptr) declaration->function = function;
    return function;
  }

  Declaration* declare(const Token& token, Declaration::Kind kind) {
    Declaration* declaration = scopes_.declare(token.text, kind);
    if (declaration == nullptr) fail(token, {"'", token.text, "' is declared twice. Rename one."});
    return declaration;
  }

  Node* pattern(Declaration::Kind kind) {
    const Declaration::Kind outer = std::exchange(declaring_, kind);
    Node* parsed = nested(&Parser::barePattern);
    declaring_ = outer;
    return parsed;
  }

  Node* innerPattern() { return nested(&Parser::patternWithDefault); }

  Node* barePattern() {
    if (is("[")) return array(&Parser::innerPattern);
    if (is("{")) return object(&Parser::innerPattern);
    if (isUnsupported(peek().text)) unexpected("a name");
    const Token& token = word();
    declare(token, declaring_);
    return name(token);
  }

  Node* patternWithDefault() {
    Node* target = barePattern();
    if (!is("=")) return target;
    Node* withDefault = node(Syntax::Assign, take(), target);
    withDefault->b = assignment();
    return withDefault;
  }

  // Statements

  Node* statement() { return nested(&Parser::anyStatement); }

  // That of an `if` or a loop.
  Node* body() {
    if (is("function") || is("let") || is("const"))
      fail(peek(), {"A declaration cannot be a whole branch or loop. Put it in braces."});
    return statement();
  }

  Node* anyStatement() {
    if (is("{")) return block();
    if (is(";")) return node(Syntax::Block, take());
    if (is("function")) return functionDeclaration();
    if (is("if")) return ifStatement();
    if (is("for") || is("while") || is("do")) return loop();
    if (is("switch")) return switchStatement();
    if (peek().kind == Token::Kind::Word && peek(1).text == ":") {
      Node* labelled = node(Syntax::Labelled, take());
      take();
      labelled->a = statement();
      return labelled;
    }

    Node* simple = nullptr;
    if (is("return")) {
      simple = node(Syntax::Return, take());
      simple->parentScope = scopes_.function();
      simple->parentScope->hasReturn = true;
      if (!endsStatement()) simple->a = expression();
    } else if (is("break") || is("continue")) {
      const Syntax kind = is("break") ? Syntax::Break : Syntax::Continue;
      simple = node(kind, take());
      if (!endsStatement()) simple->a = node(Syntax::String, word());
    } else {
      simple = declarationsOrExpression();
    }
    if (!endsStatement()) unexpected("';'");
    accept(";");
    return simple;
  }

  bool endsStatement() const { return is(";") || is("}") || atEnd() || peek().startsLine; }

  Node* block() {
    Node* scope = node(Syntax::Block, peek());
    expect("{");
    scopes_.enter(scope);
    for (List statements(scope->a); more("}");) statements.add(statement());
    scopes_.leave();
    return scope;
  }

  Node* declarationsOrExpression() {
    if (is("using") && peek(1).kind == Token::Kind::Word && !peek(1).startsLine) refuse(" using");
    if (!is("var") && !is("let") && !is("const")) return expression();
    Declaration::Kind kind = is("var") ? Declaration::Kind::Var : Declaration::Kind::Let;
    if (is("const")) kind = Declaration::Kind::Const;
    Node* group = node(Syntax::Block, take());
    List bindings(group->a);
    do {
      Node* binding = node(Syntax::Bind, peek());
      binding->a = pattern(kind);
      if (accept("=")) binding->b = assignment();
      if (kind == Declaration::Kind::Var) noteAssigned(binding->a);
      bindings.add(binding);
    } while (accept(","));
    return group;
  }

  Node* parenthesised() {
    expect("(");
    Node* inner = expression();
    expect(")");
    return inner;
  }

  Node* ifStatement() {
    Node* choice = node(Syntax::If, take());
    choice->a = parenthesised();
    choice->b = body();
    if (accept("else")) choice->c = body();
    return choice;
  }

  Node* loop() {
    const Token& keyword = take();
    Node* loop = node(keyword.text == "do" ? Syntax::DoWhile : Syntax::For, keyword);
    scopes_.enter(loop);
    loop->assignedEnd = lastAssigned_;
    if (keyword.text == "while") loop->b = parenthesised();
    if (keyword.text == "for") forHead(*loop);
    loop->d = body();
    if (keyword.text == "do") {
      expect("while");
      loop->b = parenthesised();
      accept(";");
    }
    loop->assigned = lastAssigned_;
    scopes_.leave();
    return loop;
  }

  void forHead(Node& loop) {
    expect("(");
    if (!is(";")) loop.a = declarationsOrExpression();
    loop.assignedEnd = lastAssigned_;
    if (loop.a != nullptr && accept("of")) {
      loop.kind = Syntax::ForOf;
      if (loop.a->kind == Syntax::Block) loop.a = loop.a->a->a;
      loop.b = assignment();
    } else {
      expect(";");
      if (!is(";")) loop.b = expression();
      expect(";");
      if (!is(")")) loop.c = expression();
    }
    expect(")");
  }

  Node* switchStatement() {
    Node* choice = node(Syntax::Switch, take());
    choice->a = parenthesised();
    expect("{");
    scopes_.enter(choice);
    for (List cases(choice->b); more("}");) {
      Node* clause = node(Syntax::Case, peek());
      if (!accept("default")) {
        expect("case");
        clause->a = expression();
      }
      expect(":");
      for (List statements(clause->b); !is("case") && !is("default") && !is("}") && !atEnd();)
        statements.add(statement());
      cases.add(clause);
    }
    scopes_.leave();
    return choice;
  }

  Ast ast_;
  Scopes scopes_;
  Declaration::Kind declaring_ = Declaration::Kind::Var;
  const Node* lastAssigned_ = nullptr;
  // Where the innermost function that is no arrow notes a use of `arguments`.
  const Token** argumentsUse_ = nullptr;
  const Token* hole_ = nullptr; // The first in a list that has not proved to be a pattern.
  int depth_ = 0;
  StackGuard stack_;
  bool isGuarded_ = true;
};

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

} // namespace

Result<Ast> parseFunction(std::string_view source) { return parse(source, &Parser::function); }
Result<Ast> parseModule(std::string_view source) { return parse(source, &Parser::module); }

Result<Ast> parseThunk(std::string_view source, std::vector<Token> tokens) {
  return Parser(source, std::move(tokens)).thunk();
}

} // namespace gridloom
