// The interpreter as the device of a page.
#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include <bit>

#include "runtime/cpu_device.h"
#include "session.h"
#include "tools/features.h"
#include "web_device.h"

namespace gridloom {
namespace {

// It reports each batch as it is submitted.
class WebCpuDevice : public CpuDevice {
public:
  void timeBatch() override {} // All are.

  void submit(BatchNumber batch, std::span<const uint32_t> launchWords, Handle trap) override {
    const double begin = emscripten_get_now();
    const auto [fault, traps] = runBatch(launchWords, trap);
    session().runtime->queue.batchTimed(batch, begin, emscripten_get_now());
    for (const auto [word, value] : traps)
      session().runtime->queue.faults.raise(batch, word, value);
    session().runtime->queue.batchFinished(batch, fault);
  }

  // The host knows a buffer by its address.
  void transfer(Handle buffer, uint64_t offset) override {
    host_.transfer(std::bit_cast<uintptr_t>(contentsOf(buffer).data()), offset);
  }

  // Nothing gains from running before a read. And with no end to the task, the limit on growth
  // keeps the arrays within the wasm's heap.
  void schedule(Chore chore) override {
    if (chore != Chore::EndTask) host_.schedule(chore);
  }

private:
  WebDevice host_;
};

// Offers each launch of a target's code to the host, as web/simulator.ts describes.
class Simulator final : public WebCpuDevice {
protected:
  std::optional<Fault> runElsewhere(const Program& program, Extent groups,
                                    std::span<const uint32_t> values,
                                    std::span<const Handle> buffers) override {
    using emscripten::val;
    // A view ends when memory grows, so the host makes its own.
    val places = val::array();
    for (const Handle buffer : buffers)
      places.call<void>("push", std::bit_cast<uintptr_t>(contentsOf(buffer).data()),
                        contentsOf(buffer).size_bytes());
    const Extent workgroup = program.workgroup;
    val launch = val::object();
    launch.set("name", program.name);
    launch.set("code", program.code);
    launch.set("entryPoint", program.entryPoint);
    launch.set("workgroup", val::array(workgroup.begin(), workgroup.end()));
    launch.set("groups", val::array(groups.begin(), groups.end()));
    launch.set("words", val::array(values.begin(), values.end()));
    const val outcome = val::module_property("host").call<val>("offer", launch, places);
    if (outcome.isString())
      return std::make_shared<const Error>("rejected", outcome.as<std::string>());
    return outcome.isTrue() ? std::optional<Fault>(nullptr) : std::nullopt;
  }
};

bool openSimulator(const std::string& name, uint32_t features, uint32_t subgroupSize) {
  const Result<const Target*> target = findTarget(name);
  if (!session().accept(target)) return false;
  DeviceInfo info = CpuDevice::info(**target);
  info.features = wantedFeatures(features).of(**target);
  info.maxSharedBytes = 32 << 10; // Metal's limit, and within the others'.
  auto device = std::make_unique<Simulator>();
  device->subgroupSize = subgroupSize;
  openDevice(std::move(device), info);
  return true;
}

void openChecker() { openDevice(std::make_unique<WebCpuDevice>(), CpuDevice::info(kChecked)); }

// As `Finding` in web/findings.ts.
emscripten::val takeFindings() {
  using emscripten::val;
  val list = val::array();
  for (const auto& [error, kernel, helper, threads, count] :
       static_cast<CpuDevice&>(*session().device).findings.take()) {
    val finding = val::object();
    finding.set("kind", error.code);
    finding.set("message", error.message);
    finding.set("kernel", kernel);
    if (!helper.empty()) finding.set("helper", helper);
    if (error.line != 0) {
      finding.set("line", error.line);
      finding.set("column", error.column);
      finding.set("frame", error.frame);
    }
    finding.set("threads", val::array(threads.begin(), threads.end()));
    finding.set("count", static_cast<double>(count));
    list.call<void>("push", finding);
  }
  return list;
}

} // namespace

EMSCRIPTEN_BINDINGS(cpu) {
  emscripten::function("openChecker", openChecker);
  emscripten::function("openSimulator", openSimulator);
  emscripten::function("takeFindings", takeFindings);
}

} // namespace gridloom
