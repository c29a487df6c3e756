// Reading and writing `object.key` and `object[index]`, for everything but namespaces.
#pragma once

#include "lang/arrays.h"
#include "lang/nesting.h"

namespace gridloom {

class Members {
public:
  Members(Emitter& emitter, Numbers& numbers, Flow& flow, Nesting& nesting, Vectors& vectors,
          Arrays& arrays)
      : out_(emitter), numbers_(numbers), flow_(flow), nesting_(nesting), vectors_(vectors),
        arrays_(arrays) {}

  Value member(const Value& object, std::string_view key);
  Value element(const Value& object, const Value& index);
  void setMember(const Value& object, std::string_view key, const Value& value);
  void setElement(const Value& object, const Value& index, const Value& value);

private:
  Value pick(Arguments items, const Value& index);
  Value table(Arguments items, Form form, const Value& index);
  void setItem(Flow::Variable item, const Value& value);

  Emitter& out_;
  Numbers& numbers_;
  Flow& flow_;
  Nesting& nesting_;
  Vectors& vectors_;
  Arrays& arrays_;
};

} // namespace gridloom
