// Arrays and launches on one device, run in program order. It must outlive its arrays.
#pragma once

#include "runtime/allocator.h"
#include "runtime/copier.h"
#include "runtime/launcher.h"

namespace gridloom {

class Runtime final : public Stream {
public:
  Runtime(Device& device, DeviceInfo limits);
  ~Runtime() override { queue.resume(); }

  const DeviceInfo info;
  BindGroups bindGroups;
  Shaders shaders;
  Queue queue;
  Allocator allocator;
  Launcher launcher;
  Copier copier;

  Result<Array> allocate(Type type, const Shape& shape) override;
  Result<Array> zeros(Type type, const Shape& shape) override;
  Result<Array> wrap(std::shared_ptr<Buffer> buffer, Type type, const Shape& shape) const;
  void clear(const Array& array) override;
  Result<void> launch(const std::shared_ptr<Launchable>& launchable,
                      std::span<const Argument> arguments, const LaunchOptions& options) override;

  // The host moves bytes itself, straight between JavaScript and the device, when Device::transfer
  // hands it a buffer. Here it writes whole words: those of `count` elements meant for `offset`.
  Result<void> write(const Array& array, double offset, double count);
  // Hands over a copy that the host can map. Once that batch has been reported, `faultOf` says
  // whether its bytes are good.
  Result<std::shared_ptr<Buffer>> read(const Array& array);
  // Hands over the array's own buffer at once, unless it is known to be spoilt.
  Result<void> lend(const Array& array, bool isWritten);
  Result<Handle> expose(const Array& array);
  Fault faultOf(Buffer& buffer) const { return queue.provenanceOf(buffer).fault; }

  void endTask();
  // What the device reports of a buffer or a pipeline. A null fault is a success.
  void resourceFinished(Handle handle, const Fault& fault);
};

} // namespace gridloom
