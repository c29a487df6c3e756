// A libFuzzer target for the whole compiler. Any text may be refused, but only with a place and
// never as an internal error.
#include <cstdio>
#include <cstdlib>

#include "ir/verify.h"
#include "targets/compile.h"

namespace gridloom {
namespace {

using Role = Parameter::Role;

// The names that the tests use most, so that their kernels get far as seeds, and emulated types.
Kernel withSignature() {
  Kernel kernel;
  const Type point = *defineStruct({{"mass", kF32}, {"speed", kF32}, {"tag", {Scalar::U8}}});
  const std::vector<Parameter> parameters{
      {"x", Role::Input, kF32},
      {"y", Role::Output, kF32},
      {"n", Role::Input, kI32},
      {"m", Role::Output, kI32},
      {"a", Role::Value, kF32},
      {"b", Role::Value, kI32},
      {"c", Role::Value, kU32},
      {"k", Role::Value, kI32},
      {"h", Role::Output, {Scalar::F16}},
      {"l", Role::Output, {Scalar::I64}},
      {"v", Role::Output, {Scalar::I8, 8}},
      {"points", Role::Output, point},
  };
  for (const Parameter& parameter : parameters)
    if (!kernel.addParameter(parameter)) std::abort();
  return kernel;
}

void checkRefusal(const Error& error) {
  if (error.code == code::kLimit || (error.code == code::kCompile && error.line != 0)) return;
  std::fputs(concat({error.code, ": ", error.message, "\n"}).c_str(), stderr);
  std::abort();
}

void check(std::string_view function) {
  Kernel kernel = withSignature();
  const Result<uint32_t> body = kernel.addFunction("", function);
  if (!body) {
    checkRefusal(body.error());
    return;
  }
  kernel.body = *body;
  CompileOptions options;
  // The length picks the device and the variant, which leaves all of the input as text.
  options.features.subgroups = (function.size() & 1) != 0;
  options.features.halves = options.features.packedDot = (function.size() & 2) != 0;
  options.variant.idInBounds = options.variant.isVectorised = (function.size() & 4) != 0;
  const auto inspect = [](std::string_view, const Function& function) {
    if (const Result<void> valid = verify(function); !valid) checkRefusal(valid.error());
  };
  options.inspect = inspect;
  if (const Result<Program> program = compile(kernel, options); !program)
    checkRefusal(program.error());
}

} // namespace
} // namespace gridloom

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  gridloom::check(text);
  gridloom::check(
      gridloom::concat({"({ x, y, n, m, a, b, c, k, h, l, v, points }, g) => {", text, "\n}"}));
  return 0;
}
