// Kernel text as authors, editors and bundlers leave it.
#include <bit>
#include <ctime>

#include "harness.h"
#include "lang/parser.h"
#include "support/stack.h"

namespace gridloom::test {
namespace {

// Each function has to double x into y.
void expectDoubles(std::initializer_list<std::string_view> functions) {
  for (const std::string_view text : functions)
    expectRun({.text = std::string(text),
               .args = {input("x", kF32, {1, 2.5}), output("y", kF32, {2, 5})},
               .size = threads(2),
               .isFunction = true});
}

TEST(Syntax, EveryFormOfFunction) {
  expectDoubles({
      "({ x, y }, g) => { y[g.id] = 2 * x[g.id]; }",
      "({ x, y }, g) => (y[g.id] = 2 * x[g.id])",
      "({ x: from, y: to }, { id }) => void (to[id] = 2 * from[id]);",
      "args => { for (const i of [0, 1]) args.y[i] = 2 * args.x[i]; }",
      "function ({ x, y }, g) { y[g.id] = 2 * x[g.id]; }",
      "function double({ x, y, }, g,) { y[g.id] = 2 * x[g.id]; }",
      "double({ x, y }, g) { y[g.id] = 2 * x[g.id]; }",
      "delete({ x, y }, g) { y[g.id] = 2 * x[g.id]; }",
      "'times two'({ x, y }, g) { y[g.id] = 2 * x[g.id]; }",
      "[names[0]]({ x, y }, g) { y[g.id] = 2 * x[g.id]; }",
  });
}

TEST(Syntax, BlanksCommentsAndOtherScripts) {
  expectDoubles({
      "\xef\xbb\xbf({ x, y }, g) => { y[g.id] = 2 * x[g.id]; }",
      "({ x, y }, g) => {\r\n\tconst v = x[g.id] // one\r\n\ty[g.id] = 2 * v\r\n}\r\n",
      "({ x, y }, g) => {\r const v = x[g.id] // one\r y[g.id] = 2 * v }",
      "({ x, y }, g) => { const\u00a0v = x[g.id]\u2028y[g.id]\u3000= 2 * v }",
      "/* ( */ ({ x, y }, g) => { y[g.id] = /** ' } **/ 2 * x[g.id]; } // \" )",
      R"(({ x, y }, g) => { const é値𝑘 = 2; y[g.id] = \u00e9\u5024\u{1D458} * x[g.id] } // \u{)",
      "({ x, y }, g) => { const 値 = x[g.id], два = 2, $_ = 1; y[g.id] = два * 値 * $_; }",
      "({ x, y }, g) => { const مقدار = x[g.id], 𝑘 = 2; y[g.id] = 𝑘 * مقدار; /* 🙂 */ }",
      R"(({ x, y }, g) => { const \u03b1 = 2, \u{1d458} = x[g.id]; y[g.id] = \u03b1 * \u{1d458}; })",
  });
}

TEST(Syntax, WhatBundlersEmit) {
  expectDoubles({
      "({x:t,y:n},e)=>{let o=e.id;o<1/0&&!0&&(n[o]=t[o],n[o]*=2)}",
      "({x:t,y:n},e)=>{n[e.id]=(t=>{for(var n=0,e=2;e--;)n+=t;return n})(t[e.id])}",
      "({x:t,y:n},e)=>{!function(e){n[e]=t[e]/.5}(e.id)}",
      "function (_a, g) { 'use strict'; var x = _a.x, y = _a.y; y[g.id] = 2 * x[g.id]; }",
      "function (a, g) { var _b = void 0, k = _b === void 0 ? 2 : _b; a.y[g.id] = k * a.x[g.id] }",
      "({x,y},g)=>{cov_1x9().f[0]++;const v=(cov_1x9().b[1][0]++,x[g.id]);y[g.id]=2*v}",
      "({x,y},g)=>{const f=/* @__PURE__ */__name(v=>2*v,\"f\");y[g.id]=f(x[g.id])}",
      "({x,y},g)=>{function f(v){return 2*v}o(f,`f`),y[g.id]=f(x[g.id])}",
  });
}

TEST(Syntax, CommonJsCaptures) {
  for (const char* thunk : {"() => [lib_1.scale]", "function () { return [(0, lib_1.scale)]; }"})
    expectRun({"y[0] = (0, f)(3);",
               {output("y", kF32, {30}),
                helper("f", "function (v) { return v * (0, lib_1.scale); }", thunk, {10})}});
}

TEST(Syntax, CapturesCannotTakeTheNamesOfToolHelpers) {
  const Case test{"", {helper("f", "(v) => __pow(v, 2)", "() => [__pow]", {1})}};
  EXPECT_TRUE(failsWith(define(test), "Rename yours", code::kArgument));
}

TEST(Syntax, AutomaticSemicolons) {
  expectRows({
      {"let v = a\n++v\nreturn v", {1}, 2},
      {"let v = a\n+ 5\nreturn v", {1}, 6},
      {"let v = a /*\n*/ v++\nreturn v", {1}, 2},
      {"const f = () => { return\n5 }\nreturn f() ?? a", {1}, 1},
      {"do a++; while (a < 3) return a", {1}, 3},
      {"v: for (;;) { for (;;) { break\nv = 0 } a++; break } var v; return a", {1}, 2},
  });
}

TEST(Syntax, NumbersAndOperators) {
  expectRows({
      {"0xFf + 0o17 + 0b101 + 1_000", {}, 1275},
      {".5 + 5. + 1e2 + 25E-2 + 1.e+1", {}, 115.75},
      {"0xe+1", {}, 15},
      {"a?.5:1", {1}, 0.5},
      {"a+++b", {1, 2}, 3},
      {"a- -b+ +b", {1, 2}, 5},
      {"a **= 2, a <<= 3, a >>= 1, a >>>= 1, a %= 7, a |= 8, a &= 13, a ^= 1", {3}, 13},
  });
}

// A list of nodes, with the children of each in brackets after it.
std::string outline(const Node* node) {
  std::string text;
  for (; node != nullptr; node = node->next) {
    if (node->kind == Syntax::BigInt) text += std::to_string(std::bit_cast<uint64_t>(node->number));
    else if (node->kind == Syntax::String) append(text, {"'", node->text, "'"});
    else text += node->op == Operator::Add ? "+" : node->text;
    if (node->a != nullptr) append(text, {"<", outline(node->a)});
    if (node->b != nullptr) append(text, {"; ", outline(node->b)});
    if (node->a != nullptr) text += ">";
    if (node->next != nullptr) text += " ";
  }
  return text;
}

TEST(Syntax, Trees) {
  for (const auto& [code, tree] : std::initializer_list<std::pair<const char*, const char*>>{
           {"0n, 1_2n, 0xffn, 0b11n, 0o17n", ",<0 12 255 3 15>"},
           {"0xffffffffffffffffn", "18446744073709551615"},
           {R"(`a\n\${b}\`{`)", "'a\n${b}`{'"},
           {"`${a}`", "+<''; a>"},
           {"`a${b}${{ c }}$d`", "+<+<+<'a'; b>; {<c<c>>>; '$d'>"},
           {"`a${`b${c}`}}`", "+<+<'a'; +<'b'; c>>; '}'>"},
           {"f(...a, [...b], { ...c, d })", "f<f; ...<a> [<...<b>> {<...<c> d<d>>>"},
           {"([a, ...[b]], { ...c }, ...d) => 0", "(<[<a ...<[<b>>> {<...<c>> ...<d>; 0>"}}) {
    const std::string text = concat({"() => (", code, ")"});
    const Result<Ast> ast = parseFunction(text);
    ASSERT_TRUE(succeeds(ast)) << code;
    EXPECT_EQ(outline(ast->root->b), tree);
  }
}

TEST(Syntax, StringsAreTheirValues) {
  for (const auto& [a, b, same] : std::initializer_list<std::tuple<const char*, const char*, int>>{
           {R"('\x41\u0041\u{0000041}\A')", "'AAAA'", 1},
           {R"('\'"')", R"("'\"")", 1},
           {R"('\0\b\f\n\r\t\v')", R"('\x00\x08\x0c\x0a\x0d\x09\x0b')", 1},
           {R"('\xe9\u00e9\é')", "'ééé'", 1},
           {R"('\\u00e9')", R"('\x5cu00e9')", 1},
           {R"('\\u00e9')", "'é'", 0},
           {R"('\ud835\udc58\u{d835}\u{dc58}')", "'𝑘𝑘'", 1},
           {R"('\ud835\u0041')", R"('\ud835\u0441')", 0},
           {"'a\\\nb\\\r\nc'", "'abc'", 1},
           {"`a\r\nb\rc`", R"('a\nb\nc')", 1}})
    expectRows({{concat({a, " === ", b, " ? 1 : 0"}), {}, same}});
  expectRows({
      {"'\\\n' ? 1 : 2", {}, 2},
      {R"(const o = { '\x70': 5, p: a }; return o['\u0070'])", {1}, 1},
      {R"(const { '\x70': v } = { p: a }; return v)", {1}, 1},
      {R"(switch ('\x70') { case 'p': return a } return 0)", {1}, 1},
  });
  expectRefusals({
      {R"(const { '@\x71': v } = { p: 1 }; y[0] = v;)", "There is no 'q'"},
      {R"(console.log('@\101');)", "not an escape"},
      {R"(console.log('a@\01');)", "not an escape"},
      {R"(console.log('@\x4');)", "not an escape"},
      {R"(console.log(`@\u{110000}`);)", "not an escape"},
      {R"(const o = { '@\x5f_proto__': { p: 1 } };)", "A prototype is not"},
  });
}

TEST(Syntax, ParametersDoNotSeeTheBody) {
  expectRows({
      {"function f(get = () => a) { var a = 100; return get() + a } return f()", {3}, 103},
      {"function f(p = a) { { var a = 100 } return p + a } return f()", {3}, 103},
      {"function f(p, q = p) { var p; return p + q } return f(a)", {3}, 6},
      {"function f(p, get = () => p) { p = 100; return get() } return f(a)", {3}, 100},
  });
  expectRefusals({
      {"function f(p, get = () => @p) { var p = 2; }", "Rename that variable"},
      {"(function f(p = @f) { var f; })();", "Rename that variable"},
      {"((p = @q, q = 2) => p ?? 7)();", "before its declaration"},
      {"(({ p = @p }) => p ?? 7)({});", "before its declaration"},
  });
}

TEST(Syntax, ScopesThatOnlyAClosureTellsApartAreRefused) {
  expectRefusals({
      {"for (let i = 0, f = () => @i; i < k; i++) y[i] = f();", "before the loop"},
      {"(function f() { @f = 1; })();", "is a constant"},
      {"if (k) @function f() {}", "in braces"},
      {"while (k) @const v = 1;", "in braces"},
  });
  expectRows({
      {"let s = 0; for (var i = 0, f = () => i; i < a; i++) s += f(); return s", {3}, 3},
      {"let s = 0; for (let i = 0; i < a; i++) s += (() => i)(); return s", {3}, 3},
      {"let s = 0; for (let n = 0, i = [1]?.[n]; i < a; i++) s += i; return s", {3}, 3},
  });
}

TEST(Syntax, AFunctionsOwnNameIsThatFunction) {
  expectRows({
      {"const outer = function inner() { return inner }; return outer() === outer ? 1 : 0", {}, 1},
      {"return (function f(n) { return n ? n * f(n - 1) : a })(3)", {2}, 12},
  });
}

TEST(Syntax, OnlyPatternsHaveHoles) {
  expectRows({
      {"let p; [, [, p]] = [0, [0, a]]; return p", {3}, 3},
      {"let p; for ([, p] of [[0, a]]); return p", {3}, 3},
  });
  expectRefusals({
      {"[1, @, 3].forEach((v, i) => (y[i] = 1));", "A hole in a list is not"},
      {"let p; [, p] = [@, 1];", "Write undefined"},
  });
}

TEST(Syntax, OptionalChains) {
  expectRows({
      {"const o = { p: [a], f: (v) => 2 * v }; return o?.p?.[0] + o.f?.(a)", {1}, 3},
      {"const f = (o) => o?.p.q[a++] ?? 5; return f() + a", {1}, 6},
      {"const o = { p: 1 }; return (a++, o)?.p + a", {1}, 3},
  });
}

TEST(Syntax, MistakesAreLocated) {
  expectRefusals({
      {"y[0] = 1; @/* open", "Add */"},
      {"const { f @(v) {} } = g;", "Write"},
      {"y[0] = @'open", "Add its quote"},
      {"y[0] = (1@];", "Check the brackets"},
      {"y[0] = 1 @\\ 2;", "Remove it"},
      {"y[0] = @12px;", "Write it like"},
      {"y[0] = @1.5n;", "Write it like"},
      {"y[0] = @01n;", "Write it like"},
      {"y[0] = @18446744073709551616n;", "more than 64 bits"},
      {"y[0] = @0x1_0000_0000_0000_0000n;", "more than 64 bits"},
      {"y[0] = `${a @k}`;", "Write '}'"},
      {"y[0] = `${@}`;", "Write a value"},
      {"y[0] = `${a@};", "Add its quote"},
      {"const [...p@, q] = [];", "Move it last"},
      {"y[0] = @017;", "Write it like"},
      {"y[0] = @0x;", "Write it like"},
      {"y[0] = -a @** 2;", "(-a) ** b or -(a ** b)"},
      {"y[0] = 1 @2;", "Write ';'"},
      {"y[0] = @;", "Write a value"},
      {"let v; let @v;", "Rename one"},
      {"y[0] = __pow(2, 1 + @*);", "Write a value"},
  });
  for (const auto& [text, says] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "ends too early"},
           {"@42", "not a function"},
           {"() => @{", "never closed"},
           {"() => {} @more", "the end of the function"},
           {"@async () => {}", "An async function"},
           {"@async run() {}", "An async function"},
           {"@*run() {}", "A generator"},
           {"class @A {}", "A class"},
           {"@export default () => {}", "'export'"},
           {"() => @arguments[0]", "(...rest)"},
           {"function sin() { [native @code] }", "Wrap it"}})
    expectRefused({.text = text, .isFunction = true}, says);
}

TEST(Syntax, EveryConstructOutsideTheSubsetIsNamed) {
  expectRefusals({
      {"y[0] = @new.target;", "new.target is not"},
      {"y[0] = @super.scale;", "'super' is not"},
      {"y[0] = @this.scale;", "cannot see the 'this'"},
      {"@import('./a.js');", "'import' is not"},
      {"y[0] = @import.meta.scale;", "'import' is not"},
      {"@export const v = 1;", "'export' is not"},
      {"async function @f() {} f();", "An async function is not"},
      {"const f = @async (v) => v;", "An async function is not"},
      {"const f = @async v => v;", "An async function is not"},
      {"const o = { @async f() {} };", "An async function is not"},
      {"y[0] = @await a;", "'await' is not"},
      {"for @await (const v of x);", "'await' is not"},
      {"function* @f() {} f();", "A generator is not"},
      {"const o = { @*f() {} };", "A generator is not"},
      {"@yield 1;", "'yield' is not"},
      {"@try {} finally {}", "'try' is not"},
      {"@debugger;", "'debugger' is not"},
      {"@with (g) y[id] = 1;", "'with' is not"},
      {"@delete y[0];", "'delete' is not"},
      {"for (const i in @x) y[i] = 0;", "for...of"},
      {"@using t = x;", "'using' is not"},
      {"const { @[k]: v } = g;", "A computed key in a class or a pattern is not"},
      {"const o = { [@k]: 1 };", "A key must be a string or a whole number"},
      {"y[0] = a@`${k}`;", "A tagged template is not"},
      {"y[0] = @/[('/]/.test(a);", "A regular expression is not"},
      {"y[0] = 1 + @/=/;", "A regular expression is not"},
      {"if (a) @/b/.test(a);", "A regular expression is not"},
  });
  EXPECT_TRUE(failsWith(parseFunction("() => { @d class A {} }"), "A decorator", code::kCompile));
  // The same words and signs, where they start no such construct.
  expectRows({
      {"const get = 1, o = { get, set: 2, new: 3, async() { return a } };"
       "return o.get + o.set + o.new + o.async()",
       {1},
       7},
      {"let using = a; using\na++ / 2; return [a][0] / (using) / 2", {1}, 1.0},
  });
}

TEST(Syntax, ArgumentsAndSlices) {
  expectRows({
      {"function f(p) { return (() => p + arguments[1] * arguments.length)() } return f(a, 2, 0)",
       {1},
       7},
      {"const t = [a].concat([2, 3], [4]).slice(2); return 10 * t.length + t[0]", {1}, 23},
      {"return (function () { for (var r = [], i = 0; i < arguments.length; i++) r[i] = "
       "arguments[i];"
       "return 10 * r.length + r[1] })(1, a)",
       {3},
       23},
      {"return Math.max.apply(Math, [a, 2])", {3}, 3},
  });
  expectRefusals({
      {"var _loop = function () { @return 1 ? 'break' : 0 }, s = _loop(); if (s === 'break');",
       "A number is needed"},
      {"const r = []; for (let i = 0; i < k; i++) r@[i] = a;", "cannot make a list grow"},
      {"y[0] = _to_consumable_array(@a)[0];", "can be spread"},
  });
}

TEST(Syntax, WhatIsTestedForUndefinedMayBeAbsent) {
  expectRows({
      {"const o = { p: a }; return (o.q ?? 5) + (o.p ?? 7) + (o?.r?.s ?? 10)", {1}, 16},
      {"const list = [a]; return (list[1] ?? 5) + (list[0] ?? 7)", {1}, 6},
      {"var t = [a][1], v = t === void 0 ? 5 : t; return v", {1}, 5},
      {"var t; return void 0 === (t = { a }.q) ? 5 : t", {1}, 5},
  });
  expectRefusals({{"const o = { p: 1 }, v = o.@q; y[0] = v;", "There is no 'q'"}});
}

// e2e/bundlers runs what the tools really emit. This is code that only looks like it.
TEST(Syntax, LookalikesOfEs5OutputKeepTheirMeaning) {
  expectRows({
      {"const __pow = (p, q) => p + q; return __pow(a, 3)", {2}, 5},
      {"function __read(v) { return v + 1 } return __read(a)", {2}, 3},
      {"const o = { __values(v) { return -v } }; return o.__values(a)", {2}, -2},
      {"const o = { p: { apply: (p, q) => p - q } }; return o.p.apply(a, 1)", {3}, 2},
      {"var _loop = function () { return 1 }, s = _loop(); s = {}; return +(typeof s === 'object')",
       {1},
       1},
      {"var _loop = function (i) { return { value: i } }, s = _loop(a); return s.value", {2}, 2},
      {"var s = 0, list = [1, 2, 3]; for (var _i = 0; _i < list.length; _i++) "
       "{ s += list[_i]; if (s < a) _i-- } return 10 * s + _i",
       {5},
       103},
      {"var s = 0, list = [1, 2, 3]; for (var _i = a; _i < list.length; _i++) s += list[_i];"
       "return s",
       {1},
       5},
  });
  expectRefusals({
      {"@try { for (var i = x[Symbol.iterator](), s; !(d = (s = i.next()).done); d = true) {} }"
       "finally { y[0] = 1; }",
       "'try' is not"},
  });
}

constexpr std::string_view kSample = R"(function ({ x, y: [, z = 1] = [], k }, g) {
  const café = { p: 0x1f, 'q': [1.5e-3, `t`], f(v) { return v ** 2; } }; /* note */
  out: for (let i = 0; i < x.length; ++i) { // note
    switch (i >>> 1) { case 0: continue out; default: do m[i] ||= k ? -1 : ~i; while (!k); }
  }
})";

TEST(Syntax, EveryPrefixFailsCleanly) {
  ASSERT_TRUE(succeeds(define({.text = std::string(kSample), .isFunction = true})));
  for (size_t length = 0; length < kSample.size(); ++length) {
    const Case prefix{.text = std::string(kSample.substr(0, length)), .isFunction = true};
    EXPECT_TRUE(failsWith(define(prefix), ", line ", code::kCompile)) << prefix.text;
  }
}

TEST(Syntax, EveryTypoCompilesOrIsLocated) {
  const std::string text =
      "const t = g.array(g.f32, 2), [p, q = 1] = [a], o = { v: g.vec(a, p) };"
      "for (let i = 0; i < k; i++) { if (n[i] > q) continue; t[i & 1] += x[i] ** 2; }"
      "function f(v) { switch (v) { case 1: return o.v.x; } return -v; } y[g.id] = f(t[0]);";
  for (size_t at = 0; at < text.size(); ++at)
    for (const char* typo : {"", ",", "=", ".", "g", "[]", "()", "\xff"}) {
      const Case test = withUsualArgs(std::string(text).replace(at, 1, typo));
      const Result<Program> program = compileCase(test);
      EXPECT_TRUE(program || says(program.error(), ", line ", code::kCompile) ||
                  says(program.error(), ", line ", code::kLimit))
          << test.text << '\n'
          << program.error().message;
    }
}

TEST(Limits, HugeKernelsAreRefusedQuickly) {
  constexpr size_t kMany = 20000;
  const auto nest = [](const char* open, const char* inside, const char* close, size_t depth) {
    return repeat(open, depth) + inside + repeat(close, depth);
  };
  const std::vector<Refusal> refusals{
      {nest("(", "1", ")", kMany), "Split it into steps"},
      {nest("[", "1", "]", kMany), "Split it into steps"},
      {nest("__read(", "1", ")", kMany), "Split it into steps"},
      {"try {" + repeat("for(var i=x,s=i.next();!s.done;s=i.next());", kMany / 8) + "}",
       "'try' is not"},
      {"x" + repeat("?.p", kMany), "Split it into steps"},
      {nest("`${", "1", "}`", kMany), "Split it into steps"},
      {nest("{", "", "}", kMany), "Split it into steps"},
      {"let " + nest("[", "v", "]", kMany), "Split it into steps"},
      {repeat("!", kMany) + "a", "Split it into steps"},
      {repeat("a ** ", kMany) + "a", "Split it into steps"},
      {repeat("v => ", kMany) + "a", "Split it into steps"},
      {repeat("if (a) y[0] = 1; else ", kMany) + ";", "Split it into steps"},
      {repeat("a + ", kMany) + "a", "as loops", code::kLimit},
      {"x" + repeat(".p", kMany), "as loops", code::kLimit},
      {"const f = (v) => f(v + 1); f(k);", "recursion", code::kLimit},
      {"const f = (v) => v ? f(v - 1) : 0; f(k);", "recursion", code::kLimit},
      {"const v = [0]; v[0] = v; y[0] = v[k];", "nest", code::kLimit},
      {"g.unroll(60000, (i) => g.unroll(60000, (j) => { y[j] += i; }));", "for loops",
       code::kLimit},
      {nest("if (y[0]) { y[1]++; ", "", "}", 70), "browsers accept", code::kLimit},
      {repeat(" ", 1 << 20), "input array", code::kLimit},
  };
  for (const Refusal& refusal : refusals) {
    const std::clock_t start = std::clock();
    expectRefusals({refusal});
    EXPECT_LT(std::clock() - start, 3 * CLOCKS_PER_SEC) << refusal.text.substr(0, 80);
  }
}

TEST(Limits, AFullStackEndsDeepCodeOnly) {
  hasStackRoom = [] { return false; };
  expectRefusals({
      {repeat("(", 30) + "a" + repeat(")", 30), "stack", code::kLimit},
      {"const f = (v) => v ? f(v - 1) : 0; f(30);", "stack", code::kLimit},
      {"let v = k; g.unroll(30, () => { v = [v]; }); console.log(v);", "stack", code::kLimit},
  });
  expectRows({{"a + a", {1}, 2}});
  hasStackRoom = nullptr;
}

TEST(Limits, LargeKernelsStillRun) {
  std::string cases;
  for (int i = 0; i < 300; ++i) append(cases, {"case ", i, ": return ", 2 * i, ";"});
  std::string loops;
  for (int i = 0; i < 20; ++i) loops += "for (let i = 0; i < a; i++) ";
  expectRows({
      {repeat("(", 100) + "a" + repeat(")", 100), {1}, 1},
      {repeat("a + ", 499) + "a", {1}, 500},
      {"switch (a) {" + cases + "} return -1", {299}, 598},
      {repeat("if (a-- === 0) return a;", 200) + "return a", {250}, 50},
      {"let s = 0; " + loops + "s += 0.5; return s", {1}, 0.5},
  });
}

} // namespace
} // namespace gridloom::test
