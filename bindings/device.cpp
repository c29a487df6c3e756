// Embind exports that open a device and hear its reports.
#include <emscripten/bind.h>

#include <bit>

#include "runtime/cpu_device.h"
#include "session.h"
#include "web_device.h"

namespace gridloom {

Session& session() {
  static Session instance;
  return instance;
}

namespace {

void open(std::unique_ptr<Device> device, const DeviceInfo& info) {
  session().device = std::move(device);
  session().library.emplace(session().runtime.emplace(*session().device, info));
}

void openGpu(bool hasSubgroups, double maxArrayBytes, uint32_t maxArrays, uint32_t maxSharedBytes,
             uint32_t maxThreads, uint32_t maxX, uint32_t maxY, uint32_t maxZ, uint32_t maxGroups,
             uint32_t launchAlignment) {
  open(std::make_unique<WebDevice>(), {Target::Wgsl,
                                       hasSubgroups,
                                       static_cast<uint64_t>(maxArrayBytes) / 16 * 16,
                                       maxArrays,
                                       maxSharedBytes,
                                       maxThreads,
                                       {maxX, maxY, maxZ},
                                       maxGroups,
                                       launchAlignment});
}

void openCpu() { open(std::make_unique<CpuDevice>(), CpuDevice::info()); }

uintptr_t cpuAddressOf(Handle buffer) {
  return std::bit_cast<uintptr_t>(
      static_cast<CpuDevice&>(*session().device).contentsOf(buffer).data());
}

void resourceFailed(Handle handle, std::string kind, std::string message) {
  session().runtime->resourceFailed(handle, {std::move(kind), std::move(message)});
}

void batchFailed(BatchNumber batch, std::string kind, std::string message) {
  session().runtime->batchFinished(
      batch, std::make_shared<const Error>(std::move(kind), std::move(message)));
}

} // namespace

EMSCRIPTEN_BINDINGS(device) {
  using emscripten::function;
  emscripten::value_object<Error>("Failure")
      .field("code", &Error::code)
      .field("message", &Error::message)
      .field("line", &Error::line)
      .field("column", &Error::column)
      .field("frame", &Error::frame);
  function("takeError", +[] { return std::move(session().error); });
  function(
      "viewNumbers", +[] {
        return emscripten::val(
            emscripten::memory_view(session().numbers.size(), session().numbers.data()));
      });
  function("openGpu", openGpu);
  function("openCpu", openCpu);
  function("cpuAddressOf", cpuAddressOf);
  function("resourceFailed", resourceFailed);
  function("batchFailed", batchFailed);
  function("liveBytes", +[] { return static_cast<double>(session().runtime->pool().liveBytes()); });
  function(
      "pooledBytes", +[] { return static_cast<double>(session().runtime->pool().pooledBytes()); });
}

} // namespace gridloom
