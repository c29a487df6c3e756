// Analyses a kernel once, compiles each of its variants once, and builds each distinct shader once.
#pragma once

#include <memory>
#include <vector>

#include "runtime/bind_groups.h"
#include "runtime/captures.h"
#include "runtime/faults.h"

namespace gridloom {

struct Pipeline {
  enum class State : uint8_t { Unbuilt, Building, Built };

  std::shared_ptr<const Shader> shader;
  Handle layout = 0;
  bool isSeeded = std::ranges::contains(shader->words, LaunchWord::Kind::Seed, &LaunchWord::kind);
  Handle handle = 0;
  State state = State::Unbuilt;
  Fault fault = nullptr; // If the device rejected it.
  // For launches whose work is a guess: how many times more it was when one was last timed, and how
  // many batches they have filled since. Until the first has been timed, each fills a batch.
  double correction = kEndless;
  double batchesSinceProbe = kEndless;
};

struct Compiled {
  Variant variant;
  std::shared_ptr<const Shader> shader;
  std::shared_ptr<Pipeline> pipeline = nullptr; // Found at the first launch.
  // Of its last launch. Estimating the work takes longer than seeing that it is the same.
  std::vector<uint32_t> words = {};
  Extent groups = {};
  Work work = {};
};

// A kernel with what has been compiled from it. Parameters that are constants come last.
struct Launchable {
  Kernel kernel;
  std::vector<std::shared_ptr<const Analysis>> analyses = {};
  std::vector<Compiled> variants = {};
  Captures captures = {};
  std::vector<std::unique_ptr<Launchable>> backwards = {}; // See library/gradient/kernels.h.
};

class Shaders {
public:
  Shaders(Device& device, const DeviceInfo& info, BindGroups& bindGroups)
      : device_(device), info_(info), bindGroups_(bindGroups) {}

  Result<std::shared_ptr<const Analysis>> analysisOf(Launchable& launchable,
                                                     const Specialisation& specialisation) const;
  // One whose preconditions the values meet. The result is valid until the next call.
  Result<Compiled*> variantOf(Launchable& launchable, const Analysis& analysis,
                              const Variant& variant, WordValues values);
  const std::shared_ptr<Pipeline>& pipelineOf(Compiled& compiled);
  // Starts to build it in the background, if nothing has.
  void begin(Pipeline& pipeline);
  // Call before a launch. True for the first one, if the device may yet reject the pipeline.
  bool use(Pipeline& pipeline);
  // Takes the device's report. True if the pipeline has failed after a launch.
  bool confirm(Handle pipeline, const Fault& fault);

private:
  Device& device_;
  const DeviceInfo& info_;
  BindGroups& bindGroups_;
  // By code, so that a kernel defined anew in every frame does not reach the driver again.
  std::vector<std::shared_ptr<Pipeline>> pipelines_;
};

} // namespace gridloom
