#include "runtime/batch.h"

#include <algorithm>
#include <cassert>

#include "support/integers.h"

namespace gridloom {
namespace {

// After the device has been idle, the first batch starts it soon. Each of the next keeps it busy
// while the host encodes another, and is long enough to be worth a submit.
constexpr uint64_t kFirstCommands = 16;
constexpr uint64_t kNextCommands = 32;

} // namespace

uint32_t Batch::prepare(double work, std::span<const uint32_t> words, bool isPrivate) {
  // So each of a batch's launches can have a word of the trap buffer.
  assert(maxCommands_ <= kTrapWords);
  const size_t offset = (end_ + alignment_ - 1) & ~(alignment_ - 1);
  const bool isRipe =
      commands_ >=
      (commandsSinceIdle_ == 0 ? kFirstCommands : std::max(kNextCommands, commandsSinceIdle_ / 4));
  if (commands_ == maxCommands_ || isRipe || offset + roundUp(words.size(), 4) > words_.size() ||
      (commands_ != 0 && work_ + work > kMaxBatchWork)) {
    flush();
    return prepare(work, words, isPrivate);
  }
  work_ += work;
  if (commands_++ == 0) device_.schedule(Chore::EndTask);
  if (words.empty()) return 0;
  // A repeated launch shares its words, which lets the device skip rebinding too.
  if (isPrivate || !std::ranges::equal(words, std::span(words_).first(end_).subspan(lastOffset_))) {
    lastOffset_ = end_ = offset;
    for (const uint32_t word : words) words_[end_++] = word;
  }
  return static_cast<uint32_t>(4 * (isPrivate ? std::exchange(lastOffset_, end_) : lastOffset_));
}

void Batch::flush() {
  if (commands_ == 0) return;
  commandsSinceIdle_ += std::exchange(commands_, 0);
  work_ = 0;
  lastOffset_ = 0;
  device_.submit(number_++, std::span(words_).first(std::exchange(end_, 0)),
                 std::exchange(trap, 0));
}

} // namespace gridloom
