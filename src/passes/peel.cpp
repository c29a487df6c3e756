#include "passes/peel.h"

#include <algorithm>
#include <optional>

#include "ir/builder.h"

namespace gridloom {
namespace {

constexpr uint32_t kMaxElements = 25;
constexpr Id kMaxGrowth = 8000; // Instructions.

// The Var that the value is a constant away from, if any.
Id counterOf(const Function& function, Id id) {
  while (function[id].op == Op::Add || function[id].op == Op::Sub ||
         function[id].op == Op::Bitcast) {
    const auto [a, b, c, d] = function[id].args;
    if (b != kNoId && function[b].op != Op::Const) return kNoId;
    id = a;
  }
  return function[id].op == Op::Get ? function[id].args[0] : kNoId;
}

class Peeling {
public:
  Peeling(const Function& function, std::vector<uint8_t> isChosen)
      : in_(function), out_(function), isChosen_(std::move(isChosen)), isCounter_(function.size()),
        map_(function.size(), kNoId) {
    for (const Instr& instr : in_.code)
      if (indexesChosen(instr))
        for (Id it = counterOf(in_, instr.args[0]); it != kNoId;
             it = counterOf(in_, in_[it].args[0]))
          isCounter_[it] = 1;
  }

  // Nothing, if some loop goes on too long or for an unknown time.
  std::optional<Function> run() {
    copy(0, in_.size());
    if (hasFailed_) return std::nullopt;
    return std::move(out_.function);
  }

private:
  // The Vars that hold a constant, each with that. Nothing where no thread can be.
  using State = std::optional<std::vector<std::pair<Id, Id>>>;

  static void merge(State& into, const State& other) {
    if (!into) into = other;
    else if (other)
      std::erase_if(*into, [&](auto known) { return !std::ranges::contains(*other, known); });
  }

  bool indexesChosen(const Instr& instr) const {
    return instr.accessesElement() && isChosen_[instr.imm] != 0;
  }

  Id mapped(Id old) {
    return in_[old].op == Op::Const ? out_.leaf(Op::Const, in_[old].type, in_[old].imm) : map_[old];
  }

  void assign(Id variable, Id value) {
    if (!state_) return;
    std::erase_if(*state_, [&](auto known) { return known.first == variable; });
    const bool matters = isCounter_[variable] != 0 || in_[variable].type == kBool;
    if (matters && value != kNoId && out_[value].op == Op::Const)
      state_->emplace_back(variable, value);
  }

  void copy(Id first, Id end) {
    for (Id id = first; id < end && state_ && !hasFailed_; ++id) {
      if (in_[id].op == Op::Const || in_[id].op == Op::Nop) continue;
      if (in_[id].at != nullptr) out_.at = in_[id].at;
      if (in_[id].op == Op::If) copyIf(id);
      else if (in_[id].opensRegion()) copyBreakable(id);
      else map_[id] = copyPlain(id, *state_);
      if (in_[id].opensRegion()) id = in_.endOf(id);
    }
  }

  void copyIf(Id id) {
    const Id condition = mapped(in_[id].args[0]);
    const Id middle = in_[id].imm;
    if (const std::optional<double> known = out_.numberOf(condition)) {
      if (*known != 0) copy(id + 1, middle);
      else copy(middle + 1, in_.endOf(id));
      return;
    }
    State other = state_;
    out_.op(Op::If, condition);
    copy(id + 1, middle);
    out_.op(Op::Else);
    std::swap(state_, other);
    copy(middle + 1, in_.endOf(id));
    out_.op(Op::End);
    merge(state_, other);
  }

  void copyBreakable(Id id) {
    const Id end = in_.endOf(id);
    const std::span body(&in_[id], end - id);
    const auto counts = [&](const Instr& it) {
      return it.op == Op::Set && it.args[0] < id && isCounter_[it.args[0]] != 0;
    };
    const bool isLoop = in_[id].op == Op::Loop;
    const bool isPeeled = isLoop && std::ranges::any_of(body, counts);
    // An array is declared once.
    hasFailed_ |= isPeeled && std::ranges::contains(body, Op::Declare, &Instr::op);
    if (isLoop && !isPeeled)
      for (const Instr& instr : body)
        if (instr.op == Op::Set) assign(instr.args[0], kNoId);

    map_[id] = out_.op(isPeeled ? Op::Block : in_[id].op);
    exits_.emplace_back(id, std::nullopt);
    for (uint32_t round = 0; state_ && !hasFailed_ && (isPeeled || round == 0); ++round) {
      copy(id + 1, end);
      hasFailed_ |= round > kMaxElements || out_.size() > in_.size() + kMaxGrowth;
    }
    out_.op(Op::End);
    if (isLoop) state_.reset();
    merge(state_, exits_.back().second);
    exits_.pop_back();
  }

  Id copyPlain(Id old, std::span<const std::pair<Id, Id>> known) {
    Instr instr = in_[old];
    const Id first = instr.args[0];
    for (const auto& [variable, value] : known)
      if (instr.op == Op::Get && variable == first) return value;
    for (Id& operand : instr.args)
      if (operand != kNoId) operand = mapped(operand);
    if (instr.op == Op::Var) assign(old, instr.args[0]);
    if (instr.op == Op::Set) assign(first, instr.args[1]);
    for (auto& [target, state] : exits_)
      if (instr.op == Op::Break && target == first) merge(state, state_);
    if (instr.isJump()) state_.reset();
    if (indexesChosen(instr) && !out_.isConstant(instr.args[0])) return select(instr);
    return out_.emit(instr);
  }

  // An access at an index that is still unknown, such as where a sort has stopped.
  Id select(const Instr& access) {
    Id loaded = access.op == Op::Load ? out_.constant(access.type, 0) : kNoId;
    for (uint32_t i = 0; i < in_.memories[access.imm].length; ++i) {
      const Id index = out_.constant(kI32, i);
      const Id isIt = out_.op(Op::Eq, access.args[0], index);
      const Id element = out_.load(access.imm, index);
      if (loaded != kNoId) loaded = out_.op(Op::Select, isIt, element, loaded);
      else out_.store(access.imm, index, out_.op(Op::Select, isIt, access.args[1], element));
    }
    return loaded;
  }

  const Function& in_;
  Builder out_;
  std::vector<uint8_t> isChosen_;  // By memory.
  std::vector<uint8_t> isCounter_; // The Vars that index those, and the Vars that they start from.
  std::vector<Id> map_;
  State state_{std::in_place};
  std::vector<std::pair<Id, State>> exits_; // Of each open Loop and Block.
  bool hasFailed_ = false;
};

} // namespace

Function peelLoops(Function function) {
  std::vector<uint8_t> isChosen(function.memories.size());
  for (const Instr& instr : function.code) {
    if (!instr.accessesElement()) continue;
    const Memory& memory = function.memories[instr.imm];
    if (memory.space != Space::Private || memory.length > kMaxElements) continue;
    const Id inner = counterOf(function, instr.args[0]);
    if (inner != kNoId && counterOf(function, function[inner].args[0]) != kNoId)
      isChosen[instr.imm] = 1;
  }
  if (!std::ranges::contains(isChosen, 1) || function.isCooperative()) return function;
  std::optional<Function> peeled = Peeling(function, std::move(isChosen)).run();
  return peeled ? *std::move(peeled) : std::move(function);
}

} // namespace gridloom
