// Watches one launch for data races, accesses out of range and overflow.
//
// A launch is a series of *phases*: each workgroup begins one, and so does each of its barriers.
// Every element that threads can share remembers its last store and two other accesses. Those race
// with a new access unless they are the same thread's, or a barrier of the same workgroup lies
// between. So a race is found whichever way the threads happen to be run.
#pragma once

#include <deque>
#include <memory>

#include "targets/program.h"

namespace gridloom {

// The first time that something happened at an instruction.
struct Incident {
  enum class Kind : uint8_t {
    Race,
    EqualStores, // A race between stores of one value.
    OutOfRange,
    Overflow,
    Untracked,
  };
  struct Actor {
    Id instr;
    uint32_t group; // In the order of the dispatch.
    uint32_t local;
  };

  Kind kind;
  Actor actor;
  Actor earlier = {}; // In a race.
  double value = 0;   // An index, or a number that overflowed.
  double limit = 0;   // A length.
  uint64_t count = 1;
};

class Checker {
  struct Mark {
    uint32_t phase; // From 1.
    uint32_t local : 10;
    uint32_t instr : 22;
  };
  struct Cell {
    Mark store;
    std::array<Mark, 2> others; // Loads and atomic ops, by different threads.
  };
  static constexpr size_t kPageCells = 256;
  using Pages = std::vector<std::unique_ptr<std::array<Cell, kPageCells>>>;

public:
  // The cells of a memory. Those of one binding have their pages in common.
  struct Track {
    Pages* pages;
    uint32_t stride;
    uint32_t offset;
    bool isShared;
    bool isAtomic;
  };

  explicit Checker(const Program& program);

  // Null if threads cannot race there.
  Track* track(uint32_t memory, uint32_t length);
  void beginGroup();
  // Hears of an op that the whole workgroup waits at.
  void synchronise(Op op);
  // `isIdle` says that it is a store which changes nothing.
  void touch(const Track& track, Id instr, uint32_t local, uint32_t index, bool isIdle);
  void miss(Id instr, uint32_t local, uint32_t index, uint32_t length);
  // Hears of a number whose low bits are taken.
  void watch(Id instr, uint32_t local, float number);

  std::span<const Incident> incidents() const { return incidents_; }

private:
  Incident::Actor actorOf(Mark mark) const;
  // False if that instruction has had one of the kind, which is then only counted.
  bool isFirst(Incident::Kind kind, Id instr);
  void race(Incident::Kind kind, Mark now, Mark earlier, uint32_t index);

  const Program& program_;
  const Function& main_;
  std::deque<Track> tracks_;
  std::vector<Pages> pages_; // By the first memory of a binding.
  size_t pageCount_ = 0;
  uint32_t phase_ = 0;
  std::vector<uint32_t> groupStarts_; // The phase that each workgroup began with.
  uint32_t storageOrderedAt_ = 0;
  std::vector<Incident> incidents_;
  std::vector<std::array<uint32_t, 5>> seen_; // By instruction and kind, 1 + an index into those.
};

} // namespace gridloom
