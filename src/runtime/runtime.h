// Arrays and launches on one device, in program order. It must outlive its arrays.
#pragma once

#include <optional>

#include "runtime/array.h"
#include "runtime/launch.h"
#include "runtime/log.h"
#include "runtime/pool.h"
#include "runtime/recording.h"

namespace gridloom {

class Runtime {
public:
  Runtime(Device& device, DeviceInfo info);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() { queue_.resume(); }

  const DeviceInfo& info() const { return info_; }
  Pool& pool() { return pool_; }
  Queue& queue() { return queue_; }

  // The caller has to write every element.
  Result<Array> allocate(Type type, const Shape& shape);
  Result<Array> zeros(Type type, const Shape& shape);
  Result<Array> wrap(std::shared_ptr<Buffer> buffer, Type type, const Shape& shape);
  void clear(const Array& array);

  // launches.cpp
  Result<void> launch(Launchable& launchable, std::span<const Argument> arguments,
                      LaunchSize size = {});
  // What the last launch will print, if it calls console.log.
  std::optional<Log> takeLog() { return std::exchange(log_, {}); }
  // The pipelines that launches of the kernel along `axes` axes are likely to need, as commands.
  Result<Recording> foresee(Launchable& launchable, uint32_t axes);

  // The host moves bytes itself, straight between JavaScript and the device, when it is visited.
  Result<void> write(const Array& array, uint64_t byteOffset, bool replacesAll);
  // Visits a copy that the host can map, of an array that is no view. Once that batch has been
  // reported, `faultOf` says whether its bytes are good.
  Result<std::shared_ptr<Buffer>> read(const Array& array);
  // Visits the array's own buffer at once, unless it is known to be spoilt.
  Result<void> lend(const Array& array, bool isWritten);
  Result<Handle> expose(const Array& array);
  Fault faultOf(Buffer& buffer) const { return queue_.provenanceOf(buffer).fault; }

  // In between, commands are kept and not run.
  Result<void> beginRecording();
  Recording endRecording() { return std::exchange(recording_, {}).value_or(Recording{}); }
  // `values` has, for each value that changes, its number in the recording and then its numbers.
  Result<void> replay(Recording& recording, std::span<const double> values = {});
  // Starts to build its pipelines in the background.
  void buildAhead(const Recording& recording, bool isSilent);
  bool isRecording() const { return recording_.has_value(); }
  Result<void> refuseIfRecording(std::string_view what) const;

  // The device's Chores.
  void endTask();
  void trimIdle() { pool_.trimIdle(); }

  // What the device reports, in the order in which it was asked. A null fault is a success.
  void resourceFinished(Handle handle, const Fault& fault);
  void alarmRaised(BatchNumber batch, uint32_t word) { queue_.faults.raise(batch, word); }
  void batchFinished(BatchNumber batch, Fault fault) {
    queue_.batchFinished(batch, std::move(fault));
  }

private:
  Result<Array> checkedArray(Type type, const Shape& shape) const;
  void issue(const Command& command);

  // launches.cpp
  Result<Compiled*> variantFor(Launchable& launchable, std::span<const Argument> arguments);
  Result<Compiled*> fit(Launchable& launchable, std::span<const Argument> arguments,
                        const LaunchSize& size);
  Result<LaunchSize> implySize(Launchable& launchable, std::span<const Argument> arguments);
  Result<Compiled*> choose(Launchable& launchable, std::span<const Argument> arguments,
                           LaunchSize& size);
  Result<Compiled*> widen(Launchable& launchable, Compiled& compiled,
                          std::span<const Argument> arguments);
  void noteViews(std::span<const Argument> arguments);
  Result<void> bind(const Kernel& kernel, Compiled& compiled, std::span<const Argument> arguments,
                    const LaunchSize& size);

  DeviceInfo info_;
  BindGroups bindGroups_;
  Programs programs_;
  Queue queue_;
  Pool pool_;
  std::optional<Recording> recording_;
  std::optional<Log> log_;

  // For the launch in progress. They are kept so that a launch allocates nothing.
  Variant variant_;
  Geometry geometry_{};
  std::optional<Extent> threads_; // As the kernel's text sees them, if the host knows.
  Command command_;
};

} // namespace gridloom
