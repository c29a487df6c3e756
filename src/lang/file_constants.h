// Turns the values of a kernel file into a Kernel's constants. Each function captures the names at
// the top of its file that it mentions.
#pragma once

#include "lang/file_scope.h"

namespace gridloom {

class FileConstants {
public:
  FileConstants(FileScope& scope, Kernel& kernel) : scope_(scope), kernel_(kernel) {}

  // Errors call it `label`.
  uint32_t add(const Value& value, std::string_view label, Span at, int depth = 0);
  uint32_t addFunction(std::string_view text, std::string_view label);
  // Gives the functions that have been added their captures. One that cannot be evaluated is a
  // mistake only if it is used, but spoils the scope: this notes it, and gives false.
  bool capture(Refusals& refusals);

  // Where the functions begin and end that the kernel names in its signature and its lists.
  const std::map<Span, Span>& listed() const { return listed_; }

private:
  uint32_t addTopLevel(const Result<TopLevel>& found, Refusals& refusals, int depth);
  uint32_t addScalar(const Value& value, std::string_view label, Span at);
  uint32_t addClass(const Value& type, Span at, int depth);
  void addItem(uint32_t owner, std::string_view name, uint32_t item);

  FileScope& scope_;
  Kernel& kernel_;
  std::map<std::pair<Value::Kind, uint32_t>, uint32_t> known_; // Those with an identity.
  std::map<TopLevel, uint32_t> namespaces_;
  std::vector<std::pair<uint32_t, std::string_view>> functions_; // With their text.
  std::map<Span, Span> listed_;
  bool isCapturing_ = false;
  size_t textBytes_ = 0;
  StackGuard stack_;
};

} // namespace gridloom
