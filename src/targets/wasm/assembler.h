// The binary format of WebAssembly, as far as kernels need it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/function.h"

namespace gridloom::wasm {

// The threads of a *gang* run together, as the lanes of 128 bits. It is this target's subgroup.
constexpr uint32_t kGang = 4;

enum class ValueType : uint8_t { V128 = 0x7b, F64, F32, I64, I32 };

// An opcode. The high byte is its prefix, if it has one. Those of arithmetic are in opcodes.cpp.
enum class Code : uint16_t {
  // clang-format off
  None = 0,
  Block = 0x02, Loop, If, Else, End = 0x0b, Br, BrIf, Call = 0x10, Select = 0x1b,
  LocalGet = 0x20, LocalSet, LocalTee, GlobalGet, GlobalSet,
  I32Load = 0x28, I64Load, F32Load, F64Load, I32Load8S, I32Load8U, I32Load16S, I32Load16U,
  I32Store = 0x36, I64Store, F32Store, F64Store, I32Store8, I32Store16,
  I32Const = 0x41, I64Const, F32Const,
  I32Eqz = 0x45, I32Eq, I32LtU = 0x49,
  I32Add = 0x6a, I32Sub, I32Mul, I32DivU = 0x6e, I32RemU = 0x70, I32And, I32Shl = 0x74, I32ShrU = 0x76,
  I64Or = 0x84, I64Shl = 0x86, I64ShrU = 0x88,
  I32WrapI64 = 0xa7, I64ExtendU = 0xad,
  I32OfF32Bits = 0xbc, I64OfF64Bits, F32OfBits, F64OfBits,
  MemoryInit = 0xfc08, MemoryFill = 0xfc0b,
  V128Load = 0xfd00, V128Store = 0xfd0b, V128Const, Shuffle, Swizzle,
  I32x4Splat = 0xfd11, F32x4Splat = 0xfd13,
  I32x4Extract = 0xfd1b, I32x4Replace, F32x4Extract = 0xfd1f, F32x4Replace,
  I32x4Eq = 0xfd37, F32x4Ne = 0xfd42, V128And = 0xfd4e, V128AndNot, V128Or, BitSelect = 0xfd52,
  I32x4AllTrue = 0xfda3, I32x4Bitmask, I32x4Add = 0xfdae, I32x4Mul = 0xfdb5,
  F32x4Lesser = 0xfdea, F32x4Greater,
  // clang-format on
};

struct Bytes {
  void byte(uint32_t value) { text += static_cast<char>(value); }
  void natural(uint64_t value);
  void integer(int64_t value);
  void word(uint32_t value);
  // With its length first.
  void sized(std::string_view contents);

  std::string text;
};

// V8 takes three instructions to make a constant vector, and one to load it from such a pool.
constexpr uint32_t kPoolBytes = 2048;

using Local = uint32_t;
using Label = uint32_t;

// One function. A local is free for another use once the instruction that it is kept for is done.
class Assembler {
public:
  explicit Assembler(std::vector<ValueType> parameters);

  // Constant vectors are added to `pool`, whose address is in `at`, while it has room.
  void usePool(std::string& pool, Local at) {
    pool_ = &pool;
    poolAt_ = at;
  }

  Assembler& op(Code code);
  Assembler& op(Code code, uint32_t immediate);
  Assembler& access(Code code, uint32_t offset);
  Assembler& i32(uint32_t value);
  Assembler& vector(std::array<uint32_t, kGang> words);
  // Picks words from two vectors, counted from 0 to 7.
  Assembler& shuffle(std::array<uint32_t, kGang> words);
  Assembler& get(Local local) { return op(Code::LocalGet, local); }
  Assembler& set(Local local) { return op(Code::LocalSet, local); }

  // A Block, a Loop or an If, which has no result.
  Label open(Code code);
  void close();
  void jump(Code code, Label label) { op(code, depth_ - label); }

  Local local(ValueType type);
  // Pops the stack into a new one.
  Local pop(ValueType type);
  void keep(Local local, Id until);
  // Says which instruction of the IR is emitted from here on.
  void moveTo(Id id);

  // The entry of the code section.
  std::string finish();

  Bytes code;

private:
  std::vector<ValueType> types_;
  std::vector<Id> keptUntil_;
  size_t parameters_;
  std::vector<Local> taken_;
  std::array<std::vector<Local>, 5> free_;
  std::string* pool_ = nullptr;
  Local poolAt_ = 0;
  size_t nextSweep_ = 0;
  Id now_ = 0;
  uint32_t depth_ = 0;
};

} // namespace gridloom::wasm
