// The compiler without a device, and the command line.
#include <emscripten/bind.h>

#include "cli/cli.h"
#include "lang/file.h"
#include "tools/features.h"

namespace gridloom {
namespace {

using emscripten::val;

// Gives a handle, as `newKernel` does.
uint32_t readKernel(const std::string& text, const std::string& name) {
  Result<Kernel> kernel = readKernelFile(text, name);
  if (!session().accept(kernel)) return 0;
  return session().kernels.add(std::make_shared<Launchable>(*std::move(kernel)));
}

// The code and the JSON that describes it, or null.
val compileKernel(uint32_t handle, std::string target, std::string after, uint32_t axes,
                  uint32_t features, uint32_t upTo, bool isBackward) {
  const Kernel& given = session().kernels[handle]->kernel;
  const Result<Kernel> backward = isBackward ? backwardKernelFor(given, axes) : Kernel{};
  if (!session().accept(backward)) return val::null();
  const Kernel& kernel = isBackward ? *backward : given;
  const Result<Program> program = compile(
      kernel, Request{std::move(target), std::move(after), axes, wantedFeatures(features), upTo});
  if (!session().accept(program)) return val::null();
  val both = val::array();
  both.call<void>("push", program->code, describeInJson(kernel, *program, false));
  return both;
}

// `console` is as in web/cli.ts.
int runCommandLine(const val& arguments, const val& console) {
  const auto read = [&](const std::string& path) -> Result<std::string> {
    const val outcome = console.call<val>("read", path);
    if (outcome.isString()) return failure(code::kArgument, {outcome.as<std::string>()});
    return outcome.as<std::string>();
  };
  const auto write = [&](const std::string& path, const std::string& text) -> Result<void> {
    const val outcome = console.call<val>("write", path, text);
    if (outcome.isString()) return failure(code::kArgument, {outcome.as<std::string>()});
    return {};
  };
  return runCommand(
      emscripten::vecFromJSArray<std::string>(arguments),
      {read, write, [&](const std::string& text) { console.call<void>("complain", text); }});
}

} // namespace

EMSCRIPTEN_BINDINGS(compile) {
  emscripten::function("readKernel", readKernel);
  emscripten::function("compileKernel", compileKernel);
  emscripten::function("runCommandLine", runCommandLine);
}

} // namespace gridloom
