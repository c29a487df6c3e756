// Finds out whether the stack has room, by using it up in a function that holds no state.
//
// Wasm cannot see its call stack. An overflow throws a JavaScript exception through the C++ frames,
// which runs no destructor and leaves their stack pointer where it was, so only this may overflow.
#include "support/stack.h"

#include <array>
#include <emscripten/em_js.h>
#include <emscripten/emscripten.h>

#include <cstdint>
#include <utility>

EM_JS(bool, try_to_use_stack, (), {
  try {
    _useStack();
    return true;
  } catch (overflow) {
    return false;
  }
})

namespace {

constexpr size_t kFrameWords = 32;
constexpr int kFrames = 208;

// Values that are read before a call and used after it have to be in the frame, whatever the JIT.
std::array<volatile uint64_t, kFrameWords> words;

template <size_t... I> uint64_t descend(int frames, std::index_sequence<I...> indices) {
  if (frames == 0) return 0;
  const std::array<uint64_t, kFrameWords> kept{words[I]...};
  uint64_t mixed = descend(frames - 1, indices);
  ((mixed = (mixed ^ kept[I]) + 1), ...);
  return mixed;
}

[[gnu::constructor]] void install() { gridloom::hasStackRoom = try_to_use_stack; }

} // namespace

extern "C" EMSCRIPTEN_KEEPALIVE void useStack() {
  words[0] = descend(kFrames, std::make_index_sequence<kFrameWords>());
}
