#include "lang/descent.h"

namespace gridloom {

Node* Parser::statement() { return nested(&Parser::anyStatement); }

// That of an `if` or a loop.
Node* Parser::body() {
  if (isAny(" function class let const "))
    fail(peek(), {"A declaration cannot be a whole branch or loop. Put it in braces."});
  return statement();
}

Node* Parser::anyStatement() {
  if (is("{")) return block();
  if (is(";")) return node(Syntax::Block, take());
  if (isFunction()) return functionDeclaration();
  if (is("class")) return classDeclaration();
  if (is("try")) return tryStatement();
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
  } else if (is("throw")) {
    simple = node(Syntax::Throw, take());
    simple->a = expression();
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

bool Parser::endsStatement() const { return is(";") || is("}") || atEnd() || peek().startsLine; }

Node* Parser::block() {
  Node* scope = node(Syntax::Block, peek());
  expect("{");
  scopes_.enter(scope);
  for (List statements(scope->a); more("}");) statements.add(statement());
  scopes_.leave();
  return scope;
}

Node* Parser::declarationsOrExpression() {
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

Node* Parser::parenthesised() {
  expect("(");
  Node* inner = expression();
  expect(")");
  return inner;
}

Node* Parser::ifStatement() {
  Node* choice = node(Syntax::If, take());
  choice->a = parenthesised();
  choice->b = body();
  if (accept("else")) choice->c = body();
  return choice;
}

// Its blocks are parsed for the variables that they declare.
Node* Parser::tryStatement() {
  Node* attempt = refused("try", take());
  block();
  if (accept("catch")) {
    if (is("(")) skip(pastPartner());
    block();
  }
  if (accept("finally")) block();
  return attempt;
}

Node* Parser::loop() {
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

void Parser::forHead(Node& loop) {
  expect("(");
  if (peek(1).text == "in") loopsIn_ = &peek(1);
  if (!is(";")) loop.a = declarationsOrExpression();
  loop.assignedEnd = lastAssigned_;
  if (loop.a != nullptr && isAny(" of in ")) {
    if (take().text == "in") loop.op = Operator::In;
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

Node* Parser::switchStatement() {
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

} // namespace gridloom
