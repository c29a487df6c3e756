// The interpreter as a device.
#pragma once

#include <vector>

#include "runtime/device.h"
#include "support/handle_table.h"

namespace gridloom {

class CpuDevice : public Device {
public:
  // Limits that are generous, but within reach of a 32-bit heap.
  static DeviceInfo info();

  uint32_t subgroupSize = kEmulatedSubgroupSize;

  std::span<uint32_t> contentsOf(Handle buffer) { return objects_[buffer].words; }

  Handle createBuffer(uint64_t bytes, BufferUse use) override;
  Handle createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) override;
  Handle createPipeline(const std::shared_ptr<const Program>& program, Handle layout) override;
  Handle createBindGroup(Handle layout, std::span<const Handle> buffers) override;
  void release(Handle handle) override { objects_.take(handle); }
  void dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups) override;
  void clear(Handle buffer, uint64_t bytes) override;
  void copy(Handle from, Handle to, uint64_t bytes) override;
  void submit(BatchNumber batch, std::span<const uint32_t> launchWords) override;
  void flushSoon() override {} // Nothing gains from running before a read.

private:
  struct Object {
    std::vector<uint32_t> words; // A buffer's contents, or a bind group's buffers.
    std::shared_ptr<const Program> program = nullptr;
  };
  // With a program it is a dispatch. Otherwise it fills the last buffer, from the first or with 0.
  struct Command {
    std::shared_ptr<const Program> program;
    std::vector<Handle> buffers;
    uint64_t bytes; // An offset for a dispatch.
    Extent groups = {};
  };

  void run(const Command& command, std::span<const uint32_t> values);

  HandleTable<Object> objects_;
  std::vector<Command> commands_;
};

} // namespace gridloom
