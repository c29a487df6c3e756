// The planners, under the sanitisers and on a strict device with WebGPU's default limits. The table
// in e2e/library has many more shapes and types.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "harness.h"
#include "library/random/random.js.h"

namespace gridloom::test {
namespace {

// Small multiples of 1/4. Their sums and products are exact in any order, so that one term too few
// or too many always shows.
Values randomValues(std::mt19937& random, double count) {
  return tabulate(static_cast<size_t>(count),
                  [&](int) { return (static_cast<double>(random() % 17) - 8) / 4; });
}

double total(const Values& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

Result<Array> sum(Gpu& gpu, const Array& x, const Array* out = nullptr) {
  return gpu.call("sum", {{"x", {{x}}}}, out);
}

Result<Array> matmul(Gpu& gpu, const Array& a, const Array& b, const Array* out = nullptr) {
  return gpu.call("matmul", {{"a", {{a}}}, {"b", {{b}}}}, out);
}

void expectNear(Gpu& gpu, const Result<Array>& result, const Values& expected) {
  ASSERT_TRUE(succeeds(result));
  const Values actual = gpu.read(*result);
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_NEAR(actual[i], expected[i], 1e-4) << "at " << i;
}

void expectResult(Gpu& gpu, const Result<Array>& result, const Shape& shape, const Values& values) {
  ASSERT_TRUE(succeeds(result));
  EXPECT_EQ(result->shape.text(), shape.text());
  EXPECT_EQ(gpu.read(*result), values);
}

TEST(Sum, OfAnyLength) {
  std::mt19937 random(1);
  for (const Way& way : everyWay()) {
    Gpu gpu(way.info);
    gpu.device.subgroupSize = way.subgroupSize;
    for (const int length : {0, 1, 2, 3, 4, 5, 257, 4099, 16384, 16391, 30011}) {
      SCOPED_TRACE(concat({way.name, ", length ", length}));
      const Values values = randomValues(random, length);
      expectResult(gpu, sum(gpu, gpu.array(kF32, values)), {}, {total(values)});
    }
  }
}

TEST(Sum, IsAccurate) {
  Gpu gpu;
  const Values values(200003, static_cast<float>(0.1));
  const Result<Array> result = sum(gpu, gpu.array(kF32, values));
  ASSERT_TRUE(succeeds(result));
  EXPECT_NEAR(gpu.read(*result).at(0), total(values), 1e-6 * total(values));
}

TEST(Sum, OfIntegersAndSpecialValues) {
  Gpu gpu;
  const auto check = [&](Type type, const Values& values, double expected) {
    expectResult(gpu, sum(gpu, gpu.array(type, values)), {}, {expected});
  };
  check(kI32, {16777217, -1, 2, 0, 1}, 16777219);
  check(kI32, {2147483647, 2147483647, -2147483647}, 2147483647);
  const Result<Array> tooLarge = sum(gpu, gpu.array(kU32, {4294967295, 3}));
  const Result<Array> beside = sum(gpu, gpu.array(kU32, {4294967292, 3}));
  EXPECT_TRUE(failsWith(gpu.tryRead(*tooLarge), "{ type: i64 }", code::kOverflow));
  expectResult(gpu, beside, {}, {4294967295});
  check(kF32, {1, kInfinity, 2}, kInfinity);
}

TEST(Sum, IntoOut) {
  Gpu gpu;
  const Array x = gpu.array(kF32, {1, 2, 3, 4}, Shape{2, 2});
  const Array out = gpu.array(kF32, {99});
  ASSERT_TRUE(succeeds(sum(gpu, x, &out)));
  expectResult(gpu, sum(gpu, out, &out), {1}, {10});
  EXPECT_TRUE(failsWith(sum(gpu, x, &x), "Pass a matching array", code::kArgument));
  EXPECT_TRUE(failsWith(sum(gpu, gpu.zeros(1, vec(kF32, 8))), "numbers", code::kArgument));
}

// Where the matrix for one index of the result's batch is, among an operand's own.
size_t broadcast(size_t index, std::span<const uint32_t> batch, const Shape& operand) {
  size_t found = 0;
  size_t stride = 1;
  for (size_t back = 1; back + 2 <= operand.rank(); ++back) {
    const uint32_t size = operand[operand.rank() - 2 - back];
    found += index % batch[batch.size() - back] % size * stride;
    index /= batch[batch.size() - back];
    stride *= size;
  }
  return found;
}

void expectProduct(Gpu& gpu, const Shape& left, const Shape& right, const Shape& shape) {
  SCOPED_TRACE(concat({left.text(), " times ", right.text()}));
  std::mt19937 random(static_cast<uint32_t>(left.count() + right.count()));
  const Values a = randomValues(random, left.count());
  const Values b = randomValues(random, right.count());
  const size_t rows = left.rank() > 1 ? left[left.rank() - 2] : 1;
  const size_t depth = left[left.rank() - 1];
  const size_t columns = right.rank() > 1 ? right[right.rank() - 1] : 1;
  const auto batch = shape.sizes().first(std::max({left.rank(), right.rank(), 2U}) - 2);

  const Values expected = tabulate(static_cast<size_t>(shape.count()), [&](size_t i) {
    const size_t row = (broadcast(i / columns / rows, batch, left) * rows) + (i / columns % rows);
    const size_t first = broadcast(i / columns / rows, batch, right) * depth;
    double sum = 0;
    for (size_t k = 0; k < depth; ++k)
      sum += a[(row * depth) + k] * b[((first + k) * columns) + (i % columns)];
    return sum;
  });
  const Array out = gpu.array(kF32, Values(expected.size(), 99), shape);
  expectResult(gpu, matmul(gpu, gpu.array(kF32, a, left), gpu.array(kF32, b, right), &out), shape,
               expected);
  EXPECT_TRUE(gpu.hasIntactPadding(out));
}

void expectProduct(Gpu& gpu, uint32_t rows, uint32_t depth, uint32_t columns) {
  expectProduct(gpu, {rows, depth}, {depth, columns}, {rows, columns});
}

TEST(Matmul, OfRandomShapes) {
  Gpu gpu;
  std::mt19937 random(1);
  const auto size = [&] {
    static constexpr auto kSizes = std::to_array<uint32_t>({1, 2, 3, 4, 7, 8, 13, 16, 31, 36});
    return kSizes[random() % kSizes.size()];
  };
  for (int i = 0; i < 20; ++i) {
    const auto [rows, depth, columns] = Extent{size(), size(), size()};
    expectProduct(gpu, rows, depth, columns);
  }
}

TEST(Matmul, OfEmptyThinAndWideShapes) {
  Gpu gpu;
  for (const auto [rows, depth, columns] : std::initializer_list<Extent>{{0, 3, 2},
                                                                         {2, 0, 3},
                                                                         {2, 3, 0},
                                                                         {1, 1, 1},
                                                                         {1, 2053, 1},
                                                                         {3, 1024, 4},
                                                                         {257, 5, 1},
                                                                         {1, 5, 257},
                                                                         {131, 3, 137},
                                                                         {128, 16, 128}})
    expectProduct(gpu, rows, depth, columns);
}

TEST(Matmul, EveryWay) {
  for (const Way& way : everyWay()) {
    SCOPED_TRACE(way.name);
    Gpu gpu(way.info);
    gpu.device.subgroupSize = way.subgroupSize;
    expectProduct(gpu, 5, 19, 7);
    expectProduct(gpu, 3, 67, 1);
  }
}

TEST(Matmul, OfVectorsAndBatches) {
  Gpu gpu;
  expectProduct(gpu, Shape{5}, Shape{5}, {});
  expectProduct(gpu, {5}, {5, 3}, {3});
  expectProduct(gpu, {3, 5}, {5}, {3});
  expectProduct(gpu, {5}, {2, 5, 3}, {2, 3});
  expectProduct(gpu, {2, 3, 5}, {5}, {2, 3});
  expectProduct(gpu, {3, 2, 5}, {3, 5, 4}, {3, 2, 4});
  expectProduct(gpu, {3, 2, 5}, {5, 4}, {3, 2, 4});
  expectProduct(gpu, {2, 5}, {3, 5, 4}, {3, 2, 4});
  expectProduct(gpu, {2, 1, 2, 3}, {3, 3, 2}, {2, 3, 2, 2});
  expectProduct(gpu, {0, 2, 3}, {1, 3, 2}, {0, 2, 2});
}

TEST(Matmul, AnInfinityStaysInItsRowAndColumn) {
  Gpu gpu;
  const Array a = gpu.array(kF32, {1, 1, 1, kInfinity, 1, 1}, Shape{2, 3});
  const Array b = gpu.array(kF32, {1, kInfinity, 1, 1, 1, 1}, Shape{3, 2});
  expectResult(gpu, matmul(gpu, a, b), {2, 2}, {3, kInfinity, kInfinity, kInfinity});
}

TEST(Matmul, IntoOneOfItsOperands) {
  Gpu gpu;
  const Array x = gpu.array(kF32, {1, 2, 3, 4}, Shape{2, 2});
  expectResult(gpu, matmul(gpu, x, x, &x), {2, 2}, {7, 10, 15, 22});
}

TEST(Matmul, NamesShapesThatDoNotFit) {
  Gpu gpu;
  for (const auto& [left, right] : std::initializer_list<std::pair<Shape, Shape>>{
           {{2, 3}, {2, 3}}, {{3}, {4}}, {{}, {1}}, {{2, 1, 1}, {3, 1, 1}}}) {
    const Result<Array> product =
        matmul(gpu, *gpu.runtime.zeros(kF32, left), *gpu.runtime.zeros(kF32, right));
    EXPECT_TRUE(failsWith(product, left.text(), code::kArgument));
  }
}

class Planners : public testing::Test {
protected:
  Array randomArray(const Shape& shape, Values& values) {
    return gpu.array(kF32, values = randomValues(random, shape.count()), shape);
  }

  Gpu gpu;
  std::mt19937 random{1};
  Values x;
  Values w;
};

TEST_F(Planners, Cumsum) {
  const Array array = randomArray({17001}, x);
  std::partial_sum(x.begin(), x.end(), x.begin());
  expectNear(gpu, gpu.call("cumsum", {{"x", {{array}}}}), x);
}

TEST_F(Planners, SortsOfOneTileAndSeveral) {
  for (const uint32_t length : {77, 2051}) {
    const Array array = randomArray({length}, x);
    Values order = tabulate(length, [](int i) { return i; });
    std::ranges::stable_sort(order, {}, [&](double i) { return x[static_cast<size_t>(i)]; });
    expectNear(gpu, gpu.call("argsort", {{"x", {{array}}}}), order);
  }
}

TEST_F(Planners, Histogram) {
  const Array array = randomArray({1001}, x);
  Values counts(4);
  for (const double value : x) ++counts[std::min<size_t>(static_cast<size_t>(value + 2), 3)];
  expectNear(gpu, gpu.call("histogram", {{"x", {{array}}}, {"bins", {{{}, 4}}}}), counts);
}

// With values that are the identity, attention gives the softmax of its scores.
TEST_F(Planners, SoftmaxAndAttention) {
  const Array scores = randomArray({1, 1, 1, 5}, x);
  Values weights = tabulate(5, [&](int i) { return std::exp(x[i]); });
  for (const double all = total(weights); double& weight : weights) weight /= all;
  const Array identity =
      gpu.array(kF32, tabulate(25, [](int i) { return i % 6 == 0; }), Shape{1, 1, 5, 5});
  expectNear(gpu, gpu.call("softmax", {{"x", {{scores}}}}), weights);
  expectNear(
      gpu,
      gpu.call("attention",
               {{"q", {{scores}}}, {"k", {{identity}}}, {"v", {{identity}}}, {"scale", {{{}, 1}}}}),
      weights);
}

TEST_F(Planners, Convolution) {
  const Array image = randomArray({1, 1, 1, 9}, x);
  const Array filter = randomArray({1, 1, 1, 3}, w);
  const auto at = [&](int i) { return i < 0 || i >= 9 ? 0 : x[i]; };
  expectNear(gpu,
             gpu.call("conv2d", {{"x", {{image}}},
                                 {"w", {{filter}}},
                                 {"stride", {{{}, 1}, {{}, 2}}},
                                 {"padding", {{{}, 0}, {{}, 1}}}}),
             tabulate(5, [&](int i) {
               return (w[0] * at((2 * i) - 1)) + (w[1] * at(2 * i)) + (w[2] * at((2 * i) + 1));
             }));
}

TEST_F(Planners, FourierTransforms) {
  for (const uint32_t length : {4, 13}) {
    const Array array = randomArray({length}, x);
    expectNear(gpu, gpu.call("fft", {{"re", {{array}}}}), tabulate(length, [&](int k) {
                 return total(tabulate(length, [&](int j) {
                   return x[j] * std::cos(2 * std::numbers::pi * j * k / length);
                 }));
               }));
  }
}

// The known answers that come with Random123, the authors' own library.
TEST(Philox, GivesThePublishedWords) {
  const std::string_view module = embedded::kRandom;
  const size_t begin = module.find("function philox");
  const std::string_view philox = module.substr(begin, module.find("export", begin) - begin);
  const auto check = [&](const Values& counter, const Values& key, const Values& words) {
    expectRun({concat({philox, "y[0] = philox(counter, key, g);"}),
               {scalar("counter", vec(kU32, 4), counter), scalar("key", kWordPair, key),
                output("y", vec(kU32, 4), words)}});
  };
  check(Values(4), Values(2), {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  check(Values(4, 0xffffffff), Values(2, 0xffffffff),
        {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  check({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0},
        {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

} // namespace
} // namespace gridloom::test
