// Reading and writing `object.key` and `object[index]`, for everything but namespaces.
#pragma once

#include "lang/nesting.h"
#include "lang/objects.h"

namespace gridloom {

class Members {
public:
  Members(Emitter& emitter, Numbers& numbers, Flow& flow, Nesting& nesting, Vectors& vectors,
          Arrays& arrays, Objects& objects, Inliner& inliner)
      : out_(emitter), numbers_(numbers), flow_(flow), nesting_(nesting), vectors_(vectors),
        arrays_(arrays), objects_(objects), inliner_(inliner) {}

  Value member(const Value& object, std::string_view key);
  Value element(const Value& object, const Value& index);
  void setMember(const Value& object, std::string_view key, const Value& value);
  void setElement(const Value& object, const Value& index, const Value& value);

  // `new Array(...)`, or the same of a typed array.
  Value makeList(const Value& type, Arguments arguments);
  // The list of a string's UTF-16 units.
  Value codesOf(const Value& string);

  // Where a list or a vector has had a run-time index, which costs a test of every item.
  std::vector<Span> runTimeIndices;

private:
  Value absent(const Value& object, std::string_view key);
  Value noElements(const Value& object);
  Value pick(Arguments items, const Value& index);
  Value table(Arguments items, Form form, const Value& index);
  Value asItemOf(const Value& list, const Value& value);
  void setLength(const Value& list, const Value& length);

  Emitter& out_;
  Numbers& numbers_;
  Flow& flow_;
  Nesting& nesting_;
  Vectors& vectors_;
  Arrays& arrays_;
  Objects& objects_;
  Inliner& inliner_;
};

} // namespace gridloom
