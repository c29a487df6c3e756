// The part of Flow that deals with run-time loops.
#include <algorithm>

#include "lang/flow.h"
#include "support/integers.h"
#include "support/shrink.h"

namespace gridloom {

// Opens the loop, with its carried variables in Vars.
void Flow::enterLoop(std::vector<Carried>& carried) {
  for (Carried& entry : carried) {
    if (!entry.form) continue;
    const State& state = variables_[entry.variable].state;
    const bool isAtHome = state.home != kNoId && out_.typeOf(state.home) == entry.form->held();
    entry.home = isAtHome ? state.home
                          : out_.namedVariable(numbers_.widen(state.value, *entry.form),
                                               nameOf(entry.variable));
  }
  targets_.push_back(open());
  out_.op(Op::Loop);
  for (const Carried& entry : carried) {
    const Value before = (*this)[entry.variable];
    if (entry.form)
      set(entry.variable, {blamed(reload(entry.home, *entry.form).value,
                                  std::array{before, entry.last}, nameOf(entry.variable)),
                           entry.home});
    else
      assign(entry.variable, unmergeable(std::array{before, entry.last}, nameOf(entry.variable)));
  }
}

// Makes room for what the back edge brings to the loop's head, and says whether any was needed.
// Variables have their states from before the loop.
bool Flow::widenCarried(Loop& loop, const Merge& merge, const Edge& back,
                        std::vector<Rebound>& rebound) {
  std::vector<Carried>& carried = loop.carried;
  bool widened = false;
  for (const auto& [variable, state] : back.changes) {
    if (variable >= merge.variableCount) break;
    auto entry = std::ranges::lower_bound(carried, variable, {}, &Carried::variable);
    const bool isNew = entry == carried.end() || entry->variable != variable;
    if (!isNew && !entry->form) continue;
    const Value& before = (*this)[variable];
    const Value& after = latest(state.value, &back);
    if (isNew && after.sameAs(before) && state.home == variables_[variable].state.home) continue;
    const std::optional<Form> form =
        mergedForm(std::array{isNew || !entry->form ? before : entry->form->sample(), after});
    if (!isNew && form == entry->form) continue;
    widened = true;
    const bool isRebound = isNew && haveOneShape(std::array{before, after});
    if (isNew &&
        (form || (isRebound && !before.is(Value::Kind::Maybe)) || before.is(Value::Kind::Stamp)))
      loopCache_[mixHash(loop.layout, loop.cachedCount++)] = variable;
    const std::string_view name = nameOf(variable);
    const bool isMaybe = before.is(Value::Kind::Maybe) || before.is(Value::Reason::Absent) ||
                         ((isOptional(before, name) || isOptional(after, name)) &&
                          std::ranges::contains(out_.hints.optional, name));
    const bool isHead = std::ranges::contains(loop.heads, variable, &Change::variable);
    if (isRebound ||
        (isMaybe && !isHead && !after.is(Value::Kind::Unusable) &&
         (!before.is(Value::Reason::Absent) || after.isNumeric() || after.isAggregate()))) {
      rebound.push_back({variable});
      if (isMaybe)
        addSketch(rebound.back().sketch, back, {},
                  after.is(Value::Kind::Maybe) ? fieldOn(back, after, after.id + kPayload) : after,
                  0);
      if (!isNew) carried.erase(entry);
      continue;
    }
    if (isNew) entry = carried.insert(entry, {variable, std::nullopt});
    entry->form = form;
    entry->last = after;
    if (form) loopCache_[keyOf(loop, variable)] = std::bit_cast<uint32_t>(*form);
  }
  return widened;
}

// Fields have no names that tell them apart.
uint64_t Flow::keyOf(const Loop& loop, Variable variable) const {
  if (variables_[variable].isField) return mixHash(~loop.layout, variable);
  return mixHash(loop.site, std::bit_cast<uintptr_t>(nameOf(variable).data()));
}

void Flow::carry(Loop& loop, Variable variable) {
  const Value value = (*this)[variable];
  if (value.is(Value::Kind::Runtime) && isOptional(value, nameOf(variable))) return;
  std::optional<Form> form = numbers_.commonForm({&value, 1});
  // Most whole numbers that a loop carries are counted or summed.
  if (form && form->numeric != Numeric::Bool && isWhole(form->numeric) && form->lanes == 1)
    form->isNumber |= !out_.isTrusted;
  if (value.is(Value::Kind::Parts) || value.is(Value::Kind::Maybe)) carryAggregate(loop, variable);
  const auto entry = std::ranges::lower_bound(loop.carried, variable, {}, &Carried::variable);
  if ((!form && !value.is(Value::Kind::Stamp)) ||
      (entry != loop.carried.end() && entry->variable == variable))
    return;
  if (const auto earlier = loopCache_.find(keyOf(loop, variable));
      form && earlier != loopCache_.end()) {
    auto wider = std::bit_cast<Form>(earlier->second);
    wider.lanes = form->lanes;
    form = numbers_.commonForm(std::array{form->sample(), wider.sample()});
  }
  loop.carried.insert(entry, {variable, form});
}

void Flow::loop(uint64_t site, const std::vector<Variable>& likely,
                FunctionRef<void(JumpTarget)> body) {
  if (out_.mistake) return;
  Loop loop{site, mixHash(site, count())};
  std::vector<Carried>& carried = loop.carried;
  std::vector<Variable> sorted = likely;
  std::ranges::sort(sorted);
  for (const Variable variable : sorted) carry(loop, variable);
  for (; loopCache_.contains(mixHash(loop.layout, loop.cachedCount)); ++loop.cachedCount) {
    const Variable variable = loopCache_[mixHash(loop.layout, loop.cachedCount)];
    if (variable >= count()) continue;
    if ((*this)[variable].isAggregate()) carryAggregate(loop, variable);
    else carry(loop, variable);
  }

  const Span at = out_.at;
  while (true) {
    const Checkpoint start = checkpoint();
    const size_t firstStep = steps_;
    enterLoop(carried);
    reachable_ = true;
    ++openLoops_;
    run([&] { body(static_cast<JumpTarget>(targets_.size() - 1)); });
    shrink(facts_, start.facts);
    --openLoops_;
    const Merge merge = std::move(targets_.back());
    targets_.pop_back();
    out_.at = at;
    if (isReachable()) refillHeads(loop, merge.variableCount, firstStep);
    const Edge back = isReachable() ? edge(merge) : Edge{};
    out_.op(Op::End);
    rollBack(merge.journalSize);

    std::vector<Rebound> rebound;
    if (!widenCarried(loop, merge, back, rebound) || out_.mistake) {
      for (const Carried& entry : carried) {
        const State* state = changeIn(back, entry.variable);
        if (entry.form && state != nullptr && state->home != entry.home)
          patches_.push_back({back.position, entry.home, *entry.form, state->value, false});
      }
      const auto exits = [&](const Instr& instr) {
        return instr.op == Op::Return || (instr.op == Op::Break && instr.args[0] <= merge.start);
      };
      if (std::ranges::none_of(std::span(out_.function.code).subspan(merge.start), exits))
        out_.fail({"This loop never ends. Give it a condition, a break or a return."});
      close(merge);
      return;
    }

    restore(start);
    for (const auto& [variable, sketch] : rebound) {
      if (size_t first = 0; !sketch.empty()) {
        // The cache has no sketches, so from here on it would get other numbers.
        loop.layout = mixHash(loop.layout, count());
        const Value zero = zeroOf(sketch, first);
        const Value before = (*this)[variable];
        assign(variable, before.is(Value::Reason::Absent) ? zero : asMaybe(before, zero));
      }
      if ((*this)[variable].isAggregate()) carryAggregate(loop, variable);
      else carry(loop, variable);
    }
  }
}

} // namespace gridloom
