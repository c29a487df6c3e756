#include "runtime/bind_groups.h"

#include <algorithm>

#include "support/integers.h"

namespace gridloom {
namespace {

constexpr size_t kMaxGroups = 4096;

} // namespace

bool BindGroups::Group::binds(Handle otherLayout, std::span<const Handle> otherBuffers,
                              std::span<const uint32_t> otherWords) const {
  return layout == otherLayout && std::ranges::equal(buffers, otherBuffers) &&
         std::ranges::equal(words, otherWords);
}

Handle BindGroups::layoutFor(const Shader& shader) {
  Layout wanted{{}, static_cast<uint32_t>(roundUp(4 * shader.words.size(), 16)), 0};
  for (const ArrayBinding& array : shader.arrays)
    wanted.writable.push_back(array.isWritten ? 1 : 0);
  for (const Layout& layout : layouts_)
    if (layout.writable == wanted.writable && layout.launchBytes == wanted.launchBytes)
      return layout.handle;
  wanted.handle = device_.createLayout(wanted.writable, wanted.launchBytes);
  return layouts_.emplace_back(std::move(wanted)).handle;
}

Handle BindGroups::groupFor(Handle layout, std::span<const Handle> buffers,
                            std::span<const uint32_t> words) {
  if (last_ != nullptr && last_->binds(layout, buffers, words)) return last_->handle;
  if (groups_.size() > kMaxGroups) {
    for (const auto& [hash, group] : groups_) device_.release(group.handle);
    groups_.clear();
  }
  uint64_t hash = mixHash(0, layout);
  for (const Handle buffer : buffers) hash = mixHash(hash, buffer);
  for (const uint32_t count : words) hash = mixHash(hash, count);
  Group& group = groups_[hash];
  last_ = &group;
  if (!group.binds(layout, buffers, words)) {
    if (group.handle != 0) device_.release(group.handle);
    group = {layout,
             {buffers.begin(), buffers.end()},
             {words.begin(), words.end()},
             device_.createBindGroup(layout, buffers, words)};
  }
  return group.handle;
}

void BindGroups::forget(Handle buffer) {
  last_ = nullptr;
  std::erase_if(groups_, [&](const auto& entry) {
    const bool usesBuffer = std::ranges::contains(entry.second.buffers, buffer);
    if (usesBuffer) device_.release(entry.second.handle);
    return usesBuffer;
  });
}

} // namespace gridloom
