#include "library/map/map.h"

#include <algorithm>

#include "library/copy/copy.h"

namespace gridloom {

namespace {

Type typeReturned(Job& job) {
  const Elementwise function = Elementwise::of(job.call, "operands");
  Launch probe(job, "firstResult");
  function.pass(probe);
  return probe.resultType();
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

Elementwise Elementwise::of(const Call& call, const char* attribute) {
  const std::span<const Operand> operands = call[attribute];
  Elementwise function{call.callback, call.exported, {operands.begin(), operands.end()}};
  if (call.has("shape")) function.places = Shape::from(call.numbers("shape")).value_or(Shape{});
  return function;
}

void Elementwise::check(Job& job, const Shape& shape) const {
  for (const auto& [array, number, variable] : operands)
    if (!array.shape.broadcastsTo(shape))
      job.require(false, concat({array.shape.text(), " does not broadcast to the result, ",
                                 shape.text(), ". Reshape it."})
                             .c_str());
}

void Elementwise::fit(Job& job, const Shape& shape) {
  for (auto& [array, number, variable] : operands)
    if (array.buffer) array = inOrder(job, array);
  broadcast(shape);
}

void Elementwise::broadcast(const Shape& shape) {
  extent = {shape.fromEnd(0), shape.fromEnd(1)};
  for (auto& [array, number, variable] : operands)
    if (array.buffer) array = array.broadcast(shape);
}

void Elementwise::pass(Launch& launch) const {
  if (exported != nullptr) launch.function(callback ? "before" : "f", exported);
  launch.callback(callback.get())
      .values("extent", extent)
      .values("places", places)
      .list("operands");
  const bool hasFractions = std::ranges::any_of(operands, [](const Operand& it) {
    return it.array.buffer && (it.array.type.isStruct() || holdsFractions(it.array.type.scalar));
  });
  for (const Operand& operand : operands) {
    launch.object("operand");
    // Beside floats, a number is not to recompile when it happens to be whole.
    const Type holder = hasFractions ? kNumber : holderOf(operand.number + 0);
    if (operand.array.buffer) launch.in("array", operand.array);
    else if (holder == kI64) launch.value("whole", kNumber, operand);
    else launch.value("number", holder, operand);
    launch.close();
  }
  launch.close();
}

void inferMap(Job& job) {
  const Call& call = job.call;
  Shape shape = call.has("shape") ? shapeOf(job) : Shape{};
  for (const Operand& operand : call["operands"])
    shape = broadcastShape(job, shape, operand.array.shape);
  Type type = job.typeAskedFor(kVoid);
  if (type == kVoid && !job.hasFailed()) type = typeReturned(job);
  job.returns(type == kNumber ? kI64 : type, shape);
}

void planMap(Job& job) {
  const Array y = job.result();
  Elementwise function = Elementwise::of(job.call, "operands");
  function.fit(job, y.shape);
  const bool isAskedFor = job.call.has("type") || job.call.out() != nullptr;
  const bool isHeld = !isAskedFor && y.type.scalar != Scalar::F16;
  mapInto(job, function, y, isHeld ? (y.type == kI64 ? typeReturned(job) : y.type) : kVoid);
}

void mapInto(Job& job, const Elementwise& function, const Array& y, Type holder) {
  Launch launch(job, "map");
  function.pass(launch);
  if (holder != kVoid) launch.holding(holder);
  launch.out("y", y).run(LaunchSize::threads(y.length));
}

} // namespace gridloom
