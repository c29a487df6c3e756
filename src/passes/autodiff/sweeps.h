// Emits a primal's slice, which is the *forward sweep*, and then its active instructions in
// reverse. A value that is made in a branch waits in a variable for the same branch on the way
// back. Each round of a loop has two sweeps of its own.
#pragma once

#include "passes/autodiff/adjoints.h"
#include "passes/autodiff/plan.h"

namespace gridloom {

class Sweeps {
public:
  Sweeps(const Kernel& kernel, const NormalForm& primal, const Ends& ends, const Marks& isActive,
         const SweepPlan& plan, Rules& rules);

  Function run();

private:
  // sweeps.cpp
  void runKernel();
  void runGrad();
  Id valueOf(Id old);
  Id copy(Id old);
  void prepare(Id first, Id last, const Slice& slice);
  void forward(Id first, Id last, const Slice& slice);
  void reverse(Id first, Id last, const Slice& slice);
  void bothWays(Id first, Id last, const Slice& slice);
  void reverseArm(Id first, Id last, const Slice& slice);
  void reverseLane(Id id, uint32_t lane);
  void applyRule(Id id, uint32_t lane, Adjoint adjoint);
  uint32_t declarePrivate(Type element, uint32_t length, std::string_view name);

  // arrays.cpp
  void addGradientArrays();
  void storeOwnGradients();
  Id forwardAccess(Instr instr);
  Id throughJournal(const Instr& access);
  Id trapLost(const Instr& load);
  void reverseAccess(Id id);
  void reverseShared(Id id, Id index);
  Id atNumbers(uint32_t memory, Id index, Type type, FunctionRef<Id(Id first)> code);
  uint32_t parameterArray(uint16_t parameter, Memory memory);

  // loops.cpp
  struct Checkpoints {
    std::vector<uint32_t> arrays; // By state.
    uint32_t rounds = kNoId;      // The round that each is from.
    bool isNext = false;          // The loop's next forward run is the one to be reversed.
  };
  Checkpoints& checkpointsOf(const LoopPlan& plan) {
    return checkpoints_[&plan - plan_.loops.data()];
  }
  void declareCheckpoints(const LoopPlan& plan);
  void saveArrays(const LoopPlan& plan);
  void reverseLoop(const LoopPlan& plan);
  void windTo(const LoopPlan& plan, Id round, Id top);
  void setCounters(const LoopPlan& plan, Id round);
  enum class Move : uint8_t { Save, Restore };
  void move(Move way, const LoopPlan& plan, Id slot,
            FunctionRef<bool(const LoopPlan::State&)> isMoved);
  void repeatWhileBelow(Id counter, Id end, FunctionRef<Id(Id count)> body);

  Id number(double value) { return out_.constant(kI32, value); }

  const Kernel& kernel_;
  const NormalForm& primal_;
  const Function& in_;
  const Ends& ends_;
  const Marks& isActive_;
  const SweepPlan& plan_;
  Rules& rules_;
  Builder out_;
  Adjoints adjoints_;
  std::vector<Id> values_;         // What stands for each in the code that is being emitted.
  std::vector<Id> tape_;           // The variable in which it waits, if it does.
  std::vector<uint32_t> memories_; // The same for each array.
  Marks isDeclared_;               // Of a private array: for both sweeps.
  // By memory, the array of its gradients. Of a thread's own element, that is where they come from.
  std::vector<uint32_t> gradients_;
  std::vector<Id> ownLoads_;
  std::vector<Checkpoints> checkpoints_; // By plan.
};

// Without the ops that only guide differentiation.
Function withoutMarkers(const Function& function);

} // namespace gridloom
