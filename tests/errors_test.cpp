// A mistake in a kernel is reported with its place, its cause and its cure.
#include "harness.h"

namespace gridloom::test {
namespace {

Error errorOf(std::string function, std::vector<Arg> args = {}) {
  return compileCase({.text = std::move(function), .args = std::move(args), .isFunction = true})
      .error_or(Error{});
}

TEST(Errors, HaveALineAColumnAndAFrame) {
  for (const char* newline : {"\n", "\r\n", "\r"}) {
    const Error error = errorOf(concat({"() => {", newline, "\tlet é = oops;", newline, "}"}));
    EXPECT_EQ(error.line, 2U);
    EXPECT_EQ(error.column, 10U);
    EXPECT_EQ(error.frame, "2 | \tlet é = oops;\n"
                           "  | \t        ^");
    EXPECT_TRUE(error.message.starts_with("In 'kernel', line 2, column 10: 'oops'"));
    EXPECT_TRUE(error.message.ends_with(error.frame));
  }
}

TEST(Errors, AByteOrderMarkIsNoColumn) { EXPECT_EQ(errorOf("\xef\xbb\xbf() => oops").column, 7U); }

TEST(Errors, TheFrameOfAMinifiedKernelIsShort) {
  const Error error = errorOf("()=>{" + repeat("0;", 500) + "oops;" + repeat("0;", 500) + "}");
  EXPECT_EQ(error.column, 1006U);
  EXPECT_LT(error.frame.size(), 250U);
  EXPECT_EQ(error.frame.find("oops"), error.frame.find('^') - error.frame.find('\n') - 1);
}

TEST(Errors, NameTheHelperThatTheyAreIn) {
  EXPECT_TRUE(says(errorOf("({ f }) => f(1)", {helper("f", "(v) =>\n  v * oops")}),
                   "helper 'f', line 2, column 7", code::kCompile));
  EXPECT_TRUE(says(errorOf("() => {}", {helper("f", "() => 1", "() => captures", {1})}),
                   "() => [a, b]", code::kArgument));
}

TEST(Errors, Names) {
  expectRefusals({
      {"y[0] = @scale;", "add it to both the signature and the body's first parameter"},
      {"@total = 1;", "Declare it with let"},
      {"const v = 1; @v = 2;", "Declare it with let"},
      {"y[0] = @v; const v = 1;", "Move the declaration up"},
      {"const v = k ? x : y; y[0] = @v[0];", "use it inside each branch"},
      {"y[0] = g.@sin(a);", "Write Math.sin"},
      {"y[0] = Math.@sine(a);", "Did you mean Math.sin?"},
      {"y[0] = Math.@xyzzy(a);", "Check its spelling"},
      {"y[0] = ({ p: 1, q: 2 }).@r;", "no 'r' in { p, q }"},
      {"const f = (g) => g.@id; f();", "g included"},
  });
}

TEST(Errors, Values) {
  expectRefusals({
      {"x@[0] = 1;", "Declare it with inout() or output()"},
      {"y[0] = x @+ 1;", "this is an array"},
      {"y@[0] = 'text';", "this is a string"},
      {"y@[0] = (() => {})();", "this is undefined"},
      {"y[0] = a@[0];", "Only arrays, lists and vectors"},
      {"y[0] = x@[k > 0];", "An index must be an integer"},
      {"y[0] = x.shape@[k];", "An axis must be a constant"},
      {"y[0] = @a(1);", "Only a function can be called"},
      {"y[0] = a.@toFixed(1);", "has no 'toFixed'"},
      {"x.@map((v) => v);", "Use a loop"},
      {"y[0] = Math.@atan2(a);", "Give it 2"},
      {"y[0] = (k > 0) @=== 1;", "Compare it with true or false"},
      {"const v = []; v@[k] = 2;", "g.array(type, length)"},
      {"const v = []; if (k) v.push(1); y[0] = @v.length;", "from the start"},
      {"[Math.sin, Math.cos]@[k](a);", "g.unroll or for...of"},
      {"g.@shared(g.f32, k);", "known at compile time"},
      {"g.@shared(4, g.f32);", "A type such as g.f32"},
      {"g.@array(g.f32, 100000);", "from 1 to 2048"},
      {"g.@unroll(k, () => {});", "known at compile time"},
  });
}

TEST(Errors, Vectors) {
  expectRefusals({
      {"g.vec(a, a) @+ g.vec(a, a, a);", "differ in size"},
      {"g.vec(a, a) @< g.vec(a, a);", "Test each lane"},
      {"g.@vec(a, a, a, a, a);", "2, 3, 4, 8 or 16"},
      {"y[0] = g.vec(a, a).@z;", "has no 'z'"},
      {"y@[0] = g.vec(a, a);", "The array holds f32"},
      {"const v = g.vec(a, a); v.@x = 1;", "Assign a new one"},
  });
}

TEST(Errors, ControlFlow) {
  expectRefusals({
      {"@while (true) y[0]++;", "Give it a condition, a break or a return"},
      {"@break;", "write return"},
      {"for (let i = 0; i < k; i++) (() => { @continue; })();", "write return"},
      {"for (const v of @a) y[0] = v;", "needs an array or a list"},
  });
}

TEST(Errors, Definitions) {
  EXPECT_TRUE(failsWith(define({"", std::vector(300, scalar("v", vec(kF32, 16)))}),
                        "4096 in a launch", code::kLimit));
  EXPECT_TRUE(failsWith(Kernel().setWorkgroup({0, 1, 1}), "from 1 up", code::kArgument));
  EXPECT_TRUE(failsWith(Kernel().setWorkgroup({1.5, 1, 1}), "not 1.5", code::kArgument));
  EXPECT_TRUE(failsWith(Kernel().setWorkgroup({kNaN, 1, 1}), "from 1 up", code::kArgument));
  EXPECT_TRUE(failsWith(Kernel().setWorkgroup({64, 64, 1}), "4096 threads", code::kLimit));
}

} // namespace
} // namespace gridloom::test
