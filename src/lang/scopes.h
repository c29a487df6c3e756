// JavaScript's scoping rules, applied while parsing. They have to be exact, since minifiers reuse
// the same few names in nested scopes.
#pragma once

#include <vector>

#include "lang/ast.h"
#include "support/error.h"

namespace gridloom {

class Scopes {
public:
  Scopes(Ast& ast, size_t tokens);

  void enter(Node* scope);
  void leave() { current_ = current_->parentScope; }

  // The innermost function.
  Node* function() const;

  // Null if the name clashes with another in its scope.
  Declaration* declare(std::string_view name, Declaration::Kind kind);
  void use(Node* name);
  // Links each use to its declaration, which hoisting allows to come later.
  Result<void> resolve();

private:
  Result<void> resolve(Node& name);
  Declaration*& bucketOf(const Node* scope, std::string_view name);
  Declaration* find(const Node* scope, std::string_view name);

  Ast& ast_;
  Node* current_ = nullptr;
  Node* outermost_ = nullptr;
  std::vector<Declaration*> buckets_;
  std::vector<Node*> uses_;
};

} // namespace gridloom
