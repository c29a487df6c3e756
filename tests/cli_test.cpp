#include "cli/cli.h"

#include <map>

#include "harness.h"
#include "lang/file.h"
#include "targets/listing.h"

namespace gridloom::test {
namespace {

constexpr std::string_view kSaxpy = R"(import { kernel, input, inout, f32 } from 'gridloom';
export const saxpy = kernel({ a: f32, x: input(f32), y: inout(f32) }, ({ a, x, y }, g) => {
  const größe = a * x[g.id]; // 大きさ
  y[g.id] = größe + y[g.id];
});
)";

struct Ran {
  int status = 0;
  std::map<std::string, std::string> files;
  std::string complaints;

  const std::string& out() { return files["-"]; }
};

Ran command(const std::vector<std::string>& arguments, std::string_view text = kSaxpy,
            std::string_view imported = {}) {
  Ran ran;
  const auto read = [&](const std::string& path) -> Result<std::string> {
    if (path == "lib/m.js") return std::string(imported);
    if (path != "k.js") return failure(code::kArgument, {"No such file"});
    return std::string(text);
  };
  const auto write = [&](const std::string& path, const std::string& contents) -> Result<void> {
    if (path == "locked") return failure(code::kArgument, {"Permission denied"});
    ran.files[path] = contents;
    return {};
  };
  ran.status =
      runCommand(arguments, {read, write, [&](const std::string& it) { ran.complaints += it; }});
  return ran;
}

TEST(CommandLine, WritesEveryTargetWithTheUsersNames) {
  for (const auto& [target, entry] : {std::pair{"wgsl", "fn saxpy("},
                                      {"msl", "kernel void saxpy_kernel("},
                                      {"cuda", "(256) saxpy_kernel("},
                                      {"hip", "hip_runtime.h"},
                                      {"ir", "workgroup 256"}}) {
    Ran ran = command({"-t", target, "k.js", "--output=out"});
    EXPECT_EQ(ran.status, 0) << ran.complaints;
    EXPECT_TRUE(ran.files["out"].contains(entry) && ran.files["out"].contains("größe"))
        << ran.files["out"];
  }
}

TEST(CommandLine, ShowsTheIrAfterEveryPassThatItsHelpNames) {
  const std::string help = command({"--help"}).out();
  for (const std::string_view pass : kPasses) {
    EXPECT_TRUE(help.contains(pass));
    const std::string ir = command({"k.js", "-t", "cuda", "--after", std::string(pass)}).out();
    const bool isBound = pass == "positions" || pass == "structure" || pass == "finish";
    EXPECT_TRUE(ir.contains(isBound ? "hardware" : "position id")) << pass << ir;
  }
}

TEST(CommandLine, BomAndCrlfChangeNothing) {
  std::string windows = "\xef\xbb\xbf";
  for (const char c : kSaxpy) (c == '\n' ? windows += '\r' : windows) += c;
  EXPECT_EQ(command({"k.js", "--json"}, windows).out(), command({"k.js", "--json"}).out());
  EXPECT_TRUE(command({"k.js", "--json"}).out().contains(R"({"line": 3, "column")"));
}

TEST(CommandLine, MistakesHaveAPlaceAndAnExitCode) {
  const Ran wrong =
      command({"k.js"}, "const k = kernel({ y: output(f32) },\r\n  ({ y }, g) => { y[0] = é; });");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_TRUE(wrong.complaints.starts_with("k.js:2:26: error: 'é' is not defined"))
      << wrong.complaints;
  EXPECT_TRUE(wrong.complaints.ends_with("^\n") && wrong.files.empty());
  EXPECT_EQ(command({"gone.js"}).complaints, "gone.js: error: No such file\n");
  EXPECT_EQ(command({"k.js", "-o", "locked"}).status, 1);
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{},
                                             {"k.js", "k.js"},
                                             {"k.js", "-t"},
                                             {"k.js", "-t", "glsl"},
                                             {"k.js", "--after", "lunch"},
                                             {"k.js", "--axes", "4"},
                                             {"k.js", "--without", "x"},
                                             {"k.js", "--fast"},
                                             {"k.js", "-o", "k.js"}}) {
    const Ran ran = command(arguments);
    EXPECT_EQ(ran.status, 2) << ran.complaints;
    EXPECT_TRUE(ran.complaints.starts_with("gridloom: error: ") && ran.files.empty());
  }
}

TEST(CommandLine, MistakesAndLinesNameTheImportedFile) {
  const auto importing = [](std::string_view helper) {
    return command({"k.js", "--json"},
                   "import { f } from './lib/m.js';\n"
                   "kernel({ y: output(f32) }, ({ y }) => { y[0] = f(y[1]); });",
                   helper);
  };
  EXPECT_TRUE(importing("export function f(v) {\n  const w = v * v;\n  return w + w;\n}")
                  .out()
                  .contains(R"("helper": "f", "file": "lib/m.js"})"));
  for (const std::string_view helper :
       {"export const f = (v) =>\r\n  v + missing;", "export const f = (v) =>\n  v + * 2;"}) {
    const std::string complaints = importing(helper).complaints;
    EXPECT_TRUE(complaints.starts_with("lib/m.js:2:7: error: ") && complaints.ends_with("^\n"))
        << complaints;
  }
}

TEST(CommandLine, DescribesTrapsSeedsAndMatrices) {
  Ran ran = command({"k.js", "--json", "--up-to", "64"}, R"(const { random } = Math;
    kernel({ m: input(mat(f32, 2, 3)), y: output(f32) }, ({ m, y }, g) => {
      if (m[g.id][1][2] < 0) throw new Error('It is negative');
      y[g.id] = random();
    });)");
  for (const std::string_view part : {R"({"name": "trap", "type": "u32", "isWritten": true})",
                                      R"("kind": "seed")", "mat(f32, 2, 3)", "It is negative"})
    EXPECT_TRUE(ran.out().contains(part)) << part << ran.complaints;
}

TEST(CommandLine, WritesBackwardKernelsForEachTarget) {
  const std::string text = R"(
    kernel({ x: input(f32), w: input(f32), y: output(f32), n: i32 }, ({ x, w, y, n }, g) => {
      let v = x[g.id];
      for (let i = 0; i < n; i++) v = Math.tanh(v * w[i]);
      y[g.id] = v;
    });)";
  for (const char* target : {"wgsl", "msl", "cuda", "hip"}) {
    Ran ran = command({"k.js", "--backward", "--json", "-t", target}, text);
    for (const std::string_view part :
         {R"({"name": "grad_x", "type": "f32", "isWritten": true})",
          R"({"name": "grad_w", "type": "f32", "isWritten": true})",
          R"({"name": "after_y", "type": "f32", "isWritten": false})"})
      EXPECT_TRUE(ran.out().contains(part)) << target << part << ran.complaints;
    EXPECT_FALSE(ran.out().contains(R"({"name": "y", "type": "f32", "isW)")) << target;
  }
  const Ran refused = command({"k.js", "--backward"}, R"(
    kernel({ x: input(f32), y: output(f32) }, ({ x, y }, g) => {
      g.atomicMax(y, 0, x[g.id]);
    });)");
  EXPECT_TRUE(refused.complaints.starts_with("k.js:3:")) << refused.complaints;
}

TEST(KernelFile, TakesConstantsTypesAndHelpersAndPassesOverTheRest) {
  Result<Kernel> kernel = readKernelFile(R"(#!/usr/bin/env node
    const SIZE = 2 ** 3 >> 1, Pair = struct({ first: f32, 'second': vec(i32, 2) })
    const twice = (v) => v
      * 2
    function plusOne(v) { return v + 1; }
    const both = fn((v) => plusOne(twice(v)) + SIZE, () => [plusOne, twice, SIZE]);
    const common = { y: output(f32), list: [-1, Math.max(1, 2) * (3 + 4)] };
    const other = kernel({ p: input(Pair) }, () => {});
    export const wanted = kernel({ ...common, both, big: -5n, T: constant(u8), half(v) { return v / 2; } },
      function ({ y, list, both, big, T, half }, g) {
        y[g.id] = both(list[g.id]) + Number(big) + half(T(300));
      }, { workgroup: [SIZE], name: 'own' });
    console.log(await (await init()).zeros(f32, 1).read());)",
                                         "wanted");
  ASSERT_TRUE(succeeds(kernel));
  EXPECT_EQ(kernel->name, "own");
  EXPECT_EQ(kernel->workgroup, (Extent{4, 1, 1}));
  Gpu gpu;
  const Array y = gpu.zeros(2);
  const auto launchable = std::make_shared<Launchable>(*std::move(kernel));
  gpu.run(launchable, {y});
  EXPECT_EQ(gpu.read(y), (Values{125.5, 155.5}));
}

TEST(KernelFile, EvaluatesConstantsAsKernelsDo) {
  for (const auto& [declarations, expected] : std::vector<std::pair<std::string_view, double>>{
           {"const n = 1 ? 2 : 3;", 2},
           {"const n = [1].length;", 1},
           {"const m = [1, 4]\n  .map((v) => 2 * v), n = m[1];", 8},
           {"const w = [1, 2, 3], n = w.reduce((sum, v) => sum + v, 0) ^ 1;", 7},
           {"const o = { size: 5 }, half = (v) => v / 2, n = half(o.size);", 2.5},
           {"function f(k) { if (k < 2) return 1; return k * f(k - 1); } const n = f(4);", 24},
           {"const k = 3, f = (v) => k * v, n = f(2);", 6},
           {"const f = 0 ? (v) => v : (v) => -v, n = f(2);", -2},
           {"const next = () => i++\nconst n = 2 * 3\n++i", 6},
           {"const w = [4], page = { w, load: () => new Set() }, n = w[0];", 4},
           {"const f = function (v)\n{ return v; }\nconst Infinity = 9, n = f(Infinity);", 9}}) {
    const Result<Kernel> kernel =
        readKernelFile(concat({declarations, "\nkernel({ n }, () => {})"}), "");
    ASSERT_TRUE(succeeds(kernel)) << declarations;
    EXPECT_EQ(kernel->constants[kernel->parameters[0].constant].number, expected) << declarations;
  }
}

TEST(KernelFile, HelpersMakeSignaturesAndUseTheirCaptures) {
  Result<Kernel> kernel = readKernelFile(R"(
    const w = [1, 2], options = { scale: 10 };
    const into = (type) => ({ y: output(type) });
    const f = fn(() => options.scale * w.reduce((a, b) => a + b), () => [w, options.scale]);
    kernel({ ...into(f32), f }, `({ y, f }, g) => {
      y[g.id] = f(); }`);)",
                                         "");
  ASSERT_TRUE(succeeds(kernel));
  Gpu gpu;
  const Array y = gpu.zeros(1);
  const auto launchable = std::make_shared<Launchable>(*std::move(kernel));
  gpu.run(launchable, {y});
  EXPECT_EQ(gpu.read(y), (Values{30}));
}

TEST(KernelFile, MistakesInConstantsHaveTheirOwnLine) {
  for (const std::string_view text :
       {"const a = [1,\n b];\nkernel({ a }, () => {})",
        "const f = (v) =>\n v.size.x;\nkernel({ a: f(1) }, () => {})",
        "const f = () =>\n new Set();\nkernel({ a: f() }, () => {})",
        "const T = struct({ a: f32,\n b: 1 });\nkernel({ T }, () => {})",
        "const o = { a: 1,\n b: input(f32) };\nkernel({ o }, () => {})",
        "kernel({}, () => {}, {\n workgroup: 0,\n})", "kernel({},\r\n`(a a) => {\r\n}`)"}) {
    const Result<Kernel> kernel = readKernelFile(text, "");
    EXPECT_TRUE(!kernel && kernel.error().line == 2) << text;
  }
}

TEST(KernelFile, RefusesWhatItWouldHaveToRun) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string_view>>{
           {"const a = 1;", "no kernel here"},
           {"kernel({ n: size() }, () => {})", "'size' is not known"},
           {"let n; n = 1; kernel({ n }, () => {})", "'n' is not known"},
           {"const n = new Set(); kernel({ n }, () => {})", "read, not run"},
           {"const n = [1].sort(); kernel({ n }, () => {})", "read, not run"},
           {"const n = 1 in o; kernel({ n }, () => {})", "read, not run"},
           {"function f(n) { while (n > 1) n /= 2; return n; } kernel({ n: f(8) }, () => {})",
            "depends on a loop"},
           {"const make = (k) => (v) => k * v; kernel({ f: make(2) }, () => {})",
            "function that another one makes"},
           {"const make = (n) => () => n++, next = make(0); kernel({ n: next() }, () => {})",
            "function that another one makes"},
           {"const w = [1]; kernel({ w, n: (() => w[0]++)() }, () => {})", "read-only"},
           {"const w = [1, 2]; kernel({ f: fn(() => 1, () => w) }, () => {})", "() => [a, b]"},
           {"let m = 1, n = 2; n++; kernel({ n }, () => {})", "This may change 'n'"},
           {"import { n } from './n.js'; kernel({ n }, () => {})", "Use npx gridloom"},
           {"kernel({}, (args: Args) => {})", "This is TypeScript"},
           {"kernel({}, ({ y }: Args) => {})", "This is TypeScript"},
           {"interface A {} kernel({}, () => {})", "This is TypeScript"},
           {R"(kernel({}, "() => '\\x41' === 'A'"))", "Write it as a function"},
           {"kernel({ x: input(3) }, () => {})", "A type such as f32"},
           {"kernel({}, () => {}, { threads: 1 })", "no such option 'threads'"},
           {"kernel(() => {})", "takes a signature"},
           {"kernel({}, () => {", "never closed"},
           {"\xff\xfek", "UTF-16"}})
    EXPECT_TRUE(failsWith(readKernelFile(text, ""), words, code::kCompile)) << text;
  EXPECT_TRUE(failsWith(readKernelFile("const a = [a]; kernel({ a }, () => {})", ""),
                        "contains itself", code::kLimit));
  std::string doubling = "const a0 = [1]; kernel({ a200 }, () => {});";
  for (int i = 0; i < 200; ++i)
    append(doubling, {"const a", i + 1, " = [...a", i, ", ...a", i, "];"});
  EXPECT_TRUE(failsWith(readKernelFile(doubling, ""), "over the limit", code::kLimit));
  EXPECT_TRUE(failsWith(readKernelFile("const a = kernel(), b = kernel();", ""),
                        "Choose one of a, b", code::kArgument));
}

// The statements stand on line 5.
Result<Kernel> readAround(std::string_view statements) {
  return readKernelFile(concat({R"(const w = [1, 2], rows = [[1], [2]], o = { size: 2, taps: [1] };
    function twice(v) { return 2 * v; }
    const hidden = [3], inner = () => hidden.length + twice(hidden);
    const signature = { w, rows, o, twice, f: fn(inner, () => [hidden, twice]) };
    )",
                                statements, "\nconst k = kernel(signature, ({ w }) => use(w));"}),
                        "k");
}

TEST(KernelFile, RefusesWhatMayChangeItsConstants) {
  for (const std::string_view statements : {"for (let i = 0; i < 3; i++) w.push(i);",
                                            "w[0] = 5;",
                                            "w[0] **= 2;",
                                            "w[0]++;",
                                            "--w[0];",
                                            "w.length = 0;",
                                            "w['sort']();",
                                            "w?.reverse();",
                                            "o.size = 3;",
                                            "delete o.size;",
                                            "o.taps[0] = 2;",
                                            "[w[0], w[1]] = [2, 1];",
                                            "({ p: o.size } = other);",
                                            "(o.size) = 1;",
                                            "for (w[0] of [5]);",
                                            "fill(w);",
                                            "fill(1, { w });",
                                            "make()(w);",
                                            "fill(o.taps);",
                                            "fill(rows[0]);",
                                            "fill(...rows);",
                                            "Object.assign(o, other);",
                                            "const alias = w; alias[0] = 2;",
                                            "const all = { w }; all.w.pop();",
                                            "let alias; alias = w;",
                                            "const n = [w].map((list) => list[0]++);",
                                            "const row = rows[0]; row.pop();",
                                            "const [row] = rows; row.pop();",
                                            "const copy = [...rows]; copy[0].pop();",
                                            "for (const row of rows) row.pop();",
                                            "rows.forEach((row) => row.pop());",
                                            "w.forEach((v, i, all) => all.pop());",
                                            "w.map((...all) => all[2].pop());",
                                            "function get() { return w; } get().pop();",
                                            "function f(w) {} w.pop();",
                                            "{ const w = []; } w.pop();",
                                            "if (w) { w.pop(); }",
                                            "const other = kernel({ n: fill(w) }, () => {});",
                                            "signature.w = [];",
                                            "hidden.pop();",
                                            "twice = (v) => v;",
                                            "[twice] = others;"}) {
    const Result<Kernel> kernel = readAround(statements);
    EXPECT_TRUE(failsWith(kernel, "This may change '", code::kCompile)) << statements;
    EXPECT_TRUE(kernel || kernel.error().line == 5) << statements;
  }
}

TEST(KernelFile, PassesOverWhatOnlyReadsItsConstants) {
  for (const std::string_view statements :
       {"use(w[0], w.length, o.size, o.taps[0], rows[1][0], twice(1), twice);",
        "out[w[0]] = w[1] >= o.size;", "use(structuredClone(rows), [...w], ...o.taps);",
        "for (const v of w) use(v);", "const [first, second] = w;",
        "use(w.map((v, i) => v * i), w.reduce((s, v) => s + v, 0), w.join());",
        "console.log(w, { rows }, JSON.stringify(o));", "other.w.push({ w: 1 });",
        "function f(v, { w }) { w.pop(); }", "use((w) => w.pop(), w => w.pop());",
        "function f() { const w = []; w.pop(); }", "for (const w of others) { w.pop(); }",
        "const other = kernel({ w, rows }, (args) => use(args.w, w));",
        "const more = { ...signature, w }; const other = kernel(more, () => {});",
        "export { w, o };"})
    EXPECT_TRUE(succeeds(readAround(statements))) << statements;
  EXPECT_TRUE(succeeds(readKernelFile("function f() {}\n[1].map(f); kernel({ f }, f)", "")));
}

// Files in one text, each after a line `--- path`. The first is the kernel's.
Result<Kernel> readFiles(std::string_view all) {
  const auto read = [&](const std::string& path) -> Result<std::string> {
    const size_t mark = all.find(concat({"--- ", path, "\n"}));
    if (mark == std::string_view::npos) return failure(code::kArgument, {"No such file"});
    const std::string_view rest = all.substr(all.find('\n', mark) + 1);
    return std::string(rest.substr(0, rest.find("--- ")));
  };
  return readKernelFile(all.substr(0, all.find("--- ")), "", {"src/k.js", read});
}

// The kernel stands on line 1, and stores `value`.
Result<Kernel> readStoring(std::string_view value, std::string_view files) {
  return readFiles(
      concat({"kernel({ y: output(f32) }, ({ y }) => { y[0] = ", value, "; });\n", files}));
}

struct Storing {
  std::string_view value;
  std::string_view files;
};

void expect42(std::initializer_list<Storing> rows) {
  for (const auto& [value, files] : rows) {
    Result<Kernel> kernel = readStoring(value, files);
    ASSERT_TRUE(succeeds(kernel)) << files;
    Gpu gpu;
    const Array y = gpu.zeros(1);
    const auto launchable = std::make_shared<Launchable>(*std::move(kernel));
    gpu.run(launchable, {y}, LaunchSize::threads(1));
    EXPECT_EQ(gpu.read(y), (Values{42})) << files;
  }
}

TEST(KernelFile, KernelsUseWhatIsAroundThem) {
  expect42({
      {"f(N)", "const N = 21, f = (v) => twice(v); function twice(v) { return 2 * v; }"},
      {"a * b", "let a = 6, unset, b = 7; var c = b;"},
      {"a * b", "var a = 6, b = 7; function f() { var a = 1; }"},
      {"max(a, abs(c)) + b[0]",
       "const { max, abs } = Math, { a, o: [c, ...b] } = { a: 1, o: [-40, 2] };"},
      {"isOdd(3) ? 42 : 0", "const isOdd = (n) => n > 0 && !isOdd(n - 1);"},
      {"mode === 'on' && none === null ? 42 : 0", "const mode = 'o' + 'n', none = null;"},
      {"w[1]", "const w = Uint8Array.of(1, 298);"},
      {"f(42)", "const seen = new Map(); function f(v) { return v ?? seen.get(v); }"},
      {"dot(W, W)", "const W = [1, 4, 5], dot = (a, b) => a.reduce((s, v, i) => s + v * b[i], 0);"
                    "const unused = { f() { return dot(W, W); } };"},
      {"b[0]", "const a = [21], scaled = (v) => [2 * v[0]], b = scaled(a);"},
      {"new B(20).twice + B.one() + origin.x",
       "class A { constructor(x) { this.x = x; } static one() { return 1; } }"
       "class B extends A { k = 2; get twice() { return this.k * this.x; } }"
       "const origin = new B(1); use(new B(3));"},
      {"o.a * o.b", "const K = 7, o = Object.freeze({ a: 6, get b() { return K; } });"},
      {"new V().x", "class V { x = 42; *[Symbol.iterator]() { yield 1; } async load() {} }"},
      {"P.size * new P().f()", "const K = 7, P = class { static size = 6; f() { return K; } };"},
  });
}

TEST(KernelFile, FollowsImports) {
  expect42({
      {"a * c", "import { a, b as c } from './m.js';\n--- src/m.js\n"
                "const d = 7; export const a = 6; export { d as b };"},
      {"f() + n + o.k",
       "import f, { n } from '../f.js'; import o from './o';\n"
       "--- f.js\nconst n = 20; export default function () { return n; } export { n };\n"
       "--- src/o/index.js\nconst k = 2; export default { k };"},
      {"m.f(m.inner.n) + size",
       "import * as m from './m.js'; const size = m.inner.n;\n"
       "--- src/m.js\nexport * from './f.js'; export * as inner from './f.js';"
       "export const now = Date.now();\n"
       "--- src/f.js\nexport const n = 14; export function f(v) { return 2 * v; }"},
      {"new C().n",
       "import { C } from './m.js';\n--- src/m.js\nexport { default as C } from './c.js';\n"
       "--- src/c.js\nconst N = 42; export default class C { n = N; }"},
      {"a(2)", "import { a } from './a.js'; export const LAST = 42;\n"
               "--- src/a.js\nimport { b } from './b.js'; export const a = (n) => b(n - 1);\n"
               "--- src/b.js\nimport { a } from './a.js'; import { LAST } from './k.js';"
               "export const b = (n) => (n < 0 ? LAST : a(n));"},
      {"N + f()", "import { f } from './m.js'; const N = 40;\n"
                  "--- src/m.js\nconst N = 2; export const f = () => N;"},
      {"data.w[1]", "import data from './d.json' with { type: 'json' };\n"
                    "--- src/d.json\n{ \"w\": [1, 42] }"},
      {"T(42.5)", "import { T } from './m.js';\n--- src/m.js\nexport { u8 as T } from 'gridloom';"},
      {"42", "import { a } from 'three'; import './style.css'; import { b } from './b.ts';\n"
             "--- src/b.ts\nexport const b: number = 1;"},
  });
  EXPECT_TRUE(succeeds(readFiles("import { kernel as k, f32 as real } from 'gridloom';"
                                 "import * as gl from 'gridloom';"
                                 "const w = [1], one = k({ y: gl.output(real), w }, () => {});")));
}

TEST(KernelFile, RefusesWhatItCannotFollowIfItIsUsed) {
  for (const auto& [files, words] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"import { w } from 'three';", "needs 'three', but only imports that start with ./"},
           {"import { w } from './m.js';", "'src/m.js', which cannot be read. No such file"},
           {"import { w } from './m.js';\n--- src/m.ts\n", "This file is TypeScript"},
           {"import { w } from './m.js';\n--- src/m.js\n\nexport const w: number[] = [];",
            "The cause is at src/m.js:2:15."},
           {"import { w } from './m.js';\n--- src/m.js\nconst w = [1];", "does not export 'w'"},
           {"import { w } from './m.js';\n--- src/m.js\nexport { w } from './m.js';",
            "does not export 'w'"},
           {"const w = [load()];", "'load' is not known"},
           {"var w = [1]; if (flag) { var w = [2]; }", "This may change 'w'"},
           {"import { w } from './m.js'; w.pop();\n--- src/m.js\nexport const w = [1];",
            "The cause is at src/k.js:2:29."},
           {"import { w } from './m.js'; import './setup.js';\n--- src/m.js\nexport const w = "
            "[1];\n"
            "--- src/setup.js\nimport * as m from './m.js'; m.w[0] = 2;",
            "This may change 'm.w'"},
           {"import { w } from './m.js'; import * as m from './m.js'; fill(m);\n"
            "--- src/m.js\nexport const w = [1];",
            "This may change 'w'"},
           {"import { w, reset } from './m.js'; reset();\n--- src/m.js\nexport const w = [1];"
            "export const reset = () => all.set(), all = { set() { fill(w); } };",
            "This may change 'w'"},
           {"class C { static n = 1; static next() { this.n++; } } C.next(); const w = [C.n];",
            "This may change 'C'"}}) {
    const Result<Kernel> kernel = readStoring("w[0]", files);
    ASSERT_TRUE(succeeds(kernel)) << files;
    EXPECT_TRUE(failsWith(compile(*kernel, Request{}), words, code::kCompile)) << files;
  }
}

TEST(KernelFile, DecodesKeysAndNames) {
  const Kernel kernel =
      readKernelFile(R"(kernel({ '\x6e': i32 }, () => {}, { name: '\x6b' }))", "").value();
  EXPECT_EQ(kernel.parameters[0].name, "n");
  EXPECT_EQ(kernel.name, "k");
}

TEST(Targets, DoublesAreEmulatedOrKeptFromFusing) {
  const Case test{"y[0] = g.f64(x[0]) * 0.1 + x[1];", {input("x", kF32), output("y", kF32)}};
  EXPECT_FALSE(compileCase(test, kMetal).value().code.contains("double "));
  EXPECT_TRUE(compileCase(test, kCuda).value().code.contains("__dadd_rn(__dmul_rn("));
  EXPECT_TRUE(compileCase(test, kHip).value().code.contains("fp contract(off)"));
}

TEST(Targets, UseTheirOwnInstructionsAndPolyfillTheOtherFeatures) {
  const Case test{
      .text = "const v = g.mulHi(g.addSat(n[0], k), k); g.atomicAdd(y, v, g.subgroupSum(a));",
      .args = withUsualArgs("").args};
  const auto has = [&](const Target& target, bool hasSubgroups, std::string_view text) {
    return compileCase(test, target, hasSubgroups).value().code.contains(text);
  };
  EXPECT_TRUE(has(kMetal, true, "mulhi(addsat(") && has(kMetal, true, "simd_sum("));
  EXPECT_TRUE(has(kCuda, true, "__mulhi(") && has(kCuda, true, "__shfl_sync(") &&
              has(kCuda, true, "atomicAdd((float*)"));
  EXPECT_TRUE(has(kHip, true, "__shfl("));
  EXPECT_FALSE(has(kMetal, false, "simd_") || has(kCuda, false, "__shfl"));
}

} // namespace
} // namespace gridloom::test
