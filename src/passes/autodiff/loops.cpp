// The part of Sweeps that deals with loops. See plan.h.
//
// Checkpoints are a stack in private arrays. The lowest is the state that the loop began with.
#include "passes/autodiff/sweeps.h"

namespace gridloom {
namespace {

using State = LoopPlan::State;

constexpr auto isArrayState = [](const State& state) { return state.entry == kNoId; };

// A Number has no arrays of its own.
Type savedAs(Type type) { return type.isNumber() ? kWordPair : type; }

} // namespace

// Outside all loops that are reversed, since declaring an array zeroes it.
void Sweeps::declareCheckpoints(const LoopPlan& plan) {
  Checkpoints& checkpoints = checkpointsOf(plan);
  for (const State& state : plan.states) {
    const uint32_t count = state.changes ? std::max(plan.checkpoints, 1U) : 1;
    const Type type =
        isArrayState(state) ? in_.memories[state.memory].element : in_[state.entry].type;
    checkpoints.arrays.push_back(declarePrivate(savedAs(type), count * state.length, "saved"));
  }
  if (plan.checkpoints != 0) checkpoints.rounds = declarePrivate(kI32, plan.checkpoints, "savedAt");
}

void Sweeps::saveArrays(const LoopPlan& plan) {
  if (std::exchange(checkpointsOf(plan).isNext, false))
    move(Move::Save, plan, number(0), isArrayState);
}

// `body` gives the counter's next value.
void Sweeps::repeatWhileBelow(Id counter, Id end, FunctionRef<Id(Id)> body) {
  const Id loop = out_.op(Op::Loop);
  const Id count = out_.get(counter);
  out_.op(Op::If, out_.op(Op::Lt, count, end));
  out_.op(Op::Else);
  out_.op(Op::Break, loop);
  out_.op(Op::End);
  out_.op(Op::Set, counter, body(count));
  out_.op(Op::End);
}

void Sweeps::move(Move way, const LoopPlan& plan, Id slot,
                  FunctionRef<bool(const State&)> isMoved) {
  out_.at = kGenerated;
  const auto isShared = [&](const State& state) {
    return isMoved(state) && isArrayState(state) &&
           in_.memories[state.memory].space == Space::Shared;
  };
  const bool waits = std::ranges::any_of(plan.states, isShared);
  if (waits) out_.op(Op::Barrier);
  for (const State& state : plan.states) {
    if (!isMoved(state)) continue;
    const uint32_t saved = checkpointsOf(plan).arrays[&state - plan.states.data()];
    if (!isArrayState(state)) {
      const Id variable = values_[in_[state.entry].args[0]];
      const Type type = out_.typeOf(variable);
      if (way == Move::Save)
        out_.store(saved, slot, out_.bitcast(savedAs(type), out_.get(variable)));
      else out_.op(Op::Set, variable, out_.bitcast(type, out_.load(saved, slot)));
      continue;
    }
    const uint32_t array = memories_[state.memory];
    const Id start = out_.op(Op::Mul, slot, number(state.length));
    repeatWhileBelow(out_.variable(number(0), {}), number(state.length), [&](Id count) {
      const Id place = out_.op(Op::Add, start, count);
      const Id index =
          !isShared(state)
              ? count
              : out_.op(Op::Add, out_.op(Op::Mul, count, number(volumeOf(in_.workgroup))),
                        out_.position(Position::Local));
      out_.when(out_.isInRange(array, index), kVoid, [&] {
        if (way == Move::Save) out_.store(saved, place, out_.load(array, index));
        else out_.store(array, index, out_.load(saved, place));
        return kNoId;
      });
      return out_.op(Op::Add, count, number(1));
    });
  }
  if (waits) out_.op(Op::Barrier);
}

void Sweeps::setCounters(const LoopPlan& plan, Id round) {
  for (const State& state : plan.states) {
    if (state.step == kNoId) continue;
    const Instr& step = in_[state.step];
    const Id size = in_[step.args[1]].op == Op::Launch ? copy(step.args[1]) : valueOf(step.args[1]);
    const Id distance = out_.op(Op::Mul, out_.bitcast(step.type, round), size);
    out_.op(Op::Set, values_[in_[state.entry].args[0]],
            out_.op(step.op, valueOf(state.entry), distance));
  }
}

// Gives the state its values from the start of that round. It goes on from the checkpoint on `top`,
// and leaves more on the way.
void Sweeps::windTo(const LoopPlan& plan, Id round, Id top) {
  const uint32_t rounds = checkpointsOf(plan).rounds;
  const auto changes = [](const State& state) { return state.changes; };
  const Id slot = out_.get(top);
  move(Move::Restore, plan, slot, changes);
  const Id start = out_.load(rounds, slot);
  setCounters(plan, start);
  // Earlier rounds have no use for it.
  out_.op(
      Op::Set, top,
      out_.op(Op::Sub, slot, out_.cast(Op::Convert, Scalar::I32, out_.op(Op::Eq, start, round))));

  repeatWhileBelow(out_.variable(start, "from"), round, [&](Id from) {
    const Id used = out_.op(Op::Add, out_.get(top), number(1));
    const std::array arguments{out_.op(Op::Add, out_.op(Op::Sub, round, from), number(1)),
                               out_.op(Op::Sub, number(plan.checkpoints), used)};
    const Id to = out_.op(Op::Add, from,
                          inlineCall(out_, rules_.named("stride", {kI32, kI32}),
                                     [&](uint32_t i) { return arguments[i]; }));
    repeatWhileBelow(out_.variable(from, "round"), to, [&](Id count) {
      forward(plan.loop + 1, in_[plan.loop].imm, plan.slice);
      return out_.op(Op::Add, count, number(1));
    });
    out_.when(out_.op(Op::Lt, to, round), kVoid, [&] {
      move(Move::Save, plan, used, changes);
      out_.store(rounds, used, to);
      return out_.op(Op::Set, top, used);
    });
    return to;
  });
}

void Sweeps::reverseLoop(const LoopPlan& plan) {
  const Id first = plan.loop + 1;
  const Id last = in_[plan.loop].imm;
  // It runs on copies of the variables, which the code around it may still need.
  std::vector<std::pair<Id, Id>> outer;
  for (const State& state : plan.states) {
    if (isArrayState(state)) continue;
    const Id variable = in_[state.entry].args[0];
    const Id own = out_.variable(valueOf(state.entry), in_[variable].name());
    outer.emplace_back(variable, std::exchange(values_[variable], own));
  }
  move(Move::Restore, plan, number(0), [&](const State& state) {
    return isArrayState(state) && (!state.changes || plan.checkpoints == 0);
  });

  if (plan.keepsOrder) {
    copy(plan.loop);
    // Other threads may still be reading on their way back what this round will write.
    if (std::ranges::any_of(plan.states, [&](const State& state) {
          return state.changes && isArrayState(state) &&
                 in_.memories[state.memory].space == Space::Shared;
        }))
      out_.op(Op::Barrier);
    bothWays(first, last, plan.slice);
    out_.op(Op::End);
  } else {
    const Id top = out_.variable(number(0), "top");
    if (plan.checkpoints != 0)
      move(Move::Save, plan, number(0),
           [](const State& state) { return state.changes && !isArrayState(state); });
    const Id rounds = valueOf(last + 1);
    repeatWhileBelow(out_.variable(number(0), "undone"), rounds, [&](Id undone) {
      const Id next = out_.op(Op::Add, undone, number(1));
      const Id round = out_.op(Op::Sub, rounds, next);
      if (plan.checkpoints != 0) windTo(plan, round, top);
      else setCounters(plan, round);
      bothWays(first, last, plan.slice);
      return next;
    });
  }
  for (const auto& [variable, value] : outer) values_[variable] = value;
}

} // namespace gridloom
