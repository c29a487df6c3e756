#pragma once

#include "library/launch.h"

namespace gridloom {

// A function of each element's operands: the user's, or one that the library exports. With both,
// the library's makes one value of the first two, for the user's.
struct Elementwise {
  std::shared_ptr<Callback> callback = nullptr;
  const char* exported = nullptr;
  std::vector<Operand> operands = {};
  Shape extent = {1, 1}; // The width and height of the result, for g.x, g.y and g.z.
  Shape places = {};     // If it is given the element's place along each of these axes first.

  explicit operator bool() const { return callback || exported != nullptr; }
  // The call's function, of the operands in that attribute.
  static Elementwise of(const Call& call, const char* attribute);

  // Requires that the operands broadcast to the shape.
  void check(Job& job, const Shape& shape) const;
  void broadcast(const Shape& shape);
  // The same, once those that are slow to read in order have been copied.
  void fit(Job& job, const Shape& shape);
  // For `applied` in map.js.
  void pass(Launch& launch) const;
};

// The shape that both broadcast to, as in NumPy.
Shape broadcastShape(Job& job, const Shape& a, const Shape& b);

// Unless the caller asks for a type, the result has one that holds what the function returns.
// With a `shape` in place of operands, it is `fromFunction`.
void inferMap(Job& job);
void planMap(Job& job);
void deriveMap(Backward& backward);

// A result that the `holder` cannot hold rejects the read. With Void, it is stored as in a typed
// array.
void mapInto(Job& job, const Elementwise& function, const Array& y, Type holder);

} // namespace gridloom
