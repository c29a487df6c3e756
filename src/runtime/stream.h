// Where work goes, in order: to the device, or to something that keeps it for later.
#pragma once

#include "runtime/launch.h"
#include "runtime/shaders.h"

namespace gridloom {

class Stream {
public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  // The caller has to write every element.
  virtual Result<Array> allocate(Type type, const Shape& shape) = 0;
  virtual void clear(const Array& array) = 0;
  virtual Result<void> launch(const std::shared_ptr<Launchable>& launchable,
                              std::span<const Argument> arguments,
                              const LaunchOptions& options) = 0;

  virtual Result<Array> zeros(Type type, const Shape& shape) {
    Result<Array> array = allocate(type, shape);
    if (array) clear(*array);
    return array;
  }
};

// An array with no buffer yet, if the device allows one so large.
Result<Array> describeArray(Type type, const Shape& shape, const DeviceInfo& info);

} // namespace gridloom
