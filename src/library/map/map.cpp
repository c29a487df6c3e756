#include "library/map/map.h"

#include <algorithm>

#include "library/copy/copy.h"

namespace gridloom {
namespace {

bool broadcastsTo(const Shape& from, const Shape& to) {
  for (uint32_t axis = 0; axis < from.rank(); ++axis)
    if (from.fromEnd(axis) != 1 && from.fromEnd(axis) != to.fromEnd(axis)) return false;
  return from.rank() <= to.rank();
}

} // namespace

Shape broadcastShape(Job& job, const Shape& a, const Shape& b) {
  Shape shape;
  for (uint32_t axis = std::max(a.rank(), b.rank()); axis-- > 0;) {
    const uint32_t ofA = a.fromEnd(axis);
    const uint32_t ofB = b.fromEnd(axis);
    job.require(ofA == ofB || ofA == 1 || ofB == 1,
                "the shapes do not broadcast. From the last axis back, make each pair equal or one "
                "of it 1.");
    shape.push(ofA == 1 ? ofB : ofA);
  }
  return shape;
}

void Elementwise::fit(Job& job, const Shape& shape) {
  extent = {shape.fromEnd(0), shape.fromEnd(1)};
  for (auto& [array, number] : operands) {
    if (!array.buffer) continue;
    if (!broadcastsTo(array.shape, shape)) {
      job.require(false, concat({array.shape.text(), " does not broadcast to the result, ",
                                 shape.text(), ". Reshape it."})
                             .c_str());
      return;
    }
    array = inOrder(job, array).broadcast(shape);
  }
}

void Elementwise::pass(Call& call) const {
  if (exported != nullptr) call.function("f", exported);
  call.callback(callback.get()).values("extent", extent).list("operands");
  const bool hasFractions = std::ranges::any_of(operands, [](const Operand& it) {
    return it.array.buffer && (it.array.type.isStruct() || holdsFractions(it.array.type.scalar));
  });
  for (const auto& [array, number] : operands) {
    call.object("operand");
    // Beside floats, a number is not to recompile when it happens to be whole.
    const Type holder = hasFractions ? kNumber : holderOf(number + 0);
    if (array.buffer) call.in("array", array);
    else if (holder == kI64) call.value("whole", kNumber, number);
    else call.value("number", holder, number);
    call.close();
  }
  call.close();
}

Array map(Job& job, Elementwise function) {
  Shape shape;
  for (const Operand& operand : function.operands)
    shape = broadcastShape(job, shape, operand.array.shape);
  function.fit(job, shape);
  if (job.hasFailed()) return {};
  Type type = job.wanted == kVoid && job.outs[0] != nullptr ? job.outs[0]->type : job.wanted;
  const bool isAskedFor = type != kVoid;
  if (!isAskedFor) {
    Call probe(job, "firstResult");
    function.pass(probe);
    type = probe.resultType();
  }
  Array y = job.result(type, shape);
  mapInto(job, function, y, !isAskedFor && type.scalar != Scalar::F16);
  return y;
}

void mapInto(Job& job, const Elementwise& function, const Array& y, bool isHeld) {
  Call call(job, "map");
  function.pass(call);
  if (isHeld) call.holding(y.type);
  call.out("y", y).launch(LaunchSize::threads(y.length));
}

} // namespace gridloom
