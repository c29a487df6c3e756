// The polyfills of Math, against libm in double precision. The interpreter rounds each native
// operation correctly, so these errors are the polyfills' own and a device adds to them.
// `--gtest_output=json` records the worst error of each function.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

#include "harness.h"

namespace gridloom::test {
namespace {

constexpr size_t kSamples = 1500;

struct MathFunction {
  const char* name;
  const char* call;
  double (*exact)(double, double);
  double tolerance; // In units in the last place.
  double span;      // A third of the samples lie within this of 0.
};

double jsPow(double a, double b) {
  return std::abs(a) == 1 && !std::isfinite(b) ? kNaN : std::pow(a, b);
}

double jsMax(double a, double b) {
  if (std::isunordered(a, b)) return kNaN;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

double jsRound(double a, double /*unused*/) {
  return std::abs(a) < 0x1p23 ? std::copysign(std::floor(a + 0.5), a) : a;
}

#define UNARY(name) #name, "Math." #name "(a)", [](double a, double) { return std::name(a); }
#define BINARY(name)                                                                               \
  #name, "Math." #name "(a, b)", [](double a, double b) { return std::name(a, b); }

const auto kFunctions = std::to_array<MathFunction>({
    {UNARY(abs), 0, 4},
    {UNARY(floor), 0, 4},
    {UNARY(ceil), 0, 4},
    {UNARY(trunc), 0, 4},
    {"round", "Math.round(a)", jsRound, 0, 4},
    {"sign", "Math.sign(a)",
     [](double a, double) { return std::abs(a) > 0 ? std::copysign(1, a) : a; }, 0, 4},
    {"max", "Math.max(a, b)", jsMax, 0, 4},
    {"min", "Math.min(a, b)", [](double a, double b) { return -jsMax(-a, -b); }, 0, 4},
    {"remainder", "a % b", [](double a, double b) { return std::fmod(a, b); }, 0, 100},
    {UNARY(sqrt), 1, 4},
    {"rsqrt", "g.rsqrt(a)", [](double a, double) { return 1 / std::sqrt(a); }, 1, 4},
    {UNARY(cbrt), 2, 30},
    {BINARY(hypot), 2, 4},
    {"pow", "a ** b", jsPow, 200, 30},
    {UNARY(exp), 1, 105},
    {UNARY(expm1), 3, 2},
    {UNARY(log), 4, 3},
    {UNARY(log2), 4, 3},
    {UNARY(log10), 4, 3},
    {UNARY(log1p), 6, 1},
    {UNARY(sin), 3, 100},
    {UNARY(cos), 3, 100},
    {UNARY(tan), 5, 100},
    {UNARY(asin), 5, 1},
    {UNARY(acos), 5, 1},
    {UNARY(atan), 4, 4},
    {BINARY(atan2), 4, 4},
    {UNARY(sinh), 4, 91},
    {UNARY(cosh), 4, 91},
    {UNARY(tanh), 4, 11},
    {UNARY(asinh), 6, 4},
    {UNARY(acosh), 6, 4},
    {UNARY(atanh), 6, 1},
});

Values withNegatives(Values values) {
  for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

// Pairs of special values, the places where polyfills change method, and random floats.
std::pair<Values, Values> samplesFor(const MathFunction& function) {
  Values as;
  Values bs;
  const auto add = [&](double a, double b) {
    as.push_back(static_cast<float>(a));
    bs.push_back(static_cast<float>(b));
  };
  const Values special = withNegatives({0, FLT_MIN, 0.5, 1, 2, 3, 1e10, FLT_MAX, kInfinity, kNaN});
  for (const double a : special)
    for (const double b : special) add(a, b);

  constexpr double kPi = std::numbers::pi;
  for (const double edge : withNegatives(
           {1e-8,     0.28125, 0.5, kPi / 4, 1,        kPi / 2,  2.5, kPi,  10,  3 * kPi / 2,
            20 * kPi, 44,      64,  80,      88.72284, 89.41599, 100, 8192, 1e6, 0x1p23}))
    for (const double step : {1 - 0x1p-23, 1.0, 1 + 0x1p-23}) add(edge * step, 3);

  for (int quarters = 1; quarters <= 48; ++quarters) add(quarters * kPi / 2, 3);

  std::mt19937 random(1);
  const auto anyFloat = [&] {
    const auto value = std::bit_cast<float>(static_cast<uint32_t>(random()));
    return std::isnormal(value) ? value : 1;
  };
  const auto near = [&](double span) { return span * ((random() * 0x1p-31) - 1); };
  for (size_t i = 0; i < kSamples; i += 3) {
    for (const auto [a, b] : {std::array<double, 2>{anyFloat(), anyFloat()},
                              {near(function.span), near(function.span)},
                              {near(2), std::round(near(140))}})
      add(a, b);
  }
  return {as, bs};
}

// Zeros, infinities and NaN have to be exact. Subnormal results are the device's.
double errorInUlps(double actual, double exact) {
  const double rounded = static_cast<float>(exact);
  if (exact != 0 && std::abs(exact) < FLT_MIN) return std::abs(actual) <= FLT_MIN ? 0 : kInfinity;
  if (std::isnan(exact)) return std::isnan(actual) ? 0 : kInfinity;
  if (std::isnan(actual) || std::signbit(actual) != std::signbit(exact)) return kInfinity;
  if (exact == 0 || std::isinf(rounded)) return actual == rounded ? 0 : kInfinity;
  return std::abs(actual - exact) / std::ldexp(1, std::ilogb(exact) - 23);
}

class MathSweep : public testing::TestWithParam<MathFunction> {};

TEST_P(MathSweep, IsWithinTolerance) {
  const MathFunction& function = GetParam();
  const auto [as, bs] = samplesFor(function);
  const Case test{concat({"const a = as[g.id], b = bs[g.id]; y[g.id] = ", function.call, ";"}),
                  {input("as", kF32, as), input("bs", kF32, bs), output("y", kF32, as)},
                  {}};
  ASSERT_TRUE(succeeds(compileCase(test)));
  for (const Way& way : {everyWay().front(), everyWay().back()}) {
    const Result<std::vector<Values>> arrays = run(test, way);
    ASSERT_TRUE(succeeds(arrays));
    const Values& ys = arrays->back();
    const Values errors = tabulate(
        ys.size(), [&](int i) { return errorInUlps(ys[i], function.exact(as[i], bs[i])); });
    const size_t worst = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(errors[worst], function.tolerance)
        << way.name << " gives " << ys[worst] << " for " << as[worst] << ", " << bs[worst];
    RecordProperty("worstUlps", concat({errors[worst], " at ", as[worst], ", ", bs[worst]}));
  }
}

INSTANTIATE_TEST_SUITE_P(Math, MathSweep, testing::ValuesIn(kFunctions),
                         [](const auto& info) { return info.param.name; });

TEST(Math, ResultsThatUsersExpectExactly) {
  expectRows({
      {"Math.tanh(a)", {44.0}, 1.0},
      {"Math.tanh(a)", {-100.0}, -1.0},
      {"Math.log1p(a)", {1e-8}, 1e-8},
      {"Math.hypot(a, b)", {3e20, 4e20}, 5e20},
      {"Math.hypot(a, b, c)", {3, 4, 12}, 13.0},
      {"Math.exp(a)", {200.0}, kInfinity},
      {"Math.exp(a)", {0}, 1.0},
      {"Math.log2(a)", {1 << 29}, 29.0},
      {"Math.cbrt(a)", {-27}, -3.0},
      {"Math.cos(a)", {0}, 1.0},
      {"Math.atan2(a, b)", {0.0, -1.0}, std::numbers::pi},
      {"g.fma(a, b, c)", {2, 3, 0.5}, 6.5},
  });
  for (int n = 0; n <= 10; ++n) expectRows({{"Math.log10(a)", {std::pow(10, n)}, 1.0 * n}});
}

} // namespace
} // namespace gridloom::test
