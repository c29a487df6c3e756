#include "library/gradient/simpler.h"

#include "library/gradient/backward.h"
#include "library/map/map.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

void inferEpilogue(Job& job) { job.returns(job.call.results[0].type, job.call.results[0].shape); }

void planEpilogue(Job& job) {
  const Array y = job.result();
  Elementwise function = Elementwise::of(job.call, "operands");
  function.fit(job, y.shape);
  mapInto(job, function, y, job.call.has("type") ? kVoid : y.type);
}

using Of = Attribute::Kind;
constexpr Operation kLoneEpilogue{
    "epilogue",
    inferEpilogue,
    planEpilogue,
    deriveMap,
    {{"f", Of::Function}, {"operands", Of::Operands}, {"type", Of::Type}}};

// The derivative of an epilogue needs the product's own result. A recording fuses the two again.
std::vector<Call> withoutEpilogue(Job& job) {
  const Call& call = job.call;
  const Array sums = job.allocate(kF32, call.results[0].shape);
  Call product{.operation = call.operation, .label = call.label, .outs = {{}}, .results = {sums}};
  Call epilogue = call;
  epilogue.operation = &kLoneEpilogue;
  epilogue.operands.clear();
  epilogue.counts.clear();
  const auto append = [](Call& to, std::span<const Operand> operands, bool isGiven) {
    to.counts.push_back(isGiven ? static_cast<int32_t>(operands.size()) : -1);
    to.operands.insert(to.operands.end(), operands.begin(), operands.end());
  };
  const std::array singles{Operand{{}, 1. * kF32.code()}};
  for (size_t i = 0; i < call.operation->attributes(); ++i) {
    const char* name = call.operation->attribute(i).name;
    const std::string_view view = name;
    if (view == "type") append(product, singles, true);
    else if (view == "epilogue" || view == "inputs") append(product, {}, false);
    else append(product, call[name], call.has(name));
  }
  std::vector<Operand> operands{{sums}};
  operands.insert(operands.end(), call["inputs"].begin(), call["inputs"].end());
  append(epilogue, call.captured(), true);
  append(epilogue, operands, true);
  append(epilogue, call["type"], call.has("type"));
  return {product, epilogue};
}

Call writeAsCopy(Job& job) {
  const Array& x = job.call.array("x");
  Array to = job.call.results[0];
  if (x.length != to.length) {
    const Result<Array> flat = reshaped(to, Shape{to.length});
    if (!flat && !hasFloats(to.type)) return job.call;
    const double offset = job.call.number("offset");
    if (job.require(flat.has_value(),
                    "a gradient cannot follow a write to a part of a view that is "
                    "not in a row. Slice that part, and write to the slice."))
      to = job.take(sliced(*flat, offset, offset + x.length));
  }
  return {.operation = &operationNamed("contiguous"),
          .operands = {{x}},
          .counts = {1},
          .outs = {to},
          .results = {to}};
}

} // namespace

std::vector<Call> simplerCalls(Job& job) {
  if (job.call.has("epilogue")) return withoutEpilogue(job);
  return {job.call.is("write") ? writeAsCopy(job) : job.call};
}

} // namespace gridloom
