// The hot calls that queue work: plain exports that take and return only numbers.
#include <emscripten/emscripten.h>

#include "library/indirect/indirect.h"
#include "library/pixels/pixels.h"
#include "session.h"

namespace gridloom {

extern "C" {

// The arguments are in `numbers`: an array's handle, or a value's numbers. If it returns kHasLog,
// it leaves the log's handle and that of its array in `numbers`.
EMSCRIPTEN_KEEPALIVE uint32_t launch(uint32_t kernel, uint8_t unit, uint32_t axes, double x,
                                     double y, double z, uint32_t counts) {
  static std::vector<Argument> arguments;
  Session& state = session();
  const std::shared_ptr<Launchable>& launchable = state.kernels[kernel];
  arguments.clear();
  size_t next = 0;
  for (const Parameter& parameter : launchable->kernel.parameters) {
    if (parameter.role == Parameter::Role::Constant) break;
    if (parameter.isArray())
      arguments.emplace_back(state.arrays[static_cast<uint32_t>(state.numbers[next])]);
    else arguments.emplace_back(&state.numbers[next]).variables = &state.variables[next];
    next += parameter.isArray() ? 1 : parameter.numbers.size();
  }
  Stream& stream = state.recorder->stream();
  const Result<void> status =
      counts != 0
          ? launchIndirect(*state.library, stream, launchable, arguments, LaunchSize::Unit{unit},
                           state.arrays[counts])
          : stream.launch(launchable, arguments, {{LaunchSize::Unit{unit}, axes, {x, y, z}}});
  std::optional<Log> log = state.runtime->launcher.takeLog();
  if (!state.accept(status)) return 0;
  if (!log) return 1;
  state.numbers[1] = state.arrays.add(log->words);
  state.numbers[0] = state.logs.add(*std::move(log));
  return kHasLog;
}

EMSCRIPTEN_KEEPALIVE uint32_t pitchFor(uint32_t width) { return pitchOf(width); }

} // extern "C"

} // namespace gridloom
