// Arrays and their elements, which are made of the parts in ir/layout.h.
//
// A struct is read as a copy, while JavaScript would give the array's own object. So the copy of a
// writable one knows where it came from, and its array has two stamps, which change with every
// store to a field and to a whole element. Until the second changes, the copy still stands for its
// element, and stores go through. Until the first does, its fields are up to date.
#pragma once

#include "lang/elaborate.h"
#include "lang/vectors.h"

namespace gridloom {

class Arrays {
public:
  Arrays(Emitter& emitter, Numbers& numbers, Flow& flow, Vectors& vectors, Inliner& inliner)
      : out_(emitter), numbers_(numbers), flow_(flow), vectors_(vectors), inliner_(inliner) {}

  // `memory.element` is the whole element.
  Value declare(Memory memory);
  Value declarePrivate(Type element, uint32_t length);
  // An array of words that the runtime binds by itself. It is declared at its first use.
  Value reserved(const Memory& memory);
  // Gives the array the user's name, unless it has one.
  void suggestName(const Value& array, std::string_view name);
  // If it is not, that is a mistake.
  bool isWritable(const Value& array);

  // Whether it is a writable parameter that the kernel has not accessed so far.
  bool isUntouchedOutput(const Value& array) const;

  Value load(const Value& array, Id index);
  void store(const Value& array, Id index, const Value& value);
  // Has the launch's results rejected, for the reason of this number. See Kernel::traps.
  void trap(uint32_t reason);
  // The index of an element from one for each axis. It is out of range if any of those is.
  Value placeOf(const Value& array, Arguments indices);
  std::vector<Rank> ranks; // What those calls have taken for granted.

  // atomics.cpp. The arguments are an array, an index and the op's operands.
  Value atomic(Op op, Arguments arguments);
  // The same array, seen as one of a field, a row or a lane of its elements.
  Value partOf(Value array, const Value& key);
  // Where an object was read from, and whether it is still the same as what is there.
  struct Origin {
    Value array;
    Id index;
    bool isUpToDate;
    bool isInPlace;
  };
  std::optional<Origin> originOf(const Value& object) const;

  // An element from its parts, in order. Halves widen.
  Value assemble(Type type, FunctionRef<Id(Type)> nextPart, bool byLane = false);
  // What a load would give after a store of the value.
  Value asStored(Type type, const Value& value);

  // A field of any object. That of an element is loaded again if it may be out of date.
  Value readField(const Value& object, Flow::Variable field);
  // The message for a key that the object lacks.
  std::string noField(const Value& object, std::string_view key) const;
  // False, with nothing stored, unless the object stands for an element.
  bool storeField(const Value& object, Flow::Variable field, const Value& value);

private:
  Value newStamp();
  void tie(const Value& element, const Value& array, Id index);
  static Value fieldArray(Value array, const Field& wanted);
  void noteFieldStore(const Value& array);
  void takeApart(const Value& value, Type type, bool wraps, std::vector<Id>& parts);
  Value atomicOn(const Value& array, Op op, const Value& index, Arguments operands);

  Emitter& out_;
  Numbers& numbers_;
  Flow& flow_;
  Vectors& vectors_;
  Inliner& inliner_;
  uint32_t stamps_ = 0;
  std::vector<uintptr_t> sites_; // By memory: what tells its array from others in the next attempt.
};

} // namespace gridloom
