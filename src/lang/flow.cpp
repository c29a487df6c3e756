#include "lang/flow.h"

#include <algorithm>

#include "ir/rewriter.h"
#include "support/shrink.h"

namespace gridloom {
namespace {

constexpr size_t kMaxSteps = 5'000'000;
constexpr Id kMaxInstructions = 200'000;
constexpr Id kMaxFlattened = 16;
constexpr std::string_view kChoice = "choice";
constexpr size_t kMaxFacts = 32; // From one condition.

} // namespace

Value Flow::unmergeable(std::span<const Value> values, std::string_view name) {
  using enum Value::Reason;
  Value::Reason reason = name == kForward ? Resized : DependsOnPath;
  for (const Value& value : values) {
    if (value.is(Aliased)) return Value::unusable(Aliased);
    if (value.is(Value::Kind::Unusable) && !value.is(DependsOnPath) && !value.is(Absent))
      return value;
    if (value.mayBeNothing() && reason != Resized) reason = MaybeUndefined;
  }
  return Value::unusable(reason, reason == Resized ? nullptr : noteOf(name));
}

const Node* Flow::noteOf(std::string_view name) {
  return name.empty() || name == kChoice ? nullptr : out_.string(std::string(name)).node;
}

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

bool Flow::isSpent() const { return steps_ > kMaxSteps || out_.size() > kMaxInstructions; }

void Flow::spend(size_t steps) {
  steps_ += steps;
  if (isSpent())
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
  Edge edge{out_.size(), {}, merge.variableCount};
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
  case Maybe:
  case Accessor:
  case Text:
  case Closure:
    return (value.id < merge.variableCount || value.id == kNoId) &&
           (!value.is(Closure) || value.count < merge.variableCount);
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
      states[i].value = latest(states[i].value, &merge.edges[i]);
    }
    if (nameOf(variable) == kForward) resizeOnAll(merge, variable, states);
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
  if (depth < kMaxMergedDepth &&
      std::ranges::any_of(values, [&](const Value& it) { return isOptional(it, name); }))
    return {mergeMaybes(merge, values, name, depth)};
  if (const Value* widest = depth < kMaxMergedDepth ? widestOf(values) : nullptr;
      widest != nullptr &&
      (!widest->is(Value::Kind::Object) || widest->number < merge.variableCount))
    return {mergeAggregates(merge, values, depth)};
  const std::optional<Form> form = mergedForm(values);
  if (!form) return {unmergeable(values, name)};

  // Going on with the Var that some path already keeps it in saves a copy.
  Id home = kNoId;
  for (const State& state : states)
    if (state.home < merge.start && out_.typeOf(state.home) == form->held()) home = state.home;
  const auto isUnchanged = [&](const Edge& edge) {
    return variable != nullptr && changeIn(edge, *variable) == nullptr;
  };
  const bool startsRight = home == kNoId && std::ranges::any_of(merge.edges, isUnchanged);
  if (home == kNoId) {
    home = out_.namedVariable(out_.constant(form->held(), 0), name);
    patches_.push_back(
        {merge.start, home, *form, startsRight ? (*this)[*variable] : Value::of(0), true});
  }

  for (size_t i = 0; i < states.size(); ++i)
    if (states[i].home != home && !(startsRight && isUnchanged(merge.edges[i])))
      patches_.push_back({merge.edges[i].position, home, *form, values[i], false});
  return {blamed(reload(home, *form).value, values, name), home};
}

// If a merge has hidden whether a read was out of range, notes the first variable that did so.
Value Flow::blamed(Value merged, std::span<const Value> sources, std::string_view name) {
  if ((merged.doubts & kMayBeUndefined) == 0) return merged;
  for (const Value& source : sources)
    if (source.is(Value::Kind::Runtime) && source.node != nullptr) merged.node = source.node;
  if (merged.node == nullptr) merged.node = noteOf(name);
  return merged;
}

Flow::State Flow::reload(Id home, Form form) {
  return {numbers_.runtime(out_.get(home), form.numeric, form.doubts), home};
}

void Flow::branch(const Value& condition, Code ifTrue, Code ifFalse, bool mayFlatten) {
  if (condition.isKnownNumber()) {
    (condition.number != 0 ? ifTrue : ifFalse)();
    return;
  }
  if (out_.mistake) return;
  Merge merge = open();
  const size_t factCount = facts_.size();
  bool lastHeld = false;
  const auto arm = [&](Code code, bool holds) {
    reachable_ = true;
    learn(condition.id, holds);
    run(code);
    if (reachable_) {
      merge.edges.push_back(edge(merge));
      lastHeld = holds;
    }
    shrink(facts_, factCount);
    rollBack(merge.journalSize);
  };
  out_.op(Op::If, condition.id);
  arm(ifTrue, true);
  out_.op(Op::Else);
  arm(ifFalse, false);
  if (mayFlatten && flatten(merge, condition.id)) return;
  out_.op(Op::End);
  close(merge);
  if (merge.edges.size() == 1) learn(condition.id, lastHeld);
}

// Follows `!`, and the selects that `&&` and `||` become.
void Flow::learn(Id condition, bool holds) {
  size_t next = facts_.size();
  facts_.emplace_back(condition, holds);
  for (const size_t end = next + kMaxFacts; next < std::min(facts_.size(), end); ++next) {
    const auto [id, truth] = facts_[next];
    const auto [a, b, c, _] = out_[id].args;
    const Op op = out_[id].op;
    if (op == Op::Not) facts_.emplace_back(a, !truth);
    if (op == (truth ? Op::And : Op::Or)) facts_.insert(facts_.end(), {{a, truth}, {b, truth}});
    for (const bool arm : {true, false})
      if (op == Op::Select && out_.numberOf(arm ? c : b) == (truth ? 0 : 1))
        facts_.insert(facts_.end(), {{a, arm}, {arm ? b : c, truth}});
  }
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
          state != nullptr
              ? state->value.isAggregate() || isOptional(state->value, nameOf(variable))
              : isOptional((*this)[variable], nameOf(variable)))
        return false;
  out_.dissolve();
  for (const Variable variable : changed) {
    std::array values{(*this)[variable], (*this)[variable]};
    for (size_t i = 0; i < 2; ++i)
      if (const State* state = changeIn(merge.edges[i], variable)) values[i] = state->value;
    if (values[0].sameAs(values[1]) && (values[0].isNumeric() || outlives(values[0], merge)))
      assign(variable, values[0]);
    else if (mergedForm(values))
      assign(variable,
             blamed(numbers_.select(condition, values[0], values[1]), values, nameOf(variable)));
    else assign(variable, unmergeable(values, nameOf(variable)));
  }
  return true;
}

Value Flow::choose(const Value& condition, FunctionRef<Value()> ifTrue,
                   FunctionRef<Value()> ifFalse) {
  const Variable result = declare(kChoice, {});
  branch(condition, [&] { assign(result, ifTrue()); }, [&] { assign(result, ifFalse()); }, true);
  if (!reachable_) abandon();
  return (*this)[result];
}

void Flow::block(FunctionRef<void(JumpTarget)> body) {
  if (out_.mistake) return;
  const size_t factCount = facts_.size();
  targets_.push_back(open());
  out_.op(Op::Block);
  run([&] { body(static_cast<JumpTarget>(targets_.size() - 1)); });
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
  shrink(facts_, factCount);
  out_.op(Op::End);
  close(merge);
}

void Flow::leave(JumpTarget target) {
  if (out_.mistake) return;
  targets_[target].edges.push_back(edge(targets_[target]));
  out_.op(Op::Break, targets_[target].start);
  reachable_ = false;
}

void Flow::endThread(bool throws) {
  out_.op(Op::Return, kNoId, kNoId, kNoId, throws ? 1 : 0);
  reachable_ = false;
}

void Flow::abandon() {
  if (out_.mistake) return;
  abandonedAt_ = out_.size();
  out_.fail({});
}

void Flow::run(Code code) {
  if (out_.mistake) return;
  code();
  if (abandonedAt_ == kNoId) return;
  out_.mistake.reset();
  out_.rewind(std::exchange(abandonedAt_, kNoId));
  reachable_ = false;
}

Flow::Checkpoint Flow::checkpoint() const {
  return {
      out_.size(),   count(),       journal_.size(), patches_.size(), out_.function.memories.size(),
      links_.size(), facts_.size(), out_.suspicion};
}

void Flow::restore(const Checkpoint& checkpoint) {
  rollBack(checkpoint.journal);
  out_.rewind(checkpoint.code);
  shrink(out_.function.memories, checkpoint.memories);
  forgetLinks(checkpoint.links);
  shrink(variables_, checkpoint.variables);
  shrink(patches_, checkpoint.patches);
  shrink(facts_, checkpoint.facts);
  for (Merge& outer : targets_)
    while (!outer.edges.empty() && outer.edges.back().position >= checkpoint.code)
      outer.edges.pop_back();
  out_.mistake.reset();
  out_.suspicion = checkpoint.suspicion;
  reachable_ = true;
}

// Where threads wait for each other none may end early, so one that has thrown only leaves its
// loop, unless they wait in that. Its results are rejected in any case.
void Flow::keepThrowersRunning() {
  const bool isCooperative = out_.function.isCooperative();
  std::vector<Id> loops;
  for (Id id = 0; id < out_.size(); ++id) {
    Instr& instr = out_.function.code[id];
    if (instr.op == Op::Loop) loops.push_back(id);
    if (!loops.empty() && instr.op == Op::End && instr.imm == loops.back()) loops.pop_back();
    if (instr.op != Op::Return || std::exchange(instr.imm, 0) == 0 || !isCooperative) continue;
    const auto isShared = [&](Id loop) {
      return std::ranges::any_of(std::span(out_.function.code).subspan(loop, out_[loop].imm - loop),
                                 [](const Instr& it) { return it.info().effect == Effect::Group; });
    };
    instr.op = loops.empty() || isShared(loops.back()) ? Op::Nop : Op::Break;
    if (instr.op == Op::Break) instr.args[0] = loops.back();
  }
}

Function Flow::finish() {
  keepThrowersRunning();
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
          if (patch.value.count == kRangeTest)
            patch.value = numbers_.isUndefined({.doubts = kMayBeUndefined, .read = patch.value.id});
          const Id value = numbers_.widen(patch.value, patch.form);
          if (patch.declares) placed[patch.home] = out_.variable(value, draft[patch.home].name());
          else out_.op(Op::Set, placed[patch.home], value);
        }
      });
  return std::move(out_.function);
}

} // namespace gridloom
