#include "runtime/captures.h"

#include <bit>

namespace gridloom {

void Captures::choose(const Kernel& kernel, std::span<const Argument> arguments, Extent workgroup,
                      std::vector<Capture>& chosen) {
  chosen.clear();
  const auto bitOf = [&](size_t i) { return setOf(holderOf(arguments[i][0]).scalar); };
  std::vector<size_t> untried;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (!parameter.isCaptured || parameter.isArray()) continue;
    const Capture known{kVoid, std::bit_cast<uint64_t>(arguments[i][0])};
    if (known.bits == std::bit_cast<uint64_t>(parameter.first) &&
        (histories_.empty() || histories_[i].tried == 0))
      continue;
    histories_.resize(arguments.size());
    chosen.resize(arguments.size(), Capture::unchanged());
    const auto [tried, refused] = histories_[i];
    chosen[i] = (tried & ~refused & bitOf(i)) != 0 ? Capture{holderOf(arguments[i][0])} : known;
    if ((tried & bitOf(i)) == 0) untried.push_back(i);
  }

  // If some cannot be passed, halving finds them.
  std::vector<std::span<const size_t>> pending;
  if (!untried.empty()) pending.emplace_back(untried);
  while (!pending.empty()) {
    const std::span<const size_t> some = pending.back();
    pending.pop_back();
    std::vector<Capture> trial = chosen;
    for (const size_t i : some) {
      histories_[i].tried |= bitOf(i);
      trial[i] = {holderOf(arguments[i][0])};
    }
    if (elaborate(kernel, {.workgroup = workgroup, .isLinear = false, .captures = trial})) {
      chosen = trial;
    } else if (some.size() == 1) {
      histories_[some[0]].refused |= bitOf(some[0]);
    } else {
      pending.push_back(some.first(some.size() / 2));
      pending.push_back(some.subspan(some.size() / 2));
    }
  }
}

} // namespace gridloom
