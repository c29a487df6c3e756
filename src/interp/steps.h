// IR as steps that are quick to run: each lane of a value has a 32-bit register, and regions are
// jumps. Ops that only move lanes around take no step.
#pragma once

#include <vector>

#include "ir/function.h"

namespace gridloom {

// The ops that are worth a step of their own, with the type of their operands. One that is listed
// for u32 alone does the same to the bits of an i32 or a bool.
// clang-format off
#define GRIDLOOM_QUICK_OPS(X) \
  X(Add, F32) X(Sub, F32) X(Mul, F32) X(Div, F32) X(Neg, F32) X(Abs, F32) X(Fma, F32) X(Min, F32) \
  X(Max, F32) X(Floor, F32) X(Sqrt, F32) X(Eq, F32) X(Lt, F32) X(Le, F32) \
  X(Add, U32) X(Sub, U32) X(Mul, U32) X(Neg, U32) X(And, U32) X(Or, U32) X(Xor, U32) X(Not, U32) \
  X(Shl, U32) X(Eq, U32) X(Popcount, U32) X(Abs, I32) \
  X(Div, U32) X(Rem, U32) X(Shr, U32) X(Lt, U32) X(Le, U32) X(Min, U32) X(Max, U32) X(MulHi, U32) \
  X(Div, I32) X(Rem, I32) X(Shr, I32) X(Lt, I32) X(Le, I32) X(Min, I32) X(Max, I32) X(MulHi, I32)
// clang-format on

using Register = uint32_t;
using Registers = std::array<Register, kMaxLanes>;

// Missing operands read the first, and missing lanes of a result go to the second.
constexpr Register kZeroRegister = 0;
constexpr Register kSpareRegister = 1;

struct DecodedInstr {
  enum class Code : uint8_t {
    Move,
    Select,
    SignedToFloat,
    UnsignedToFloat,
    OnFloats, // c: an op with up to two operands
    Hardware, // a: a Position
    Zero,     // a: how many registers
    // In these, `to` is a step.
    Jump,
    JumpIf,
    JumpUnless,
    Call,
    End,
    // In these, c is a Detail.
    Truncate,
    Evaluate,
    LoadWord,  // b: a memory
    LoadWords, // The same.
    StoreWord, // The same, from `to`.
    Access,
    Watch,
    Stray,
    Wait,
#define X(op, scalar) op##scalar,
    GRIDLOOM_QUICK_OPS(X)
#undef X
  };

  Code code;
  Register to = 0;
  Register a = kZeroRegister;
  Register b = kZeroRegister;
  Register c = kZeroRegister;
};

// The whole instruction behind a step.
struct Detail {
  const Instr* instr;
  Id id;
  Type from;
  uint32_t memory;
  Registers result;
  std::array<Registers, kMaxLanes> operands;
};

// It points into its module.
struct Executable {
  struct Array {
    const Memory* memory;
    Register first; // If it is private.
  };

  const Function* main = nullptr;
  std::vector<DecodedInstr> steps;
  uint32_t entry = 0;
  std::vector<Detail> details;
  std::vector<Array> arrays;       // Those of `main` come first.
  std::vector<uint32_t> registers; // As a thread starts, but for the launch words.
  std::vector<std::pair<uint32_t, Register>> launchWords;
  bool isCooperative = false;
  bool hasMatrices = false; // Then it cannot run.
};

// The positions must have been bound.
Executable translate(const Module& module);

// The size of an array that is no parameter.
size_t wordsOf(const Memory& memory);

} // namespace gridloom
