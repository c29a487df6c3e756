// The hot calls: plain exports that take and return only numbers.
#include <emscripten/emscripten.h>

#include "library/matmul/matmul.h"
#include "library/reduce/reduce.h"
#include "session.h"

namespace gridloom {
namespace {

// Leaves the array's rank and sizes in `numbers`.
uint32_t publish(Result<Array> array) {
  Session& state = session();
  if (!state.accept(array)) return 0;
  state.numbers[0] = array->shape.rank();
  std::ranges::copy(array->shape.sizes(), state.numbers.begin() + 1);
  return state.arrays.add(*std::move(array));
}

// For a library call, which may have written into the caller's own array.
uint32_t publish(Result<Array> array, uint32_t out) {
  return out != 0 && array ? out : publish(std::move(array));
}

Result<Shape> givenShape(uint32_t rank) {
  return Shape::from(std::span(session().numbers).first(std::min(rank, kMaxRank + 1)));
}

const Array* optionalArray(uint32_t handle) {
  return handle != 0 ? &session().arrays[handle] : nullptr;
}

} // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE uint32_t newArray(uint32_t type, uint32_t rank, bool isZeroed) {
  Runtime& runtime = *session().runtime;
  return publish(givenShape(rank).and_then([&](const Shape& shape) {
    return isZeroed ? runtime.zeros(typeFromCode(type), shape)
                    : runtime.allocate(typeFromCode(type), shape);
  }));
}

EMSCRIPTEN_KEEPALIVE uint32_t reshape(uint32_t array, uint32_t rank) {
  return publish(givenShape(rank).and_then(
      [&](const Shape& shape) { return session().arrays[array].reshaped(shape); }));
}

EMSCRIPTEN_KEEPALIVE void releaseArray(uint32_t array) { session().arrays.take(array); }

// The arguments are in `numbers`: an array's handle, or a value's lanes.
EMSCRIPTEN_KEEPALIVE bool launch(uint32_t kernel, uint8_t unit, uint32_t axes, double x, double y,
                                 double z) {
  static std::vector<Argument> arguments;
  Session& state = session();
  Launchable& launchable = *state.kernels[kernel];
  arguments.clear();
  const double* next = state.numbers.data();
  for (const Parameter& parameter : launchable.kernel.parameters) {
    if (parameter.role == Parameter::Role::Constant) break;
    if (parameter.isArray()) arguments.emplace_back(state.arrays[static_cast<uint32_t>(*next)]);
    else arguments.emplace_back(std::array{next[0], next[1], next[2], next[3]});
    next += parameter.isArray() ? 1 : parameter.type.lanes;
  }
  Result<void> status =
      state.runtime->launch(launchable, arguments, {LaunchSize::Unit{unit}, axes, {x, y, z}});
  return state.accept(status);
}

EMSCRIPTEN_KEEPALIVE void flush() { session().runtime->flush(); }

EMSCRIPTEN_KEEPALIVE void batchSucceeded(BatchNumber batch) {
  session().runtime->batchFinished(batch, nullptr);
}

// Returns the buffer to write to.
EMSCRIPTEN_KEEPALIVE Handle beginWrite(uint32_t handle, double offset, double count) {
  const Array& array = session().arrays[handle];
  Result<void> status = session().runtime->beginWrite(array, offset, count);
  return session().accept(status) ? array.buffer->handle : 0;
}

// Returns a ticket for `endRead`, and leaves the buffer to map in `numbers`.
EMSCRIPTEN_KEEPALIVE uint32_t beginRead(uint32_t array) {
  std::shared_ptr<Buffer> staging = session().runtime->beginRead(session().arrays[array]);
  session().numbers[0] = staging->handle;
  return session().reads.add(std::move(staging));
}

// Whether the bytes that were read are good.
EMSCRIPTEN_KEEPALIVE bool endRead(uint32_t ticket) {
  const Fault fault = session().runtime->faultOf(*session().reads.take(ticket));
  if (fault) session().error = *fault;
  return !fault;
}

EMSCRIPTEN_KEEPALIVE uint32_t callMatmul(uint32_t a, uint32_t b, uint32_t out) {
  return publish(
      matmul(*session().library, session().arrays[a], session().arrays[b], optionalArray(out)),
      out);
}

EMSCRIPTEN_KEEPALIVE uint32_t callSum(uint32_t x, uint32_t out) {
  return publish(sum(*session().library, session().arrays[x], optionalArray(out)), out);
}

} // extern "C"

} // namespace gridloom
