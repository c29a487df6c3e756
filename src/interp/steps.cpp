#include "interp/steps.h"

#include <optional>

#include "support/integers.h"

namespace gridloom {
namespace {

using Code = DecodedInstr::Code;

uint32_t registerCount(Type type) {
  if (type == kVoid || type.isMatrix()) return 0;
  return type.isWide() ? 2 : type.lanes;
}

std::optional<Code> quickCode(Op wanted, Scalar type) {
#define X(op, scalar)                                                                              \
  if (wanted == Op::op && type == Scalar::scalar) return Code::op##scalar;
  GRIDLOOM_QUICK_OPS(X)
#undef X
  return type == Scalar::I32 || type == Scalar::Bool ? quickCode(wanted, Scalar::U32)
                                                     : std::nullopt;
}

// Whether the result has the bits of its operands' lanes.
bool onlyMoves(const Function& function, const Instr& instr) {
  return instr.op == Op::Construct || instr.op == Op::Extract || instr.op == Op::Bitcast ||
         (instr.op == Op::Convert && instr.type.isInteger() &&
          function[instr.args[0]].type == kBool);
}

// For each Get, whether its Var stays as it is for as long as the value is used.
std::vector<uint8_t> findLastingGets(const Function& function) {
  std::vector<Id> lastUse(function.size());
  std::vector<Id> nextSet(function.size(), kNoId);
  std::vector<uint8_t> lasts(function.size());
  Id nextLoop = kNoId;
  for (Id id = function.size(); id-- > 0;) {
    const Instr& instr = function[id];
    if (instr.op == Op::Loop) nextLoop = id;
    if (instr.op == Op::Set) nextSet[instr.args[0]] = id;
    if (instr.op == Op::Get)
      lasts[id] = lastUse[id] < std::min(nextLoop, nextSet[instr.args[0]]) ? 1 : 0;
    for (const Id operand : instr.operands())
      lastUse[operand] = std::max(lastUse[operand], onlyMoves(function, instr) ? lastUse[id] : id);
  }
  return lasts;
}

// How a function is called.
struct Routine {
  uint32_t entry = 0;
  std::vector<Registers> arguments = {};
  Registers result = {};
};

class Translation {
public:
  Translation(Executable& out, const Function& function, uint32_t firstArray,
              std::span<const Routine> helpers)
      : out_(out), in_(function), firstArray_(firstArray), helpers_(helpers),
        values_(function.size()), lasts_(findLastingGets(function)) {}

  Routine run(std::span<const Type> operands, Type result) {
    own_ = {here(), {}, fresh(result)};
    for (const Type type : operands) own_.arguments.push_back(fresh(type));
    std::vector<uint32_t> after(in_.size());
    for (Id id = 0; id < in_.size(); ++id) {
      values_[id] = translate(id);
      after[id] = here();
    }
    emit({Code::End});
    for (const uint32_t jump : jumps_) out_.steps[jump].to = after[out_.steps[jump].to];
    return own_;
  }

private:
  uint32_t here() const { return static_cast<uint32_t>(out_.steps.size()); }
  void emit(DecodedInstr step) { out_.steps.push_back(step); }

  Registers fresh(Type type) {
    Registers made{};
    for (uint32_t lane = 0; lane < registerCount(type); ++lane) {
      made[lane] = static_cast<Register>(out_.registers.size());
      out_.registers.push_back(0);
    }
    return made;
  }

  Registers move(Registers to, Registers from) {
    for (size_t lane = 0; lane < kMaxLanes && to[lane] != kZeroRegister; ++lane)
      emit({Code::Move, to[lane], from[lane]});
    return to;
  }

  // It goes on after the instruction `target`.
  Registers jump(Code code, Id target, Register condition = kZeroRegister) {
    jumps_.push_back(here());
    emit({code, target, condition});
    return {};
  }

  Registers operand(const Instr& instr, size_t i) const {
    return instr.args[i] != kNoId ? values_[instr.args[i]] : Registers{};
  }

  Registers withDetail(Id id, Code code) {
    const Instr& instr = in_[id];
    const Registers result = fresh(instr.type);
    Detail detail{&instr,
                  id,
                  instr.args[0] != kNoId ? in_[instr.args[0]].type : kVoid,
                  firstArray_ + instr.imm,
                  result,
                  {}};
    std::ranges::replace(detail.result, kZeroRegister, kSpareRegister);
    for (size_t i = 0; i < kMaxLanes; ++i) detail.operands[i] = operand(instr, i);
    const Register second = detail.operands[1][0];
    emit({code, code == Code::StoreWord ? second : result[0], detail.operands[0][0], detail.memory,
          static_cast<uint32_t>(out_.details.size())});
    out_.details.push_back(detail);
    return result;
  }

  Registers byLane(const Instr& instr, Code code) {
    const Registers result = fresh(instr.type);
    for (uint32_t lane = 0; lane < registerCount(instr.type); ++lane)
      emit({code, result[lane], operand(instr, 0)[code == Code::Select ? 0 : lane],
            operand(instr, 1)[lane],
            code == Code::OnFloats ? std::to_underlying(instr.op) : operand(instr, 2)[lane]});
    return result;
  }

  Registers access(Id id) {
    const Instr& instr = in_[id];
    const Type element = in_.memories[instr.imm].element;
    if (instr.isAtomic() || element.lane().bytes() < 4) return withDetail(id, Code::Access);
    const bool isWord = element.bytes() == 4;
    if (instr.op == Op::Load) return withDetail(id, isWord ? Code::LoadWord : Code::LoadWords);
    return withDetail(id, isWord ? Code::StoreWord : Code::Access);
  }

  Registers compute(Id id) {
    const Instr& instr = in_[id];
    const Type from = in_[instr.args[0]].type;
    // For a bool, that is to equal the missing operand.
    if (instr.op == Op::Not && from == kBool) return byLane(instr, Code::EqU32);
    if (const std::optional<Code> code = quickCode(instr.op, from.scalar))
      return byLane(instr, *code);
    if (instr.type.scalar == Scalar::F32 && from == instr.type && instr.info().onFloats != nullptr)
      return byLane(instr, Code::OnFloats);
    if (instr.op == Op::Convert && instr.type.scalar == Scalar::F32 && from.isInteger())
      return byLane(instr,
                    from.scalar == Scalar::I32 ? Code::SignedToFloat : Code::UnsignedToFloat);
    const bool truncates =
        instr.info().typing == Typing::Cast && from == kF32 && instr.type == kI32;
    return withDetail(id, truncates ? Code::Truncate : Code::Evaluate);
  }

  Registers branch(Id id) {
    const Instr& instr = in_[id];
    const Id middle = instr.op == Op::If ? instr.imm : id;
    const Id end = in_[middle].imm;
    const bool hasThen = in_[end].imm + 1 != middle;
    if (instr.op == Op::Else)
      return hasThen && middle + 1 != end ? jump(Code::Jump, end) : Registers{};
    return jump(hasThen ? Code::JumpUnless : Code::JumpIf, hasThen ? middle : end,
                operand(instr, 0)[0]);
  }

  Registers translate(Id id) {
    const Instr& instr = in_[id];
    const Registers first = operand(instr, 0);
    out_.hasMatrices |= instr.info().typing == Typing::Matrix;
    if (instr.info().isCollective()) return withDetail(id, Code::Wait);
    if (instr.accessesMemory()) return access(id);
    Registers result{};
    switch (instr.op) {
    case Op::Nop:
    case Op::Loop:
    case Op::Block: return {};
    case Op::If:
    case Op::Else: return branch(id);
    case Op::End: return in_[instr.imm].op == Op::Loop ? jump(Code::Jump, instr.imm) : result;
    case Op::Break: return jump(Code::Jump, in_[instr.args[0]].imm);
    case Op::Yield: move(own_.result, first); [[fallthrough]];
    case Op::Return: emit({Code::End}); return {};
    case Op::Const:
      if (instr.imm == 0) return {};
      result = fresh(instr.type);
      out_.registers[result[0]] = instr.imm;
      return result;
    case Op::Launch:
      result = fresh(instr.type);
      out_.launchWords.emplace_back(instr.imm, result[0]);
      return result;
    case Op::Hardware:
      result = fresh(instr.type);
      emit({Code::Hardware, result[0], instr.imm});
      return result;
    case Op::Argument: return own_.arguments[instr.imm];
    case Op::Call:
      for (size_t i = 0; i < instr.operandCount(); ++i)
        move(helpers_[instr.imm].arguments[i], operand(instr, i));
      emit({Code::Call, helpers_[instr.imm].entry});
      return move(fresh(instr.type), helpers_[instr.imm].result);
    case Op::Get:
      if (lasts_[id] != 0) return first;
      [[fallthrough]];
    case Op::Var: return move(fresh(instr.type), first);
    case Op::Set: return move(first, operand(instr, 1));
    case Op::Declare:
      emit({Code::Zero, out_.arrays[firstArray_ + instr.imm].first,
            static_cast<uint32_t>(wordsOf(in_.memories[instr.imm]))});
      return {};
    case Op::Watch: return withDetail(id, Code::Watch);
    case Op::Stray: return withDetail(id, Code::Stray);
    case Op::Select: return byLane(instr, Code::Select);
    case Op::Extract: return {first[instr.imm]};
    case Op::Construct:
      return {first[0], operand(instr, 1)[0], operand(instr, 2)[0], operand(instr, 3)[0]};
    default: return onlyMoves(in_, instr) ? first : compute(id);
    }
  }

  Executable& out_;
  const Function& in_;
  uint32_t firstArray_;
  std::span<const Routine> helpers_;
  std::vector<Registers> values_;
  std::vector<uint8_t> lasts_;
  std::vector<uint32_t> jumps_;
  Routine own_;
};

// Returns the index of the first.
uint32_t addArrays(Executable& out, const Function& function) {
  const auto first = static_cast<uint32_t>(out.arrays.size());
  for (const Memory& memory : function.memories) {
    out.arrays.push_back({&memory, static_cast<Register>(out.registers.size())});
    if (memory.space == Space::Private)
      out.registers.resize(out.registers.size() + wordsOf(memory));
  }
  return first;
}

} // namespace

size_t wordsOf(const Memory& memory) {
  return static_cast<size_t>(ceilDivide(uint64_t{memory.length} * memory.stride, 4));
}

Executable translate(const Module& module) {
  Executable out;
  out.main = &module.main;
  out.isCooperative = module.main.isCooperative();
  out.registers.resize(kSpareRegister + 1);
  addArrays(out, module.main);
  // No helper calls itself, so each has one set of registers.
  std::vector<Routine> helpers;
  for (const auto& [name, operands, result, function] : module.helpers) {
    Routine routine =
        Translation(out, function, addArrays(out, function), helpers).run(operands, result);
    helpers.push_back(std::move(routine));
  }
  out.entry = Translation(out, module.main, 0, helpers).run({}, kVoid).entry;
  return out;
}

} // namespace gridloom
