// Turns a launch into commands: it checks the arguments, and chooses the kernel's variant for them.
#pragma once

#include "runtime/launch.h"
#include "runtime/log.h"
#include "runtime/shaders.h"

namespace gridloom {

// A launch that has passed its checks. They hold for any arrays of the same types and shapes.
struct Checked {
  std::shared_ptr<const Analysis> analysis;
  Geometry geometry;
  bool isIndirect;

  // Whether the launch stores to all of the array's buffer before it reads any.
  bool overwrites(size_t parameter, const Array& array) const {
    return analysis->usage[parameter].isOverwritten && !array.isView && !isIndirect &&
           volumeOf(geometry.threads) >= array.length;
  }
};

class Launcher {
public:
  Launcher(const DeviceInfo& info, Shaders& shaders) : info_(info), shaders_(shaders) {}

  Result<Checked> check(Launchable& launchable, std::span<const Argument> arguments,
                        LaunchSize size);
  // A launch of no threads is compiled too, so that its mistakes show.
  Result<void> encode(Launchable& launchable, std::span<const Argument> arguments,
                      const Checked& checked, const LaunchOptions& options,
                      const CommandSink& sink);
  // What the last launch will print, if it calls console.log.
  std::optional<Log> takeLog() { return std::exchange(log_, {}); }
  // Those that launches of the kernel along `axes` axes are likely to need.
  Result<std::vector<std::shared_ptr<Pipeline>>> likelyPipelines(Launchable& launchable,
                                                                 uint32_t axes);

private:
  Result<std::shared_ptr<const Analysis>> analysisAlong(Launchable& launchable, uint32_t axes);
  bool isAlone(size_t parameter, std::span<const Argument> arguments) const;
  void chooseVariant(std::span<const Argument> arguments, const Checked& checked);
  Result<void> bind(const Shader& shader, std::span<const Argument> arguments,
                    const Checked& checked, const CommandSink& sink);

  const DeviceInfo& info_;
  Shaders& shaders_;
  std::optional<Log> log_;
  // For the launch in progress. They are kept so that a launch allocates nothing.
  Specialisation specialisation_;
  Variant variant_;
  Command command_;
};

} // namespace gridloom
