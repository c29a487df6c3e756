#pragma once

#include <span>

#include "ir/function.h"

namespace gridloom {

// A parameter whose elements do not simply start its buffer.
struct View {
  uint16_t parameter;
  uint8_t axes;     // That have strides. With none, the elements are in a row from an offset on.
  uint8_t unit = 0; // The bytes that its offset and strides count in, if not whole elements.
  bool isAligned = false; // It can be vectorised, as wide as the kernel's analysis says.

  bool operator==(const View&) const = default;
};

// A parameter that has no binding of its own. Unless it is read in place, both are Views.
struct Sharing {
  uint16_t parameter;
  uint16_t host;
  bool isInPlace; // It is an input with the host's elements, and reads each before that is written.
  uint16_t alias = parameter; // The first parameter that was given the same buffer.

  bool operator==(const Sharing&) const = default;
};

// Makes inputs that are read in place read their hosts. Do this first.
void readInPlace(Function& function, std::span<const Sharing> sharings);
// Moves the others to their hosts' bindings. Do this last.
void shareBindings(Function& function, std::span<const Sharing> sharings);

void markViews(Function& function, std::span<const View> views);

// Turns indices into views into those of their buffers. With `keepsOutside`, for code that has no
// bounds checks, an index that is out of range stays so.
Function indexViews(const Function& function, std::span<const View> views, bool keepsOutside);

} // namespace gridloom
