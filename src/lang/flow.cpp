#include "lang/flow.h"

#include <algorithm>

#include "ir/rewriter.h"
#include "support/integers.h"
#include "support/shrink.h"

namespace gridloom {
namespace {

constexpr size_t kMaxSteps = 5'000'000;
constexpr Id kMaxInstructions = 200'000;
constexpr Id kMaxFlattened = 16;
constexpr int kMaxMergedDepth = 40;

Value unmergeable(std::span<const Value> values) {
  const Value maybeUndefined = Value::unusable(Value::Reason::MaybeUndefined);
  const Value aliased = Value::unusable(Value::Reason::Aliased);
  for (const Value& value : values) {
    if (value.sameAs(Value::unusable(Value::Reason::Undeclared))) return value;
    if (value.is(Value::Kind::Undefined) || value.sameAs(maybeUndefined)) return maybeUndefined;
    if (value.is(Value::Kind::Unusable) && value.id == aliased.id) return aliased;
  }
  return Value::unusable(Value::Reason::DependsOnPath);
}

} // namespace

// A number does not turn into a vector by merging with one.
std::optional<Form> Flow::mergedForm(std::span<const Value> values) const {
  const bool isVector = values[0].isVector();
  if (std::ranges::any_of(values, [&](const Value& value) { return value.isVector() != isVector; }))
    return std::nullopt;
  return numbers_.commonForm(values);
}

Flow::Variable Flow::declare(std::string_view name, const Value& value) {
  variables_.push_back({{value}, name});
  return count() - 1;
}

void Flow::set(Variable variable, const State& state) {
  journal_.push_back({variable, std::exchange(variables_[variable].state, state)});
}

void Flow::rollBack(size_t journalSize) {
  for (; journal_.size() > journalSize; journal_.pop_back())
    variables_[journal_.back().variable].state = journal_.back().state;
}

void Flow::spend(size_t steps) {
  steps_ += steps;
  if (steps_ > kMaxSteps || out_.size() > kMaxInstructions)
    out_.fail({"With its helpers inlined and unrolled, the kernel is over the limit of ",
               kMaxInstructions, " operations or ", kMaxSteps,
               " compile-time steps. Use for loops in place of g.unroll."},
              code::kLimit);
}

Flow::Edge Flow::edge(const Merge& merge) {
  spend((journal_.size() - merge.journalSize) / 8);
  std::vector<Variable> changed;
  for (size_t i = merge.journalSize; i < journal_.size(); ++i) {
    const Variable variable = journal_[i].variable;
    if ((variable < merge.variableCount || variables_[variable].isField) &&
        std::exchange(variables_[variable].seenAt, edges_) != edges_)
      changed.push_back(variable);
  }
  ++edges_;
  std::ranges::sort(changed);
  Edge edge{out_.size(), {}};
  for (const Variable variable : changed)
    edge.changes.push_back({variable, variables_[variable].state});
  return edge;
}

const Flow::State* Flow::changeIn(const Edge& edge, Variable variable) {
  const auto found = std::ranges::lower_bound(edge.changes, variable, {}, &Change::variable);
  return found != edge.changes.end() && found->variable == variable ? &found->state : nullptr;
}

std::vector<Flow::Variable> Flow::changedIn(const Merge& merge) {
  std::vector<Variable> changed;
  for (const Edge& edge : merge.edges)
    for (const Change& change : edge.changes)
      if (change.variable < merge.variableCount) changed.push_back(change.variable);
  std::ranges::sort(changed);
  changed.erase(std::ranges::unique(changed).begin(), changed.end());
  return changed;
}

// Whether the value can be used after the merge's region has closed.
bool Flow::outlives(const Value& value, const Merge& merge) {
  using enum Value::Kind;
  switch (value.kind) {
  case Runtime: return value.id < merge.start && (value.read == kNoId || value.read < merge.start);
  case Array: return value.count <= merge.start;
  case List:
  case Object:
  case Parts:
  case Text:
  case Closure: return value.id < merge.variableCount || value.id == kNoId;
  default: return true;
  }
}

void Flow::close(const Merge& merge) {
  rollBack(merge.journalSize);
  reachable_ = !merge.edges.empty();
  if (out_.mistake) return;
  // Aggregates look at their fields as they were before, so nothing is set until all are merged.
  std::vector<Change> merged;
  std::vector<State> states(merge.edges.size());
  for (const Variable variable : changedIn(merge)) {
    for (size_t i = 0; i < states.size(); ++i) {
      const State* changed = changeIn(merge.edges[i], variable);
      states[i] = changed != nullptr ? *changed : variables_[variable].state;
    }
    merged.push_back({variable, mergeStates(merge, states, nameOf(variable), &variable, 0)});
  }
  for (const auto& [variable, state] : merged) set(variable, state);
}

// There is a state for each edge: those of `variable`, or if that is null, of a copy's sources.
Flow::State Flow::mergeStates(const Merge& merge, std::span<const State> states,
                              std::string_view name, const Variable* variable, int depth) {
  spend(states.size());
  if (!out_.mistake && !stack_.allows(depth)) out_.fail({kOutOfStack}, code::kLimit);
  std::vector<Value> values;
  for (const State& state : states) values.push_back(state.value);
  if (out_.mistake ||
      (outlives(values[0], merge) &&
       std::ranges::all_of(values, [&](const Value& value) { return value.sameAs(values[0]); })))
    return {values[0]};
  if (depth < kMaxMergedDepth && haveOneShape(values))
    return {mergeAggregates(merge, values, depth)};
  const std::optional<Form> form = mergedForm(values);
  if (!form) return {unmergeable(values)};

  // Going on with the Var that some path already keeps it in saves a copy.
  Id home = kNoId;
  for (const State& state : states)
    if (state.home < merge.start && out_.typeOf(state.home) == form->held()) home = state.home;
  const auto isUnchanged = [&](const Edge& edge) {
    return variable != nullptr && changeIn(edge, *variable) == nullptr;
  };
  const bool startsRight = home == kNoId && std::ranges::any_of(merge.edges, isUnchanged);
  if (home == kNoId) {
    home = out_.variable(out_.constant(form->held(), 0), name);
    patches_.push_back(
        {merge.start, home, *form, startsRight ? (*this)[*variable] : Value::of(0), true});
  }

  for (size_t i = 0; i < states.size(); ++i)
    if (states[i].home != home && !(startsRight && isUnchanged(merge.edges[i])))
      patches_.push_back({merge.edges[i].position, home, *form, values[i], false});
  return reload(home, *form);
}

Flow::State Flow::reload(Id home, Form form) {
  return {numbers_.runtime(out_.get(home), form.numeric, form.doubts), home};
}

void Flow::branch(const Value& condition, Code ifTrue, Code ifFalse, bool mayFlatten) {
  if (condition.isKnownNumber()) {
    (condition.number != 0 ? ifTrue : ifFalse)();
    return;
  }
  Merge merge = open();
  const auto arm = [&](Code code) {
    reachable_ = true;
    code();
    if (reachable_) merge.edges.push_back(edge(merge));
    rollBack(merge.journalSize);
  };
  out_.op(Op::If, condition.id);
  arm(ifTrue);
  out_.op(Op::Else);
  arm(ifFalse);
  if (mayFlatten && flatten(merge, condition.id)) return;
  out_.op(Op::End);
  close(merge);
}

bool Flow::flatten(const Merge& merge, Id condition) {
  if (merge.edges.size() != 2 || out_.mistake) return false;
  Id cost = 0;
  for (Id id = merge.start + 1; id < out_.size(); ++id) {
    const Instr& instr = out_[id];
    if (instr.op != Op::Else && instr.info().effect != Effect::Pure) return false;
    const bool isFree = instr.args[0] == kNoId || instr.op == Op::Construct ||
                        (instr.info().typing == Typing::Cast &&
                         (instr.type.isNumber() || out_.typeOf(instr.args[0]).isNumber()));
    if (!isFree && ++cost > kMaxFlattened) return false;
  }
  const std::vector<Variable> changed = changedIn(merge);
  for (const Variable variable : changed)
    for (const Edge& edge : merge.edges)
      if (const State* state = changeIn(edge, variable);
          state != nullptr && state->value.isAggregate())
        return false;
  out_.dissolve();
  for (const Variable variable : changed) {
    std::array values{(*this)[variable], (*this)[variable]};
    for (size_t i = 0; i < 2; ++i)
      if (const State* state = changeIn(merge.edges[i], variable)) values[i] = state->value;
    if (values[0].sameAs(values[1]) && (values[0].isNumeric() || outlives(values[0], merge)))
      assign(variable, values[0]);
    else if (mergedForm(values)) assign(variable, numbers_.select(condition, values[0], values[1]));
    else assign(variable, unmergeable(values));
  }
  return true;
}

Value Flow::choose(const Value& condition, FunctionRef<Value()> ifTrue,
                   FunctionRef<Value()> ifFalse) {
  const Variable result = declare("choice", {});
  branch(condition, [&] { assign(result, ifTrue()); }, [&] { assign(result, ifFalse()); }, true);
  return (*this)[result];
}

void Flow::block(FunctionRef<void(JumpTarget)> body) {
  targets_.push_back(open());
  out_.op(Op::Block);
  body(static_cast<JumpTarget>(targets_.size() - 1));
  Merge merge = std::move(targets_.back());
  targets_.pop_back();

  // With one way out, at its very end, the block is no region at all.
  if (merge.edges.size() == 1 && !reachable_ && merge.edges[0].position + 1 == out_.size()) {
    out_.rewind(merge.edges[0].position);
    merge.edges.clear();
    reachable_ = true;
  }
  if (merge.edges.empty()) {
    out_.dissolve();
    return;
  }
  if (reachable_) merge.edges.push_back(edge(merge));
  out_.op(Op::End);
  close(merge);
}

void Flow::leave(JumpTarget target) {
  targets_[target].edges.push_back(edge(targets_[target]));
  out_.op(Op::Break, targets_[target].start);
  reachable_ = false;
}

void Flow::endThread() {
  out_.op(Op::Return);
  reachable_ = false;
}

// Opens the loop, with its carried variables in Vars.
void Flow::enterLoop(std::vector<Carried>& carried) {
  for (Carried& entry : carried) {
    if (!entry.form) continue;
    const State& state = variables_[entry.variable].state;
    const bool isAtHome = state.home != kNoId && out_.typeOf(state.home) == entry.form->held();
    entry.home =
        isAtHome ? state.home
                 : out_.variable(numbers_.widen(state.value, *entry.form), nameOf(entry.variable));
  }
  targets_.push_back(open());
  out_.op(Op::Loop);
  for (const Carried& entry : carried) {
    if (entry.form) set(entry.variable, reload(entry.home, *entry.form));
    else assign(entry.variable, unmergeable(std::array{(*this)[entry.variable], entry.last}));
  }
}

// Makes room for what the back edge brings to the loop's head, and says whether any was needed.
// Variables have their states from before the loop.
bool Flow::widenCarried(Loop& loop, const Merge& merge, const Edge& back,
                        std::vector<Variable>& rebound) {
  std::vector<Carried>& carried = loop.carried;
  bool widened = false;
  for (const auto& [variable, state] : back.changes) {
    if (variable >= merge.variableCount) break;
    auto entry = std::ranges::lower_bound(carried, variable, {}, &Carried::variable);
    const bool isNew = entry == carried.end() || entry->variable != variable;
    if (!isNew && !entry->form) continue;
    const State& before = variables_[variable].state;
    if (isNew && state.value.sameAs(before.value) && state.home == before.home) continue;
    const std::optional<Form> form = mergedForm(
        std::array{isNew || !entry->form ? before.value : entry->form->sample(), state.value});
    if (!isNew && form == entry->form) continue;
    widened = true;
    const bool isRebound = isNew && haveOneShape(std::array{before.value, state.value});
    if (isNew && (form || isRebound || before.value.is(Value::Kind::Stamp)))
      loopCache_[mixHash(loop.site, loop.cachedCount++)] = variable;
    if (isRebound) {
      rebound.push_back(variable);
      continue;
    }
    if (isNew) entry = carried.insert(entry, {variable, std::nullopt});
    entry->form = form;
    entry->last = state.value;
    if (form) loopCache_[keyOf(loop.site, variable)] = std::bit_cast<uint32_t>(*form);
  }
  return widened;
}

// The items of lists have no names to tell them apart.
uint64_t Flow::keyOf(uint64_t site, Variable variable) const {
  const auto name = std::bit_cast<uintptr_t>(nameOf(variable).data());
  return mixHash(mixHash(site, name), name == 0 ? variable : 0);
}

void Flow::carry(Loop& loop, Variable variable) {
  const Value value = (*this)[variable];
  std::optional<Form> form = numbers_.commonForm({&value, 1});
  // Most whole numbers that a loop carries are counted or summed.
  if (form && form->numeric != Numeric::Bool && isWhole(form->numeric) && form->lanes == 1)
    form->isNumber |= !out_.isTrusted;
  if (value.is(Value::Kind::Parts)) carryAggregate(loop, variable);
  const auto entry = std::ranges::lower_bound(loop.carried, variable, {}, &Carried::variable);
  if ((!form && !value.is(Value::Kind::Stamp)) ||
      (entry != loop.carried.end() && entry->variable == variable))
    return;
  if (const auto earlier = loopCache_.find(keyOf(loop.site, variable));
      form && earlier != loopCache_.end()) {
    auto wider = std::bit_cast<Form>(earlier->second);
    wider.lanes = form->lanes;
    form = numbers_.commonForm(std::array{form->sample(), wider.sample()});
  }
  loop.carried.insert(entry, {variable, form});
}

void Flow::loop(uint64_t site, const std::vector<Variable>& likely,
                FunctionRef<void(JumpTarget)> body) {
  Loop loop{site};
  std::vector<Carried>& carried = loop.carried;
  std::vector<Variable> sorted = likely;
  std::ranges::sort(sorted);
  for (const Variable variable : sorted) carry(loop, variable);
  for (; loopCache_.contains(mixHash(site, loop.cachedCount)); ++loop.cachedCount) {
    const Variable variable = loopCache_[mixHash(site, loop.cachedCount)];
    if (variable >= count()) continue;
    if ((*this)[variable].isAggregate()) carryAggregate(loop, variable);
    else carry(loop, variable);
  }

  const Span at = out_.at;
  const Id codeSize = out_.size();
  const size_t patchCount = patches_.size();
  const size_t memoryCount = out_.function.memories.size();
  while (true) {
    const size_t linkCount = links_.size();
    const size_t firstStep = steps_;
    enterLoop(carried);
    reachable_ = true;
    ++openLoops_;
    body(static_cast<JumpTarget>(targets_.size() - 1));
    --openLoops_;
    const Merge merge = std::move(targets_.back());
    targets_.pop_back();
    out_.at = at;
    if (isReachable()) refillHeads(loop, merge.variableCount, firstStep);
    const Edge back = isReachable() ? edge(merge) : Edge{};
    out_.op(Op::End);
    rollBack(merge.journalSize);

    std::vector<Variable> rebound;
    if (!widenCarried(loop, merge, back, rebound)) {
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

    out_.rewind(codeSize);
    shrink(out_.function.memories, memoryCount);
    forgetLinks(linkCount);
    shrink(variables_, merge.variableCount);
    shrink(patches_, patchCount);
    for (Merge& outer : targets_)
      while (!outer.edges.empty() && outer.edges.back().position >= merge.start)
        outer.edges.pop_back();
    for (const Variable variable : rebound) carryAggregate(loop, variable);
  }
}

Function Flow::finish() {
  if (patches_.empty()) return std::move(out_.function);
  const Function draft = std::move(out_.function);
  static_cast<Builder&>(out_) = Builder(draft);

  // Lists of the patches at each position, in the order they were made.
  std::vector<uint32_t> first(draft.size(), kNoId);
  std::vector<uint32_t> next(patches_.size());
  for (auto i = static_cast<uint32_t>(patches_.size()); i-- > 0;)
    next[i] = std::exchange(first[patches_[i].position], i);

  Rewriter rewriter(draft, out_);
  std::vector<Id> placed(draft.size(), kNoId);
  rewriter.run(
      [&](Id old, Instr& instr) {
        if (placed[old] == kNoId) placed[old] = out_.copy(instr);
        return placed[old];
      },
      [&](Id position) {
        for (uint32_t i = first[position]; i != kNoId; i = next[i]) {
          Patch& patch = patches_[i];
          if (patch.value.is(Value::Kind::Runtime)) patch.value.id = rewriter[patch.value.id];
          const Id value = numbers_.widen(patch.value, patch.form);
          if (patch.declares) placed[patch.home] = out_.variable(value, draft[patch.home].name());
          else out_.op(Op::Set, placed[patch.home], value);
        }
      });
  return std::move(out_.function);
}

} // namespace gridloom
