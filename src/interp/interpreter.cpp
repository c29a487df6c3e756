#include "interp/interpreter.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ir/evaluate.h"
#include "ir/meanings.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Code = DecodedInstr::Code;

float floatOf(uint32_t bits) { return std::bit_cast<float>(bits); }

// As `encode` does it.
uint32_t bitsOf(double value) {
  const auto single = static_cast<float>(value);
  return std::isnan(single) ? 0x7fc00000 : std::bit_cast<uint32_t>(single);
}

template <Op kOp, Scalar kType> uint32_t apply(const DecodedInstr& step, const uint32_t* r) {
  using Meaning = meanings::Meaning<kOp>;
  if constexpr (kType == Scalar::F32) {
    const auto result =
        Meaning::onFloats(floatOf(r[step.a]), floatOf(r[step.b]), floatOf(r[step.c]));
    if constexpr (std::is_same_v<decltype(result), const bool>) return result ? 1 : 0;
    else return bitsOf(result);
  } else {
    using Word = std::conditional_t<kType == Scalar::I32, int32_t, uint32_t>;
    const auto wide = [&](Register from) { return int64_t{static_cast<Word>(r[from])}; };
    return static_cast<uint32_t>(Meaning::onIntegers(wide(step.a), wide(step.b), 32));
  }
}

struct Thread {
  uint32_t* registers;
  uint32_t local = 0;
  const DecodedInstr* next = nullptr; // The Wait or End that it has stopped at.

  Lanes operand(const Detail& detail, size_t i) const {
    const auto [x, y, z, w] = detail.operands[i];
    return {registers[x], registers[y], registers[z], registers[w]};
  }
  void give(const Detail& detail, const Lanes& value) const {
    for (size_t lane = 0; lane < kMaxLanes; ++lane) registers[detail.result[lane]] = value[lane];
  }
};

// Where the elements of a memory are.
struct Storage {
  std::byte* first; // Null if they are among a thread's registers.
  uint32_t length;
  uint32_t stride;
  Register firstRegister;
  Checker::Track* track;
};

class Workgroup {
public:
  Workgroup(const Executable& code, const Dispatch& dispatch, Checker* checker)
      : code_(code), dispatch_(dispatch), checker_(checker), size_(volumeOf(code.main->workgroup)) {
    std::vector<uint32_t> start = code.registers;
    for (const auto& [word, to] : code.launchWords)
      start[to] = dispatch.valueOf(std::bit_cast<LaunchWord>(word));
    // Threads that never wait share their registers.
    registers_.assign(code.isCooperative ? size_ : 1, start);
    for (std::vector<uint32_t>& own : registers_) threads_.push_back({own.data()});

    owned_.resize(code.arrays.size());
    for (uint32_t i = 0; i < code.arrays.size(); ++i) {
      const Memory& memory = *code.arrays[i].memory;
      owned_[i] = memory.table;
      if (memory.space == Space::Shared) owned_[i].resize(wordsOf(memory));
      const std::span<std::byte> all =
          memory.isParameter() ? dispatch.arrays[i] : std::as_writable_bytes(std::span(owned_[i]));
      const auto length =
          memory.length != 0 ? memory.length : static_cast<uint32_t>(all.size() / memory.stride);
      storage_.push_back({all.empty() ? nullptr : all.data() + memory.offset, length, memory.stride,
                          code.arrays[i].first,
                          checker != nullptr ? checker->track(i, length) : nullptr});
    }
  }

  void run(Extent group) {
    group_ = group;
    if (checker_ != nullptr) checker_->beginGroup();
    for (size_t i = 0; i < owned_.size(); ++i)
      if (code_.arrays[i].memory->space == Space::Shared) std::ranges::fill(owned_[i], 0);

    for (uint32_t local = 0; local < size_; ++local) {
      Thread& thread = threads_[code_.isCooperative ? local : 0];
      thread.local = local;
      thread.next = advance(thread, &code_.steps[code_.entry]);
    }
    // After predication, the threads that an op is for all wait at it.
    for (;; resume(threads_)) {
      for (size_t first = 0; first < threads_.size(); first += dispatch_.subgroupSize) {
        const auto party = std::span(threads_).subspan(
            first, std::min<size_t>(dispatch_.subgroupSize, threads_.size() - first));
        while (awaited(party[0]) == Effect::Subgroup) resume(party);
      }
      if (awaited(threads_[0]) != Effect::Group) return;
    }
  }

private:
  Effect awaited(const Thread& thread) const {
    if (thread.next->code == Code::End) return Effect::Control;
    return code_.details[thread.next->c].instr->info().effect;
  }

  void resume(std::span<Thread> party) {
    const Detail& detail = code_.details[party[0].next->c];
    const Instr& instr = *detail.instr;
    if (checker_ != nullptr && instr.info().effect == Effect::Group)
      checker_->synchronise(instr.op);
    if (instr.info().combiner != Op::Nop) fold(detail, party);
    else if (instr.type != kVoid) exchange(detail, party);
    if (checker_ != nullptr && instr.op == Op::UniformLoad) checker_->synchronise(instr.op);
    for (Thread& thread : party) thread.next = advance(thread, thread.next + 1);
  }

  static void fold(const Detail& detail, std::span<Thread> party) {
    const Type type = detail.instr->type;
    const OpInfo& info = detail.instr->info();
    Lanes running = lanesOf(type, identityOf(info.combiner, type));
    for (Thread& thread : party) {
      const Lanes own = thread.operand(detail, 0);
      if (info.typing == Typing::Exclusive) thread.give(detail, running);
      running =
          &thread == party.data() ? own : evaluate({info.combiner, type}, type, {running, own});
      if (info.typing == Typing::Inclusive) thread.give(detail, running);
    }
    if (!info.isScan())
      for (const Thread& thread : party) thread.give(detail, running);
  }

  void exchange(const Detail& detail, std::span<Thread> party) {
    const Op op = detail.instr->op;
    Lanes common = op == Op::UniformLoad ? access(party[0], detail) : Lanes{};
    for (size_t lane = 0; op == Op::SubgroupBallot && lane < party.size(); ++lane)
      common[lane / 32] |= party[lane].operand(detail, 0)[0] << lane % 32;
    for (const Thread& thread : party) {
      if (op == Op::Elect) common[0] = &thread == party.data() ? 1 : 0;
      if (op == Op::SubgroupShuffle) {
        const uint32_t source = thread.operand(detail, 1)[0];
        common = (source < party.size() ? party[source] : thread).operand(detail, 0);
      }
      thread.give(detail, common);
    }
  }

  // Runs until the thread or its helper ends, or has to wait for other threads.
  const DecodedInstr* advance(const Thread& thread, const DecodedInstr* next) {
    uint32_t* const r = thread.registers;
    const DecodedInstr* const steps = code_.steps.data();
    for (;;) {
      const DecodedInstr& step = *next++;
      switch (step.code) {
#define X(op, scalar)                                                                              \
  case Code::op##scalar: r[step.to] = apply<Op::op, Scalar::scalar>(step, r); break;
        GRIDLOOM_QUICK_OPS(X)
#undef X
      case Code::Move: r[step.to] = r[step.a]; break;
      case Code::Select: r[step.to] = r[r[step.a] != 0 ? step.b : step.c]; break;
      case Code::SignedToFloat: r[step.to] = bitsOf(static_cast<int32_t>(r[step.a])); break;
      case Code::UnsignedToFloat: r[step.to] = bitsOf(r[step.a]); break;
      case Code::OnFloats:
        r[step.to] = bitsOf(
            infoOf(static_cast<Op>(step.c)).onFloats(floatOf(r[step.a]), floatOf(r[step.b]), 0));
        break;
      case Code::Hardware:
        r[step.to] = hardware(static_cast<Position>(step.a), thread.local);
        break;
      case Code::Zero: std::fill_n(r + step.to, step.a, 0); break;
      case Code::Jump: next = steps + step.to; break;
      case Code::JumpIf:
        if (r[step.a] != 0) next = steps + step.to;
        break;
      case Code::JumpUnless:
        if (r[step.a] == 0) next = steps + step.to;
        break;
      case Code::Call: advance(thread, steps + step.to); break;
      case Code::End:
      case Code::Wait: return &step;
      case Code::Truncate:
        if (const float value = floatOf(r[step.a]); std::abs(value) < 0x1p31F) {
          r[step.to] = static_cast<uint32_t>(static_cast<int32_t>(value));
          break;
        }
        [[fallthrough]];
      case Code::Evaluate: compute(thread, code_.details[step.c]); break;
      case Code::LoadWord:
        if (const std::byte* from = element(thread, step.b, r[step.a], step.c))
          std::memcpy(r + step.to, from, 4);
        else r[step.to] = 0;
        break;
      case Code::LoadWords: loadWords(thread, step); break;
      case Code::StoreWord:
        if (std::byte* to = element(thread, step.b, r[step.a], step.c, r + step.to, 4))
          std::memcpy(to, r + step.to, 4);
        break;
      case Code::Access:
        thread.give(code_.details[step.c], access(thread, code_.details[step.c]));
        break;
      case Code::Stray:
        if (checker_ != nullptr)
          checker_->miss(code_.details[step.c].id, thread.local, r[step.a],
                         r[code_.details[step.c].operands[1][0]]);
        break;
      case Code::Watch:
        if (checker_ != nullptr)
          checker_->watch(code_.details[step.c].id, thread.local, floatOf(r[step.a]));
      }
    }
  }

  static void compute(const Thread& thread, const Detail& detail) {
    thread.give(detail, evaluate(*detail.instr, detail.from,
                                 {thread.operand(detail, 0), thread.operand(detail, 1),
                                  thread.operand(detail, 2)}));
  }

  // Null if the index is out of range. A store says what it is about to write.
  [[gnu::always_inline]] std::byte* element(const Thread& thread, uint32_t memory, uint32_t index,
                                            uint32_t detail, const void* stored = nullptr,
                                            size_t bytes = 0) {
    const Storage& storage = storage_[memory];
    if (index >= storage.length) {
      if (checker_ != nullptr)
        checker_->miss(code_.details[detail].id, thread.local, index, storage.length);
      return nullptr;
    }
    std::byte* first = storage.first != nullptr
                           ? storage.first
                           : reinterpret_cast<std::byte*>(thread.registers + storage.firstRegister);
    std::byte* found = first + (size_t{index} * storage.stride);
    if (storage.track != nullptr)
      checker_->touch(*storage.track, code_.details[detail].id, thread.local, index,
                      bytes != 0 && std::memcmp(found, stored, bytes) == 0);
    return found;
  }

  void loadWords(const Thread& thread, const DecodedInstr& step) {
    const std::byte* from = element(thread, step.b, thread.registers[step.a], step.c);
    const Registers& result = code_.details[step.c].result;
    for (size_t lane = 0; lane < kMaxLanes && result[lane] != kSpareRegister; ++lane) {
      uint32_t& to = thread.registers[result[lane]] = 0;
      if (from != nullptr) std::memcpy(&to, from + (4 * lane), 4);
    }
  }

  static Lanes load(const std::byte* from, Type type) {
    const size_t bytes = type.lane().bytes();
    Lanes value{};
    for (size_t lane = 0; lane < type.lanes; ++lane) {
      std::memcpy(&value[lane], from + (lane * bytes), bytes);
      if (bytes < 4) value[lane] = encode(type.widened().scalar, decode(type.scalar, value[lane]));
    }
    return value;
  }

  static void store(std::byte* to, Type type, Lanes value) {
    const size_t bytes = type.lane().bytes();
    for (size_t lane = 0; lane < type.lanes; ++lane) {
      if (type.scalar == Scalar::BF16) value[lane] >>= 16;
      std::memcpy(to + (lane * bytes), &value[lane], bytes);
    }
  }

  // Any load, store or atomic op.
  Lanes access(const Thread& thread, const Detail& detail) {
    const Instr& instr = *detail.instr;
    const Type type = code_.arrays[detail.memory].memory->element;
    const uint32_t index = thread.operand(detail, 0)[0];
    const auto number = static_cast<uint32_t>(&detail - code_.details.data());
    if (instr.op == Op::Store) {
      std::array<std::byte, sizeof(Lanes)> bytes{};
      store(bytes.data(), type, thread.operand(detail, 1));
      const size_t size = type.bytes();
      if (std::byte* to = element(thread, detail.memory, index, number, bytes.data(), size))
        std::memcpy(to, bytes.data(), size);
      return {};
    }
    std::byte* address = element(thread, detail.memory, index, number);
    if (address == nullptr) return {};
    Lanes old = load(address, type);
    if (!instr.writesMemory()) return old;
    Lanes value = thread.operand(detail, instr.operandCount() - 1);
    if (const Op combiner = instr.info().combiner; combiner != Op::Nop) {
      // An add of floats may have lost its result.
      const Type computed = instr.type == kVoid ? kF32 : instr.type;
      value = evaluate({combiner, computed}, computed, {old, value});
    } else if (instr.operandCount() == 3) {
      // A weak exchange fails every other time, as it is allowed to.
      const bool succeeds = old[0] == thread.operand(detail, 1)[0] &&
                            (instr.op != Op::TryExchange || ++attempts_ % 2 == 0);
      if (!succeeds) return old;
      if (instr.op == Op::TryExchange) old[1] = 1;
    }
    store(address, type, value);
    return old;
  }

  uint32_t hardware(Position position, uint32_t local) const {
    const auto [width, height, depth] = code_.main->workgroup;
    switch (position) {
    case Position::LocalX: return local % width;
    case Position::LocalY: return local / width % height;
    case Position::LocalZ: return local / width / height;
    case Position::GroupX: return group_[0];
    case Position::GroupY: return group_[1];
    case Position::GroupZ: return group_[2];
    case Position::GroupsX: return dispatch_.groups[0];
    case Position::Lane: return local % dispatch_.subgroupSize;
    case Position::Subgroup: return local / dispatch_.subgroupSize;
    case Position::SubgroupSize: return dispatch_.subgroupSize;
    case Position::Subgroups:
      return static_cast<uint32_t>(ceilDivide(size_, dispatch_.subgroupSize));
    default: return local;
    }
  }

  const Executable& code_;
  const Dispatch& dispatch_;
  Checker* checker_;
  uint32_t size_;
  std::vector<std::vector<uint32_t>> registers_;
  std::vector<Thread> threads_;
  std::vector<std::vector<uint32_t>> owned_; // Workgroup memory and tables.
  std::vector<Storage> storage_;
  Extent group_{};
  uint32_t attempts_ = 0;
};

} // namespace

uint32_t Dispatch::valueOf(LaunchWord word) const {
  size_t i = 0;
  while (std::bit_cast<uint32_t>(words[i]) != std::bit_cast<uint32_t>(word)) ++i;
  return values[i];
}

void interpret(const Executable& executable, const Dispatch& dispatch, Checker* checker) {
  Workgroup workgroup(executable, dispatch, checker);
  for (uint32_t z = 0; z < dispatch.groups[2]; ++z)
    for (uint32_t y = 0; y < dispatch.groups[1]; ++y)
      for (uint32_t x = 0; x < dispatch.groups[0]; ++x) workgroup.run({x, y, z});
}

} // namespace gridloom
