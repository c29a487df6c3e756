// The runtime, on a device that counts what it is asked for and fails on request.
#include <cmath>

#include "library/indirect/indirect.h"
#include "on_device.h"

namespace gridloom::test {
namespace {

using Pooling = OnDevice;
using Caching = OnDevice;
using Batching = OnDevice;
using Launching = OnDevice;

TEST_F(Pooling, ReusesBuffersAndZeroesThem) {
  EXPECT_EQ(counts.clears, 0);
  const Handle freed = gpu.array(kF32, Values(1000, 7)).buffer->handle;
  const Array reused = gpu.zeros(990);
  EXPECT_EQ(reused.buffer->handle, freed);
  EXPECT_EQ(gpu.read(reused), Values(990));
}

TEST_F(Pooling, CountsLiveAndPooledBytes) {
  const Pool& pool = gpu.runtime.allocator.pool;
  const uint64_t before = pool.liveBytes();
  std::optional<Array> array = gpu.zeros(100000);
  const uint64_t taken = pool.liveBytes() - before;
  EXPECT_GE(taken, array->bytes());
  EXPECT_LE(taken, array->bytes() * 5 / 4);
  array.reset();
  EXPECT_EQ(pool.liveBytes(), before);
  EXPECT_EQ(pool.pooledBytes(), taken);
}

TEST_F(Pooling, StaysFlatOverManyRounds) {
  const auto round = [&](double a) {
    const Array out = gpu.zeros(3);
    gpu.run(saxpy, {a, x, out});
    return gpu.read(out).at(0);
  };
  round(0);
  const StrictDevice::Counts before = counts;
  for (int i = 0; i < 10000; ++i) ASSERT_EQ(round(i), i);
  EXPECT_EQ(counts.liveBuffers, before.liveBuffers);
  EXPECT_EQ(counts.bindGroups, before.bindGroups);
}

TEST_F(Pooling, GivesIdleMemoryBack) {
  const int before = counts.liveBuffers;
  gpu.zeros(1000);
  gpu.zeros(5000);
  EXPECT_EQ(counts.trimRequests, 1);
  gpu.runtime.allocator.pool.trimIdle();
  gpu.zeros(1000);
  gpu.runtime.allocator.pool.trimIdle();
  EXPECT_EQ(counts.liveBuffers, before + 1);
  gpu.runtime.allocator.pool.trimIdle();
  EXPECT_EQ(counts.liveBuffers, before);
  EXPECT_EQ(gpu.runtime.allocator.pool.pooledBytes(), 0U);
  EXPECT_EQ(counts.trimRequests, 3);
}

TEST_F(Pooling, AnOutputThatIsOverwrittenIsNotCleared) {
  const Runnable fill = launchable({"y[g.id] = 1;", {output("y", kF32)}});
  for (const int count : {3, 2}) {
    gpu.array(kF32, {7, 7, 7});
    const Array out = gpu.zeros(3);
    gpu.run(fill, {out}, threads(count));
    EXPECT_EQ(gpu.read(out), (Values{1, 1, count - 2.}));
    EXPECT_EQ(counts.clears, 3 - count);
  }
}

TEST_F(Pooling, AFreedArrayStillFeedsLaunchesThatWait) {
  warmUp();
  gpu.run(saxpy, {1.0, gpu.array(kF32, {4, 5, 6}), y});
  const Array next = gpu.array(kF32, {7, 8, 9});
  EXPECT_EQ(gpu.read(y), (Values{4, 5, 6}));
  EXPECT_EQ(gpu.read(next), (Values{7, 8, 9}));
}

TEST_F(Pooling, ReadsInFlightHaveTheirOwnBuffers) {
  const Array seven = gpu.array(kI32, {7});
  gpu.device.visitors.emplace_back([](auto) {});
  const std::shared_ptr<Buffer> first = *gpu.runtime.read(seven);
  EXPECT_EQ(gpu.read(x), (Values{1, 2, 3}));
  EXPECT_EQ(gpu.device.contentsOf(first->handle)[0], 7U);
}

TEST_F(Caching, NewValuesAndLengthsCompileNothing) {
  warmUp();
  gpu.run(saxpy, {2.0, x, y});
  EXPECT_EQ(counts.bindGroups, 0);
  gpu.run(saxpy, {3.0, gpu.zeros(50), gpu.zeros(50)});
  EXPECT_EQ(counts.bindGroups, 1);
  EXPECT_EQ(counts.pipelines + counts.layouts, 0);
}

TEST_F(Caching, EqualKernelsShareAPipelineAndSimilarOnesALayout) {
  warmUp();
  const Runnable same = launchable(kSaxpy);
  gpu.run(same, {1.0, x, y});
  EXPECT_EQ(counts.pipelines, 0);
  const Runnable similar = launchable({"y[g.id] *= a + x[g.id];", kSaxpy.args});
  gpu.run(similar, {1.0, x, y});
  EXPECT_EQ(counts.pipelines, 1);
  EXPECT_EQ(counts.layouts + counts.bindGroups, 0);
  EXPECT_EQ(gpu.read(y), (Values{2, 6, 12}));
}

TEST_F(Caching, EvictionSparesWhatIsInUse) {
  warmUp();
  for (int i = 0; i < 600; ++i) {
    const Runnable passing = launchable({concat({"y[0] = ", i, ";"}), {output("y", kF32)}});
    gpu.run(passing, {y}, threads(1));
  }
  std::vector<Array> arrays(70);
  for (Array& array : arrays) array = gpu.zeros(3);
  for (const Array& from : arrays)
    for (const Array& to : arrays) gpu.run(saxpy, {1.0, from, to});
  gpu.run(saxpy, {1.0, x, y});
  EXPECT_EQ(gpu.read(y), (Values{600, 2, 3}));
  EXPECT_EQ(counts.pipelines, 601); // One is for saxpy in place.
}

TEST_F(Batching, LaunchesShareASubmitAndNeedNoBuffers) {
  warmUp();
  for (int i = 1; i <= 100; ++i) gpu.run(saxpy, {1.0 * i, x, y});
  EXPECT_EQ(counts.submits, 0);
  EXPECT_EQ(counts.taskEndRequests, 1);
  EXPECT_EQ(gpu.read(y), (Values{5050, 10100, 15150}));
  EXPECT_EQ(counts.submits, 1);
  EXPECT_EQ(counts.buffers, 0);
  gpu.settle();
  EXPECT_EQ(counts.submits, 1);
}

TEST_F(Batching, LongRunsAreSplit) {
  warmUp();
  for (int i = 0; i < 1000; ++i) gpu.run(saxpy, {std::floor(i / 2.0), x, y});
  EXPECT_GT(counts.submits, 0);
  EXPECT_LT(counts.submits, 10);
  EXPECT_EQ(gpu.read(y).at(0), 499 * 500);
}

TEST_F(Batching, ManyLaunchWordsFillABatchSooner) {
  Case wide{"y[0] += 0", {output("y", kF32)}};
  for (int i = 0; i < 100; ++i) {
    wide.args.push_back(scalar(concat({"v", i}), kF32));
    append(wide.text, {" + v", i});
  }
  const Runnable kernel = launchable(wide);
  for (int i = 0; i < 300; ++i) {
    std::vector<Argument> args(wide.args.size(), 1.0 * i);
    args[0] = y;
    gpu.run(kernel, args, threads(1));
  }
  EXPECT_EQ(gpu.read(y).at(0), 100 * 299 * 150);
}

TEST_F(Batching, WritesKeepTheirPlaceInLine) {
  warmUp();
  gpu.run(saxpy, {1.0, x, y});
  ASSERT_TRUE(gpu.write(gpu.zeros(1), {5}));
  EXPECT_EQ(counts.submits, 0);
  ASSERT_TRUE(gpu.write(x, {10, 20}, 1));
  gpu.run(saxpy, {1.0, x, y});
  ASSERT_TRUE(gpu.write(y, {-1}));
  EXPECT_EQ(gpu.read(y), (Values{-1, 12, 23}));
}

TEST_F(Launching, AnInputKeepsItsValuesFromBefore) {
  const Runnable add = launchable({"y[g.id] = p[g.id] + q[y.length - 1 - g.id];",
                                   {input("p", kF32), input("q", kF32), output("y", kF32)}});
  const Array z = gpu.array(kF32, {1, 2, 4});
  gpu.run(add, {z, z, y});
  gpu.run(add, {z, z, z});
  EXPECT_EQ(gpu.read(y), (Values{5, 4, 5}));
  EXPECT_EQ(gpu.read(z), (Values{5, 4, 5}));
  gpu.run(saxpy, {1.0, x, x});
  EXPECT_EQ(gpu.read(x), (Values{2, 4, 6}));
}

TEST_F(Launching, OverlappingViews) {
  const Array z = gpu.array(kF32, {1, 2, 3, 4, 5});
  gpu.run(saxpy, {10.0, *sliced(z, 0, 4), *sliced(z, 1, 5)});
  EXPECT_EQ(gpu.read(z), (Values{1, 12, 23, 34, 45}));
  const Runnable two =
      launchable({"p[g.id] = -1; q[g.id] += p[g.id];", {output("p", kF32), output("q", kF32)}});
  gpu.run(two, {*sliced(z, 0, 2), *sliced(z, 3, 5)});
  EXPECT_EQ(gpu.read(z), (Values{-1, -1, 23, 33, 44}));
  gpu.run(two, {z, z});
  EXPECT_EQ(gpu.read(z), Values(5, -2));
}

TEST(ManyArrays, ShareBindings) {
  Case many{"let total = 0;", {}, threads(3)};
  for (int i = 1; i <= 12; ++i) {
    many.args.push_back(
        input(concat({"x", i}), i % 3 == 0 ? kF32 : Type{Scalar::U8}, Values(i + 2, i)));
    append(many.text, {"total += x", i, "[g.id];"});
  }
  for (int i = 0; i < 9; ++i) {
    many.args.push_back(
        inout(concat({"y", i}), kF32, {1, 2, 3, 4}, {79. + i, 80. + i, 81. + i, 4}));
    append(many.text, {"y", i, "[g.id] += total + ", i, ";"});
  }
  expectRun(many);
}

TEST_F(Launching, IndirectCounts) {
  const Runnable mark = launchable({"y[g.id] = g.groups;", {output("y", kI32)}});
  const auto marked = [&](LaunchSize::Unit unit, const Values& sizes) {
    const Array out = gpu.zeros(10, kI32);
    const std::vector<Argument> args{out};
    EXPECT_TRUE(succeeds(
        launchIndirect(gpu.library, gpu.runtime, mark, args, unit, gpu.array(kI32, sizes))));
    return gpu.tryRead(out);
  };
  using enum LaunchSize::Unit;
  EXPECT_EQ(*marked(Threads, {5}), (Values{2, 2, 2, 2, 2, 0, 0, 0, 0, 0}));
  EXPECT_EQ(*marked(Groups, {2}), (Values{2, 2, 2, 2, 2, 2, 2, 2, 0, 0}));
  EXPECT_EQ(*marked(Threads, {0}), Values(10));
  EXPECT_TRUE(failsWith(marked(Groups, {0x1p30}), "Check its counts", code::kLimit));
  EXPECT_EQ(*marked(Threads, {1}), (Values{1, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
}

TEST_F(Launching, ArgumentErrorsLeaveTheDeviceAlone) {
  const auto refuses = [&](const Case& test, const std::vector<Argument>& args, const char* says,
                           std::string_view kind = code::kArgument) {
    const Runnable kernel = launchable(test);
    EXPECT_TRUE(failsWith(gpu.tryRun(kernel, args, test.size), says, kind)) << says;
  };
  const Arg out = output("y", kF32);
  const Case two{"y[g.id] = 1; z[g.id] = 2;", {out, output("z", kF32)}, {}};
  refuses(kSaxpy, {1.0, gpu.zeros(3, kI32), y}, "'x' takes an array of f32");
  refuses(two, {y, gpu.zeros(4)}, "differ in length");
  refuses({"y[0] = 1;", {out}, {}}, {y}, "Pass { threads }");
  refuses({"y[0] = y.shape[1];", {out}}, {y}, "has shape [3]");
  refuses({"g.barrier();", {}, threads(5)}, {}, "Pass { groups: 2 }");
  for (const double bad : {1.5, -1.0, 0x1p32, kNaN, kInfinity})
    refuses({"", {scalar("k", kU32)}}, {bad}, "from 0 to 4294967295");
  for (const double bad : {1.5, -1.0, kNaN}) refuses({"", {}, threads(bad)}, {}, "whole numbers");

  for (const LaunchSize& size : {threads(kInfinity), groups(0x1p30), threads(65536, 65536)})
    refuses({"", {}, size}, {}, "at most 1073741824 threads", code::kLimit);
  refuses({"", {}, threads(1), {512, 1, 1}}, {}, "allows 256", code::kLimit);
  refuses({"", {}, threads(1), {1, 1, 128}}, {}, "allows 64", code::kLimit);
  refuses({"y[0] = g.shared(g.vec(g.f32, 3), 1025)[g.id].x;", {out}}, {y},
          "16400 bytes of workgroup memory", code::kLimit);
  EXPECT_EQ(counts.dispatches + counts.pipelines, 0);
}

TEST_F(Launching, ArraysAreChecked) {
  EXPECT_TRUE(failsWith(gpu.runtime.zeros(kF32, {33792000}), "allows 134217728", code::kLimit));
  EXPECT_TRUE(failsWith(gpu.runtime.zeros(kF32, {65536, 65536}), "Split it", code::kLimit));
  EXPECT_TRUE(failsWith(gpu.runtime.zeros(kBool, {1 << 30}), "Split it", code::kLimit));
  EXPECT_TRUE(failsWith(reshaped(x, Shape{2, 2}), "[3] has 3 elements", code::kArgument));
  EXPECT_TRUE(failsWith(Shape::from(Values(9, 1)), "at most 8 axes", code::kLimit));
  for (const double bad : {-1.0, 0.5, kNaN}) {
    EXPECT_TRUE(failsWith(Shape::from(Values{bad}), "whole numbers", code::kArgument));
    EXPECT_TRUE(failsWith(gpu.write(x, {1}, bad), "do not fit", code::kArgument));
  }
  EXPECT_TRUE(failsWith(gpu.write(x, {1, 2}, 2), "do not fit", code::kArgument));
}

TEST(ManyGroups, AreFoldedIntoRows) {
  for (Way way : everyWay()) {
    way.info.maxGroups = 5;
    for (const int count : {5, 6, 7, 23, 25}) {
      const auto group = [&](int id) { return id < 4 * count ? (id / 4 * 100) + count : 0; };
      for (const char* wait : {"", "g.barrier();"})
        expectRun({concat({wait, "y[g.id] += g.group * 100 + g.groups;"}),
                   {output("y", kI32, tabulate(120, group))},
                   groups(count)},
                  way);
    }
    const auto place = [](int id) { return id < 39 ? 1 + (id % 13) + (100 * (id / 13)) : 0; };
    expectRun({"y[g.id] += 1 + g.x + 100 * g.y;",
               {output("y", kI32, tabulate(60, place))},
               threads(13, 3),
               {2, 2, 1}},
              way);
  }
}

} // namespace
} // namespace gridloom::test
