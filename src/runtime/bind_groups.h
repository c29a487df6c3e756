// Layouts and bind groups, each made once: a new bind group costs more than the rest of a launch.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/device.h"

namespace gridloom {

class BindGroups {
public:
  explicit BindGroups(Device& device) : device_(device) {}

  Handle layoutFor(const Shader& shader);
  Handle groupFor(Handle layout, std::span<const Handle> buffers, std::span<const uint32_t> words);
  // Call before the buffer is released.
  void forget(Handle buffer);

private:
  struct Layout {
    std::vector<uint32_t> writable;
    uint32_t launchBytes;
    Handle handle;
  };
  struct Group {
    Handle layout = 0;
    std::vector<Handle> buffers;
    std::vector<uint32_t> words;
    Handle handle = 0;

    bool binds(Handle otherLayout, std::span<const Handle> otherBuffers,
               std::span<const uint32_t> otherWords) const;
  };

  Device& device_;
  std::vector<Layout> layouts_;
  std::unordered_map<uint64_t, Group> groups_;
  const Group* last_ = nullptr;
};

} // namespace gridloom
