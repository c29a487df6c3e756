// The syntax tree, with every name resolved to its declaration.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace gridloom {

struct Node;

enum class Operator : uint8_t {
  // clang-format off
  None,
  Add, Sub, Mul, Div, Rem, Pow,
  BitAnd, BitOr, BitXor, Shl, Shr, UnsignedShr,
  Lt, Le, Gt, Ge, Eq, Ne,
  And, Or, Coalesce,
  Not, BitNot, Void,
  TypeOf, In, InstanceOf,
  // clang-format on
};

constexpr bool shortCircuits(Operator op) {
  return op == Operator::And || op == Operator::Or || op == Operator::Coalesce;
}

// The children of each kind are named in the order a, b, c, d. A list is linked through `next`.
enum class Syntax : uint8_t {
  // Expressions. Array, Object and Assign are patterns too.
  Number,
  BigInt,      // `number` holds its 64 bits.
  String,      // The text is its value. A template is a sum that starts with one.
  Name,        // Without a declaration, it is free.
  Array,       // list of elements
  Hole,        // An element left out.
  Spread,      // operand; among elements, properties or arguments. In a pattern it takes the rest.
  Object,      // list of Property
  Property,    // value, optional key; without that, the key is the text
  Function,    // list of parameters, body (a Block or an expression)
  Class,       // optional parent, list of Property, optional constructor, `super` if it extends
  Member,      // object, unused, `this` after `super`; the key is the text
  Index,       // object, index
  Call,        // callee, list of arguments, `this` after `super`
  New,         // callee, list of arguments
  Unary,       // operand
  Binary,      // left, right
  Conditional, // condition, if true, if false
  Assign,      // target, value
  Postfix,     // target, amount
  Sequence,    // list of expressions
  Refused,     // It is an error once it is reached. `number` is its row in unsupported.cpp.
  Unparsed,    // A LazyFunction.
  // Statements. An expression is one too.
  Block,    // list of statements
  Bind,     // pattern, optional value
  If,       // condition, then, optional else
  For,      // optional start, optional condition, optional update, body
  ForOf,    // pattern, array, unused, body. With the operator In, it is for...in.
  DoWhile,  // unused, condition, unused, body
  Switch,   // value, list of Case
  Case,     // value (none for default), list of statements
  Labelled, // statement; the label is the text
  Break,    // optional label
  Continue, // optional label
  Return,   // optional value
  Throw,    // value
};

struct Declaration {
  enum class Kind : uint8_t { Var, Let, Const, Function, Parameter };

  std::string_view name;
  Kind kind = Kind::Var;
  bool wasParameter = false;   // Until a `var` declared it again.
  uint32_t uses = 0;           // How many Names mean it, its own included.
  uint32_t writes = 0;         // How many Binds and Assigns set it.
  uint32_t index = 0;          // Among the declarations of its scope.
  const Node* scope = nullptr; // Null at the top of a module.
  Node* function = nullptr;
  Node* binding = nullptr; // The Bind that sets it, if nothing else does.
  Declaration* nextInScope = nullptr;
  Declaration* nextInBucket = nullptr;
};

struct Node {
  enum class Role : uint8_t { Value, Getter, Setter, Field };

  Syntax kind = Syntax::Block;
  Operator op = Operator::None;
  bool hasReturn = false;        // Of a Function.
  bool isInLoopStart = false;    // Of a scope in the first part of `for (...; ...; ...)`.
  bool hasPrototype = false;     // Of a Function, if the text mentions it.
  bool isCalled = false;         // Of a Name.
  bool isStatic = false;         // Of a Property.
  Role role = Role::Value;       // The same.
  std::string_view text;         // The token that errors point at.
  const char* written = nullptr; // Where that is, if `text` is the value of a string with escapes.
  double number = 0;
  Node* a = nullptr;
  Node* b = nullptr;
  Node* c = nullptr;
  Node* d = nullptr;
  Node* next = nullptr;

  Declaration* declaration = nullptr;  // Of a Name. Of a Function, its `this` if it uses that.
  Declaration* declarations = nullptr; // Of a scope.
  Declaration* lastDeclaration = nullptr;
  Node* parentScope = nullptr; // Of a Name or a scope. Of a Return, its function.

  // Assigned Names form a chain, newest first. A loop holds the part of it that lies inside.
  const Node* assigned = nullptr;
  const Node* assignedEnd = nullptr;
  // So do the free Names of a tree, in their order. The chain starts at its outermost scope.
  const Node* nextFree = nullptr;

  const char* place() const { return written != nullptr ? written : text.data(); }
};

// Owns a tree. The tree points into the text that it was parsed from.
class Ast {
public:
  const Node* root = nullptr; // A Function or a Class, or for a module a list of Functions.

  Node& newNode() { return nodes_.add(); }
  Declaration& newDeclaration() { return declarations_.add(); }
  std::string_view keep(std::string text) { return strings_.add() = std::move(text); }

  // Every node, oldest first.
  size_t size() const { return nodes_.size(); }
  Node& operator[](size_t index) { return nodes_[index]; }

  // The function of a module with this name.
  const Node* find(std::string_view name) const {
    for (const Node* function = root; function != nullptr; function = function->next)
      if (function->text == name) return function;
    return nullptr;
  }

private:
  // Storage whose items never move.
  template <class T> class Arena {
  public:
    T& add() {
      if (size_ % kChunk == 0) chunks_.push_back(std::make_unique<std::array<T, kChunk>>());
      return (*this)[size_++];
    }
    size_t size() const { return size_; }
    T& operator[](size_t index) { return (*chunks_[index / kChunk])[index % kChunk]; }

  private:
    static constexpr size_t kChunk = 32;
    std::vector<std::unique_ptr<std::array<T, kChunk>>> chunks_;
    size_t size_ = 0;
  };

  Arena<Node> nodes_;
  Arena<Declaration> declarations_;
  Arena<std::string> strings_;
};

// A function that is parsed when it is first called. The node's text is all of it.
struct LazyFunction : Node {
  mutable Ast ast;
  std::string key; // If it is a method of the class in the text: `name`, or `static get name`.
  mutable std::vector<std::unique_ptr<LazyFunction>> methods;

  Result<const Node*> parsed() const;
  const LazyFunction& method(std::string_view wanted) const;
};

inline const LazyFunction& asLazy(const Node& unparsed) {
  return static_cast<const LazyFunction&>(unparsed);
}

inline bool isFreeName(const Node& node) {
  return node.kind == Syntax::Name && node.declaration == nullptr;
}

} // namespace gridloom
