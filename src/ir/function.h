// The IR: one flat vector of instructions, with nested regions and every call inlined.
//
// An instruction's id is its index. Values are SSA and visible to the end of the region that
// defines them; constants are visible everywhere. Whatever changes lives in a Var or in memory, so
// there are no phis. Passes never edit a function: they rebuild it through a Builder.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ir/ops.h"
#include "ir/type.h"
#include "support/error.h"

namespace gridloom {

using Id = uint32_t;
constexpr Id kNoId = UINT32_MAX;

// The most elements in an array and threads in a launch. It leaves room above every index, so
// that sums such as `g.id + 1` are proven not to wrap.
constexpr uint32_t kMaxLength = 1U << 30;
constexpr uint32_t kMaxRank = 8;

// The size of a subgroup that is emulated through workgroup memory.
constexpr uint32_t kEmulatedSubgroupSize = 32;

using Extent = std::array<uint32_t, 3>;
constexpr uint32_t volumeOf(Extent extent) { return extent[0] * extent[1] * extent[2]; }

// Where a thread is. Each linear position is followed by its three axes.
enum class Position : uint8_t {
  // clang-format off
  Thread, X, Y, Z,
  Local, LocalX, LocalY, LocalZ,
  Group, GroupX, GroupY, GroupZ,
  Groups, GroupsX, GroupsY, GroupsZ,
  Lane, Subgroup, SubgroupSize, Subgroups,
  // clang-format on
};

constexpr size_t kPositionCount = std::to_underlying(Position::Subgroups) + 1;

constexpr Position along(Position linear, uint32_t axis) {
  return static_cast<Position>(std::to_underlying(linear) + 1 + axis);
}

// The property of `g` that gives the position.
std::string_view nameOf(Position position);

// One 32-bit word that the runtime supplies with each launch.
struct LaunchWord {
  enum class Kind : uint8_t {
    Scalar,
    Length,
    Rank,
    Shape,
    Offset, // These three say where a view's elements are, along the axes of a View.
    Size,
    Stride,
    Threads,
    Groups,
    Elements, // The threads that were asked for, if each real one does the work of several.
    Trap,     // Which word of the trap buffer is this launch's.
    Seed,     // The Low or High word of the key of Math.random, which is new at each launch.
  };
  enum class Derived : uint8_t {
    No,
    Multiplier, // These two are of a divisor. See passes/divide.h.
    Shift,
    Single, // These three are of a Number: the nearest f32, and its own words.
    Low,
    High,
  };

  Kind kind;
  uint8_t index = 0; // An axis, or which number of a value.
  uint16_t parameter : 12 = 0;
  Derived derived : 4 = Derived::No;
};

std::string_view nameOf(LaunchWord::Kind kind);
std::string_view suffixOf(LaunchWord::Derived derived);

// The type of the word that a number of a launch value travels in.
inline Scalar launchedAs(Scalar scalar) {
  if (scalar == Scalar::Number) return Scalar::I32; // Unless the word is derived.
  if (holdsFractions(scalar)) return Scalar::F32;
  return scalar == Scalar::Bool ? Scalar::U32 : Type{scalar}.widened().scalar;
}

enum class Space : uint8_t {
  Input,   // A parameter that is only read.
  Output,  // A parameter that may be written.
  Shared,  // One for each workgroup, zeroed.
  Private, // One for each thread.
  Table,   // Constants.
};

// The arrays that the runtime supplies: where a launch *traps*, to say that it has no right answer,
// and what console.log writes to.
constexpr uint16_t kTrapParameter = UINT16_MAX - 1;
constexpr uint16_t kLogParameter = UINT16_MAX;
constexpr bool isSupplied(uint16_t parameter) { return parameter >= kTrapParameter; }
constexpr uint32_t kTrapWords = 256;
constexpr uint32_t kLogWords = 8192;
constexpr uint32_t kMaxLogLines = 256;
// In a message, this and a Scalar stand for a number. UTF-8 has no such byte.
constexpr char kLogGap = '\xff';

// An array whose elements are not one IR value each is several of these in a row, one for each
// part.
struct Memory {
  Space space;
  Type element;
  std::string_view name = {};
  uint32_t length = 0;    // 0 if the launch gives it.
  uint16_t parameter = 0; // If it is one.
  std::vector<uint32_t> table = {};
  uint32_t offset = 0; // Of the part, in bytes. The parts of a parameter are interleaved.
  uint32_t stride = element.bytes();
  uint8_t width = 1; // Once it is vectorised, an index counts in so many elements.
  bool isAtomic = false;
  bool isShared = false;   // Its binding holds other parameters or fields too.
  bool isView = false;     // Its indices count in its whole buffer.
  bool isScratch = false;  // A polyfill's, which does not count on it being zeroed.
  bool isGradient = false; // No thread needs an element while another adds to it.

  bool isParameter() const { return space == Space::Input || space == Space::Output; }
  bool isReadOnly() const { return space == Space::Input || space == Space::Table; }
};

// In wasm this is 32 bytes. Any more, and copying one becomes a call out of the module.
struct Instr {
  Instr() = default;
  Instr(Op op, Type type, std::array<Id, kMaxLanes> args = {kNoId, kNoId, kNoId, kNoId},
        uint32_t imm = 0)
      : op(op), type(type), args(args), imm(imm) {}

  Op op = Op::Nop;
  uint8_t nameLength = 0;
  Type type = kVoid;
  std::array<Id, kMaxLanes> args = {kNoId, kNoId, kNoId, kNoId};
  uint32_t imm = 0;
  Span at = nullptr;
  const char* nameText = nullptr;

  // The user's, if any.
  std::string_view name() const { return {nameText, nameLength}; }
  void setName(std::string_view name) {
    nameText = name.data();
    nameLength = static_cast<uint8_t>(std::min<size_t>(name.size(), UINT8_MAX));
  }

  const OpInfo& info() const { return infoOf(op); }
  size_t operandCount() const {
    size_t count = 0;
    while (count < args.size() && args[count] != kNoId) ++count;
    return count;
  }
  std::span<const Id> operands() const { return {args.data(), operandCount()}; }
  bool rounds() const { return op >= Op::Floor && op <= Op::Round; }
  bool isJump() const { return op == Op::Break || op == Op::Return; }
  bool opensRegion() const { return op == Op::If || op == Op::Loop || op == Op::Block; }
  bool accessesElement() const { return op >= Op::Load && op <= Op::AtomicXor; }
  bool accessesMemory() const { return op >= Op::Load && op <= Op::MatrixStoreColumns; }
  bool isAtomic() const { return op >= Op::AtomicLoad && op <= Op::AtomicXor; }
  bool writesMemory() const {
    return accessesMemory() && (type == kVoid || (isAtomic() && op != Op::AtomicLoad));
  }
  bool is(Position position) const {
    return op == Op::Position && imm == std::to_underlying(position);
  }
};

struct Function {
  std::vector<Instr> code;
  std::vector<Memory> memories;
  Extent workgroup = {1, 1, 1};

  const Instr& operator[](Id id) const { return code[id]; }
  Id size() const { return static_cast<Id>(code.size()); }
  // The End of the region that `opener` begins.
  Id endOf(Id opener) const;
  // Whether the value is the same wherever it is computed from the same operands.
  bool isPure(const Instr& instr) const;
  bool has(Op op) const;
  // Whether the store is followed at once by one to the next part of the same element.
  bool continuesRun(Id store) const;
  // Keeps the instructions in `order`, in which operands must still come first.
  void rearrange(std::span<const Id> order);
  // Whether threads wait for each other, so that only whole workgroups can run.
  bool isCooperative() const;
};

// A lowered kernel. Its polyfills are functions, each after those that it calls.
struct Module {
  struct Helper {
    std::string name;
    std::vector<Type> operands;
    Type result;
    Function function;
  };

  std::vector<Helper> helpers;
  Function main;
};

} // namespace gridloom
