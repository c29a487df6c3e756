#include "web_device.h"

#include <emscripten/em_js.h>

using gridloom::Handle;

// Imports the host's method of the same name.
#define HOST(Result, name, ...)                                                                    \
  EM_JS(Result, host_##name, (__VA_ARGS__), { return Module.host.name(... arguments); })

HOST(Handle, createBuffer, double bytes, bool isReadback)
HOST(Handle, createLayout, const uint32_t* writable, size_t count, uint32_t launchBytes)
HOST(Handle, createPipeline, Handle layout, const char* code, size_t codeBytes, const char* name,
     size_t nameBytes)
HOST(Handle, createBindGroup, Handle layout, const Handle* buffers, size_t count,
     const uint32_t* words)
HOST(void, release, Handle handle)
HOST(void, dispatch, Handle pipeline, Handle bindGroup, uint32_t launchOffset, uint32_t x,
     uint32_t y, uint32_t z, Handle indirect)
HOST(void, clear, Handle buffer, double offset, double bytes)
HOST(void, copy, Handle from, double fromOffset, Handle to, double toOffset, double bytes)
HOST(void, timeBatch)
HOST(void, submit, uint32_t batch, const uint32_t* words, size_t count, Handle trap)
HOST(void, catchUp)
HOST(void, transfer, uint32_t buffer, double offset)
HOST(void, schedule, uint8_t chore)

namespace gridloom {

Handle WebDevice::createBuffer(uint64_t bytes, BufferUse use) {
  return host_createBuffer(static_cast<double>(bytes), use == BufferUse::Readback);
}

Handle WebDevice::createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) {
  return host_createLayout(writable.data(), writable.size(), launchBytes);
}

Handle WebDevice::createPipeline(const std::shared_ptr<const Shader>& shader, Handle layout) {
  return host_createPipeline(layout, shader->code.data(), shader->code.size(), shader->name.data(),
                             shader->name.size());
}

Handle WebDevice::createBindGroup(Handle layout, std::span<const Handle> buffers,
                                  std::span<const uint32_t> words) {
  return host_createBindGroup(layout, buffers.data(), buffers.size(),
                              words.empty() ? nullptr : words.data());
}

void WebDevice::release(Handle handle) { host_release(handle); }

void WebDevice::dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                         Handle indirect) {
  host_dispatch(pipeline, bindGroup, launchOffset, groups[0], groups[1], groups[2], indirect);
}

void WebDevice::clear(Handle buffer, uint64_t offset, uint64_t bytes) {
  host_clear(buffer, static_cast<double>(offset), static_cast<double>(bytes));
}

void WebDevice::copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
                     uint64_t bytes) {
  host_copy(from, static_cast<double>(fromOffset), to, static_cast<double>(toOffset),
            static_cast<double>(bytes));
}

void WebDevice::timeBatch() { host_timeBatch(); }

void WebDevice::submit(BatchNumber batch, std::span<const uint32_t> launchWords, Handle trap) {
  host_submit(batch, launchWords.data(), launchWords.size(), trap);
}

void WebDevice::catchUp() { host_catchUp(); }

void WebDevice::transfer(Handle buffer, uint64_t offset) {
  host_transfer(buffer, static_cast<double>(offset));
}

void WebDevice::schedule(Chore chore) { host_schedule(std::to_underlying(chore)); }

} // namespace gridloom
