#include "library/job.h"

#include <cmath>

namespace gridloom {
namespace {

// A search costs about as much as this many calls, so a size that is used less is not worth one.
constexpr uint32_t kCallsBeforeTuning = 32;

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
  for (const Operand& operand : call.operands)
    if (operand.array.buffer)
      append(given, {given.empty() ? " of " : " and ", describe(operand.array)});
  check(failure(kind, {name(), given, ": ", cause}));
  return false;
}

bool Job::requireType(const Array& array, TypeSet types, const char* what, uint32_t lanes) {
  if (contains(types, array.type) && array.type.lanes <= lanes) return !hasFailed();
  return require(false, concat({"it takes ", what, ". Convert the array with map()."}).c_str());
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

void Job::returns(Type type, const Shape& shape) {
  const Array* out = call.out(inferred.size());
  // One number fits any shape of one element.
  if (out != nullptr &&
      (out->type != type || (out->shape != shape && (shape.rank() != 0 || out->length != 1))))
    require(false, concat({"the result is ", describe({nullptr, type, shape}), ", but out is ",
                           describe(*out), ". Pass a matching array, or none."})
                       .c_str());
  for (const Array& earlier : inferred)
    require(
        out == nullptr || !out->overlaps(earlier),
        "both results would go to the same elements of one array. Pass two that do not overlap.");
  inferred.push_back(out != nullptr ? *out : Array{nullptr, type, shape});
}

Array Job::result(size_t index) {
  const Array& result = call.results[index];
  if (result.isView) return staged_.emplace_back(allocate(result.type, result.shape), index).first;
  untouched.push_back(result.buffer.get());
  return result;
}

Result<void> Job::finish() {
  for (const auto& [array, index] : staged_)
    if (!hasFailed())
      check(library.runtime.copier.copy(stream, array, call.results[index], 0, call.label));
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

Shape shapeOf(Job& job) {
  const Result<Shape> shape = Shape::from(job.call.numbers("shape"));
  if (!shape) job.check(Failure(shape.error()));
  return shape.value_or(Shape{});
}

uint32_t axisOf(Job& job, const Array& x, double given) {
  const double axis = given < 0 ? given + x.shape.rank() : given;
  if (axis >= 0 && axis < x.shape.rank() && axis == std::trunc(axis))
    return static_cast<uint32_t>(axis);
  job.require(false,
              concat({"it has no axis ", given, ". Count from 0, or back from -1."}).c_str());
  return 0;
}

} // namespace gridloom
