#include "runtime/runtime.h"

#include <algorithm>
#include <cmath>

#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {

using enum Command::Kind;

Result<Array> describeArray(Type type, const Shape& shape, const DeviceInfo& info) {
  const double bytes = shape.count() * type.bytes();
  if (const uint64_t limit = std::min(info.maxArrayBytes, uint64_t{4} * kMaxLength);
      bytes > static_cast<double>(limit))
    return failure(code::kLimit,
                   {"An array of ", nameOf(type), " with shape ", shape.text(), " takes ", bytes,
                    " bytes, and this device allows ", limit, " in one array. Split it."});
  if (shape.count() > kMaxLength)
    return failure(code::kLimit, {"An array has at most ", kMaxLength, " elements. Split it."});
  return Array{nullptr, type, shape, static_cast<uint32_t>(shape.count())};
}

Runtime::Runtime(Device& device, DeviceInfo limits)
    : info(std::move(limits)), bindGroups(device), shaders(device, info, bindGroups),
      queue(device, info, bindGroups, shaders), allocator(device, info, queue),
      launcher(info, shaders) {}

Result<Array> Runtime::allocate(Type type, const Shape& shape) {
  Result<Array> array = describeArray(type, shape, info);
  if (!array) return array;
  Result<std::shared_ptr<Buffer>> buffer = allocator.acquire(array->bytes());
  if (!buffer) return Failure(std::move(buffer.error()));
  array->buffer = *std::move(buffer);
  return array;
}

Result<Array> Runtime::zeros(Type type, const Shape& shape) {
  Result<Array> array = allocate(type, shape);
  if (array && !array->buffer->isZeroed) array->buffer->bytesToClear = array->bytes();
  return array;
}

Result<Array> Runtime::wrap(std::shared_ptr<Buffer> buffer, Type type, const Shape& shape) const {
  Result<Array> array = describeArray(type, shape, info);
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

void Runtime::clear(const Array& array) {
  queue.issue(Command::clear(array.buffer, array.bytes()));
  queue.settle();
}

Result<void> Runtime::launch(const std::shared_ptr<Launchable>& launchable,
                             std::span<const Argument> arguments, const LaunchOptions& options) {
  const Result<Checked> checked = launcher.check(*launchable, arguments, options.size);
  if (!checked) return Failure(checked.error());
  Result<void> status = launcher.encode(*launchable, arguments, *checked, options,
                                        {[&](uint64_t bytes) { return allocator.acquire(bytes); },
                                         [&](const Command& command) { queue.issue(command); }});
  queue.settle();
  return status;
}

Result<void> Runtime::write(const Array& array, double offset, double count) {
  if (offset < 0 || offset != std::trunc(offset) || count != std::trunc(count) ||
      offset + count > array.length)
    return failure(code::kArgument,
                   {count, " elements of ", nameOf(array.type), " at offset ", offset,
                    " do not fit an array of ", array.length, ". Check the data's length."});
  if (array.isReadOnly) return readOnly("write: the array");
  const auto first = static_cast<uint32_t>(offset);
  const auto length = static_cast<uint32_t>(count);
  const uint64_t start = array.byteOffset() + (uint64_t{first} * array.type.bytes());
  const bool reachesEnd = !array.isView && first + length == array.length;
  if (array.walk().rank() != 0 || start % 4 != 0 || !array.buffer->canCopyTo ||
      (!reachesEnd && length * array.type.bytes() % 4 != 0))
    return allocate(array.type, {length}).and_then([&](const Array& staging) {
      return write(staging, 0, count).and_then([&] {
        return copier.copy(*this, staging, array, first);
      });
    });
  queue.issue({.kind = Write,
               .buffers = {array.buffer},
               .replaced = reachesEnd && first == 0 ? 1U : 0U,
               .toOffset = start});
  queue.settle();
  return {};
}

Result<std::shared_ptr<Buffer>> Runtime::read(const Array& array) {
  if (array.walk().rank() != 0 || array.byteOffset() % 4 != 0 || !array.buffer->canCopyFrom)
    return copier.clone(*this, array).and_then([&](const Array& copy) { return read(copy); });
  const uint64_t bytes = roundUp(uint64_t{array.length} * array.type.bytes(), 4);
  Result<std::shared_ptr<Buffer>> staging = allocator.acquire(bytes, BufferUse::Readback);
  if (!staging) return staging;
  queue.issue({Copy, {array.buffer, *staging}, 2, bytes, array.byteOffset()});
  queue.issue({Read, {*staging}});
  queue.settle();
  return staging;
}

Result<void> Runtime::lend(const Array& array, bool isWritten) {
  queue.resume();
  if (const Fault fault = faultOf(*array.buffer)) return Failure(*fault);
  queue.issue({isWritten ? Write : Read, {array.buffer}, isWritten ? 1U : 0U});
  return {};
}

Result<Handle> Runtime::expose(const Array& array) {
  if (array.walk().rank() != 0)
    return failure(
        code::kArgument,
        {"The elements of this view are not in a row in its buffer. Call contiguous() first."});
  Buffer& buffer = *array.buffer;
  queue.expose(buffer);
  if (buffer.fault) return Failure(*buffer.fault);
  return buffer.handle;
}

void Runtime::endTask() {
  allocator.endTask();
  queue.flush();
}

void Runtime::resourceFinished(Handle handle, const Fault& fault) {
  const bool isNews = allocator.pool.has(handle) ? allocator.confirm(handle, fault)
                                                 : shaders.confirm(handle, fault);
  if (fault) queue.faults.suspect(fault, queue.openBatch());
  if (isNews) queue.faults.note(fault);
}

} // namespace gridloom
