// From JavaScript to IR. Elaboration runs what is known at compile time (helpers, g.unroll,
// branches on constants) and emits the rest.
#pragma once

#include <span>

#include "ir/function.h"
#include "lang/kernel.h"

namespace gridloom {

// How a kernel gets a captured number: passed at launch as this type, or with Void compiled in.
struct Capture {
  Type type;
  uint64_t bits = 0; // Of the double, if it is compiled in.

  bool operator==(const Capture&) const = default;
  // It is still its parameter's `first`.
  static constexpr Capture unchanged() { return {kBool}; }
};

// The type that passes this number exactly: i32, u32 or Number. i64 stands for a whole Number.
Type holderOf(double number);

// How threads are laid out, and what else of a launch the elaborator needs to know.
struct ElaborateOptions {
  Extent workgroup;
  bool isLinear; // The launch and the workgroup both have one axis.
  // The device's own matrices, if they are to be used. Then any other is a mistake.
  std::span<const MatrixShape> matrices = {};
  // By parameter, the first writable one that has the same memory. Empty if none share any.
  std::span<const uint16_t> aliases = {};
  std::span<const Capture> captures = {}; // By parameter. Empty if all are unchanged.
  bool isPrimal = false;                  // Its derivative will be taken.
};

// How many axes the kernel takes an array to have.
struct Rank {
  uint16_t parameter;
  uint32_t axes;

  bool operator==(const Rank&) const = default;
};

struct Elaborated {
  Function function;
  std::vector<std::string> messages; // Of console.log.
  bool readsAxes = false;            // g.x, g.y or g.z.
  std::vector<Rank> ranks = {};
};

Result<Elaborated> elaborate(const Kernel& kernel, ElaborateOptions options);

struct Returned {
  Type type;         // Its scalar is Void for a whole number that has no type of its own.
  Function function; // It yields each lane.
};

// What the body returns.
Result<Returned> elaborateResult(const Kernel& kernel, std::span<const Capture> captures);

// An op as its polyfill sees it.
struct Overload {
  Op op;
  std::vector<Type> operands;
  Type result;
  Type element = kVoid; // Of the memory that it accesses, if any.

  bool operator==(const Overload&) const = default;
};

// Calls `function` with the op's array if it has one, which is memory 0, then its operands as
// Argument ops, `g`, and the op itself or its combiner as a function. The code ends in a Yield,
// or in one for each item if the function returns a list.
Result<Function> elaborateCall(const Node& function, const Overload& overload,
                               ElaborateOptions options);

} // namespace gridloom
