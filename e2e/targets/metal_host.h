// Runs the threads of each threadgroup as coroutines, so that they can wait for each other.
#pragma once

#include <algorithm>
#include <cstring>
#include <ucontext.h>

#include "server.h"

namespace host {

constexpr uint32_t kLanes = 32;

struct Thread {
  enum State { Ready, AtBarrier, InSimdGroup, Ended };

  uint32_t index;
  uint32_t local[3];
  State state;
  uint64_t offered[2]; // To its SIMD-group, by turns, so that one wait is enough for each op.
  uint32_t turn;
  void* context[5];
};

struct Launch {
  const Request* request;
  Buffer* buffers;
  const uint32_t* words;
  uint32_t group[3];
  uint32_t size;
};

extern void (*const entries[])();

inline Launch launch;
inline Thread threads[1024];
inline Thread* self;
inline void* scheduler[5];

[[gnu::noinline]] inline void jumpTo(void** context) { __builtin_longjmp(context, 1); }

[[gnu::noinline]] inline void exchange(void** from, void** to) {
  if (__builtin_setjmp(from) == 0) jumpTo(to);
  asm volatile("" ::: "memory"); // Other threads have run.
}

inline void wait(Thread::State state) {
  self->state = state;
  exchange(self->context, scheduler);
}

inline uint32_t lane() { return self->index % kLanes; }
inline uint32_t laneCount() { return std::min(kLanes, launch.size - (self->index - lane())); }

// Waits for the SIMD-group, and gives a function from a lane to the value that it passed.
template <class T> auto share(T value) {
  const uint32_t turn = self->turn++ % 2;
  memcpy(&self->offered[turn], &value, sizeof value);
  wait(Thread::InSimdGroup);
  return [turn, first = self - lane()](uint32_t source) {
    if (source >= laneCount()) abort(); // Metal leaves this undefined.
    T found;
    memcpy(&found, &first[source].offered[turn], sizeof found);
    return found;
  };
}

inline void live() {
  for (;;) {
    wait(Thread::Ended);
    entries[launch.request->entry]();
  }
}

inline void start(Thread& thread) {
  constexpr size_t kStackBytes = 1 << 20;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {malloc(kStackBytes), 0, kStackBytes};
  makecontext(&context, live, 0);
  self = &thread;
  if (__builtin_setjmp(scheduler) == 0) setcontext(&context);
}

// Metal leaves it undefined too if only some threads come to a barrier or a SIMD-group op.
inline void resume(Thread* first, Thread* end) {
  const Thread::State state = first->state;
  for (self = first; self != end; ++self) {
    if (self->state != state) abort();
    exchange(scheduler, self->context);
  }
}

inline void runGroup() {
  const uint32_t* size = launch.request->workgroup;
  Thread* const end = threads + launch.size;
  for (uint32_t i = 0; i < launch.size; ++i) {
    Thread& thread = threads[i];
    if (thread.context[1] == nullptr) start(thread);
    thread.index = i;
    thread.local[0] = i % size[0];
    thread.local[1] = i / size[0] % size[1];
    thread.local[2] = i / size[0] / size[1];
    thread.state = Thread::Ready;
    thread.turn = 0;
  }
  do {
    resume(threads, end);
    for (uint32_t first = 0; first < launch.size; first += kLanes)
      while (threads[first].state == Thread::InSimdGroup)
        resume(threads + first, threads + std::min(first + kLanes, launch.size));
  } while (std::any_of(threads, end, [](const Thread& it) { return it.state != Thread::Ended; }));
}

float run(const Request& request, std::vector<uint32_t>& words, std::vector<Buffer>& buffers) {
  launch = {&request,
            buffers.data(),
            words.data(),
            {},
            request.workgroup[0] * request.workgroup[1] * request.workgroup[2]};
  auto& [x, y, z] = launch.group;
  for (z = 0; z < request.groups[2]; ++z)
    for (y = 0; y < request.groups[1]; ++y)
      for (x = 0; x < request.groups[0]; ++x) runGroup();
  return 0;
}

// Clang's description of a check starts with this.
struct Place {
  const char* file;
  uint32_t line;
  uint32_t column;
};

[[noreturn]] inline void fail(const char* fault, const Place& place) {
  fprintf(stderr, "%s at %s:%u:%u\n", fault, place.file, place.line, place.column);
  _Exit(1);
}

} // namespace host

// What Clang calls on undefined behaviour. Its own library for that is another package.
#define HANDLE(fault)                                                                              \
  extern "C" void __ubsan_handle_##fault##_abort(const host::Place* place) {                       \
    host::fail(#fault, *place);                                                                    \
  }
HANDLE(add_overflow)
HANDLE(sub_overflow)
HANDLE(mul_overflow)
HANDLE(negate_overflow)
HANDLE(divrem_overflow)
HANDLE(shift_out_of_bounds)
HANDLE(float_cast_overflow)
HANDLE(out_of_bounds)
#undef HANDLE

// Rounds to the nearest bfloat, with ties to even. libgcc has it only from version 13.
extern "C" __bf16 __truncsfbf2(float value) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  const bool isNaN = bits << 1 > 0xff000000;
  const uint32_t rounded = isNaN ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
  return __builtin_bit_cast(__bf16, static_cast<uint16_t>(rounded >> 16));
}
