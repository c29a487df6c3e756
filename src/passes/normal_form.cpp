#include "passes/normal_form.h"

#include "ir/builder.h"

namespace gridloom {
namespace {

class JumpRemoval {
public:
  JumpRemoval(const Function& function, Id first)
      : in_(function), first_(first), out_(function), map_(function.size(), kNoId),
        hasShared_(std::ranges::contains(function.memories, Space::Shared, &Memory::space)) {}

  NormalForm run(Id last) {
    copy(0, first_);
    const Id first = out_.size();
    sequence(first_, last, false);
    const Id end = out_.size();
    copy(last, in_.size());
    isInEachRound_.resize(out_.size());
    return {std::move(out_.function), first, end, std::move(isInEachRound_)};
  }

private:
  // A variable that is set by each jump to this target or to one further out.
  struct Flag {
    Id target;
    Id variable;
  };

  Id mapped(Id old) {
    return map_[old] != kNoId ? map_[old] : out_.leaf(Op::Const, in_[old].type, in_[old].imm);
  }

  void copy(Id from, Id to) {
    for (Id id = from; id < to; ++id) {
      Instr instr = in_[id];
      if (instr.op == Op::Const || instr.op == Op::Nop) continue;
      for (Id& operand : instr.args)
        if (operand != kNoId) operand = mapped(operand);
      if (instr.at != nullptr) out_.at = instr.at;
      map_[id] = out_.emit(instr);
    }
  }

  bool isJump(Id id) const { return in_[id].op == Op::Break && in_[id].args[0] >= first_; }

  // Whether the range has a jump to a target before `limit`.
  bool jumpsOut(Id from, Id to, Id limit) const {
    for (Id id = from; id < to; ++id)
      if (isJump(id) && in_[id].args[0] < limit) return true;
    return false;
  }

  void raiseFlags(Id target) {
    for (const Flag& flag : flags_)
      if (target <= flag.target) out_.op(Op::Set, flag.variable, out_.constant(kBool, 1));
  }

  // At the top of a loop's body, a guard skips code only in the last round.
  void sequence(Id from, Id to, bool isBody) {
    size_t guards = 0;
    for (Id id = from; id < to; ++id) {
      if (isJump(id)) {
        raiseFlags(in_[id].args[0]);
        break;
      }
      if (!in_[id].opensRegion()) {
        statement(id, isBody);
        continue;
      }
      if (const Id goesOn = guardedRegion(id); goesOn != kNoId) {
        out_.op(Op::If, goesOn);
        ++guards;
      }
      id = in_.endOf(id);
    }
    for (; guards > 0; --guards) {
      out_.op(Op::Else);
      out_.op(Op::End);
    }
  }

  void statement(Id id, bool isBody) {
    const bool waits =
        hasShared_ && in_[id].info().effect == Effect::Group && in_[id].type != kVoid;
    if (waits) out_.op(Op::Barrier);
    copy(id, id + 1);
    if (waits) out_.op(Op::Barrier);
    if (isBody && in_[id].op == Op::Set) markEachRound(map_[id]);
  }

  void markEachRound(Id set) {
    isInEachRound_.resize(out_.size());
    isInEachRound_[set] = true;
  }

  // Gives the condition on which the code after it runs, unless that always does.
  Id guardedRegion(Id opener) {
    const Id end = in_.endOf(opener);
    if (!jumpsOut(opener, end, opener)) {
      region(opener);
      return kNoId;
    }
    if (in_[opener].op == Op::If) {
      const Id middle = in_[opener].imm;
      const bool firstJumps = isJump(middle - 1) && !jumpsOut(middle, end, opener);
      if (firstJumps || (isJump(end - 1) && !jumpsOut(opener, middle, opener))) {
        region(opener);
        const Id condition = mapped(in_[opener].args[0]);
        return firstJumps ? out_.op(Op::Not, condition) : condition;
      }
    }
    const Id flag = out_.variable(out_.constant(kBool, 0), "jumped");
    flags_.push_back({opener - 1, flag});
    region(opener);
    flags_.pop_back();
    return out_.op(Op::Not, out_.get(flag));
  }

  void region(Id opener) {
    const Id closer = in_[opener].imm;
    if (in_[opener].op == Op::Loop) {
      loop(opener);
      return;
    }
    if (in_[opener].op == Op::Block) {
      sequence(opener + 1, closer, false);
      return;
    }
    copy(opener, opener + 1);
    sequence(opener + 1, closer, false);
    out_.op(Op::Else);
    sequence(closer + 1, in_[closer].imm, false);
    out_.op(Op::End);
  }

  // Where the tests at its head end.
  Id headEnd(Id loop) const {
    Id end = loop + 1;
    for (Id id = end; id < in_[loop].imm; ++id) {
      const Instr& instr = in_[id];
      if (instr.info().effect <= Effect::Read) continue;
      if (instr.op != Op::If || in_.endOf(id) != id + 3) break;
      const Instr& only = in_[instr.imm == id + 1 ? id + 2 : id + 1];
      if (only.op != Op::Break || only.args[0] != loop) break;
      id += 3;
      end = id + 1;
    }
    return end;
  }

  void loop(Id opener) {
    const Id body = headEnd(opener);
    const Id end = in_[opener].imm;
    std::vector<Id> variables{out_.variable(out_.constant(kI32, 0), "rounds")};
    const bool hasFlag = jumpsOut(body, end, opener + 1);
    if (hasFlag) variables.push_back(out_.variable(out_.constant(kBool, 0), "done"));
    for (Id id = opener; id < end; ++id)
      if (const Id variable = in_[id].args[0]; in_[id].op == Op::Get && variable < opener &&
                                               !std::ranges::contains(variables, map_[variable]))
        variables.push_back(map_[variable]);
    for (const Id variable : variables) out_.get(variable);

    copy(opener, opener + 1);
    if (hasFlag) {
      out_.jumpIf(out_.get(variables[1]), Op::Break, map_[opener]);
      flags_.push_back({opener, variables[1]});
    }
    copy(opener + 1, body);
    sequence(body, end, true);
    if (hasFlag) flags_.pop_back();
    const Id rounds = out_.op(Op::Add, out_.get(variables[0]), out_.constant(kI32, 1));
    markEachRound(out_.op(Op::Set, variables[0], rounds));
    out_.op(Op::End);
    out_.get(variables[0]);
  }

  const Function& in_;
  Id first_;
  Builder out_;
  std::vector<Id> map_;
  std::vector<Flag> flags_;
  Marks isInEachRound_;
  bool hasShared_;
};

} // namespace

NormalForm normalForm(const Function& function, Id first, Id last) {
  NormalForm form = JumpRemoval(function, first).run(last);
  std::vector<Id> open{kNoId};
  for (Id id = 0; id < form.function.size(); ++id) {
    const Instr& instr = form.function[id];
    if (instr.op == Op::Else || instr.op == Op::End) open.pop_back();
    form.regions.push_back(open.back());
    if (instr.opensRegion() || instr.op == Op::Else) open.push_back(id);
  }
  return form;
}

} // namespace gridloom
