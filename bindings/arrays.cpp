// Plain exports that make, view, write and read arrays.
#include <emscripten/emscripten.h>

#include "runtime/numbers.h"
#include "runtime/views.h"
#include "session.h"

namespace gridloom {
namespace {

std::span<const double> givenAxes(uint32_t count) {
  return std::span(session().numbers).first(std::min(count, kMaxRank + 1));
}

} // namespace

uint32_t publish(Result<Array> array, uint32_t place) {
  Session& state = session();
  if (!state.accept(array)) return 0;
  const std::span numbers = std::span(state.numbers).subspan(size_t{place} * kNumbersPerArray);
  numbers[1] = array->type.code();
  numbers[2] = array->shape.rank();
  std::ranges::copy(array->shape.sizes(), numbers.begin() + 3);
  const uint32_t handle = state.arrays.add(*std::move(array));
  numbers[0] = handle;
  return handle;
}

extern "C" {

EMSCRIPTEN_KEEPALIVE uint32_t newArray(uint32_t type, uint32_t rank, bool isZeroed) {
  const Recorder& recorder = *session().recorder;
  return publish(Shape::from(givenAxes(rank)).and_then([&](const Shape& shape) {
    return isZeroed ? recorder.stream().zeros(Type::fromCode(type), shape)
                    : recorder.streamForUploads().allocate(Type::fromCode(type), shape);
  }));
}

EMSCRIPTEN_KEEPALIVE void releaseArray(uint32_t array) { session().arrays.take(array); }

// `usage` has 1 if the buffer can be copied from, and 2 if to.
EMSCRIPTEN_KEEPALIVE uint32_t wrap(Handle buffer, double bytes, uint32_t usage, uint32_t type,
                                   uint32_t rank) {
  const Buffer description{.handle = buffer,
                           .capacity = static_cast<uint64_t>(bytes),
                           .isExposed = true,
                           .canCopyFrom = (usage & 1) != 0,
                           .canCopyTo = (usage & 2) != 0};
  // It is released again if the array is refused.
  const std::shared_ptr<Buffer> adopted = session().runtime->allocator.pool.adopt(description);
  return publish(Shape::from(givenAxes(rank)).and_then([&](const Shape& shape) {
    return session().runtime->wrap(adopted, Type::fromCode(type), shape);
  }));
}

// Returns its buffer.
EMSCRIPTEN_KEEPALIVE Handle expose(uint32_t array) {
  const Array& own = session().arrays[array];
  const Result<Handle> buffer = own.buffer->kind == Buffer::Kind::Real
                                    ? session().runtime->expose(own)
                                    : cannotRecord("Taking the buffer of a new array or an input");
  return session().accept(buffer) ? *buffer : 0;
}

EMSCRIPTEN_KEEPALIVE double byteOffsetOf(uint32_t array) {
  return static_cast<double>(session().arrays[array].byteOffset());
}

EMSCRIPTEN_KEEPALIVE uint32_t alias(uint32_t array) { return publish(session().arrays[array]); }

EMSCRIPTEN_KEEPALIVE uint32_t reshape(uint32_t array, uint32_t rank) {
  return publish(reshaped(session().arrays[array], givenAxes(rank)));
}

EMSCRIPTEN_KEEPALIVE uint32_t transpose(uint32_t array, uint32_t axes) {
  return publish(transposed(session().arrays[array], givenAxes(axes)));
}

EMSCRIPTEN_KEEPALIVE uint32_t slice(uint32_t array, double begin, double end, double axis,
                                    double step) {
  return publish(sliced(session().arrays[array], begin, end, axis, step));
}

EMSCRIPTEN_KEEPALIVE uint32_t flip(uint32_t array, uint32_t axes) {
  return publish(flipped(session().arrays[array], givenAxes(axes)));
}

EMSCRIPTEN_KEEPALIVE uint32_t broadcast(uint32_t array, uint32_t rank) {
  return publish(Shape::from(givenAxes(rank)).and_then([&](const Shape& shape) {
    return broadcastTo(session().arrays[array], shape);
  }));
}

EMSCRIPTEN_KEEPALIVE uint32_t reinterpret(uint32_t array, uint32_t type) {
  return publish(reinterpreted(session().arrays[array], Type::fromCode(type)));
}

EMSCRIPTEN_KEEPALIVE uint32_t field(uint32_t array, uint32_t place) {
  return publish(fieldOf(session().arrays[array], place));
}

EMSCRIPTEN_KEEPALIVE uint32_t bytesOf(uint32_t type) { return Type::fromCode(type).bytes(); }
// The type of a small matrix's rows, or 0 if it is none.
EMSCRIPTEN_KEEPALIVE uint32_t rowOf(uint32_t code) {
  const Type type = Type::fromCode(code);
  return isMat(type) ? structOf(type).fields[0].type.code() : 0;
}
EMSCRIPTEN_KEEPALIVE uint32_t countNumbers(uint32_t type) {
  return numbersOf(Type::fromCode(type)).size();
}

// From `numbers` to `words`.
EMSCRIPTEN_KEEPALIVE bool packData(uint32_t type, uint32_t count) {
  Session& state = session();
  state.words = {};
  Result<void> status = packNumbers(Type::fromCode(type), std::span(state.numbers).first(count),
                                    std::as_writable_bytes(std::span(state.words)));
  return state.accept(status);
}

EMSCRIPTEN_KEEPALIVE void unpackData(uint32_t type, uint32_t count) {
  unpackNumbers(Type::fromCode(type), std::as_bytes(std::span(session().words)),
                std::span(session().numbers).first(count));
}

EMSCRIPTEN_KEEPALIVE bool writeArray(uint32_t array, double offset, double count) {
  return session().accept(session().recorder->checkUpload(session().arrays[array]).and_then([&] {
    return session().runtime->write(session().arrays[array], offset, count);
  }));
}

// Returns a ticket for `endRead`.
EMSCRIPTEN_KEEPALIVE uint32_t beginRead(uint32_t array) {
  Session& state = session();
  Result<std::shared_ptr<Buffer>> staging = state.recorder->refuseIfRecording("A read").and_then(
      [&] { return state.runtime->read(state.arrays[array]); });
  return state.accept(staging) ? state.reads.add(*std::move(staging)) : 0;
}

// Whether the bytes that were read are good.
EMSCRIPTEN_KEEPALIVE bool endRead(uint32_t ticket) {
  return session().accept(session().runtime->faultOf(*session().reads.take(ticket)));
}

} // extern "C"

} // namespace gridloom
