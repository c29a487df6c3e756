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

namespace gridloom {

class Flow {
public:
  using Variable = uint32_t;
  using Code = FunctionRef<void()>;
  // Identifies an open block or loop.
  using Target = uint32_t;

  Flow(Emitter& emitter, Numbers& numbers) : out_(emitter), numbers_(numbers) {}

  Variable declare(std::string_view name, const Value& value, bool isFrozen = false);
  Variable count() const { return static_cast<Variable>(variables_.size()); }
  const Value& operator[](Variable variable) const { return variables_[variable].state.value; }
  std::string_view nameOf(Variable variable) const { return variables_[variable].name; }
  bool isFrozen(Variable variable) const { return variables_[variable].isFrozen; }
  void assign(Variable variable, const Value& value) { set(variable, {value}); }

  // False after a jump, until paths merge.
  bool isReachable() const { return reachable_ && !out_.mistake; }

  // Runs one arm, or both if the condition is not known. With `mayFlatten`, short arms without
  // effects become selects.
  void branch(const Value& condition, Code ifTrue, Code ifFalse, bool mayFlatten = false);
  // `leave` from anywhere inside continues after the block or loop.
  void block(FunctionRef<void(Target)> body);
  // `likely` are variables that the body seems to assign. It is elaborated again if it assigns
  // others, or needs wider forms. `site` tells this loop from others, to remember those forms.
  void loop(uint64_t site, const std::vector<Variable>& likely, FunctionRef<void(Target)> body);
  void leave(Target target);
  void endThread();

  // Counts work against the limit on a kernel's size.
  void spend(size_t steps);
  Function finish();

private:
  struct State {
    Value value;
    Id home = kNoId; // A Var that holds the value now.
  };
  struct Slot {
    State state;
    std::string_view name;
    bool isFrozen;
    Id seenAt = kNoId; // Scratch for `edge`.
  };
  struct Change {
    Variable variable;
    State state;
  };
  // A path into a merge, and the variables that it changed, in their order.
  struct Edge {
    Id position;
    std::vector<Change> changes;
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
  };

  void set(Variable variable, const State& state);
  void rollBack(size_t journalSize);
  Merge open() const { return {out_.size(), journal_.size(), count()}; }
  Edge edge(const Merge& merge);
  static const State* changeIn(const Edge& edge, Variable variable);
  static bool outlives(const Value& value, const Merge& merge);
  static std::vector<Variable> changedIn(const Merge& merge);
  void close(const Merge& merge);
  void mergeVariable(const Merge& merge, Variable variable);
  bool flatten(const Merge& merge, Id condition);
  void reload(Variable variable, Id home, Form form);
  void enterLoop(std::vector<Carried>& carried);
  bool widenCarried(std::vector<Carried>& carried, const Edge& back, uint64_t site);

  Emitter& out_;
  Numbers& numbers_;
  std::vector<Slot> variables_;
  std::vector<Change> journal_; // Earlier states, to undo a path.
  std::vector<Merge> targets_;
  std::vector<Patch> patches_;
  std::unordered_map<uint64_t, Numeric> widened_;
  bool reachable_ = true;
  size_t steps_ = 0;
  Id edges_ = 0;
};

} // namespace gridloom
