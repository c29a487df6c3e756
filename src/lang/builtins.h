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
  // The first argument is the vector.
  Value callMethod(std::string_view name, Arguments arguments, uint64_t site);

  // Whether g.x, g.y or g.z has been read.
  bool readsAxes() const { return readsAxes_; }

private:
  static std::string namesOf(std::string_view owner);
  Value position(Position position);
  Value positionOfElement(const Value& g, Position position);

  Semantics& in_;
  bool readsAxes_ = false;
};

} // namespace gridloom
