// The properties of objects and functions, with their prototypes and accessors.
#pragma once

#include "lang/arrays.h"

namespace gridloom {

class Objects {
public:
  Objects(Emitter& emitter, Flow& flow, Arrays& arrays, Inliner& inliner)
      : out_(emitter), flow_(flow), arrays_(arrays), inliner_(inliner) {}

  Value make(const Value& prototype);
  // A number or a string, as the name of a property.
  std::string_view keyOf(const Value& key);

  // None if there is no such property. A getter is called on `receiver`.
  std::optional<Value> get(const Value& object, std::string_view key, const Value& receiver);
  void set(const Value& object, std::string_view key, const Value& value);
  // Gives the object itself the property, whatever setters there are.
  void define(const Value& object, std::string_view key, const Value& value,
              Node::Role role = Node::Role::Value);

  // What a property holds once it is given `value` in that role.
  Value propertyOf(const Value& old, const Value& value, Node::Role role);

  // `key in object`, of a list too.
  Value has(const Value& object, const Value& key);
  Value isInstance(const Value& value, const Value& type);
  // Those of Object.keys.
  std::vector<std::string_view> keysOf(const Value& object);

private:
  Value propertiesOf(const Value& value);
  // The field of that name and the object in the chain that has it, or kNoId.
  std::pair<Flow::Variable, Value> find(const Value& object, std::string_view key);
  bool isThere(const Value& item);

  Emitter& out_;
  Flow& flow_;
  Arrays& arrays_;
  Inliner& inliner_;
};

// The index that a key such as "12" stands for.
std::optional<double> indexIn(std::string_view key);
// Whether JavaScript's own values inherit a property of this name, so that it is never undefined.
bool isInherited(const Value& object, std::string_view key);

} // namespace gridloom
