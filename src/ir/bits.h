// Code that moves numbers of up to 32 bits in and out of the low bits of a word.
#pragma once

#include "ir/builder.h"

namespace gridloom {

// An i32, or a vector of them, as an 8- or 16-bit integer would keep it.
Id lowBitsOf(Builder& out, Id value, Scalar small);
// What a load of `scalar` gives. The word's other bits may be anything.
Id fromBits(Builder& out, Id word, Scalar scalar);
// What a store writes, as a u32 whose other bits are 0.
Id toBits(Builder& out, Id value, Scalar scalar);

// Between a word and a 64-bit integer.
Id lowWordOf(Builder& out, Id wide);
Id extended(Builder& out, Id word, Type to);

} // namespace gridloom
