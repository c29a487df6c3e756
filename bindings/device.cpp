// Exports that open a device, hear its reports and do its chores.
#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include <bit>

#include "session.h"
#include "web_device.h"

namespace gridloom {

Session& session() {
  static Session instance;
  return instance;
}

void openDevice(std::unique_ptr<Device> device, const DeviceInfo& info) {
  session().device = std::move(device);
  Runtime& runtime = session().runtime.emplace(*session().device, info);
  Tuner& tuner = session().tuner.emplace(*session().device, runtime);
  session().recorder.emplace(session().library.emplace(runtime, tuner));
}

namespace {

// Each of the `matrices` in `numbers` is the type of the operands, that of the result, m, n and k.
Features givenFeatures(uint32_t code, uint32_t matrices, uint32_t maxSubgroupSize,
                       bool isSwiftShader) {
  Features features = featuresFromCode(code);
  features.isSwiftShader = isSwiftShader;
  features.maxSubgroupSize = maxSubgroupSize;
  for (size_t i = 0; i < matrices; ++i) {
    const auto at = [&](size_t k) { return static_cast<uint32_t>(session().numbers[(5 * i) + k]); };
    features.matrices.push_back(productShape(Type::fromCode(at(0)).scalar,
                                             Type::fromCode(at(1)).scalar, at(2), at(3), at(4)));
  }
  return features;
}

// The lines of a log whose contents are in `words`, each ended by a zero.
std::string endLog(uint32_t log) {
  std::string text;
  for (const std::string& line : session().logs.take(log).lines(session().words))
    text.append(line) += '\0';
  return text;
}

void openGpu(uint32_t features, uint32_t matrices, uint32_t maxSubgroupSize, bool isSwiftShader,
             double maxArrayBytes, uint32_t maxArrays, uint32_t maxSharedBytes, uint32_t maxThreads,
             uint32_t maxX, uint32_t maxY, uint32_t maxZ, uint32_t maxGroups,
             uint32_t launchAlignment, uint32_t maxLaunchBytes) {
  openDevice(std::make_unique<WebDevice>(),
             {&kWgsl,
              givenFeatures(features, matrices, maxSubgroupSize, isSwiftShader),
              static_cast<uint64_t>(maxArrayBytes) / 16 * 16,
              maxArrays,
              maxSharedBytes,
              maxThreads,
              {maxX, maxY, maxZ},
              maxGroups,
              launchAlignment,
              maxLaunchBytes});
}

void resourceFailed(Handle handle, std::string kind, std::string message) {
  session().runtime->resourceFinished(
      handle, std::make_shared<const Error>(std::move(kind), std::move(message)));
}

void batchFailed(BatchNumber batch, std::string kind, std::string message) {
  session().runtime->queue.batchFinished(
      batch, std::make_shared<const Error>(std::move(kind), std::move(message)));
}

} // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void resourceMade(Handle handle) {
  session().runtime->resourceFinished(handle, nullptr);
}

EMSCRIPTEN_KEEPALIVE void batchTimed(BatchNumber batch, double begin, double end) {
  session().runtime->queue.batchTimed(batch, begin, end);
}

EMSCRIPTEN_KEEPALIVE void trapped(BatchNumber batch, uint32_t word, uint32_t value) {
  session().runtime->queue.faults.raise(batch, word, value);
}

EMSCRIPTEN_KEEPALIVE void batchSucceeded(BatchNumber batch) {
  session().runtime->queue.batchFinished(batch, nullptr);
}

EMSCRIPTEN_KEEPALIVE void seed(double number) {
  session().runtime->queue.seed(std::bit_cast<uint64_t>(number));
}

EMSCRIPTEN_KEEPALIVE void endTask() { session().runtime->endTask(); }
EMSCRIPTEN_KEEPALIVE void trimIdle() { session().runtime->allocator.pool.trimIdle(); }
EMSCRIPTEN_KEEPALIVE void resume() { session().runtime->queue.resume(); }

// For a host that is about to wait. False if some work is held until more has been reported.
EMSCRIPTEN_KEEPALIVE bool flush() {
  session().runtime->allocator.resumeIfConfirmed();
  session().runtime->queue.flush();
  session().runtime->queue.expectIdle();
  return !session().runtime->queue.isHolding();
}

// Whether nothing has failed since the last call.
EMSCRIPTEN_KEEPALIVE bool checkFailures() {
  return session().accept(session().runtime->queue.faults.takeUnseen());
}

} // extern "C"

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
  function(
      "viewVariables", +[] {
        return emscripten::val(
            emscripten::memory_view(session().variables.size(), session().variables.data()));
      });
  function("wordsAddress", +[] { return std::bit_cast<uintptr_t>(session().words.data()); });
  function("endLog", endLog);
  function("openGpu", openGpu);
  function("resourceFailed", resourceFailed);
  function("batchFailed", batchFailed);
  function(
      "liveBytes",
      +[] { return static_cast<double>(session().runtime->allocator.pool.liveBytes()); });
  function(
      "pooledBytes",
      +[] { return static_cast<double>(session().runtime->allocator.pool.pooledBytes()); });
}

} // namespace gridloom
