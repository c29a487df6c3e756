// Compiles each variant of a kernel once, and each distinct shader once.
#pragma once

#include <memory>
#include <vector>

#include "runtime/bind_groups.h"
#include "runtime/faults.h"

namespace gridloom {

struct Pipeline {
  Handle handle = 0;
  Handle layout = 0;
  bool hasRun = false;
  Fault fault = nullptr; // If the device rejected it.
};

struct Compiled {
  Variant variant;
  std::shared_ptr<const Program> program;
  std::shared_ptr<Pipeline> pipeline = nullptr; // Made at the first launch.
};

// A kernel with what has been compiled from it. Parameters that are constants come last.
struct Launchable {
  Kernel kernel;
  std::vector<Compiled> variants = {};
};

class Programs {
public:
  Programs(Device& device, const DeviceInfo& info, BindGroups& bindGroups)
      : device_(device), info_(info), bindGroups_(bindGroups) {}

  // The result is valid until the next call.
  Result<Compiled*> variantOf(Launchable& launchable, const Variant& variant);
  Pipeline& pipelineOf(Compiled& compiled);
  void condemn(Handle pipeline, const Fault& fault);

private:
  Device& device_;
  const DeviceInfo& info_;
  BindGroups& bindGroups_;
  // By code, so that a kernel defined anew in every frame does not reach the driver again.
  std::vector<std::pair<std::string, std::shared_ptr<Pipeline>>> pipelines_;
};

} // namespace gridloom
