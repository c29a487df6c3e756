// Layouts, small types and views, and the passes that change how memory is accessed.
#include "harness.h"
#include "ir/layout.h"
#include "ir/minifloat.h"

namespace gridloom::test {
namespace {

constexpr Type kU8{Scalar::U8};
constexpr Type kI16{Scalar::I16};

std::string wgslOf(const Case& test, bool isVectorised = false) {
  const Kernel kernel = define(test).value();
  const Result<Program> program =
      compile(kernel, {&kWgsl, {.idInBounds = true, .isVectorised = isVectorised}, {}, kVerify});
  EXPECT_TRUE(succeeds(program));
  return program ? program->code : "";
}

Type particle() {
  return defineStruct({{"alive", kBool},
                       {"kind", kU8},
                       {"position", vec(kF32, 3)},
                       {"spin", vec(kF16, 2)},
                       {"id", {Scalar::U64}}})
      .value();
}

TEST(Layout, AlignsFieldsAsDocumented) {
  std::vector<uint32_t> offsets;
  for (const Field& field : structOf(particle()).fields) offsets.push_back(field.offset);
  EXPECT_EQ(offsets, (std::vector<uint32_t>{0, 1, 4, 16, 24}));
  EXPECT_EQ(particle().bytes(), 32);
  EXPECT_EQ(defineStruct({{"a", kU8}})->bytes(), 4);
  EXPECT_EQ(defineStruct({{"a", kU8}, {"b", vec(kF32, 8)}})->bytes(), 48);
  EXPECT_TRUE(failsWith(defineStruct(std::vector(65, Field{"v", vec(kF32, 16)})), "4096 bytes",
                        code::kLimit));
}

TEST(Minifloats, HaveThePublishedRanges) {
  EXPECT_EQ(kHalfFormat.unpack(0x7bff), 65504);
  EXPECT_EQ(kHalfFormat.unpack(1), 0x1p-24);
  EXPECT_EQ(kHalfFormat.pack(65519), 0x7bff);
  EXPECT_EQ(kHalfFormat.pack(65520), 0x7c00);
  EXPECT_EQ(kHalfFormat.pack(-0x1p-25), 0x8000);
  EXPECT_EQ(kBrainFormat.pack(1 + 0x1p-8), 0x3f80);
  EXPECT_EQ(kE4m3Format.unpack(kE4m3Format.pack(kInfinity)), 448);
  EXPECT_EQ(kE4m3Format.unpack(1), 0x1p-9);
  EXPECT_EQ(kE5m2Format.unpack(kE5m2Format.pack(-1e9)), -57344);
}

TEST(SmallTypes, NeighboursKeepTheirBytes) {
  for (const Type type : {kU8, kI16, kF16, Type{Scalar::BF16}, vec(kU8, 3), vec(kI16, 8)}) {
    const size_t lanes = type.lanes;
    const Values before = tabulate(7 * lanes, [](int i) { return i + 1; });
    const Values after =
        tabulate(7 * lanes, [&](int i) { return i / lanes % 2 == 0 ? 2 * (i + 1) : i + 1; });
    expectRun({"y[2 * g.id] *= 2;", {inout("y", type, before, after)}, threads(5)});
  }
}

TEST(Structs, FieldsAreStoredApart) {
  expectRun({"if (g.id === 0) { const p = y[0]; p.kind = 257 + p.spin.y | 0; } "
             "else { const p = y[0]; p.position = -p.position; p.id -= 2n; }",
             {inout("y", particle(), {1, 9, 1, 2, 3, 0.5, 4, 1, 7},
                    {1, 5, -1, -2, -3, 0.5, 4, 0xffffffff, 6})},
             threads(2)});
}

TEST(Structs, WholeStoresNeedNoAtomics) {
  const std::vector arrays{input("x", particle()), output("y", particle())};
  const std::string whole = wgslOf({"y[g.id] = { ...x[g.id], kind: 1 };", arrays});
  EXPECT_TRUE(whole.contains("y: array<vec4u>")) << whole;
  EXPECT_TRUE(wgslOf({"y[g.id].kind = 1;", arrays}).contains("y: array<atomic<u32>>"));
  EXPECT_TRUE(wgslOf({"y[g.id].position = 1;", arrays}).contains("y: array<f32>"));
}

TEST(Vectorising, TakesAnyLength) {
  for (const Type type : {kF32, kU8, kF16})
    for (const int count : {1, 3, 4, 15, 16, 17, 37}) {
      const Values x = tabulate(40, [](int i) { return i % 7; });
      const auto expected = [&](bool all) {
        return tabulate(40,
                        [&](int i) { return i < count && (all || i % 7 > 2) ? i + (i % 7) : 99; });
      };
      const Values before(40, 99);
      expectRun({"y[g.id] = x[g.id] + g.id;",
                 {input("x", type, x), inout("y", type, before, expected(true))},
                 threads(count)});
      expectRun({"if (x[g.id] <= 2) return; y[g.id] = x[g.id] + g.id;",
                 {input("x", type, x), inout("y", type, before, expected(false))},
                 threads(count)});
    }
}

TEST(Vectorising, MovesSixteenBytesAtATime) {
  for (const auto& [type, cell] : {std::pair{kF32, "array<vec4f>"}, {kU8, "array<vec4u>"}}) {
    const std::string code =
        wgslOf({"y[g.id] = x[g.id] + 1;", {input("x", type), output("y", type)}}, true);
    EXPECT_TRUE(code.contains(concat({"x: ", cell})) && code.contains(concat({"y: ", cell})))
        << code;
  }
  EXPECT_FALSE(wgslOf(withUsualArgs("y[g.id] = x[g.id + 1];"), true).contains("vec4"));
}

TEST(Hoisting, MovesInvariantsButNoUncheckedLoad) {
  Case test = withUsualArgs("for (let i = 0; i < k; i++) y[i] = Math.sqrt(a) * x[k];");
  test.fastMath = true;
  const std::string checked = wgslOf(test);
  EXPECT_TRUE(checked.contains("for (var i = 0i; "));
  EXPECT_LT(checked.find("sqrt("), checked.find("for ("));
  EXPECT_LT(checked.find("x["), checked.find("for ("));
  test.unchecked = true;
  EXPECT_GT(wgslOf(test).find("x["), wgslOf(test).find("loop {"));
}

TEST(DivisionByLaunchValues, IsExactAndDoesNotDivide) {
  const Values dividends{0,        1, -1, 6, 7, -7, 1008, 1009, 16777217, INT32_MAX, INT32_MIN + 1,
                         INT32_MIN};
  for (const int64_t k :
       {0, 1, 2, 3, -3, 7, 641, 1009, 1 << 30, (1 << 30) + 1, INT32_MAX, INT32_MIN}) {
    const auto each = [&](const auto& op) {
      return tabulate(dividends.size(), [&](int i) {
        return k == 0 ? 0. : static_cast<double>(op(static_cast<int64_t>(dividends[i]), k));
      });
    };
    const Case test{"q[g.id] = (n[g.id] / k) | 0; r[g.id] = n[g.id] % k;",
                    {input("n", kI32, dividends), output("q", kI32, each(std::divides())),
                     output("r", kI32, each(std::modulus())),
                     scalar("k", kI32, {static_cast<double>(k)})},
                    threads(static_cast<double>(dividends.size()))};
    expectRun(test);
    EXPECT_EQ(wgslOf(test).find_first_of("/%"), std::string::npos);
  }
}

TEST(Views, AreReadAndWrittenInRowMajorOrder) {
  for (const Way& way : everyWay())
    for (const Type type : {kI32, kU8}) {
      SCOPED_TRACE(way.name);
      Gpu gpu(way.info);
      const Array whole = gpu.array(type, tabulate(12, std::identity()), Shape{2, 3, 2});
      const Array view = sliced(transposed(whole, Values{1, 2, 0}).value(), 1, kInfinity).value();
      EXPECT_EQ(gpu.read(view), (Values{2, 8, 3, 9, 4, 10, 5, 11}));
      EXPECT_TRUE(succeeds(gpu.write(view, {20, 21, 22}, 1)));
      const Runnable shift = launchable({"y[g.id + 6] = y[g.id - 1] + 50;", {output("y", type)}});
      gpu.run(shift, {view}, threads(5));
      EXPECT_EQ(gpu.read(whole), (Values{0, 1, 2, 21, 4, 50, 6, 7, 20, 22, 10, 52}));
      EXPECT_TRUE(failsWith(reshaped(view, Shape{8}), "contiguous()", code::kArgument));
      EXPECT_TRUE(
          failsWith(transposed(whole, Values{0, 1, 1}), "each of the 3 axes", code::kArgument));
    }
}

TEST(Atomics, OutlastSpuriousFailures) {
  // The interpreter fails every other weak exchange.
  expectRun(
      {"m[1 + g.id] = g.atomicCompareExchange(m, 0, g.id, g.id + 1); g.atomicAdd(y, 0, 0.5); "
       "g.atomicMax(z, 0, g.id);",
       {output("m", kI32, {5, 0, 1, 2, 3, 4}), output("y", kF32, {2.5}), output("z", kF32, {4})},
       threads(5)});
}

} // namespace
} // namespace gridloom::test
