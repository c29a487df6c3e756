#include "lang/descent.h"
#include "lang/unsupported.h"

namespace gridloom {
namespace {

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
    {"in", Operator::In, 8},
    {"instanceof", Operator::InstanceOf, 8},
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

} // namespace

Node* Parser::expression() {
  Node* first = assignment();
  if (!is(",")) return first;
  Node* sequence = node(Syntax::Sequence, peek());
  List items(sequence->a);
  for (items.add(first); accept(",");) items.add(assignment());
  return sequence;
}

Node* Parser::assignment() { return nested(&Parser::arrowOrAssignment); }

Node* Parser::arrowOrAssignment() {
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

Node* Parser::binary(int above) {
  Node* left = nested(&Parser::unary);
  while (peek().kind == Token::Kind::Symbol || peek().kind == Token::Kind::Word) {
    const Infix* infix = findInfix(peek().text);
    if (infix == nullptr || infix->precedence <= above || &peek() == loopsIn_) break;
    left = node(Syntax::Binary, take(), left);
    left->op = infix->op;
    if (infix->op == Operator::Pow) left->b = nested(&Parser::exponent);
    else if (infix->op == Operator::Coalesce) left->b = nested(&Parser::fallback);
    else left->b = binary(infix->precedence);
  }
  return left;
}

// Grouped from the right, `a ?? b ?? c` means the same, and each test sees a value of its own.
Node* Parser::fallback() { return binary(0); }
Node* Parser::exponent() { return binary(findInfix("*")->precedence); }

Node* Parser::unary() {
  if (is("++") || is("--")) {
    const Token& token = take();
    return step(Syntax::Assign, token, nested(&Parser::unary));
  }
  if (is("delete")) {
    Node* deletion = refused("delete", take());
    nested(&Parser::unary);
    return deletion;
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
Node* Parser::step(Syntax kind, const Token& token, Node* target) {
  Node* update = node(kind, token, target, node(Syntax::Number, token));
  update->b->number = 1;
  update->op = token.text == "++" ? Operator::Add : Operator::Sub;
  noteAssigned(target);
  return update;
}

void Parser::noteAssigned(Node* target) {
  if (target->kind == Syntax::Name && target->assignedEnd == nullptr) {
    target->assignedEnd = target; // Marks it as noted.
    target->assigned = std::exchange(lastAssigned_, target);
  }
}

// With `isCallee` it stops before the arguments, as for `new`.
Node* Parser::postfix(Node* value, bool isCallee) {
  while (true) {
    if (is("?.")) return optionalChain(value);
    if (peek().text.starts_with('`')) refuse(" `");
    if (accept(".")) {
      value = node(Syntax::Member, word(), value);
    } else if (is("[")) {
      value = node(Syntax::Index, take(), value);
      value->b = expression();
      expect("]");
    } else if (!isCallee && is("(")) {
      value = withArguments(node(Syntax::Call, {.text = value->text}, value));
    } else {
      return value;
    }
  }
}

Node* Parser::withArguments(Node* call) {
  call->a->isCalled = true;
  if (accept("("))
    for (List arguments(call->b); more(")"); separator(")"))
      arguments.add(spreadOr(&Parser::assignment));
  return call;
}

Node* Parser::construction() {
  if (peek(1).text == ".") refuse(" target");
  Node* made = node(Syntax::New, take());
  made->a = postfix(nested(&Parser::primary), true);
  return withArguments(made);
}

// `super` is a name for the parent class.
Node* Parser::superAccess() {
  const Token& token = take();
  Node* access = node(Syntax::Call, token, name(token));
  access->c = self({.text = "this"});
  if (is("(")) return withArguments(access);
  expect(".");
  access->kind = Syntax::Member;
  access->text = word().text;
  return access;
}

Node* Parser::self(const Token& token) {
  if (receiver_ != nullptr) receiver_->usesThis = true;
  return name(token);
}

// `a?.b.c` is `(t => t === undefined ? undefined : t.b.c)(a)`, where t is spelled `?.`.
Node* Parser::optionalChain(Node* object) {
  const Token& token = peek();
  Node* function = node(Syntax::Function, token);
  scopes_.enter(function);
  declare(token, Declaration::Kind::Parameter);
  function->a = name(token);
  Node* nothing = node(Syntax::Unary, token, node(Syntax::Number, token));
  nothing->op = Operator::Void;
  // In `a.b?.()`, t is `a`, which the call has as its `this`.
  const bool isMethod =
      object->kind == Syntax::Member && object->c == nullptr && peek(1).text == "(";
  Node* tested = name(token);
  if (isMethod) tested = node(Syntax::Member, {.text = object->text}, tested);
  function->b =
      node(Syntax::Conditional, token, node(Syntax::Binary, token, tested, nothing), nothing);
  function->b->a->op = Operator::Eq;
  chained_ = tested;
  function->b->c = nested(&Parser::restOfChain);
  scopes_.leave();
  return node(Syntax::Call, token, function, isMethod ? object->a : object);
}

Node* Parser::restOfChain() {
  take();
  Node* object = chained_;
  return postfix(is("[") || is("(") ? object : node(Syntax::Member, word(), object));
}

Node* Parser::primary() {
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
  if (isFunction()) {
    const Token& keyword = peek();
    const std::string_view kind = functionKeyword();
    return is("(") ? functionRest(keyword, kind) : namedFunction(kind);
  }
  if (is("class")) return classExpression();
  if (is("new")) return construction();
  if (is("this")) return self(take());
  if (is("super")) return superAccess();
  if (peek().kind == Token::Kind::Pattern) return refused(" /", take());
  if (is("/") || is("/=")) refuse(" /");
  if (peek().kind != Token::Kind::Word || isUnsupported(peek().text)) unexpected("a value");
  if (is("arguments")) {
    if (receiver_ == nullptr) refuse(" arguments");
    else receiver_->arguments = &peek();
  }
  return name(take());
}

Node* Parser::name(const Token& token) {
  Node* use = node(Syntax::Name, token);
  scopes_.use(use);
  return use;
}

Node* Parser::string() {
  Node* literal = node(Syntax::String, take());
  literal->text.remove_suffix(literal->text.ends_with('{') ? 2 : 1);
  literal->text.remove_prefix(1);
  return literal;
}

Node* Parser::sum(Node* left, Node* right) {
  Node* made = node(Syntax::Binary, {.text = right->text}, left, right);
  made->op = Operator::Add;
  return made;
}

Node* Parser::templateLiteral() {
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

Node* Parser::spreadOr(Node* (Parser::*item)()) {
  if (!is("...")) return (this->*item)();
  Node* spread = node(Syntax::Spread, take());
  const bool isPattern = item != &Parser::assignment;
  spread->a = nested(isPattern ? &Parser::barePattern : item);
  if (isPattern && is(",")) fail(peek(), {"Nothing can follow a rest element. Move it last."});
  return spread;
}

Node* Parser::array(Node* (Parser::*element)()) {
  Node* literal = node(Syntax::Array, take());
  for (List elements(literal->a); more("]"); separator("]")) {
    if (is(",") && element == &Parser::assignment && hole_ == nullptr) hole_ = &peek();
    elements.add(is(",") ? node(Syntax::Hole, peek()) : spreadOr(element));
  }
  return literal;
}

Node* Parser::object(Node* (Parser::*value)()) {
  Node* literal = node(Syntax::Object, take());
  for (List properties(literal->a); more("}"); separator("}")) {
    if (is("...")) {
      properties.add(spreadOr(value));
      continue;
    }
    const bool isPattern = value != &Parser::assignment;
    if (isPattern && is("[")) refuse(" [");
    // In the shorthand `{ a }`, the key is read again as the value.
    const bool isShorthand = peek().kind == Token::Kind::Word &&
                             (peek(1).text == "," || peek(1).text == "}" || peek(1).text == "=");
    Node* property = isShorthand ? node(Syntax::Property, peek()) : key();
    if (isPattern && !isShorthand && !is(":")) unexpected("':'");
    property->a = isShorthand || accept(":") ? (this->*value)() : functionRest(peek());
    properties.add(property);
  }
  return literal;
}

// A Property without its value.
Node* Parser::key() {
  refuseModifier();
  Node::Role role = Node::Role::Value;
  if (isModifier(" get set "))
    role = take().text == "get" ? Node::Role::Getter : Node::Role::Setter;
  Node* property = nullptr;
  if (is("[") || peek().kind == Token::Kind::Number) {
    property = node(Syntax::Property, peek());
    const bool isComputed = accept("[");
    property->b = isComputed ? assignment() : primary();
    if (isComputed) expect("]");
  } else {
    property = peek().kind == Token::Kind::String ? string() : node(Syntax::Property, word());
  }
  property->kind = Syntax::Property;
  property->role = role;
  return property;
}

} // namespace gridloom
