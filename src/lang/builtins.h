// What `g`, `Math`, `Number`, `BigInt` and `console` offer, and the methods of lists and vectors.
// Each function is a row of the op table, or an intrinsic: a row of the table in builtins.cpp.
#pragma once

#include "lang/semantics.h"

namespace gridloom {

class Builtins {
public:
  explicit Builtins(Semantics& semantics) : in_(semantics) {}

  // Of a namespace.
  Value member(const Value& object, std::string_view key);
  // Calls anything but a closure.
  Value call(const Value& callee, Arguments arguments, uint64_t site);
  // The first argument is the list or vector.
  Value callMethod(std::string_view name, Arguments arguments);

  // Whether g.x, g.y or g.z has been read.
  bool readsAxes() const { return readsAxes_; }

private:
  Value position(Position position);
  Value positionOfElement(const Value& g, Position position);

  Semantics& in_;
  bool readsAxes_ = false;
};

} // namespace gridloom
