#include "library/attention/sight.h"

#include <algorithm>
#include <cmath>

#include "library/copy/copy.h"

namespace gridloom {
namespace {

// So that a place and a window add up within 32 bits.
constexpr double kMaxWindow = 1 << 29;

void checkPerBatch(Job& job, const char* name, uint32_t batches) {
  if (!job.call.has(name)) return;
  const Array& array = job.call.array(name);
  job.require(
      array.buffer ? array.type == kI32 && array.shape.rank() <= 1 &&
                         (array.length == batches || array.length == 1)
                   : std::fmod(job.call.number(name), 1) == 0,
      concat({name, " must be a whole number, or an i32 array with one for each batch."}).c_str());
}

std::optional<Operand> perBatch(const Call& call, const char* name) {
  if (!call.has(name)) return std::nullopt;
  Operand operand = call[name][0];
  // The kernel clamps it further. An input of a recording is refused if it does not fit.
  if (operand.variable == 0)
    operand.number = std::clamp<double>(operand.number, INT32_MIN, INT32_MAX);
  if (operand.array.buffer) operand.array = operand.array.broadcast({call.array("q").shape[0]});
  return operand;
}

void passPerBatch(Launch& launch, const char* name, const std::optional<Operand>& operand) {
  if (!operand) return;
  launch.object(name);
  if (operand->array.buffer) launch.in("array", operand->array);
  else launch.value("number", kI32, *operand);
  launch.close();
}

} // namespace

Strided::Strided(const Job& job, const Array& x) {
  const Array view = x.asView();
  const Storage storage(job, view);
  array = storage.array;
  start = storage.start;
  uint32_t all = start | x.shape.fromEnd(0);
  for (uint32_t axis = 4; axis-- > 0;) {
    strides.push(x.shape.fromEnd(axis) == 1 ? 0 : view.strides.fromEnd(axis));
    if (axis != 0) all |= strides.fromEnd(0);
  }
  isWide = all % 4 == 0 && strides[3] == 1 && array.isAligned(4);
}

void Strided::pass(Launch& launch, const char* name, bool inVectors) const {
  const int32_t lanes = inVectors ? 4 : 1;
  launch.object(name)
      .in("array", array.packed(lanes))
      .value("start", start / lanes)
      .flag("isWide", inVectors)
      .list("strides");
  for (const uint32_t stride : strides.sizes().first(3))
    launch.value("", static_cast<uint32_t>(signedStride(stride) / lanes));
  launch.factor("", strides[3]).close().close();
}

void Sight::check(Job& job) {
  const Call& call = job.call;
  const Shape& q = call.array("q").shape;
  const uint32_t keys = call.array("k").shape[2];
  const double window = call.number("window");
  job.require(!call.has("window") ||
                  (window >= 1 && window <= kMaxWindow && window == std::trunc(window)),
              "window must be a whole number from 1 to 2 ** 29. Leave it out for no limit.");
  const bool isPlaced = call.flag("causal") || call.has("window");
  job.require(isPlaced || !call.has("offset"),
              "offset does nothing without causal or window. Pass one of those, or no offset.");
  if (isPlaced && !call.has("offset") && q[2] != keys)
    job.require(false,
                concat({call.flag("causal") ? "causal" : "window",
                        " needs an offset where queries and keys differ in number. Pass offset: ",
                        (1. * keys) - q[2],
                        " to line up the last of each, or offset: 0 to line up the first."})
                    .c_str());
  checkPerBatch(job, "offset", q[0]);
  checkPerBatch(job, "length", q[0]);

  const Array* mask = call.optional("mask");
  if (mask == nullptr) return;
  job.require(
      mask->type == kBool || (contains(kFractions, mask->type) && mask->type.lanes == 1),
      "the mask must be bool, or floats to add. Convert it with map() and its option type.");
  const Shape scores = q.endingIn(keys);
  bool fits = mask->shape.rank() <= 4;
  for (uint32_t axis = 0; axis < 4; ++axis)
    fits &= mask->shape.fromEnd(axis) == 1 || mask->shape.fromEnd(axis) == scores.fromEnd(axis);
  if (!fits)
    job.require(false,
                concat({"the mask must broadcast to [batch, heads, queries, keys], which is ",
                        scores.text(), ". Reshape it."})
                    .c_str());
}

Sight::Sight(const Job& job)
    : queries(job.call.array("q").shape[2]), keys(job.call.array("k").shape[2]),
      isCausal(job.call.flag("causal")), offset(perBatch(job.call, "offset")),
      length(perBatch(job.call, "length")) {
  if (job.call.has("window")) window = static_cast<uint32_t>(job.call.number("window"));
  if (job.call.has("mask")) mask.emplace(job, job.call.array("mask"));
}

uint32_t Sight::reach() const {
  return window == 0 ? keys : std::min(keys, isCausal ? window : 2 * window);
}

void Sight::pass(Launch& launch) const {
  launch.factor("queries", queries).value("keys", keys).flag("isCausal", isCausal);
  if (window != 0) launch.value("window", window);
  passPerBatch(launch, "offset", offset);
  passPerBatch(launch, "length", length);
  if (!mask) return;
  mask->pass(launch, "mask", false);
  launch.flag("isMaskAdded", mask->array.type != kBool);
}

} // namespace gridloom
