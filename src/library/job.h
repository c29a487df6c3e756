// One call of a library function, while it is inferred or planned.
//
// A job keeps its first failure. After that it launches nothing and its new arrays have no buffer,
// so a planner reads straight through, and returns early only where its own arithmetic needs it.
#pragma once

#include <functional>

#include "library/operation.h"

namespace gridloom {

class Job {
public:
  Job(Library& library, Stream& stream, const Call& call)
      : library(library), stream(stream), call(call) {}

  Library& library;
  Stream& stream;
  const Call& call;
  std::vector<Array> inferred;
  // Those of its results and scratch arrays that no launch has been given yet.
  std::vector<const Buffer*> untouched;

  const char* name() const { return call.operation->name; }
  const DeviceInfo& device() const { return library.runtime.info; }
  // The size of a workgroup, unless a kernel has its own: a power of two.
  uint32_t workgroup() const { return device().maxThreadsInRow() < 256 ? 128 : 256; }

  bool hasFailed() const { return !status_; }
  void check(Result<void> status);
  // Fails with the function's name, its arrays and `cause`, unless the condition holds.
  bool require(bool condition, const char* cause, std::string_view kind = code::kArgument);
  // Of scalars or, if `lanes` allows it, vectors.
  bool requireType(const Array& array, TypeSet types, const char* what, uint32_t lanes = 1);
  bool requireFloats(const Array& array);
  Array take(Result<Array> array);

  // For `infer`

  // That of a result which by default is `natural`, and is computed from `small`. Asking for the
  // small type by `out` is as good as by `type`.
  Type resultType(Type natural, Type small) const;
  // What the caller asks for with `type` or `out`, or else the usual one.
  Type typeAskedFor(Type usual) const;
  // Says what the next result is.
  void returns(Type type, const Shape& shape);

  // For `plan`

  Array allocate(Type type, const Shape& shape);
  // Where a result goes, which may be any view. Only the last launch that reads an input may write
  // to it, since it may be that input. Ask once for each.
  Array result(size_t index = 0) { return into(call.results[index]); }
  // The same for a view of a result.
  Array into(const Array& result);
  // Sets each element to 0.
  void clear(const Array& array);
  // Runs `plan` with the option that tuning has chosen for `key`, or until then with the first.
  void tuned(std::string key, std::span<const uint32_t> options,
             const std::function<void(Job&, uint32_t option)>& plan);

  // Moves results to those of the caller's arrays that are transposed.
  Result<void> finish();

private:
  Result<void> status_;
  std::vector<std::pair<Array, Array>> staged_; // Each with the result that it is for.
};

// The types that hold fractions.
constexpr TypeSet kFractions = kFloats | setOf(Scalar::BF16);

// Of sizes from the user, by default the call's `shape`.
Shape shapeOf(Job& job, std::span<const double> sizes);
inline Shape shapeOf(Job& job) { return shapeOf(job, job.call.numbers("shape")); }
// The axis as counted from 0, where `given` may count from the end.
uint32_t axisOf(Job& job, const Shape& shape, double given);
// The call's `axis`.
uint32_t axisOf(Job& job, const Array& x);
// Its list of them, in which none may come twice.
Shape axesOf(Job& job, const Array& x);
// A view with that axis moved to the end.
Array withAxisLast(const Array& x, uint32_t axis);
// A view of vectors as their lanes, along one more axis. Scalars get an axis of size 1.
Array withLaneAxis(Job& job, const Array& x);

} // namespace gridloom
