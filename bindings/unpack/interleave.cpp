// Undoes `separate` of scripts/pack.mjs. This is a wasm module of its own, since the same loop in
// JavaScript takes 10 ms to warm up.
#include <emscripten/emscripten.h>

#include <array>
#include <cstdint>

namespace {

constexpr uint8_t kFirstAccess = 0x28;
constexpr uint8_t kLastAccess = 0x3e;
constexpr uint32_t kStreams = 8;

struct Header {
  std::array<uint8_t, 256> streamOf;
  std::array<uint32_t, kStreams + 1> starts; // The last is that of what follows the code.
};

} // namespace

// Returns the size of the wasm.
extern "C" EMSCRIPTEN_KEEPALIVE uint32_t interleave(const uint8_t* packed, uint32_t size,
                                                    uint8_t* wasm) {
  const auto& [streamOf, starts] = *reinterpret_cast<const Header*>(packed);
  auto next = starts;
  while (next[0] < starts[1]) {
    const uint8_t op = *wasm++ = packed[next[0]++];
    if (op >= kFirstAccess && op <= kLastAccess) *wasm++ = packed[next[0]++];
    const uint8_t stream = streamOf[op];
    for (bool hasMore = stream != 0; hasMore; hasMore = *wasm++ > 127)
      *wasm = packed[next[stream]++];
  }
  __builtin_memcpy(wasm, packed + starts[kStreams], size - starts[kStreams]);
  return size - sizeof(Header);
}
