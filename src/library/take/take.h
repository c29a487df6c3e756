// Reading at the user's indices. As in a kernel, one that is out of range gives 0.
#pragma once

#include "library/launch.h"

namespace gridloom {

// Which element of an array each element of a selection stands for. See `selected` in take.js.
struct Selection {
  // As in NumPy's `take`: the axes of `indices` replace one of `of`, or with no axis all of them.
  static Selection taken(Job& job, const Shape& of, const Array& indices,
                         std::optional<uint32_t> axis);
  // As in its `take_along_axis`: the indices have all the axes, and broadcast along the others.
  static Selection along(Job& job, const Shape& of, const Array& indices, uint32_t axis);

  // With `lanes`, both arrays hold vectors.
  void pass(Launch& launch, uint32_t lanes = 1) const;
  // How many elements in a row are neighbours in the array too.
  uint32_t run() const;

  Shape shape;
  Array indices;       // A view with that shape.
  Shape strides;       // In the array, for each axis of the selection. The indexed ones have 0.
  uint32_t length = 0; // Of the indexed axis, and its stride.
  uint32_t stride = 1;
  bool isReported = true; // To the checker, if an index is out of range.
};

void requireIndices(Job& job, const Array& indices);

void inferTake(Job& job);
void planTake(Job& job);
void deriveTake(Backward& backward);
// For a rule: the gradient of an array with `length` elements along the axis, from that of those at
// `places`. No line may have a place twice, and a negative one stands for none.
Array putBack(Backward& backward, const Array& gradient, Array places, uint32_t axis,
              uint32_t length);
void gather(Job& job, const Array& x, const Selection& selection, const Array& y);

enum class Taking : uint8_t { Whole, AlongAxis };

} // namespace gridloom
