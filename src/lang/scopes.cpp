#include "lang/scopes.h"

#include <bit>
#include <utility>

#include "support/integers.h"

namespace gridloom {

Scopes::Scopes(Ast& ast, size_t tokens) : ast_(ast), buckets_(std::bit_ceil((tokens / 4) + 1)) {
  uses_.reserve(tokens / 2);
}

void Scopes::enter(Node* scope) {
  if (current_ == nullptr) outermost_ = scope;
  scope->isInLoopStart =
      current_ != nullptr && current_->kind == Syntax::For && current_->a == nullptr;
  scope->parentScope = std::exchange(current_, scope);
}

Node* Scopes::function() const {
  Node* scope = current_;
  while (scope->kind != Syntax::Function) scope = scope->parentScope;
  return scope;
}

Declaration* Scopes::declare(std::string_view name, Declaration::Kind kind) {
  using enum Declaration::Kind;
  Node* scope = kind == Var ? function() : current_;
  if (Declaration* earlier = find(scope, name)) {
    if (kind == Var && earlier->kind == Parameter) {
      earlier->kind = Var;
      earlier->wasParameter = true;
    }
    return (kind == Var || kind == Parameter) && earlier->kind == kind ? earlier : nullptr;
  }

  Declaration& declaration = ast_.newDeclaration();
  declaration = {.name = name, .kind = kind, .scope = scope};
  declaration.nextInBucket = std::exchange(bucketOf(scope, name), &declaration);
  if (scope != nullptr) {
    Declaration* last = std::exchange(scope->lastDeclaration, &declaration);
    declaration.index = last != nullptr ? last->index + 1 : 0;
    (last != nullptr ? last->nextInScope : scope->declarations) = &declaration;
  }
  return &declaration;
}

void Scopes::use(Node* name) {
  name->parentScope = current_;
  uses_.push_back(name);
}

Result<void> Scopes::resolve() {
  for (Node* name : uses_)
    if (Result<void> done = resolve(*name); !done) return done;
  for (size_t i = uses_.size(); outermost_ != nullptr && i-- > 0;)
    if (isFreeName(*uses_[i])) uses_[i]->nextFree = std::exchange(outermost_->nextFree, uses_[i]);
  return {};
}

// In two places JavaScript has a second variable where the tree has one: a parameter beside a `var`
// of its name, and a loop's `let` before the first round. Only a closure can tell, so that is
// refused.
Result<void> Scopes::resolve(Node& name) {
  const Node* inner = nullptr;
  bool isInClosure = false;
  for (const Node* scope = name.parentScope; scope != nullptr;
       inner = std::exchange(scope, scope->parentScope)) {
    Declaration* found = scope->declarations != nullptr ? find(scope, name.text) : nullptr;
    // Parameters do not see the variables of the body.
    if (found != nullptr && found->kind == Declaration::Kind::Var &&
        (inner == nullptr || inner->kind != Syntax::Block)) {
      if (found->wasParameter ? isInClosure : scope->text == name.text)
        return failure(code::kCompile,
                       {"A default uses '", name.text,
                        "', which the body declares again with var. Rename that variable."},
                       name.text.data());
      if (!found->wasParameter) found = nullptr;
    }
    if (found == nullptr) {
      isInClosure |= scope->kind == Syntax::Function && scope->text != "?.";
      continue;
    }
    if (isInClosure && inner->isInLoopStart && scope->kind == Syntax::For &&
        found->kind == Declaration::Kind::Let)
      return failure(code::kCompile,
                     {"A function at the start of a loop sees only the first '", name.text,
                      "'. Declare the variable before the loop, or the function inside it."},
                     name.text.data());
    name.declaration = found;
    break;
  }
  if (name.declaration == nullptr) name.declaration = find(nullptr, name.text);
  if (name.declaration != nullptr) ++name.declaration->uses;
  return {};
}

Declaration*& Scopes::bucketOf(const Node* scope, std::string_view name) {
  const uint64_t hash =
      mixHash(std::hash<std::string_view>{}(name), std::bit_cast<uintptr_t>(scope));
  return buckets_[hash & (buckets_.size() - 1)];
}

Declaration* Scopes::find(const Node* scope, std::string_view name) {
  Declaration* declaration = bucketOf(scope, name);
  while (declaration != nullptr && (declaration->scope != scope || declaration->name != name))
    declaration = declaration->nextInBucket;
  return declaration;
}

} // namespace gridloom
