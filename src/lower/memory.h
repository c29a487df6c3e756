#pragma once

#include "ir/function.h"

namespace gridloom {

// For each memory, whether anything could see an atomic add at work: a use of its result, or
// another kind of access that no barrier of the whole kernel keeps apart from it.
std::vector<uint8_t> findWatched(const Function& function);

// Leaves only arrays that a target can declare, with one memory for each parameter.
//
// A parameter of structs, small numbers or vec3 becomes an array of *cells*: words, or vectors of
// them, as wide as its stride and its stores allow. If a store fills only part of a word, the words
// are atomic, so that threads can write neighbouring bytes. Every access to an array that an atomic
// op touches becomes atomic, on words. A float add that nothing can watch loses its result.
//
// Vectors of halves, and plain arrays of the other `small` numbers, stay as they are. A kernel
// that `isRaceFree` never has two threads at one element.
Function packMemory(Function function, TypeSet small, bool isRaceFree);

// Holds each half in an f32. Its ops must have been legalised for that.
void widenHalves(Module& module);

} // namespace gridloom
