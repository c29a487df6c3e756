// The top level of a kernel's files. The elaborator evaluates their constants, each when it is
// first needed, so the rest of a file may be any JavaScript.
#pragma once

#include "lang/elaborator.h"
#include "lang/file_modules.h"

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

  FileScope(const Modules& modules, const Refusals& refusals);

  const Modules& modules;

  // The list of the arguments in the brackets that open at this token of the kernel's own file.
  Value argumentsAt(size_t open);
  // It is frozen.
  Value valueOf(TopLevel name);
  // The definitions that have been evaluated so far, in order.
  const std::vector<TopLevel>& used() const { return used_; }
  // Null unless the value is a class that no function made, or one of its methods.
  const Node* classAround(const Value& value) const;
  // Such as "null" or "Math.sin", or else empty.
  std::string nameOfBuiltin(const Value& value);
  // Null unless the value is one of the file's functions.
  const Source* sourceOf(const Value& value) const;
  // Where a field's key is written, or else `fallback`.
  Span placeOf(Flow::Variable field, Span fallback) const;

  // After the first error, values are meaningless.
  std::optional<Error> error() const;
  void refuseAt(Span at, std::initializer_list<Piece> message,
                std::string_view kind = code::kCompile);

private:
  std::optional<Value> captured(std::string_view path) override;
  Value imported(const Node& name) override;
  Value call(const Value& callee, Arguments arguments, uint64_t site, const Value& self) override;

  Value valueOfFound(const Result<TopLevel>& found);
  Value ofPackage(std::string_view name);
  Value namespaceOf(const SourceFile* file);
  Value define(const SourceFile& file, std::string_view name);
  void addTokens(std::vector<Token>& tokens, const Outline& outline, Outline::Stretch it);
  const Node* keep(Result<Ast> ast);
  Value evaluate(const SourceFile& file, std::vector<Token> tokens);
  void freeze(const Value& value, Span at);
  Value add(Source source);
  Value callExport(uint32_t index, Arguments arguments);
  Value withCaptures(const Value& function, const Value& thunk);
  Type typeOf(const Value& value);
  Value typeValue(Result<Type> type);
  Value refuse(std::initializer_list<Piece> message, std::string_view kind = code::kCompile);

  const Refusals& refusals_;
  std::map<TopLevel, std::optional<Value>> values_; // None while it is being evaluated.
  std::vector<TopLevel> used_;
  std::vector<Source> sources_;
  std::map<Span, Value> functions_; // By where their text begins.
  std::vector<Ast> trees_;
  bool isOwnError_ = false;
};

} // namespace gridloom
