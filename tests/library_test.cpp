// sum and matmul on seeded random data, against double precision, at WebGPU's default limits.
#include <algorithm>
#include <random>

#include "harness.h"
#include "library/matmul/matmul.h"
#include "library/reduce/reduce.h"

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
      expectResult(gpu, sum(gpu.library, gpu.array(kF32, values)), {}, {total(values)});
    }
  }
}

TEST(Sum, IsAccurate) {
  Gpu gpu;
  const Values values(200003, static_cast<float>(0.1));
  const Result<Array> result = sum(gpu.library, gpu.array(kF32, values));
  ASSERT_TRUE(succeeds(result));
  EXPECT_NEAR(gpu.read(*result).at(0), total(values), 1e-6 * total(values));
}

TEST(Sum, OfIntegersAndSpecialValues) {
  Gpu gpu;
  const auto check = [&](Type type, const Values& values, double expected) {
    expectResult(gpu, sum(gpu.library, gpu.array(type, values)), {}, {expected});
  };
  check(kI32, {16777217, -1, 2, 0, 1}, 16777219);
  check(kU32, {4294967295, 3}, 2);
  check(kF32, {1, kInfinity, 2}, kInfinity);
}

TEST(Sum, IntoOut) {
  Gpu gpu;
  const Array x = gpu.array(kF32, {1, 2, 3, 4}, Shape{2, 2});
  const Array out = gpu.array(kF32, {99});
  ASSERT_TRUE(succeeds(sum(gpu.library, x, &out)));
  expectResult(gpu, sum(gpu.library, out, &out), {1}, {10});
  EXPECT_TRUE(failsWith(sum(gpu.library, x, &x), "Pass a matching array", code::kArgument));
  EXPECT_TRUE(failsWith(sum(gpu.library, gpu.zeros(1, vec(kF32, 2))), "numbers", code::kArgument));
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
  expectResult(gpu, matmul(gpu.library, gpu.array(kF32, a, left), gpu.array(kF32, b, right), &out),
               shape, expected);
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
  expectResult(gpu, matmul(gpu.library, a, b), {2, 2}, {3, kInfinity, kInfinity, kInfinity});
}

TEST(Matmul, IntoOneOfItsOperands) {
  Gpu gpu;
  const Array x = gpu.array(kF32, {1, 2, 3, 4}, Shape{2, 2});
  expectResult(gpu, matmul(gpu.library, x, x, &x), {2, 2}, {7, 10, 15, 22});
}

TEST(Matmul, NamesShapesThatDoNotFit) {
  Gpu gpu;
  for (const auto& [left, right] : std::initializer_list<std::pair<Shape, Shape>>{
           {{2, 3}, {2, 3}}, {{3}, {4}}, {{}, {1}}, {{2, 1, 1}, {3, 1, 1}}}) {
    const Result<Array> product =
        matmul(gpu.library, *gpu.runtime.zeros(kF32, left), *gpu.runtime.zeros(kF32, right));
    EXPECT_TRUE(failsWith(product, left.text(), code::kArgument));
  }
}

} // namespace
} // namespace gridloom::test
