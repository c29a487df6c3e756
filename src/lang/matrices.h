// Cooperative matrices. Each is held in Parts: the device's own matrix, or else the numbers that
// this lane needs (see matrices.js) and then a tag, which differs between any two matrices.
#pragma once

#include "lang/arrays.h"

namespace gridloom {

class Matrices {
public:
  // With no native shapes, all matrices are emulated.
  Matrices(Emitter& emitter, Numbers& numbers, Flow& flow, Arrays& arrays, Inliner& inliner,
           std::span<const MatrixShape> nativeShapes)
      : out_(emitter), numbers_(numbers), flow_(flow), arrays_(arrays), inliner_(inliner),
        nativeShapes_(nativeShapes) {}

  Value fill(const Value& type, const Value& value);
  // The arguments are a type to load or a matrix to store, an array, an offset, a stride and an
  // order.
  Value access(Arguments arguments, bool stores);
  Value multiplyAdd(Arguments operands);

private:
  bool isMatrix(const Value& value, Value::Kind kind);
  Value native(Type type, Id id);
  Value emulate(std::string_view name, Type type, Arguments rest);

  Emitter& out_;
  Numbers& numbers_;
  Flow& flow_;
  Arrays& arrays_;
  Inliner& inliner_;
  std::span<const MatrixShape> nativeShapes_;
};

} // namespace gridloom
