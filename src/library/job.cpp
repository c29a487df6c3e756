#include "library/job.h"

#include <cmath>

#include "library/copy/copy.h"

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
  for (const Array* input : inputs)
    append(given, {given.empty() ? " of " : " and ", describe(*input)});
  check(failure(kind, {name, given, ": ", cause}));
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
  Array array = hasFailed() ? Array{} : take(library.runtime.allocate(type, shape));
  array.type = type;
  array.shape = shape;
  untouched.push_back(array.buffer.get());
  return array;
}

Type Job::resultType(Type natural, Type small) const {
  if (wanted != kVoid) return wanted;
  return outs[0] != nullptr && outs[0]->type == small ? small : natural;
}

Array Job::result(Type type, const Shape& shape) {
  const Array* out = outs[results.size()];
  // One number fits any shape of one element.
  if (out != nullptr &&
      (out->type != type || (out->shape != shape && (shape.rank() != 0 || out->length != 1))))
    require(false, concat({"the result is ", describe({nullptr, type, shape}), ", but out is ",
                           describe(*out), ". Pass a matching array, or none."})
                       .c_str());
  require(results.empty() || out == nullptr || outs[0] == nullptr || !out->overlaps(*outs[0]),
          "both results would go to the same elements of one array. Pass two that do not overlap.");
  const bool isFree = out != nullptr && !out->isView && !hasFailed();
  if (isFree) untouched.push_back(out->buffer.get());
  return results.emplace_back(isFree ? *out : allocate(type, shape));
}

Result<void> Job::finish() {
  for (size_t i = 0; i < results.size(); ++i)
    if (outs[i] != nullptr && outs[i]->isView) copy(*this, results[i], *outs[i]);
  return std::move(status_);
}

void Job::tuned(std::string key, std::span<const uint32_t> options,
                const std::function<void(Job&, uint32_t)>& plan) {
  uint32_t chosen = options[0];
  if (options.size() > 1 && !hasFailed()) {
    const Tuner::Entry& entry = library.tuner.use(key);
    const bool searches = entry.choice.empty() && entry.calls == kCallsBeforeTuning;
    std::vector<Tuner::Candidate> candidates;
    for (const uint32_t option : options) {
      std::string label = concat({option});
      if (label == entry.choice) chosen = option;
      if (!searches) continue;
      candidates.push_back({std::move(label), [plan, option, &library = library, name = name,
                                               captured = captured, wanted = wanted] {
                              Job trial(library, name);
                              trial.captured = captured;
                              trial.wanted = wanted;
                              plan(trial, option);
                              return trial.finish();
                            }});
    }
    if (searches) library.tuner.search(std::move(key), std::move(candidates));
  }
  plan(*this, chosen);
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
