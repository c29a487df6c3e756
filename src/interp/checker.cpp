#include "interp/checker.h"

#include <cmath>
#include <numeric>

namespace gridloom {
namespace {

// Cells take 24 bytes each, and the heap of a page has 2 GiB.
constexpr size_t kMaxCells = 1 << 24;

} // namespace

Checker::Checker(const Program& program)
    : program_(program), main_(program.module.main), pages_(main_.memories.size()),
      seen_(main_.size()) {}

Checker::Track* Checker::track(uint32_t memory, uint32_t length) {
  const Memory& own = main_.memories[memory];
  const bool isShared = own.space == Space::Shared;
  if (!isShared && (own.space != Space::Output || isSupplied(own.parameter))) return nullptr;
  if (!isShared && !own.isView && program_.usage[own.parameter].isOnlyAtId) return nullptr;

  uint32_t first = memory;
  uint32_t unit = own.stride;
  for (uint32_t i = 0; !isShared && i < main_.memories.size(); ++i) {
    const Memory& part = main_.memories[i];
    if (!part.isParameter() || part.parameter != own.parameter) continue;
    first = std::min(first, i);
    unit = std::gcd(unit, std::gcd(part.stride, part.offset));
  }
  Pages& pages = pages_[first];
  pages.resize(std::max(pages.size(), (size_t{length} * (own.stride / unit) / kPageCells) + 1));
  return &tracks_.emplace_back(&pages, own.stride / unit, own.offset / unit, isShared,
                               own.isAtomic);
}

void Checker::beginGroup() { groupStarts_.push_back(storageOrderedAt_ = ++phase_); }

void Checker::synchronise(Op op) {
  ++phase_;
  if (op == Op::Barrier || op == Op::StorageBarrier) storageOrderedAt_ = phase_;
}

void Checker::touch(const Track& track, Id instr, uint32_t local, uint32_t index, bool isIdle) {
  const Mark now{phase_, local, instr};
  const size_t place = (size_t{index} * track.stride) + track.offset;
  auto& page = (*track.pages)[place / kPageCells];
  if (!page) {
    if (pageCount_ >= kMaxCells / kPageCells && !track.isShared) {
      if (isFirst(Incident::Kind::Untracked, instr))
        incidents_.push_back(
            {.kind = Incident::Kind::Untracked, .actor = actorOf(now), .limit = kMaxCells});
      return;
    }
    ++pageCount_;
    page = std::make_unique<std::array<Cell, kPageCells>>();
  }
  Cell& cell = (*page)[place % kPageCells];

  const uint32_t groupStart = groupStarts_.back();
  const auto isConcurrent = [&](Mark mark) {
    if (track.isShared) return mark.phase == phase_ && mark.local != local;
    return mark.phase < groupStart ? mark.phase != 0
                                   : mark.phase >= storageOrderedAt_ && mark.local != local;
  };
  if (isConcurrent(cell.store))
    race(isIdle ? Incident::Kind::EqualStores : Incident::Kind::Race, now, cell.store, index);
  const Instr& access = main_[instr];
  if (access.op == Op::Store || track.isAtomic) {
    for (const Mark mark : cell.others) {
      if (!isConcurrent(mark)) continue;
      const Instr& other = main_[mark.instr];
      if ((access.writesMemory() || other.writesMemory()) &&
          !(access.isAtomic() && other.isAtomic()))
        race(Incident::Kind::Race, now, mark, index);
    }
  }
  if (access.op == Op::Store) cell.store = now;
  else if (!isConcurrent(cell.others[0])) cell.others[0] = now;
  else if (!isConcurrent(cell.others[1])) cell.others[1] = now;
}

void Checker::miss(Id instr, uint32_t local, uint32_t index, uint32_t length) {
  if (isFirst(Incident::Kind::OutOfRange, instr))
    incidents_.push_back({Incident::Kind::OutOfRange,
                          actorOf({phase_, local, instr}),
                          {},
                          decode(Scalar::I32, index),
                          static_cast<double>(length)});
}

void Checker::watch(Id instr, uint32_t local, float number) {
  if (std::isfinite(number) && std::abs(number) > 0x1p53 &&
      isFirst(Incident::Kind::Overflow, instr))
    incidents_.push_back({Incident::Kind::Overflow, actorOf({phase_, local, instr}), {}, number});
}

Incident::Actor Checker::actorOf(Mark mark) const {
  const auto group = std::ranges::upper_bound(groupStarts_, mark.phase) - groupStarts_.begin() - 1;
  return {mark.instr, static_cast<uint32_t>(group), mark.local};
}

bool Checker::isFirst(Incident::Kind kind, Id instr) {
  uint32_t& seen = seen_[instr][std::to_underlying(kind)];
  if (seen != 0) {
    ++incidents_[seen - 1].count;
    return false;
  }
  seen = static_cast<uint32_t>(incidents_.size() + 1);
  return true;
}

void Checker::race(Incident::Kind kind, Mark now, Mark earlier, uint32_t index) {
  if (isFirst(kind, now.instr))
    incidents_.push_back({kind, actorOf(now), actorOf(earlier), static_cast<double>(index)});
}

} // namespace gridloom
