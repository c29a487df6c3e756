#include "library/job.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

// A search costs about as much as this many calls, so a size that is used less is not worth one.
constexpr uint32_t kCallsBeforeTuning = 32;
constexpr size_t kMaxArraysNamed = 8; // In a message.

std::string describe(const Array& array) {
  return concat({nameOf(array.type), " ", array.shape.text()});
}

} // namespace

void Job::check(Result<void> status) {
  if (status_) status_ = std::move(status);
}

bool Job::require(bool condition, const char* cause, std::string_view kind) {
  if (condition || hasFailed()) return !hasFailed();
  std::string given;
  size_t count = 0;
  for (const Operand& operand : call.operands)
    if (operand.array.buffer && ++count <= kMaxArraysNamed)
      append(given, {given.empty() ? " of " : " and ", describe(operand.array)});
  if (count > kMaxArraysNamed) append(given, {" and ", count - kMaxArraysNamed, " more"});
  check(failure(kind, {name(), given, ": ", cause}));
  return false;
}

bool Job::requireType(const Array& array, TypeSet types, const char* what, uint32_t lanes) {
  if (contains(types, array.type) && array.type.lanes <= lanes) return !hasFailed();
  return require(
      false,
      concat({"it takes ", what, ". Convert the array with map() and its option type."}).c_str());
}

bool Job::requireFloats(const Array& array) {
  return requireType(array, kFractions, "f32, f16 or bf16");
}

Array Job::take(Result<Array> array) {
  if (array) return *std::move(array);
  check(Failure(std::move(array.error())));
  return {};
}

Array Job::allocate(Type type, const Shape& shape) {
  Array array = hasFailed() ? Array{} : take(stream.allocate(type, shape));
  array.type = type;
  array.shape = shape;
  untouched.push_back(array.buffer.get());
  return array;
}

Type Job::resultType(Type natural, Type small) const {
  if (const Type wanted = call.type(); wanted != kVoid) return wanted;
  return call.out() != nullptr && call.out()->type == small ? small : natural;
}

Type Job::typeAskedFor(Type usual) const {
  const Array* out = call.out();
  if (call.has("type")) return call.type();
  return out != nullptr ? out->type : usual;
}

void Job::returns(Type type, const Shape& shape) {
  const Array* out = call.out(inferred.size());
  // One number fits any shape of one element.
  if (out != nullptr &&
      (out->type != type || (out->shape != shape && (shape.rank() != 0 || out->length != 1))))
    require(false, concat({"the result is ", describe({nullptr, type, shape}), ", but out is ",
                           describe(*out), ". Pass a matching array, or none."})
                       .c_str());
  if (out != nullptr && out->isReadOnly) check(readOnly(concat({name(), ": its destination"})));
  for (const Array& earlier : inferred)
    require(
        out == nullptr || !out->overlaps(earlier),
        "both results would go to the same elements of one array. Pass two that do not overlap.");
  inferred.push_back(out != nullptr ? *out : Array{nullptr, type, shape});
}

Array Job::into(const Array& result) {
  const auto isWhole = [&](const Array& it) {
    return it.buffer == result.buffer && it.coversBuffer();
  };
  if (std::ranges::any_of(call.results, isWhole)) untouched.push_back(result.buffer.get());
  // Two passes in order are quicker than one out of order.
  if (isTransposed(result))
    return staged_.emplace_back(allocate(result.type, result.shape), result).first;
  return result;
}

void Job::clear(const Array& array) {
  if (hasFailed()) return;
  if (!array.isView) stream.clear(array);
  else copy(*this, take(stream.zeros(array.type, {})).broadcast(array.shape), array);
}

Result<void> Job::finish() {
  for (const auto& [array, result] : staged_) copy(*this, array, result);
  return std::move(status_);
}

void Job::tuned(std::string key, std::span<const uint32_t> options,
                const std::function<void(Job&, uint32_t)>& plan) {
  if (options.size() == 1 || hasFailed()) {
    plan(*this, options[0]);
    return;
  }
  std::vector<std::string> labels;
  for (const uint32_t option : options) labels.push_back(concat({option}));
  const Tuner::Pick pick = library.tuner.pick(key, labels, kCallsBeforeTuning);
  std::vector<Tuner::Candidate> candidates;
  for (size_t i = 0; pick.needsSearch && i < options.size(); ++i)
    candidates.push_back(
        {labels[i], [plan, option = options[i], &library = library, call = call](Stream& stream) {
           Job trial(library, stream, call);
           plan(trial, option);
           return trial.finish();
         }});
  if (pick.needsSearch) library.tuner.search(std::move(key), std::move(candidates));
  plan(*this, options[pick.candidate]);
}

Shape shapeOf(Job& job, std::span<const double> sizes) {
  const Result<Shape> shape = Shape::from(sizes);
  if (!shape) job.require(false, shape.error().message.c_str(), shape.error().code);
  return shape.value_or(Shape{});
}

uint32_t axisOf(Job& job, const Shape& shape, double given) {
  if (const std::optional<uint32_t> axis = shape.axisAt(given)) return *axis;
  job.require(false,
              shape.rank() == 0
                  ? "it needs an axis. Reshape the array."
                  : concat({"it has no axis ", given, ". Count from 0, or back from -1."}).c_str());
  return 0;
}

uint32_t axisOf(Job& job, const Array& x) { return axisOf(job, x.shape, job.call.number("axis")); }

Shape axesOf(Job& job, const Array& x) {
  if (!job.call.has("axis")) return {axisOf(job, x)};
  Shape axes;
  for (const Operand& given : job.call["axis"])
    if (const uint32_t axis = axisOf(job, x.shape, given.number); job.require(
            !std::ranges::contains(axes.sizes(), axis), "an axis is listed twice. List each once."))
      axes.push(axis);
  return axes;
}

Array withAxisLast(const Array& x, uint32_t axis) {
  if (axis + 1 == x.shape.rank()) return x;
  Array view = x.asView();
  for (; axis + 1 < x.shape.rank(); ++axis) {
    std::swap(view.shape[axis], view.shape[axis + 1]);
    std::swap(view.strides[axis], view.strides[axis + 1]);
  }
  return view;
}

Array withLaneAxis(Job& job, const Array& x) {
  if (!job.require(x.shape.rank() < kMaxRank, "vectors can have at most 7 axes here. Merge some.",
                   code::kLimit))
    return x;
  Shape shape = x.shape;
  shape.push(1);
  return job.take(reinterpreted(*reshaped(x, shape), x.type.lane()));
}

} // namespace gridloom
