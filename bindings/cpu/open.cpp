// The CPU as the device of a page. The host runs the WebAssembly that kernels compile to.
#include <emscripten/bind.h>

#include "session.h"
#include "web_device.h"

namespace gridloom {
namespace {

void openWasm(bool isShared) {
  openDevice(std::make_unique<WebDevice>(),
             {.target = isShared ? &kSharedWasm : &kWasm,
              .features = {.subgroups = true, .maxSubgroupSize = kWasm.maxSubgroupSize},
              .maxArrayBytes = 1 << 30,
              .maxArrays = Kernel::kMaxParameters,
              .maxSharedBytes = 64 << 10,
              .maxThreads = 1024,
              .maxWorkgroup = {1024, 1024, 64},
              .launchAlignment = 16,
              // Neighbouring threads move their elements together already.
              .minVectorised = UINT32_MAX,
              .maxGrowthBytes = 1 << 30});
}

} // namespace

EMSCRIPTEN_BINDINGS(wasm) { emscripten::function("openWasm", openWasm); }

} // namespace gridloom
