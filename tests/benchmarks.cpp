// The time that each stage of the compiler takes. Build in Release.
#include <cstdio>
#include <cstdlib>

#include <benchmark/benchmark.h>

#include "lang/elaborate.h"
#include "lang/lexer.h"
#include "lang/parser.h"
#include "lower/legalise.h"
#include "passes/dead_code.h"
#include "passes/narrow.h"
#include "passes/scalarise.h"
#include "passes/simplify.h"
#include "targets/compile.h"
#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

constexpr std::string_view kSaxpy = "({ a, x, y }, g) => { y[g.id] = a * x[g.id] + y[g.id]; }";

// A matrix product in which each thread keeps 8 by 8 sums in registers.
constexpr std::string_view kRegisterTile = R"(({ a, x, w, y, size }, g) => {
  const left = g.shared(g.f32, 128 * 8);
  const right = g.shared(g.f32, 8 * 128);
  const sums = g.array(g.f32, 64);
  const across = Math.ceil(size / 128);
  const top = Math.floor(g.group / across) * 128;
  const side = (g.group % across) * 128;
  const row = (g.local >> 4) * 8;
  const column = (g.local & 15) * 8;
  for (let depth = 0; depth < size; depth += 8) {
    g.unroll(4, (i) => {
      const at = g.local + 256 * i;
      left[at] = x[(top + (at >> 3)) * size + depth + (at & 7)];
      right[at] = w[(depth + (at >> 7)) * size + side + (at & 127)];
    });
    g.barrier();
    g.unroll(8, (k) => {
      const ps = g.unroll(8, (i) => left[(row + i) * 8 + k]);
      const qs = g.unroll(8, (j) => right[k * 128 + column + j]);
      g.unroll(8, (i) => g.unroll(8, (j) => { sums[i * 8 + j] += ps[i] * qs[j]; }));
    });
    g.barrier();
  }
  g.unroll(8, (i) => g.unroll(8, (j) => {
    y[(top + row + i) * size + side + column + j] = a * sums[i * 8 + j];
  }));
})";

template <class T> T orAbort(Result<T> result) {
  if (result) return *std::move(result);
  std::puts(result.error().message.c_str());
  std::abort();
}

Kernel define(std::string_view text) {
  using enum Parameter::Role;
  Kernel kernel;
  for (const Parameter& parameter : std::vector<Parameter>{{"a", Value, kF32},
                                                           {"x", Input, kF32},
                                                           {"w", Input, kF32},
                                                           {"y", Output, kF32},
                                                           {"size", Value, kI32}})
    kernel.addParameter(parameter).value();
  kernel.body = orAbort(kernel.addFunction("", std::string(text)));
  return kernel;
}

const CompileOptions kOptions{.variant = {.idInBounds = true}};
constexpr ElaborateOptions kLayout{{256, 1, 1}, true};
constexpr auto kAlways = [](Span) { return true; };
const BoundsChecks kChecks{kAlways, true};

// What each stage starts from. Stages that consume their input are timed with a copy of it.
struct Inputs {
  std::string_view text;
  Kernel kernel = define(text);
  Function elaborated = orAbort(elaborate(kernel, kLayout)).function;
  Function narrowed = narrowNumbers(elaborated).function;
  Function simplified = simplify(narrowed, kChecks);
  Function cleaned = removeDeadCode(scalarise(simplified));
  Program program = orAbort(compile(kernel, kOptions));
};

template <class Stage> void add(const char* name, Stage stage) {
  for (const auto& [kernel, text] : {std::pair{"saxpy", kSaxpy}, {"registerTile", kRegisterTile}})
    benchmark::RegisterBenchmark(concat({kernel, "/", name}), [=](benchmark::State& state) {
      Inputs inputs{text};
      for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(stage(inputs));
    })->Unit(benchmark::kMicrosecond);
}

void addStages() {
  add("tokenize", [](Inputs& in) { return tokenize(in.text); });
  add("tokenizeAndParse", [](Inputs& in) { return parseFunction(in.text); });
  add("elaborate", [](Inputs& in) { return elaborate(in.kernel, kLayout); });
  add("narrow", [](Inputs& in) { return narrowNumbers(in.elaborated); });
  add("simplify", [](Inputs& in) { return simplify(in.narrowed, kChecks); });
  add("scalariseAndDeadCode", [](Inputs& in) { return removeDeadCode(scalarise(in.simplified)); });
  add("legalise", [](Inputs& in) { return legalise(in.cleaned, wgslRules(), kStrict, kLayout); });
  add("print", [](Inputs& in) { return kWgsl.print(in.kernel, in.program); });
  add("whole", [](Inputs& in) { return compile(define(in.text), kOptions).has_value(); });
}

// Ten times the source should take ten times as long. Each `#` is the number of the repetition.
void addGrowth() {
  static constexpr auto kShapes = std::to_array<std::pair<const char*, std::string_view>>({
      {"arithmetic", "s = s * x[#] + #;"},
      {"branches", "if (x[#] > s) s += x[g.id + #]; else y[#] = s;"},
      {"loops", "for (let i = 0; i < size; i++) s += x[i + #] * (a + #);"},
      {"returns", "if (x[#] > 0) return; y[#] = s;"},
      {"objects", "if (x[#] > 0) z = { re: z.im, im: z.re }; z.re += 1;"},
      {"subgroups", "if (x[g.id] > #) s = g.subgroupSum(s);"},
  });
  for (const auto& [name, statement] : kShapes)
    benchmark::RegisterBenchmark(
        concat({"growth/", name}),
        [=](benchmark::State& state) {
          std::string text = "({ a, x, y, size }, g) => { let s = a, z = { re: a, im: a };";
          for (int i = 0; i < state.range(); ++i)
            for (const char& c : statement) append(text, {c == '#' ? concat({i}) : std::string{c}});
          text += "y[g.id] = s + z.re; }";
          for ([[maybe_unused]] const auto iteration : state)
            orAbort(compile(define(text), kOptions));
        })
        ->Arg(20)
        ->Arg(200)
        ->Arg(2000)
        ->Unit(benchmark::kMillisecond);
}

} // namespace
} // namespace gridloom

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  gridloom::addStages();
  gridloom::addGrowth();
  benchmark::RunSpecifiedBenchmarks();
}
