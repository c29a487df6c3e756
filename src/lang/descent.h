// The parser itself, a recursive descent. Only its own files include this.
#pragma once

#include <utility>

#include "lang/scopes.h"
#include "lang/token_cursor.h"
#include "support/function_ref.h"
#include "support/stack.h"

namespace gridloom {

class Parser : TokenCursor {
public:
  Parser(std::string_view source, std::vector<Token> tokens)
      : TokenCursor(source, std::move(tokens)), scopes_(ast_, tokenCount()) {}

  Result<Ast> function();
  Result<Ast> module();
  Result<Ast> thunk();

private:
  // Appends to a list of nodes.
  class List {
  public:
    explicit List(Node*& head) : tail_(&head) {}
    void add(Node* node) { *std::exchange(tail_, &node->next) = node; }

  private:
    Node** tail_;
  };

  // What a function that is no arrow has besides its parameters.
  struct Receiver {
    const Token* arguments = nullptr;
    bool usesThis = false;
  };

  // parser.cpp
  Result<Ast> finish();
  Result<void> decodeStrings();
  void anchor();
  Node* node(Syntax kind, const Token& token, Node* a = nullptr, Node* b = nullptr);
  Node* refused(std::string_view construct, const Token& token);
  Node* nested(Node* (Parser::*parse)());

  // parse_expressions.cpp
  Node* expression();
  Node* assignment();
  Node* arrowOrAssignment();
  Node* binary(int above);
  Node* fallback();
  Node* exponent();
  Node* unary();
  Node* step(Syntax kind, const Token& token, Node* target);
  void noteAssigned(Node* target);
  Node* postfix(Node* value, bool isCallee = false);
  Node* withArguments(Node* call);
  Node* construction();
  Node* superAccess();
  Node* self(const Token& token);
  Node* optionalChain(Node* object);
  Node* restOfChain();
  Node* primary();
  Node* name(const Token& token);
  Node* string();
  Node* sum(Node* left, Node* right);
  Node* templateLiteral();
  Node* spreadOr(Node* (Parser::*item)());
  Node* array(Node* (Parser::*element)());
  Node* object(Node* (Parser::*value)());
  Node* key();

  // parse_functions.cpp
  bool isModifier(std::string_view words) const;
  void refuseModifier();
  Node* functionOf(const Token& token, bool isArrow, FunctionRef<void(Node&)> parse);
  bool isFunction() const;
  std::string_view functionKeyword();
  Node* functionRest(const Token& token, std::string_view construct = {});
  Node* classExpression(bool isCaptured = false);
  bool skipMethod();
  Node* classMember();
  Node* classDeclaration();
  void gatherArguments(Node& function, const Token& token);
  Node* namedFunction(std::string_view construct);
  Node* functionDeclaration();
  Declaration* declare(const Token& token, Declaration::Kind kind);
  Node* pattern(Declaration::Kind kind);
  Node* innerPattern();
  Node* barePattern();
  Node* patternWithDefault();

  // parse_statements.cpp
  Node* statement();
  Node* body();
  Node* anyStatement();
  bool endsStatement() const;
  Node* block();
  Node* declarationsOrExpression();
  Node* parenthesised();
  Node* ifStatement();
  Node* tryStatement();
  Node* loop();
  void forHead(Node& loop);
  Node* switchStatement();

  Ast ast_;
  Scopes scopes_;
  Declaration::Kind declaring_ = Declaration::Kind::Var;
  const Node* lastAssigned_ = nullptr;
  Receiver* receiver_ = nullptr;   // Of the innermost function that is no arrow.
  const Token* loopsIn_ = nullptr; // The latest `in` of a for...in, which is no operator.
  Node* chained_ = nullptr;        // What the latest `?.` has tested.
  const Token* hole_ = nullptr;    // The first in a list that has not proved to be a pattern.
  int depth_ = 0;
  StackGuard stack_;
  bool isGuarded_ = true;
};

} // namespace gridloom
