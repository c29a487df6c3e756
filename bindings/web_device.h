// The device of a page. Every call out is an import that takes only numbers, and is a method of
// the Backend in web/backend.ts.
#pragma once

#include "runtime/device.h"

namespace gridloom {

// Behind navigator.gpu.
class WebDevice final : public Device {
public:
  Handle createBuffer(uint64_t bytes, BufferUse use) override;
  Handle createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) override;
  Handle createPipeline(const std::shared_ptr<const Shader>& shader, Handle layout) override;
  Handle createBindGroup(Handle layout, std::span<const Handle> buffers,
                         std::span<const uint32_t> words) override;
  void release(Handle handle) override;
  void dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                Handle indirect) override;
  void clear(Handle buffer, uint64_t offset, uint64_t bytes) override;
  void copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
            uint64_t bytes) override;
  void timeBatch() override;
  void submit(BatchNumber batch, std::span<const uint32_t> launchWords, Handle trap) override;
  void catchUp() override;
  void transfer(Handle buffer, uint64_t offset) override;
  void schedule(Chore chore) override;
};

} // namespace gridloom
