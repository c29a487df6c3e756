// Variables, and what becomes of them where control flow splits and merges.
//
// A variable simply holds a Value, so each assignment has its own type and constants stay constant.
// Only where paths merge with different values does it get a Var, in the narrowest form that holds
// them all. That is known when the paths have already been emitted, so the Sets that end them are
// kept as patches, and `finish` puts those in place.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "lang/numbers.h"
#include "lang/value.h"
#include "support/function_ref.h"
#include "support/stack.h"

namespace gridloom {

class Flow {
  struct Edge;

public:
  using Variable = uint32_t;
  using Code = FunctionRef<void()>;
  // Identifies an open block or loop.
  using JumpTarget = uint32_t;

  Flow(Emitter& emitter, Numbers& numbers) : out_(emitter), numbers_(numbers) {}

  Variable declare(std::string_view name, const Value& value);
  Variable count() const { return static_cast<Variable>(variables_.size()); }
  const Value& operator[](Variable variable) const {
    return latest(variables_[variable].state.value);
  }
  std::string_view nameOf(Variable variable) const { return variables_[variable].name; }
  bool isFrozen(Variable variable) const { return variables_[variable].isFrozen; }
  void freeze(Variable variable) { variables_[variable].isFrozen = true; }
  // Of a variable that has only just been declared.
  void initialise(Variable variable, const Value& value) { variables_[variable].state = {value}; }
  void assign(Variable variable, const Value& value) { set(variable, {value}); }

  // Lists, objects and the like: aggregates.cpp. Their items are variables in a row. Before those
  // stand a head, and before that a variable that leads on once the aggregate has been resized.
  Value gather(Value aggregate, std::span<const Value> items,
               std::span<const std::string_view> names = {}, bool isFrozen = false);
  Value list(std::span<const Value> items, bool isFrozen = false);
  Value object(std::span<const std::string_view> names, std::span<const Value> values,
               bool isFrozen = false);
  // Makes all that refer to the list or object see these items from here on.
  void resize(const Value& aggregate, std::span<const Value> items,
              std::span<const std::string_view> names = {});
  bool isSealed(const Value& aggregate) const { return isFrozen(aggregate.id - 2); }
  // The value, or what it has been resized to.
  const Value& latest(const Value& value, const Edge* edge = nullptr) const;
  // Of an object that has only just been made.
  void setPrototype(Value& object, Variable prototype) {
    object.number = variables_[object.id - 2].state.value.number = prototype;
  }
  // The object whose fields began at this variable.
  Value objectAt(double id) const;
  std::vector<Value> itemsOf(const Value& aggregate) const;
  Variable fieldOf(const Value& object, std::string_view key) const;
  void assignField(Variable field, const Value& value);
  // The same, for the user's code, which may not change what is frozen.
  void setItem(Variable field, const Value& value);
  // Marks a new object as standing for the element of an array.
  void tie(const Value& object, const Value& element) {
    variables_[object.id - 1].state.value = element;
    for (Variable it = object.id - 2; it < object.id + object.count; ++it) freeze(it);
  }
  // Marks a new list or object as standing for one that JavaScript would not have copied.
  Value asCopy(const Value& aggregate) {
    variables_[aggregate.id - 1].state.value = Value::unusable(Value::Reason::Aliased);
    return aggregate;
  }
  bool isCopy(const Value& value) const {
    return value.isGrowable() && !(*this)[value.id - 1].is(Value::Kind::Undefined);
  }
  bool haveOneShape(std::span<const Value> values) const;
  // One that stands for any of `sources`, which have one shape. Each of its fields is made from
  // theirs.
  using MakeField = FunctionRef<Value(std::span<const Variable>)>;
  Value copyOf(std::span<const Value> sources, MakeField makeField, bool isFrozen = false);

  // Null and undefined: absence.cpp. These take any value, and the tests give a bool.
  Value isUndefined(const Value& value);
  Value isNull(const Value& value);
  Value isNothing(const Value& value);
  Value truth(const Value& value);
  // What it is where it is neither.
  Value payloadOf(const Value& value) const;
  // The same as a Maybe, which is `filler` where it is neither if it is always one.
  Value asMaybe(const Value& value, const Value& filler = Value::unusable(Value::Reason::Absent));
  // As arithmetic takes it: null is 0, and undefined is NaN.
  Value asNumber(const Value& value);
  // Rejects an undefined, unless it only seems so in this attempt at a loop.
  void suspect(const Value& nothing, std::string_view wanted);

  // False after a jump, until paths merge.
  bool isReachable() const { return reachable_ && !out_.mistake; }
  bool isInLoop() const { return openLoops_ != 0; }

  // Runs one arm, or both if the condition is not known. With `mayFlatten`, short arms without
  // effects become selects.
  void branch(const Value& condition, Code ifTrue, Code ifFalse, bool mayFlatten = false);
  // The same for an expression.
  Value choose(const Value& condition, FunctionRef<Value()> ifTrue, FunctionRef<Value()> ifFalse);
  // `leave` from anywhere inside continues after the block or loop.
  void block(FunctionRef<void(JumpTarget)> body);
  // `likely` are variables that the body seems to assign. It is elaborated again if it assigns
  // others, or needs wider forms. `site` tells this loop from others, to remember those forms.
  void loop(uint64_t site, const std::vector<Variable>& likely, FunctionRef<void(JumpTarget)> body);
  void leave(JumpTarget target);
  void endThread(bool throws = false);
  // Call where an expression has no value, since its thread has ended. That unwinds as a mistake
  // does, up to the end of the innermost branch, block, loop or `run`.
  void abandon();
  void run(Code code);

  struct Checkpoint {
    Id code;
    Variable variables;
    size_t journal, patches, memories, links, facts;
    std::optional<Failure> suspicion;
  };
  Checkpoint checkpoint() const;
  // Forgets all that has been done since, and any mistake.
  void restore(const Checkpoint& checkpoint);

  // Counts work against the limit on a kernel's size.
  void spend(size_t steps);
  size_t steps() const { return steps_; }
  bool isSpent() const;
  Function finish();

private:
  static constexpr int kMaxMergedDepth = 40;
  // The name of the variable that leads on to a resized aggregate.
  static constexpr std::string_view kForward = " size";
  // As the `count` of a bool that ends a path: it is whether the Load `id` was out of range.
  static constexpr uint32_t kRangeTest = kNoId;

  struct State {
    Value value;
    Id home = kNoId; // A Var that holds the value now.
  };
  struct Slot {
    State state;
    std::string_view name;
    bool isFrozen = false;
    bool isField = false;
    std::array<uint32_t, 2> links = {kNoId, kNoId}; // The newest on each Side.
    size_t writtenAt = 0;                           // The step at which a field was last assigned.
    Id seenAt = kNoId;                              // Scratch for `edge` and `eachAlias`.
  };
  struct Change {
    Variable variable;
    State state;
  };
  // A path into a merge, and the variables that it changed, in their order.
  struct Edge {
    Id position;
    std::vector<Change> changes;
    Variable firstInside = 0; // The first variable that was declared since the paths split.
  };
  struct Merge {
    Id start;
    size_t journalSize;
    Variable variableCount;
    std::vector<Edge> edges = {};
  };
  // Before `position`, sets `home` to `value`, or declares it with that value.
  struct Patch {
    Id position;
    Id home;
    Form form;
    Value value;
    bool declares;
  };
  struct Carried {
    Variable variable;
    std::optional<Form> form; // None if the values that reach the loop's head cannot merge.
    Id home = kNoId;
    Value last = {}; // What the back edge brought, which may say why it cannot merge.
  };
  // A value and all that is in it, each before its items. It outlasts the variables that held them.
  using Sketch = std::vector<std::pair<std::string_view, Value>>;
  // A variable that the next attempt at a loop carries as an aggregate.
  struct Rebound {
    Variable variable;
    Sketch sketch = {}; // If it has to become a Maybe first, of what that holds.
  };

  enum Side : uint8_t { kSources, kCopies };
  // Says that a field was copied from another.
  struct Link {
    std::array<Variable, 2> ends;
    std::array<uint32_t, 2> next; // The copy's older source, and the source's older copy.
  };
  enum class Walk : uint8_t { Onwards, OnlyCopies, NoFurther, SkipOlder };
  struct Loop {
    uint64_t site;
    uint64_t layout; // The same for attempts in which the variables have the same numbers.
    std::vector<Carried> carried = {}; // In the order of their variables.
    std::vector<Change> heads = {}; // Variables that are given other aggregates, and their copies.
    uint32_t cachedCount = 0;       // How many variables `loopCache_` has for it.
  };

  std::optional<Form> mergedForm(std::span<const Value> values) const;
  void set(Variable variable, const State& state);
  void rollBack(size_t journalSize);
  Merge open() const { return {out_.size(), journal_.size(), count()}; }
  Edge edge(const Merge& merge);
  static const State* changeIn(const Edge& edge, Variable variable);
  static bool outlives(const Value& value, const Merge& merge);
  static std::vector<Variable> changedIn(const Merge& merge);
  void close(const Merge& merge);
  State mergeStates(const Merge& merge, std::span<const State> states, std::string_view name,
                    const Variable* variable, int depth);
  bool flatten(const Merge& merge, Id condition);
  State reload(Id home, Form form);
  uint64_t keyOf(const Loop& loop, Variable variable) const;
  void carry(Loop& loop, Variable variable);
  void enterLoop(std::vector<Carried>& carried);
  bool widenCarried(Loop& loop, const Merge& merge, const Edge& back,
                    std::vector<Rebound>& rebound);
  Value unmergeable(std::span<const Value> values, std::string_view name);
  const Node* noteOf(std::string_view name);
  Value blamed(Value merged, std::span<const Value> sources, std::string_view name);
  void learn(Id condition, bool holds);
  void keepThrowersRunning();

  // aggregates.cpp
  Variable counterpart(const Value& other, const Value& aggregate, uint32_t i) const;
  Variable sourceOf(const Value& aggregate, Variable field) const;
  Value fieldOn(const Edge& edge, const Value& aggregate, Variable field) const;
  void relate(Variable source, Variable copy);
  bool isRelated(Variable field) const {
    return variables_[field].links != std::array{kNoId, kNoId};
  }
  void forgetLinks(size_t count);
  void eachAlias(Variable variable, FunctionRef<Walk(Variable from, Variable to, Side)> visit);
  Value mergeAggregates(const Merge& merge, std::span<const Value> sources, int depth);
  void resizeOnAll(const Merge& merge, Variable forward, std::vector<State>& states);
  Doubts doubtsBeside(const Value& source, const Value& aggregate) const;
  const Value* widestOf(std::span<const Value> values) const;
  void carryAggregate(Loop& loop, Variable variable);
  void refillHeads(Loop& loop, Variable firstInside, size_t firstStep);

  // absence.cpp
  bool isOptional(const Value& value, std::string_view name) const;
  Value flag(const Value& maybe, MaybeItem which) const;
  Value mergeMaybes(const Merge& merge, std::span<const Value> values, std::string_view name,
                    int depth);
  void addSketch(Sketch& sketch, const Edge& edge, std::string_view name, const Value& value,
                 int depth);
  Value zeroOf(const Sketch& sketch, size_t& next);

  Emitter& out_;
  Numbers& numbers_;
  std::vector<Slot> variables_;
  std::vector<Change> journal_; // Earlier states, to undo a path.
  std::vector<Merge> targets_;
  std::vector<Patch> patches_;
  std::vector<Link> links_;
  std::vector<std::pair<Id, bool>> facts_; // The conditions that are known on this path.
  Id abandonedAt_ = kNoId;
  // What earlier attempts at each loop found: the variables that it changes, and their Forms.
  // This keeps nested loops from multiplying their attempts.
  std::unordered_map<uint64_t, uint32_t> loopCache_;
  int openLoops_ = 0;
  bool reachable_ = true;
  size_t steps_ = 0;
  StackGuard stack_;
  Id edges_ = 0;
};

} // namespace gridloom
