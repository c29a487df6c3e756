#include "library/gradient/backward.h"

#include "runtime/views.h"

namespace gridloom {
namespace {

const Given* findGiven(std::initializer_list<Given> given, std::string_view name) {
  const Given* found = std::ranges::find(given, name, &Given::name);
  return found != given.end() ? found : nullptr;
}

Call callOf(const Operation& operation, std::initializer_list<Given> given, const Call* like) {
  Call call{&operation};
  for (size_t i = 0; i < operation.attributes(); ++i) {
    const char* name = operation.attribute(i).name;
    std::span<const Operand> operands;
    const Given* own = findGiven(given, name);
    const bool isTaken = own == nullptr && like != nullptr && like->has(name);
    if (own != nullptr) operands = own->operands;
    if (isTaken) operands = (*like)[name];
    if (isTaken && operation.attribute(i).kind == Attribute::Kind::Function) {
      call.callback = like->callback;
      call.draw = like->draw;
    }
    call.counts.push_back(isTaken || !operands.empty() ? static_cast<int32_t>(operands.size())
                                                       : -1);
    call.operands.insert(call.operands.end(), operands.begin(), operands.end());
  }
  call.outs.resize(std::max<size_t>(operation.results.size(), 1));
  if (const Given* out = findGiven(given, "out"))
    for (size_t i = 0; i < out->operands.size(); ++i) call.outs[i] = out->operands[i].array;
  return call;
}

} // namespace

Given::Given(const char* name, const Array& array) : name(name) {
  if (array.buffer) operands.push_back({array});
}

Given::Given(const char* name, const Shape& numbers) : name(name) {
  for (const uint32_t number : numbers.sizes()) operands.push_back({{}, 1. * number});
}

std::vector<Array> Tracer::add(Call next) {
  next.label = call.label;
  if (!hasFailed()) check(makeResults(library, stream, next));
  if (!hasFailed()) check(record_(next));
  return hasFailed() ? std::vector<Array>(next.outs.size()) : std::move(next.results);
}

Array Tracer::record(const char* operation, std::initializer_list<Given> given) {
  return recordAll(operationNamed(operation), given)[0];
}

Array Tracer::map(const char* exported, std::initializer_list<Operand> operands, Type type,
                  const Array& out) {
  Call next = callOf(operationNamed("map"),
                     {{"operands", std::span(operands)}, {"type", type}, {"out", out}}, nullptr);
  next.exported = exported;
  return add(std::move(next))[0];
}

std::vector<Array> Tracer::recordAll(const Operation& operation, std::initializer_list<Given> given,
                                     const Call* like) {
  return add(callOf(operation, given, like));
}

Array Tracer::zeros(Type type, const Shape& shape) {
  return hasFailed() ? Array{} : take(stream.zeros(type, shape));
}

Array Tracer::reshape(const Array& x, const Shape& shape) {
  if (hasFailed()) return {};
  if (const Result<Array> view = reshaped(x, shape)) return *view;
  const Array copy = record("contiguous", {{"x", x}});
  return hasFailed() ? Array{} : take(reshaped(copy, shape));
}

Array Tracer::convert(const Array& x, Type type) {
  return x.type == type ? x : map("unchanged", {{x}}, type);
}

size_t Backward::placeOf(const char* attribute, size_t index) const {
  return call[attribute].data() - call.operands.data() + index;
}

Array Backward::gradient(size_t result) {
  Array& own = gradients_[result];
  const Array& like = call.results[result];
  return own = own.buffer ? convert(own, like.type) : zeros(like.type, like.shape);
}

bool Backward::wants(const char* attribute, size_t index) const {
  return index < call[attribute].size() && isWanted[placeOf(attribute, index)] != 0;
}

void Backward::give(const char* attribute, const Array& gradient, size_t index) {
  if (!wants(attribute, index)) return;
  given[placeOf(attribute, index)] = gradient;
  isWanted[placeOf(attribute, index)] = 0;
}

Array floatsOf(Job& job, const Array& x) {
  if (job.hasFailed() || (!x.type.isStruct() && !x.type.isVector())) return x;
  if (!x.type.isStruct()) return withLaneAxis(job, x);
  // The gradients of the other fields are zeros, as floats too.
  TypeSet floats = 0;
  for (const Part& part : partsOf(x.type))
    if (hasFloats(part.type)) floats |= setOf(part.type.scalar);
  if (!job.require(
          floats == kSingles || floats == kDoubles,
          concat({"the floats of ", nameOf(x.type),
                  " must be all f32 or all f64 to have gradients. Change the fields' types."})
              .c_str()))
    return {};
  const Type lanes = {floats == kSingles ? Scalar::F32 : Scalar::F64};
  Shape shape = x.shape;
  if (!job.require(shape.rank() < kMaxRank, "structs can have at most 7 axes here. Merge some.",
                   code::kLimit))
    return {};
  shape.push(1);
  return job.take(reinterpreted(*reshaped(x, shape), lanes));
}

} // namespace gridloom
