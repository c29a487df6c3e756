// Random sequences of operations, against plain arrays. Without faults every read must match. With
// them a read may reject, but what it gives must match, and it may not miss a fault that it rests
// on.
#include <random>

#include "library/indirect/indirect.h"
#include "on_device.h"

namespace gridloom::test {
namespace {

// An array or a slice of one, beside what it should hold.
struct Shadowed {
  Array array;
  std::shared_ptr<Values> storage;
  uint32_t offset = 0;

  std::span<double> values() const { return std::span(*storage).subspan(offset, array.length); }
};

class Model {
public:
  Model(uint32_t seed, bool hasFaults) : random_(seed), hasFaults_(hasFaults) {}

  int goodReads = 0;
  int rejectedReads = 0;

  void step() {
    switch (arrays_.size() < 2 ? 0 : below(12)) {
    case 0: make(); break;
    case 1: slice(); break;
    case 2:
    case 3: arrays_.erase(arrays_.begin() + below(arrays_.size())); break;
    case 4: write(any()); break;
    case 5:
    case 6: launch(); break;
    case 7: record(); break;
    case 8: replay(); break;
    case 9: disturb(); break;
    default: check(any());
    }
  }

private:
  uint32_t below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }
  const Shadowed& any() { return arrays_[below(arrays_.size())]; }

  // A large one now and then makes the pool hold the queue.
  void make() {
    const uint32_t length = below(40) == 0 ? (1 << 20) + below(9) : below(4) * below(200);
    arrays_.push_back({gpu_.zeros(length, kByte), std::make_shared<Values>(length)});
    if (length >= 1 << 20) arrays_.pop_back();
    else if (below(2) == 0) write(arrays_.back());
  }

  void slice() {
    const Shadowed whole = any();
    const uint32_t begin = below(whole.array.length + 1);
    const uint32_t end = begin + below(whole.array.length - begin + 1);
    arrays_.push_back({*sliced(whole.array, begin, end), whole.storage, whole.offset + begin});
  }

  void write(const Shadowed& shadowed) {
    const bool isWhole = below(2) == 0;
    const uint32_t offset = isWhole ? 0 : below(shadowed.array.length + 1);
    const uint32_t count =
        isWhole ? shadowed.array.length : below(shadowed.array.length - offset + 1);
    const Values values = tabulate(count, [&](int) { return below(256); });
    ASSERT_TRUE(succeeds(gpu_.write(shadowed.array, values, offset)));
    std::ranges::copy(values, shadowed.values().begin() + offset);
  }

  struct Launch {
    size_t kernel;
    int a;
    Shadowed x;
    Shadowed y;

    void apply(int scale) const {
      const Values before(x.values().begin(), x.values().end());
      const auto at = [&](size_t i) { return i < before.size() ? before[i] : 0; };
      for (size_t i = 0; double& value : y.values()) {
        const double term = scale * at(kernel == 2 ? before.size() - 1 - i : i);
        value = static_cast<int>(term + (kernel == 0 ? 0 : value)) % 256;
        ++i;
      }
    }
  };

  Launch issueLaunch(bool isIndirect) {
    const Launch launch{below(kernels_.size()), static_cast<int>(below(5)), any(), any()};
    const std::vector<Argument> args{1. * launch.a, launch.x.array, launch.y.array};
    if (isIndirect) {
      EXPECT_TRUE(succeeds(launchIndirect(gpu_.library, gpu_.runtime, kernels_[launch.kernel], args,
                                          LaunchSize::Unit::Threads,
                                          gpu_.array(kU32, {1. * launch.y.array.length}))));
    } else {
      gpu_.run(kernels_[launch.kernel], args);
    }
    return launch;
  }

  // After a fault, stale counts could keep the interpreter busy for hours.
  void launch() {
    const Launch launch = issueLaunch(!hasFaults_ && below(4) == 0);
    launch.apply(launch.a);
  }

  void record() {
    recording_ = gpu_.record([&] { recorded_ = issueLaunch(false); });
  }

  void replay() {
    if (!recorded_ || recorded_->y.array.length == 0) return;
    const int a = static_cast<int>(below(5));
    ASSERT_TRUE(Gpu::replay(*recording_, "a", a));
    recorded_->apply(a);
  }

  void disturb() {
    switch (below(hasFaults_ ? 8 : 5)) {
    case 0: gpu_.settle(); break;
    case 1: gpu_.runtime.endTask(); break;
    case 2: gpu_.runtime.allocator.pool.trimIdle(); break;
    case 3: gpu_.device.report(gpu_.runtime); break;
    case 4: std::ignore = gpu_.runtime.expose(any().array); break;
    case 5: gpu_.device.nextBatchFails = "injected"; break;
    case 6: gpu_.device.nextBufferFails = "injected"; break;
    default: gpu_.device.nextPipelineFails = below(4) == 0 ? "injected" : "";
    }
  }

  void check(const Shadowed& shadowed) {
    const Result<Values> values = gpu_.tryRead(shadowed.array);
    ++(values ? goodReads : rejectedReads);
    if (values) ASSERT_TRUE(std::ranges::equal(*values, shadowed.values()));
    else ASSERT_TRUE(hasFaults_) << values.error().message;
  }

  static constexpr Type kByte{Scalar::U8};

  static Runnable kernelOf(const char* text) {
    return launchable({text, {scalar("a", kI32), input("x", kByte), output("y", kByte)}});
  }

  std::mt19937 random_;
  bool hasFaults_;
  Gpu gpu_;
  std::array<Runnable, 3> kernels_{kernelOf("y[g.id] = a * x[g.id];"),
                                   kernelOf("y[g.id] += a * x[g.id];"),
                                   kernelOf("y[g.id] += a * x[x.length - 1 - g.id];")};
  std::vector<Shadowed> arrays_;
  std::optional<Launch> recorded_;
  std::shared_ptr<Recording> recording_;
};

void explore(bool hasFaults) {
  int good = 0;
  int rejected = 0;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    Model model(seed, hasFaults);
    for (int step = 0; step < 400; ++step)
      ASSERT_NO_FATAL_FAILURE(model.step()) << "seed " << seed << ", step " << step;
    good += model.goodReads;
    rejected += model.rejectedReads;
  }
  EXPECT_GT(good, 2 * rejected);
  EXPECT_EQ(rejected > 0, hasFaults);
}

TEST(Model, EveryReadMatches) { explore(false); }
TEST(Model, UnderFaultsAReadMatchesOrRejects) { explore(true); }

} // namespace
} // namespace gridloom::test
