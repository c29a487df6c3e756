// Loops, and the choice between repeating one at run time and unrolling it.
#include <algorithm>
#include <bit>

#include "lang/elaborator.h"
#include "support/integers.h"
#include "support/shrink.h"

namespace gridloom {
namespace {

using Kind = Value::Kind;

// For speed, a loop is unrolled up to these sizes.
constexpr uint32_t kMaxRounds = 64;
constexpr Id kMaxUnrolledSize = 4096;
// If it compiles no other way, up to this one.
constexpr uint32_t kMaxNeededRounds = 1024;
// Each loop around another may try it several times. After so many steps in vain, none is unrolled.
constexpr size_t kMaxWastedSteps = 500'000;

} // namespace

std::vector<Elaborator::Variable> Elaborator::assignedIn(const Node& loop) {
  std::vector<Variable> assigned;
  for (const Node* name = loop.assigned; name != loop.assignedEnd; name = name->assigned) {
    flow.spend(1);
    const Variable variable = name->declaration != nullptr ? variableOf(*name->declaration) : kNoId;
    if (variable != kNoId) assigned.push_back(variable);
  }
  return assigned;
}

// A run-time loop that `break` leaves.
void Elaborator::repeat(const Node& loop, std::string_view label,
                        const std::vector<Variable>& carried, Iteration iteration) {
  at(loop);
  flow.loop(mixHash(current_.site, std::bit_cast<uintptr_t>(&loop)), carried,
            [&](Flow::JumpTarget target) {
              exits_.push_back({label, target, false, false});
              iteration(target);
              exits_.pop_back();
            });
}

// Gives the number of rounds that were begun, or none if the loop is too long.
std::optional<uint32_t> Elaborator::unroll(const Node& loop, std::string_view label,
                                           Iteration iteration, bool isNeeded) {
  const Id start = out.size();
  const size_t memories = out.function.memories.size();
  const Activation outer = current_;
  uint32_t rounds = 0;
  bool isTooLong = false;
  exitable({label, 0, false, false}, [&] {
    const Flow::JumpTarget target = exits_.back().target;
    for (; flow.isReachable() && !isTooLong; ++rounds) {
      // Each round has variables of its own, which a closure can tell.
      if (loop.declarations != nullptr) {
        const Variable last = std::exchange(current_.frame, flow.count());
        for (Variable it = last; it <= last + 1 + loop.lastDeclaration->index; ++it)
          flow.declare(flow.nameOf(it), Value(flow[it]));
      }
      current_.site = mixHash(outer.site, rounds);
      if (rounds > 0 && loop.c != nullptr) expression(*loop.c);
      iteration(target);
      const bool declares = std::ranges::any_of(
          std::span(out.function.memories).subspan(memories),
          [](const Memory& it) { return it.space == Space::Shared || it.space == Space::Private; });
      isTooLong =
          flow.isReachable() &&
          (wastedSteps_ > 2 * kMaxWastedSteps ||
           (isNeeded ? rounds == kMaxNeededRounds
                     : rounds == kMaxRounds || declares || out.size() > start + kMaxUnrolledSize));
    }
    if (isTooLong) flow.abandon();
  });
  current_ = outer;
  return isTooLong ? std::nullopt : std::optional(rounds);
}

// Whether the test and the update alone end the loop in time, which takes far less to find out.
bool Elaborator::mayEnd(const Node& loop, std::string_view label, bool isNeeded) {
  if (loop.b == nullptr || loop.c == nullptr) return true;
  const auto test = [&](Flow::JumpTarget target) { leaveUnless(condition(*loop.b), target); };
  return unroll(loop, label, test, isNeeded).has_value() || out.mistake;
}

// The body of a loop, which `continue` leaves.
void Elaborator::iterate(const Node& loop, std::string_view label) {
  if (flow.isReachable()) exitable({label, 0, true, false}, [&] { statement(*loop.d); });
}

void Elaborator::leaveUnless(const Value& condition, Flow::JumpTarget target) {
  flow.branch(condition, [] {}, [&] { flow.leave(target); });
}

// A loop runs at run time, unless its counter starts as a constant and unrolling either makes an
// index into a list a constant too, or is the only way that it compiles.
void Elaborator::forLoop(const Node& loop, std::string_view label) {
  if (loop.a != nullptr) statement(*loop.a);
  if (!flow.isReachable()) return;
  const auto round = [&](Flow::JumpTarget target) {
    const bool testsFirst = loop.kind == Syntax::For;
    if (testsFirst && loop.b != nullptr) leaveUnless(condition(*loop.b), target);
    iterate(loop, label);
    if (!testsFirst && flow.isReachable()) leaveUnless(condition(*loop.b), target);
  };
  const std::vector<Variable> carried = assignedIn(loop);
  const auto roll = [&] {
    repeat(loop, label, carried, [&](Flow::JumpTarget target) {
      round(target);
      if (loop.c != nullptr && flow.isReachable()) expression(*loop.c);
    });
  };
  const bool isCounted =
      std::ranges::any_of(carried, [&](Variable it) { return flow[it].is(Kind::Number); });
  if (out.isTrusted || (!isCounted && loop.b == nullptr)) {
    roll();
    return;
  }

  const uint64_t site = mixHash(current_.site, std::bit_cast<uintptr_t>(&loop));
  const Flow::Checkpoint start = flow.checkpoint();
  std::vector<Span>& indices = members.runTimeIndices;
  const size_t firstIndex = indices.size();
  const size_t counted = flow.steps() - wastedSteps_;
  const auto restore = [&] {
    wastedSteps_ = flow.steps() - counted;
    flow.restore(start);
    shrink(indices, firstIndex);
  };
  const auto decided = isUnrolled_.find(site);
  if (decided != isUnrolled_.end() && decided->second != 0) {
    if (unroll(loop, label, round, decided->second > 1) && !out.mistake) return;
    restore();
  }
  const Hints hints = out.nextHints;
  roll();
  const std::optional<Failure> mistake = out.mistake;
  const bool mayGain = isCounted && indices.size() > firstIndex && !isUnrolled_.contains(site);
  const bool isHinted =
      hints.optional != out.nextHints.optional || hints.split != out.nextHints.split;
  if (wastedSteps_ > kMaxWastedSteps || (mistake ? flow.isSpent() || isHinted : !mayGain)) return;

  const std::vector<Span> before(indices.begin() + static_cast<ptrdiff_t>(firstIndex),
                                 indices.end());
  restore();
  std::optional<uint32_t> rounds;
  if (mayEnd(loop, label, mistake.has_value())) {
    restore();
    rounds = unroll(loop, label, round, mistake.has_value());
  }
  const auto isGone = [&](Span place) {
    return !std::ranges::contains(std::span(indices).subspan(firstIndex), place);
  };
  const bool isKept = rounds && !out.mistake && (mistake || std::ranges::any_of(before, isGone));
  isUnrolled_[site] = isKept ? (mistake ? 2 : 1) : 0;
  // A mistake in the first round is nearer to the cause, since unrolling did not cure it.
  if (isKept || (mistake && out.mistake && rounds == 1U)) return;
  restore();
  if (mistake) out.mistake = mistake;
  else roll();
}

// A list is unrolled, so its items may be anything. An array is walked at run time.
void Elaborator::forOf(const Node& loop, std::string_view label) {
  // `list.entries()` reads each item only when it comes to it.
  const Node& source = *loop.b;
  const bool isPaired = source.kind == Syntax::Call && source.b == nullptr &&
                        source.a->kind == Syntax::Member && source.a->text == "entries";
  Value items = present(expression(isPaired ? *source.a->a : *(iterated_ = &source)));
  const bool hasOwnPairs = isPaired && items.is(Kind::Object);
  if (hasOwnPairs) items = call(member(items, "entries"), {}, 0, items);
  if (loop.op == Operator::In) {
    if (!items.isGrowable() || (items.is(Kind::Object) && items.number != 0))
      out.reject(items, "for...in needs a list or a plain object. Use for...of instead");
    items = call(builtins.member(namespaceValue(Namespace::Object), "keys"), {&items, 1}, 0, {});
  }
  if (std::vector<Value> all; items.isShaderValue() || items.is(Kind::String)) {
    addItems(all, items);
    items = flow.list(all);
  }
  const BindMode mode = loop.declarations != nullptr ? BindMode::Declaration : BindMode::Assignment;
  const auto visit = [&](const Value& index) {
    if (!flow.isReachable()) return;
    inScope(loop, [&] {
      const Value item = members.element(Value(flow.latest(items)), index);
      bind(*loop.a, isPaired && !hasOwnPairs ? flow.list(std::array{index, item}) : item, mode);
      iterate(loop, label);
    });
  };
  if (items.is(Kind::List)) {
    exitable({label, 0, false, false}, [&] {
      const uint64_t site = current_.site;
      for (uint32_t i = 0; flow.isReachable() && i < member(flow.latest(items), "length").number;
           ++i) {
        current_.site = mixHash(site, i);
        visit(Value::of(i));
      }
      current_.site = site;
    });
  } else if (items.is(Kind::Array)) {
    std::vector<Variable> carried = assignedIn(loop);
    const Variable index = carried.emplace_back(flow.declare("index", Value::of(0)));
    repeat(loop, label, carried, [&](Flow::JumpTarget target) {
      const Value now = flow[index];
      leaveUnless(numbers.binary(Operator::Lt, now, member(items, "length")), target);
      visit(now);
      if (flow.isReachable()) flow.assign(index, numbers.binary(Operator::Add, now, Value::of(1)));
    });
  } else {
    out.reject(items, "for...of needs an array or a list");
  }
}

} // namespace gridloom
