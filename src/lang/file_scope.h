// The top level of a kernel file. The elaborator evaluates its constants, each when it is first
// needed, so the rest of the file may be any JavaScript.
#pragma once

#include "lang/elaborator.h"
#include "lang/outline.h"

namespace gridloom {

// The file's functions are External values. `input(T)` and the like are Types whose `id` is a
// Parameter::Role.
class FileScope final : public Elaborator {
public:
  // A function as Function.prototype.toString would give it.
  struct Source {
    std::string_view text;
    std::vector<std::string> names = {}; // If `fn` made it, those of its captures,
    Value captures = {};                 // and the list of them.
    const Node* parsed = nullptr;
  };

  FileScope(std::string_view file, const Outline& outline);

  // The list of the arguments in the brackets that open at this token.
  Value argumentsAt(size_t open);
  // The value of a `const` or a function of the file, which is frozen.
  Value valueOf(std::string_view name);
  // The declarations that have been evaluated so far, in order.
  const std::vector<std::string_view>& used() const { return used_; }
  // Null unless the value is one of the file's functions.
  const Source* sourceOf(const Value& value) const;
  // Where a field's key is written, or else `fallback`.
  Span placeOf(Flow::Variable field, Span fallback) const;

  // After the first error, values are meaningless.
  std::optional<Error> error() const;

private:
  std::optional<Value> captured(std::string_view path) override;
  Value imported(const Node& node) override;
  Value call(const Value& callee, Arguments arguments, uint64_t site, const Value& self) override;

  std::vector<Token> withoutFunctions(Outline::Stretch it);
  const Node* keep(Result<Ast> ast);
  Value evaluate(std::vector<Token> tokens);
  void freeze(const Value& value, Span at);
  Value add(Source source);
  Value callExport(uint32_t index, Arguments arguments);
  Value withCaptures(const Value& function, const Value& thunk);
  Type typeOf(const Value& value);
  Value typeValue(Result<Type> type);
  Value refuse(std::initializer_list<Piece> message, std::string_view kind = code::kCompile);

  std::string_view file_;
  const Outline& outline_;
  std::map<std::string_view, std::optional<Value>> values_; // None while it is being evaluated.
  std::vector<std::string_view> used_;
  std::vector<Source> sources_;
  std::map<Span, Value> functions_; // By where their text begins.
  std::vector<Ast> trees_;
  bool isOwnError_ = false;
};

} // namespace gridloom
