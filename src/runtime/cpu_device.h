// The interpreter as a device. Whoever owns one submits, visits and reports.
#pragma once

#include <vector>

#include "interp/findings.h"
#include "runtime/faults.h"
#include "support/handle_table.h"

namespace gridloom {

class CpuDevice : public Device {
public:
  // Limits that are generous, but within reach of a 32-bit heap.
  static DeviceInfo info(const Target& target = kChecked);

  uint32_t subgroupSize = kEmulatedSubgroupSize;
  Findings findings;

  std::span<uint32_t> contentsOf(Handle buffer) { return objects_[buffer].words; }

  Handle createBuffer(uint64_t bytes, BufferUse use) override;
  Handle createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) override;
  Handle createPipeline(const std::shared_ptr<const Shader>& shader, Handle layout) override;
  Handle createBindGroup(Handle layout, std::span<const Handle> buffers,
                         std::span<const uint32_t> words) override;
  void release(Handle handle) override { objects_.take(handle); }
  void dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                Handle indirect) override;
  void clear(Handle buffer, uint64_t offset, uint64_t bytes) override;
  void copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
            uint64_t bytes) override;

protected:
  struct Outcome {
    Fault fault;
    std::vector<std::pair<uint32_t, uint32_t>> traps; // The words that were set, and their values.
  };

  Outcome runBatch(std::span<const uint32_t> launchWords, Handle trap);
  // May run a launch by other means than the interpreter, and then says how that went.
  virtual std::optional<Fault> runElsewhere(const Program& /*program*/, Extent /*groups*/,
                                            std::span<const uint32_t> /*values*/,
                                            std::span<const Handle> /*buffers*/) {
    return std::nullopt;
  }

private:
  struct Loaded;
  struct Object {
    std::vector<uint32_t> words; // A buffer's contents, or a bind group's buffers.
    std::shared_ptr<const Loaded> loaded = nullptr;
  };
  // With a program it is a dispatch. Otherwise it fills `to`, from `from` or with 0. It counts in
  // words.
  struct Queued {
    Handle from; // For a dispatch, its indirect buffer.
    Handle to;
    size_t fromOffset; // For a dispatch, of its launch words.
    size_t toOffset = 0;
    size_t count = 0;
    std::shared_ptr<const Loaded> loaded = nullptr;
    std::vector<Handle> buffers = {};
    Extent groups = {};
  };

  Fault run(const Queued& work, std::span<const uint32_t> values);

  HandleTable<Object> objects_;
  std::vector<Queued> queued_;
};

} // namespace gridloom
