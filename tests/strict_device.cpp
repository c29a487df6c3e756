#include "strict_device.h"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "ir/verify.h"

namespace gridloom::test {

namespace {

Fault faultOf(const std::string& failure) {
  return failure.empty() ? nullptr : std::make_shared<const Error>("device", failure);
}

} // namespace

bool StrictDevice::report(Runtime& runtime) {
  const auto reports = std::exchange(reports_, {});
  for (const auto& deliver : reports) deliver(runtime);
  return !reports.empty();
}

Handle StrictDevice::track(Handle handle, Object object) {
  object.serial = ++serial_;
  live_[handle] = std::move(object);
  return handle;
}

Handle StrictDevice::watch(Handle handle, Object object, const std::string& failure) {
  object.isInvalid = !failure.empty();
  track(handle, std::move(object));
  reports_.emplace_back([this, handle, serial = serial_, failure](Runtime& runtime) {
    if (!live_.contains(handle) || live_[handle].serial != serial) return;
    runtime.resourceFinished(handle, faultOf(failure));
  });
  return handle;
}

const StrictDevice::Object& StrictDevice::use(Handle handle) {
  EXPECT_TRUE(live_.contains(handle)) << "An object is used after its release.";
  const Object& object = live_[handle];
  if (object.isBuffer) buffersInBatch_.insert(handle);
  batchIsInvalid_ |= object.isInvalid;
  return object;
}

Handle StrictDevice::createBuffer(uint64_t bytes, BufferUse use) {
  EXPECT_TRUE(bytes > 0 && bytes % 16 == 0 && bytes <= info_.maxArrayBytes) << bytes;
  counts.buffers += use == BufferUse::Storage ? 1 : 0;
  ++counts.liveBuffers;
  std::string failure = std::exchange(nextBufferFails, {});
  if (usedMemory_ + bytes > memory) failure = "out of memory";
  if (failure.empty()) usedMemory_ += bytes;
  return watch(CpuDevice::createBuffer(bytes, use), {.bytes = bytes, .isBuffer = true}, failure);
}

Handle StrictDevice::createLayout(std::span<const uint32_t> writable, uint32_t launchBytes) {
  EXPECT_LE(writable.size(), info_.maxArrays);
  ++counts.layouts;
  return track(CpuDevice::createLayout(writable, launchBytes),
               {.bytes = launchBytes, .entries = {writable.begin(), writable.end()}});
}

Handle StrictDevice::createPipeline(const std::shared_ptr<const Shader>& shader, Handle layout) {
  const auto program = std::static_pointer_cast<const Program>(shader);
  EXPECT_LE(program->sharedBytes, info_.maxSharedBytes);
  if (const Result<void> valid = verify(program->module.main); !valid)
    ADD_FAILURE() << valid.error().message;
  ++counts.pipelines;
  // The interpreter would hide a missing bounds check. With room after each array, it shows.
  const auto roomy = std::make_shared<Program>(*program);
  if (info_.target->isOptimised)
    for (Memory& memory : roomy->module.main.memories) {
      if (!memory.isParameter()) memory.length += 8;
      if (memory.space == Space::Table) memory.table.resize(memory.length, 0x7b7b7b7b);
    }
  return watch(CpuDevice::createPipeline(roomy, layout), {.layout = layout, .program = program},
               std::exchange(nextPipelineFails, {}));
}

Handle StrictDevice::createBindGroup(Handle layout, std::span<const Handle> buffers,
                                     std::span<const uint32_t> words) {
  const std::vector<uint32_t>& writable = live_[layout].entries;
  EXPECT_EQ(buffers.size(), writable.size());
  for (size_t i = 0; i < buffers.size(); ++i)
    EXPECT_TRUE(writable.at(i) == 0 || std::ranges::count(buffers, buffers[i]) == 1)
        << "A writable buffer is bound twice.";
  ++counts.bindGroups;
  return track(CpuDevice::createBindGroup(layout, buffers, words),
               {.layout = layout, .entries = {buffers.begin(), buffers.end()}});
}

void StrictDevice::release(Handle handle) {
  EXPECT_FALSE(buffersInBatch_.contains(handle)) << "A buffer is destroyed before its submit.";
  const Object& object = live_.at(handle);
  counts.liveBuffers -= object.isBuffer ? 1 : 0;
  if (object.isBuffer && !object.isInvalid) usedMemory_ -= object.bytes;
  live_.erase(handle);
  CpuDevice::release(handle);
}

void StrictDevice::dispatch(Handle pipeline, Handle bindGroup, uint32_t launchOffset, Extent groups,
                            Handle indirect) {
  const Object& group = use(bindGroup);
  for (const Handle buffer : group.entries) use(buffer);
  EXPECT_EQ(use(pipeline).layout, group.layout);
  EXPECT_TRUE(indirect == 0 || use(indirect).bytes >= kIndirectWordBytes + 12);
  batchCost_ += costOf(*use(pipeline).program);
  EXPECT_LE(std::ranges::max(groups), info_.maxGroups);
  EXPECT_EQ(launchOffset % info_.launchAlignment, 0U);
  EXPECT_LE(launchOffset + use(group.layout).bytes, kLaunchBufferBytes);
  ++counts.dispatches;
  CpuDevice::dispatch(pipeline, bindGroup, launchOffset, groups, indirect);
}

void StrictDevice::clear(Handle buffer, uint64_t offset, uint64_t bytes) {
  EXPECT_EQ((offset | bytes) % 4, 0U);
  EXPECT_LE(offset + bytes, use(buffer).bytes);
  ++counts.clears;
  CpuDevice::clear(buffer, offset, bytes);
}

void StrictDevice::copy(Handle from, uint64_t fromOffset, Handle to, uint64_t toOffset,
                        uint64_t bytes) {
  EXPECT_NE(from, to);
  EXPECT_EQ((fromOffset | toOffset | bytes) % 4, 0U);
  EXPECT_LE(fromOffset + bytes, use(from).bytes);
  EXPECT_LE(toOffset + bytes, to == kLaunchBuffer ? kLaunchBufferBytes : use(to).bytes);
  CpuDevice::copy(from, fromOffset, to, toOffset, bytes);
}

void StrictDevice::transfer(Handle buffer, uint64_t offset) {
  EXPECT_FALSE(buffersInBatch_.contains(buffer)) << "The host overtakes work on a buffer.";
  EXPECT_EQ(offset % 4, 0U);
  ASSERT_FALSE(visitors.empty());
  visitors.front()(std::as_writable_bytes(contentsOf(buffer)).subspan(offset));
  visitors.pop_front();
}

void StrictDevice::schedule(Chore chore) {
  counts.taskEndRequests += chore == Chore::EndTask ? 1 : 0;
  counts.trimRequests += chore == Chore::TrimIdle ? 1 : 0;
}

void StrictDevice::submit(BatchNumber batch, std::span<const uint32_t> launchWords, Handle trap) {
  EXPECT_EQ(batch, ++submitted_);
  ++counts.submits;
  std::string failure = std::exchange(nextBatchFails, {});
  if (std::exchange(batchIsInvalid_, false)) failure = "invalid due to a previous error";

  // A batch that fails leaves the old bytes in place.
  std::map<Handle, std::vector<uint32_t>> before;
  for (const Handle buffer : std::exchange(buffersInBatch_, {}))
    if (!failure.empty())
      before[buffer].assign(contentsOf(buffer).begin(), contentsOf(buffer).end());
  const Outcome outcome = runBatch(launchWords, trap);
  for (const auto& [buffer, words] : before) std::ranges::copy(words, contentsOf(buffer).begin());

  const auto shown = [&] { return std::floor(clock / clockStep) * clockStep; };
  double begin = shown();
  longestBatch = std::max(longestBatch, batchCost_);
  clock += std::exchange(batchCost_, 0);
  double end = shown();
  distortTimes(begin, end);
  reports_.emplace_back([=, isTimed = std::exchange(isTimed_, false)](Runtime& runtime) {
    if (isTimed && failure.empty()) runtime.queue.batchTimed(batch, begin, end);
    for (const auto& [word, value] : outcome.traps) runtime.queue.faults.raise(batch, word, value);
    runtime.queue.batchFinished(batch, failure.empty() ? outcome.fault : faultOf(failure));
  });
}

} // namespace gridloom::test
