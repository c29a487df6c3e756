// The one entry point of the library, and the user's functions that it takes.
#include <emscripten/emscripten.h>

#include <bit>

#include "library/matmul/weights.h"
#include "session.h"

namespace gridloom {
namespace {

// For each attribute, `numbers` has how many numbers or operands it has, or -1, and then those. An
// operand is an array's handle or 0, a number, and its variable. A function comes after its handle.
void readAttributes(Call& call, const double*& next) {
  Session& state = session();
  const auto whole = [&] { return static_cast<uint32_t>(*next++); };
  for (size_t i = 0; i < call.operation->attributes(); ++i) {
    const Attribute& attribute = call.operation->attribute(i);
    const int32_t count = call.counts.emplace_back(static_cast<int32_t>(*next++));
    if (count >= 0 && attribute.kind == Attribute::Kind::Function)
      call.callback = state.callbacks[whole()];
    for (int32_t k = 0; k < count; ++k) {
      Operand& operand = call.operands.emplace_back();
      if (const uint32_t handle = attribute.takesOperands() ? whole() : 0)
        operand.array = state.arrays[handle];
      operand.number = *next++;
      if (attribute.takesOperands()) operand.variable = whole();
    }
  }
}

} // namespace

extern "C" {

// Takes over a kernel whose body is the function.
EMSCRIPTEN_KEEPALIVE uint32_t makeCallback(uint32_t kernel) {
  return session().callbacks.add(
      std::make_shared<Callback>(std::move(session().kernels.take(kernel)->kernel)));
}
EMSCRIPTEN_KEEPALIVE void releaseCallback(uint32_t callback) { session().callbacks.take(callback); }

// After the attributes, `numbers` has for each result the handle of its `out`, or 0. Those that
// have none are described there afterwards. The label is in `words`, unless it has -1 bytes.
EMSCRIPTEN_KEEPALIVE bool call(uint32_t operation, int32_t labelBytes) {
  static Call call{}; // Its lists keep their room.
  Session& state = session();
  call.operation = &operations()[operation];
  const double* next = state.numbers.data();
  readAttributes(call, next);
  call.outs.resize(std::max<size_t>(call.operation->results.size(), 1));
  for (Array& out : call.outs)
    if (const auto handle = static_cast<uint32_t>(*next++)) out = state.arrays[handle];
  if (labelBytes >= 0)
    call.label = std::make_shared<const std::string>(reinterpret_cast<char*>(state.words.data()),
                                                     labelBytes);

  const bool succeeds = state.accept(state.recorder->call(call));
  for (uint32_t i = 0; succeeds && i < call.outs.size(); ++i)
    if (call.out(i) == nullptr) publish(std::move(call.results[i]), i);
  call.operands.clear();
  call.counts.clear();
  call.outs.clear();
  call.results.clear();
  call.callback = nullptr;
  call.label = nullptr;
  return succeeds;
}

EMSCRIPTEN_KEEPALIVE uint32_t contiguous(uint32_t array) {
  Call call{&operationNamed("contiguous"), {{session().arrays[array]}}, {1}};
  return publish(session().recorder->call(call).transform([&] { return call.results[0]; }));
}

EMSCRIPTEN_KEEPALIVE bool writeFrom(uint32_t array, uint32_t source, double offset) {
  Session& state = session();
  Call call{.operation = &operationNamed("write"),
            .operands = {{state.arrays[source]}, {{}, offset}},
            .counts = {1, 1},
            .outs = {state.arrays[array]}};
  return state.accept(state.recorder->call(call));
}

// The shape is in `numbers`. It gives 0 for a mistake.
EMSCRIPTEN_KEEPALIVE uint32_t weightRowsInPart(double format, uint32_t rank, double bytes) {
  Session& state = session();
  const Result<uint32_t> rows =
      rowsInPart(format, {state.numbers.data(), rank}, bytes, state.runtime->info);
  return state.accept(rows) ? *rows : 0;
}

} // extern "C"

} // namespace gridloom
