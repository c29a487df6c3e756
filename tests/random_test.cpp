// Random kernels from random-kernels.mjs, against the answers that JavaScript gave for them.
// To search further, configure with a larger GRIDLOOM_RANDOM_KERNELS.
#include <fstream>
#include <iterator>
#include <sstream>

#include "harness.h"

namespace gridloom::test {
namespace {

Values nextNumbers(std::istream& file) {
  std::string line;
  std::getline(file, line);
  std::istringstream numbers(line);
  return {std::istream_iterator<double>(numbers), {}};
}

TEST(RandomKernels, AgreeWithJavaScript) {
  std::ifstream file(RANDOM_KERNELS);
  int seed = 0;
  for (std::string text; std::getline(file, text); ++seed) {
    SCOPED_TRACE(concat({"seed ", seed}));
    const Arg k = scalar("k", kI32, nextNumbers(file));
    const Arg n = input("n", kI32, nextNumbers(file));
    const Arg x = input("x", kF32, nextNumbers(file));
    const Arg y = output("y", kI32, nextNumbers(file));
    expectRun({text, {k, n, x, y}, threads(static_cast<double>(n.values.size()))});
  }
  EXPECT_GT(seed, 0);
}

} // namespace
} // namespace gridloom::test
