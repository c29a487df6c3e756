#include "web_device.h"

#include <emscripten/em_js.h>

using gridloom::Handle;

// Imports the host's method of the same name.
#define HOST(Result, name, ...)                                                                    \
  EM_JS(Result, host_##name, (__VA_ARGS__), { return Module.host.name(... arguments); })

HOST(Handle, createBuffer, double bytes, bool isReadback)
HOST(Handle, createLayout, const uint32_t* writable, size_t count, uint32_t launchBytes)
HOST(Handle, createPipeline, Handle layout, const char* code, size_t codeBytes, const char* entry,
     size_t entryBytes)
HOST(Handle, createBindGroup, Handle layout, const Handle* buffers, size_t count)
HOST(void, release, Handle handle)
HOST(void, dispatch, Handle pipeline, Handle bindGroup, uint32_t launchOffset, uint32_t x,
     uint32_t y, uint32_t z)
HOST(void, clear, Handle buffer, double bytes)
HOST(void, copy, Handle from, Handle to, double bytes)
HOST(void, submit, uint32_t batch, const uint32_t* words, size_t count)
HOST(void, flushSoon)

namespace gridloom {

Handle WebDevice::createBuffer(uint64_t bytes, BufferUse use) {
  return host_createBuffer(static_cast<double>(bytes), use == BufferUse::Readback);
}

Handle WebDevice::createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) {
  return host_createLayout(writable.data(), writable.size(), launchBytes);
}

Handle WebDevice::createPipeline(const std::shared_ptr<const Program>& program, Handle layout) {
  return host_createPipeline(layout, program->code.data(), program->code.size(),
                             program->entryPoint.data(), program->entryPoint.size());
}

Handle WebDevice::createBindGroup(Handle layout, std::span<const Handle> buffers) {
  return host_createBindGroup(layout, buffers.data(), buffers.size());
}

void WebDevice::release(Handle handle) { host_release(handle); }

void WebDevice::dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups) {
  host_dispatch(pipeline, bindGroup, launchOffset, groups[0], groups[1], groups[2]);
}

void WebDevice::clear(Handle buffer, uint64_t bytes) {
  host_clear(buffer, static_cast<double>(bytes));
}

void WebDevice::copy(Handle from, Handle to, uint64_t bytes) {
  host_copy(from, to, static_cast<double>(bytes));
}

void WebDevice::submit(BatchNumber batch, std::span<const uint32_t> launchWords) {
  host_submit(batch, launchWords.data(), launchWords.size());
}

void WebDevice::flushSoon() { host_flushSoon(); }

} // namespace gridloom
