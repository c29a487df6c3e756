#include "ir/rewriter.h"

namespace gridloom {

Rewriter::Rewriter(const Function& source, Builder& builder)
    : source_(source), builder_(builder), map_(source.size(), kNoId) {}

Id Rewriter::operator[](Id old) {
  // Constants are copied when first used, since they may stand in code that is left out.
  if (map_[old] == kNoId) map_[old] = builder_.leaf(Op::Const, source_[old].type, source_[old].imm);
  return map_[old];
}

void Rewriter::run(Visit visit, FunctionRef<void(Id)> reach) {
  struct Arm {
    Id closer;
    bool isFlattened; // Its `if` is decided, so it is emitted without a region.
    bool otherArmJumps = false;
  };
  std::vector<Arm> arms{{source_.size(), false}};

  bool hasJumped = false;
  for (Id id = 0; id < source_.size(); ++id) {
    if (source_[id].op == Op::Const || source_[id].op == Op::Nop) continue;
    const bool followsJump = std::exchange(hasJumped, false);
    if (!followsJump) reach(id);
    Instr instr = source_[id];
    bool neverFallsThrough = instr.isJump();
    if (id == arms.back().closer) {
      const Arm arm = arms.back();
      arms.pop_back();
      if (instr.op == Op::Else && arm.isFlattened) id = instr.imm;
      if (arm.isFlattened) continue;
      if (instr.op == Op::Else) arms.push_back({instr.imm, false, followsJump});
      neverFallsThrough = arm.otherArmJumps && followsJump;
    }

    if (instr.at != nullptr) builder_.at = instr.at;
    for (Id& arg : instr.args)
      if (arg != kNoId) arg = (*this)[arg];

    if (instr.opensRegion()) {
      const auto known = instr.op == Op::If ? builder_.numberOf(instr.args[0]) : std::nullopt;
      if (known == 0) id = instr.imm;
      arms.push_back({source_[id].imm, known.has_value()});
      if (known) continue;
    }

    map_[id] = visit(id, instr);
    if (instr.nameLength != 0 && map_[id] != kNoId) builder_.suggestName(map_[id], instr.name());

    if (neverFallsThrough) {
      while (arms.back().isFlattened) arms.pop_back();
      id = arms.back().closer - 1;
      hasJumped = true;
    }
  }
}

Function rewrite(const Function& source, FunctionRef<Id(Builder&, Id, Instr&)> visit) {
  Builder builder(source);
  Rewriter(source, builder).run([&](Id old, Instr& instr) { return visit(builder, old, instr); });
  return std::move(builder.function);
}

Id inlineCall(Builder& out, const Function& function, FunctionRef<Id(uint32_t)> argument,
              uint32_t memory) {
  Id result = kNoId;
  Rewriter(function, out).run([&](Id, Instr& instr) {
    if (instr.op == Op::Argument) return argument(instr.imm);
    if (instr.accessesMemory()) instr.imm = memory;
    return instr.op == Op::Yield ? result = instr.args[0] : out.emit(instr);
  });
  return result;
}

} // namespace gridloom
