// One call of a library function, as its planner sees it.
//
// A job keeps its first failure. After that it launches nothing and its new arrays have no buffer,
// so a planner reads straight through, and returns early only where its own arithmetic needs it.
#pragma once

#include <functional>

#include "library/library.h"

namespace gridloom {

// An array, or without a buffer one number for all elements.
struct Operand {
  Array array;
  double number = 0;
};

class Job {
public:
  Job(Library& library, const char* name) : library(library), name(name) {}

  Library& library;
  const char* name;
  // For messages.
  std::vector<const Array*> inputs;
  // The caller's arrays for the results, in their order.
  std::array<const Array*, 2> outs = {};
  std::vector<Array> results;
  Type wanted = kVoid; // The caller's `type`.
  // What the `fn` lists of the caller's function hold now, in the order of its parameters.
  std::vector<Operand> captured;
  // Those of its results and scratch arrays that no launch has been given yet.
  std::vector<const Buffer*> untouched;

  const DeviceInfo& device() const { return library.runtime.info(); }
  // The size of a workgroup, unless a kernel has its own: a power of two.
  uint32_t workgroup() const { return device().maxThreadsInRow() < 256 ? 128 : 256; }

  bool hasFailed() const { return !status_; }
  void check(Result<void> status);
  // Fails with the function's name, its inputs and `cause`, unless the condition holds.
  bool require(bool condition, const char* cause, std::string_view kind = code::kArgument);
  // Of scalars or, if `lanes` allows it, vectors.
  bool requireType(const Array& array, TypeSet types, const char* what, uint32_t lanes = 1);
  bool requireFloats(const Array& array);

  Array take(Result<Array> array);
  Array allocate(Type type, const Shape& shape);
  // That of a result which by default is `natural`, and is computed from `small`. Asking for the
  // small type by `out` is as good as by `type`.
  Type resultType(Type natural, Type small) const;
  // Where the next result goes: an array that is no view. Only the last launch that reads an input
  // may write to it, since it may be that input.
  Array result(Type type, const Shape& shape);
  // Moves results to those of the caller's arrays that are views.
  Result<void> finish();

  // Runs `plan` with the option that tuning has chosen for `key`, or until then with the first.
  void tuned(std::string key, std::span<const uint32_t> options,
             const std::function<void(Job&, uint32_t option)>& plan);

private:
  Result<void> status_;
};

// The types that hold fractions.
constexpr TypeSet kFractions = kFloats | setOf(Scalar::BF16);

// The axis as counted from 0, where `given` may count from the end.
uint32_t axisOf(Job& job, const Array& x, double given);

} // namespace gridloom
