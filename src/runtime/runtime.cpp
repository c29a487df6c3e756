#include "runtime/runtime.h"

#include <algorithm>

namespace gridloom {

using enum Command::Kind;

Runtime::Runtime(Device& device, DeviceInfo info)
    : info_(std::move(info)), bindGroups_(device), programs_(device, info_, bindGroups_),
      queue_(device, info_, bindGroups_, programs_), pool_(device, info_, queue_) {}

// With no buffer yet.
Result<Array> Runtime::checkedArray(Type type, const Shape& shape) const {
  const double bytes = shape.count() * type.bytes();
  if (const uint64_t limit = std::min(info_.maxArrayBytes, uint64_t{4} * kMaxLength);
      bytes > static_cast<double>(limit))
    return failure(code::kLimit,
                   {"An array of ", nameOf(type), " with shape ", shape.text(), " takes ", bytes,
                    " bytes, and this device allows ", limit, " in one array. Split it."});
  if (shape.count() > kMaxLength)
    return failure(code::kLimit, {"An array has at most ", kMaxLength, " elements. Split it."});
  return Array{nullptr, type, shape, static_cast<uint32_t>(shape.count())};
}

Result<Array> Runtime::allocate(Type type, const Shape& shape) {
  Result<Array> array = checkedArray(type, shape);
  if (!array) return array;
  Result<std::shared_ptr<Buffer>> buffer = pool_.acquire(array->bytes(), BufferUse::Storage);
  if (!buffer) return Failure(std::move(buffer.error()));
  array->buffer = *std::move(buffer);
  if (recording_) {
    // It can be read before the first replay has filled it.
    if (!array->buffer->isZeroed) array->buffer->bytesToClear = array->bytes();
    recording_->made.push_back(array->buffer);
  }
  return array;
}

Result<Array> Runtime::zeros(Type type, const Shape& shape) {
  Result<Array> array = allocate(type, shape);
  if (array && recording_) clear(*array);
  else if (array && !array->buffer->isZeroed) array->buffer->bytesToClear = array->bytes();
  return array;
}

Result<Array> Runtime::wrap(std::shared_ptr<Buffer> buffer, Type type, const Shape& shape) {
  Result<Array> array = checkedArray(type, shape);
  if (!array) return array;
  if (std::max(array->bytes(), uint64_t{type.bytes()}) > buffer->capacity)
    return failure(code::kArgument,
                   {"gpu.wrap: ", nameOf(type), " ", shape.text(), " needs ",
                    std::max(array->bytes(), uint64_t{type.bytes()}), " bytes, but the buffer has ",
                    buffer->capacity, " in whole words. Pass a larger one."});
  array->buffer = std::move(buffer);
  // There may be more of the caller's data after it.
  return array->asView();
}

void Runtime::issue(const Command& command) {
  if (recording_) recording_->commands.push_back(command);
  else queue_.issue(command);
}

void Runtime::clear(const Array& array) {
  issue({Clear, {array.buffer}, 1, array.bytes()});
  queue_.settle();
}

Result<void> Runtime::refuseIfRecording(std::string_view what) const {
  if (!recording_) return {};
  return failure(
      code::kArgument,
      {what,
       " cannot be recorded, which only launches and new arrays can. Do it before or after."});
}

Result<void> Runtime::write(const Array& array, uint64_t byteOffset, bool replacesAll) {
  return refuseIfRecording("An upload").transform([&] {
    queue_.issue({.kind = Write,
                  .buffers = {array.buffer},
                  .replaced = replacesAll ? 1U : 0U,
                  .toOffset = byteOffset});
    queue_.settle();
  });
}

Result<std::shared_ptr<Buffer>> Runtime::read(const Array& array) {
  Result<std::shared_ptr<Buffer>> staging = pool_.acquire(array.bytes(), BufferUse::Readback);
  if (!staging) return staging;
  queue_.issue({Copy, {array.buffer, *staging}, 2, array.bytes()});
  queue_.issue({Read, {*staging}});
  queue_.settle();
  return staging;
}

Result<void> Runtime::lend(const Array& array, bool isWritten) {
  if (Result<void> status = refuseIfRecording("An image"); !status) return status;
  queue_.resume();
  if (const Fault fault = faultOf(*array.buffer)) return Failure(*fault);
  queue_.issue({isWritten ? Write : Read, {array.buffer}, isWritten ? 1U : 0U});
  return {};
}

Result<Handle> Runtime::expose(const Array& array) {
  if (array.walk().rank() != 0)
    return failure(
        code::kArgument,
        {"The elements of this view are not in a row in its buffer. Call contiguous() first."});
  Buffer& buffer = *array.buffer;
  queue_.expose(buffer);
  if (buffer.fault) return Failure(*buffer.fault);
  return buffer.handle;
}

Result<void> Runtime::beginRecording() {
  return refuseIfRecording("A recording").transform([&] { recording_.emplace(); });
}

Result<void> Runtime::replay(Recording& recording, std::span<const double> values) {
  Result<void> status;
  while (status && !values.empty()) {
    const auto value = static_cast<uint32_t>(values[0]);
    values = values.subspan(1);
    status = recording.setValue(value, values);
  }
  uint32_t next = 0;
  const auto issueUpTo = [&](size_t end) {
    while (status && next < end) issue(recording.commands[next++]);
  };
  for (const Recording::Launch& each : recording.launches) {
    // In another recording, its values are to be replaceable too.
    if (!recording_ && each.meetsPreconditions()) continue;
    issueUpTo(each.firstCommand);
    LaunchSize size = each.size;
    if (each.counts) size.indirect = &*each.counts;
    if (status) status = launch(*each.launchable, each.arguments(), size);
    next = each.endCommand;
  }
  issueUpTo(recording.commands.size());
  queue_.settle();
  recording.resetValues();
  return status;
}

void Runtime::buildAhead(const Recording& recording, bool isSilent) {
  for (const Command& command : recording.commands)
    if (command.pipeline) programs_.begin(*command.pipeline);
  for (const std::shared_ptr<Buffer>& buffer : recording.made) buffer->isSilent = isSilent;
}

void Runtime::endTask() {
  pool_.endTask();
  queue_.flush();
}

void Runtime::resourceFinished(Handle handle, const Fault& fault) {
  bool isNews = false;
  if (pool_.has(handle)) {
    const Buffer* failed = pool_.confirm(handle, fault);
    isNews = failed != nullptr && !failed->isSilent;
    pool_.resumeIfConfirmed();
  } else {
    isNews = programs_.confirm(handle, fault);
  }
  if (fault) queue_.faults.suspect(fault, queue_.openBatch());
  if (isNews) queue_.faults.note(fault);
}

} // namespace gridloom
