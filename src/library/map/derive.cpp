// The derivative of `map` is that of its kernel.
#include "library/gradient/kernels.h"
#include "library/map/map.h"

namespace gridloom {

void deriveMap(Backward& backward) {
  const Call& call = backward.call;
  const Array& y = call.results[0];
  Schedule schedule(backward.library.runtime);
  Job job(backward.library, schedule, call);
  Elementwise function = Elementwise::of(call, "operands");
  function.broadcast(y.shape);
  mapInto(job, function, y, kVoid);
  backward.check(job.finish());
  if (backward.hasFailed()) return;
  const Step& step = schedule.steps.back();
  std::vector<Array> after(step.operands.size());
  after.back() = backward.unroundedGradient();

  // The step has the same arrays in the same order. The gradient of one that is repeated will be
  // summed, and can be fused into that if it has a launch of its own.
  struct Wanted {
    const char* attribute;
    size_t index;
    size_t operand;
  };
  std::vector<std::vector<Wanted>> launches(1);
  size_t operand = 0;
  for (const char* attribute : {"f", "operands"})
    for (size_t i = 0; i < call[attribute].size(); ++i) {
      const Array& array = call[attribute][i].array;
      if (!array.buffer) continue;
      while (!step.operands[operand].array.buffer) ++operand;
      if (backward.wants(attribute, i))
        (array.length == y.length ? launches[0] : launches.emplace_back())
            .push_back({attribute, i, operand});
      ++operand;
    }
  for (const std::vector<Wanted>& launch : launches) {
    std::vector<uint8_t> isWanted(after.size());
    for (const Wanted& it : launch) isWanted[it.operand] = 1;
    const std::vector<Array> before = launchBackward(backward, step, after, isWanted);
    for (const Wanted& it : launch) backward.give(it.attribute, before[it.operand], it.index);
  }
}

} // namespace gridloom
