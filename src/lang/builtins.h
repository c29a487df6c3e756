// What `g` and JavaScript's globals offer, and the methods of vectors. Each function is a row of
// the op table, an intrinsic (a row of the table in builtins.cpp), or written in one of the .js
// files.
#pragma once

#include "lang/semantics.h"

namespace gridloom {

class Builtins {
public:
  explicit Builtins(Semantics& semantics) : in_(semantics) {}

  std::optional<Value> global(std::string_view name);
  // Of a namespace.
  Value member(const Value& object, std::string_view key);
  // Otherwise its arguments are numbers, as which null and undefined have a value.
  static bool takesAnyValue(const Value& callee);
  // Calls anything but a closure.
  Value call(const Value& callee, Arguments arguments, uint64_t site);
  // The first argument is the vector or the matrix.
  Value callMethod(std::string_view name, Arguments arguments, uint64_t site);

  // How a kernel writes a function that shaders have under this bare name, or else nothing.
  static std::string spellingOf(std::string_view name);

  // Whether g.x, g.y or g.z has been read.
  bool readsAxes() const { return readsAxes_; }

private:
  static std::string namesOf(std::string_view owner);
  static std::string_view ownerOf(std::string_view key);
  Value position(Position position);
  Value positionOfElement(const Value& g, Position position);

  Semantics& in_;
  bool readsAxes_ = false;
};

} // namespace gridloom
