// The Device behind navigator.gpu. Every call is an import that takes only numbers, implemented in
// web/webgpu.ts.
#pragma once

#include "runtime/device.h"

namespace gridloom {

class WebDevice final : public Device {
public:
  Handle createBuffer(uint64_t bytes, BufferUse use) override;
  Handle createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) override;
  Handle createPipeline(const std::shared_ptr<const Program>& program, Handle layout) override;
  Handle createBindGroup(Handle layout, std::span<const Handle> buffers) override;
  void release(Handle handle) override;
  void dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups) override;
  void clear(Handle buffer, uint64_t bytes) override;
  void copy(Handle from, Handle to, uint64_t bytes) override;
  void submit(BatchNumber batch, std::span<const uint32_t> launchWords) override;
  void flushSoon() override;
};

} // namespace gridloom
