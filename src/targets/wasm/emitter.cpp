// The part of Emitter that follows one gang through code with no barrier.
#include "targets/wasm/emitter.h"

#include <bit>

#include "ir/evaluate.h"
#include "passes/usage.h"
#include "support/integers.h"

namespace gridloom::wasm {

using Kind = Register::Kind;

uint32_t Scratch::reserve(uint32_t size) {
  return std::exchange(bytes, static_cast<uint32_t>(roundUp(uint64_t{bytes} + size, 16)));
}

std::vector<ValueType> valueTypesOf(std::span<const Type> types) {
  std::vector<ValueType> all;
  for (const Type type : types)
    if (type.isWide()) all.insert(all.end(), size_t{kGang} * type.lanes, valueTypeOf(type));
    else all.insert(all.end(), type.lanes, ValueType::V128);
  return all;
}

Emitter::Emitter(const Function& function, std::vector<ValueType> parameters, Scratch& scratch,
                 std::span<const uint32_t> tables)
    : in_(function), scratch_(scratch), tables_(tables), facts_(analyseGangs(function)),
      out_(std::move(parameters)), values_(function.size()), slots_(function.size(), kNoId) {}

Local Emitter::lasting(ValueType type) {
  const Local local = out_.local(type);
  out_.keep(local, kNoId);
  return local;
}

// From the vector on the stack.
void Emitter::setMask(const Mask& mask) {
  out_.op(Code::LocalTee, mask.vector).op(Code::I32x4Bitmask).set(mask.bits);
}

// All but parameters.
void Emitter::placeArrays(Local frame, FunctionRef<uint32_t(uint32_t)> reservePrivate) {
  const std::vector<Usage> usage = usageOfMemories(in_);
  for (const Memory& memory : in_.memories) {
    const size_t index = places_.size();
    Place& place = places_.emplace_back(memory.element, memory.space == Space::Private, scratchAt_);
    if (!usage[index].isUsed || memory.isParameter()) continue;
    const uint32_t bytes = memory.length * place.stride();
    if (place.isPrivate) place = {place.element, true, frame, reservePrivate(bytes)};
    else place.offset = memory.space == Space::Table ? tables_[index] : scratch_.reserve(bytes);
  }
}

std::string Emitter::helper(std::span<const Type> operands) {
  Local next = 0;
  for (const Type type : operands) {
    Value& value = arguments_.emplace_back();
    for (Register& lane : std::span(value).first(type.lanes)) {
      lane = {type.isWide() ? Kind::Spread : Kind::Packed, type.lane()};
      for (size_t i = 0; i < lane.heldIn().size(); ++i) lane.locals[i] = next++;
    }
  }
  out_.op(Code::GlobalGet, 0).set(scratchAt_ = lasting(ValueType::I32));
  out_.usePool(scratch_.pool, scratchAt_);
  placeArrays(scratchAt_, [&](uint32_t bytes) { return scratch_.reserve(bytes); });
  mask_ = {lasting(ValueType::V128), lasting(ValueType::I32)};
  out_.get(next);
  setMask(mask_);
  statements(0, in_.size());
  return out_.finish();
}

void Emitter::statements(Id first, Id last) {
  for (Id id = first; id < last; ++id) {
    const Instr& instr = in_[id];
    out_.moveTo(id);
    if (instr.op == Op::Loop) loop(id, [&] { statements(id + 1, instr.imm); });
    else if (instr.op == Op::If) branch(id);
    else values_[id] = compute(id);
    // Any lane has such a value now. Later ops may leave it only in those that run.
    for (Register& lane : values_[id])
      if (!facts_[id].varies && !lane.isUniform()) {
        registers_.pushLane(lane, 0);
        lane = registers_.popUniform(lane.type);
      }
    if (instr.opensRegion()) id = in_.endOf(id);
    for (const Register& lane : values_[id])
      for (const Local local : lane.heldIn()) out_.keep(local, facts_[id].lastUse);
  }
}

void Emitter::branch(Id id) {
  if (const Id exit = exitOf(in_, id); exit != kNoId) {
    exitTest(id, exit);
    return;
  }
  const Register condition = valueOf(in_[id].args[0])[0];
  const Id middle = in_[id].imm;
  const Id end = in_[middle].imm;
  if (!facts_[id].varies) {
    registers_.pushLane(condition, 0).open(Code::If);
    statements(id + 1, middle);
    if (middle + 1 < end) out_.op(Code::Else);
    statements(middle + 1, end);
    out_.close();
    return;
  }
  const Mask outer = mask_;
  mask_ = {out_.local(ValueType::V128), out_.local(ValueType::I32)};
  for (const Local local : {mask_.vector, mask_.bits}) out_.keep(local, end);
  for (const Local local : condition.heldIn()) out_.keep(local, end);
  for (const Id opener : {id, middle}) {
    if (opener + 1 == in_[opener].imm) continue;
    out_.get(outer.vector);
    registers_.pushVector(condition).op(opener == id ? Code::V128And : Code::V128AndNot);
    setMask(mask_);
    out_.get(mask_.bits).open(Code::If);
    statements(opener + 1, in_[opener].imm);
    out_.close();
  }
  mask_ = outer;
}

void Emitter::exitTest(Id branch, Id exit) {
  const Register condition = valueOf(in_[branch].args[0])[0];
  const bool leavesIfTrue = exit < in_[branch].imm;
  if (facts_[branch].varies) {
    out_.get(mask_.vector);
    registers_.pushVector(condition).op(leavesIfTrue ? Code::V128AndNot : Code::V128And);
    setMask(mask_);
    out_.get(mask_.bits).op(Code::I32Eqz);
  } else {
    registers_.pushLane(condition, 0);
    if (!leavesIfTrue) out_.op(Code::I32Eqz);
  }
  out_.jump(Code::BrIf, exit_);
}

void Emitter::loop(Id id, FunctionRef<void()> body) {
  const Mask outer = mask_;
  if (facts_[id].varies) {
    mask_ = {out_.get(outer.vector).pop(ValueType::V128), out_.get(outer.bits).pop(ValueType::I32)};
    for (const Local local : {mask_.vector, mask_.bits}) out_.keep(local, in_[id].imm);
  }
  const Label outerExit = std::exchange(exit_, out_.open(Code::Block));
  const Label start = out_.open(Code::Loop);
  body();
  out_.jump(Code::Br, start);
  out_.close();
  out_.close();
  exit_ = outerExit;
  mask_ = outer;
}

void Emitter::zero(const Place& place, uint32_t length) {
  constexpr uint32_t kMostStored = 512; // A fill is a call out of the module.
  const uint32_t bytes = length * place.stride();
  if (bytes > kMostStored) {
    out_.get(place.base)
        .i32(place.offset)
        .op(Code::I32Add)
        .i32(0)
        .i32(bytes)
        .op(Code::MemoryFill, 0);
    return;
  }
  for (uint32_t at = 0; at < bytes; at += 16)
    out_.get(place.base).vector({}).access(Code::V128Store, place.offset + at);
}

Value Emitter::valueOf(Id id) const {
  return in_[id].op == Op::Const ? Value{Register{.type = in_[id].type, .bits = in_[id].imm}}
                                 : values_[id];
}

Value Emitter::compute(Id id) {
  const Instr& instr = in_[id];
  const auto [a, b, c, d] = instr.args;
  const auto first = [&](Id operand) { return valueOf(operand)[0]; };
  Value result;
  if (instr.accessesMemory()) {
    Accesses accesses(out_, registers_, places_[instr.imm], mask_);
    if (instr.op == Op::Load) return accesses.load(first(a));
    std::vector<Register> operands;
    for (const Id operand : instr.operands()) operands.push_back(first(operand));
    if (instr.isAtomic()) return accesses.atomic(instr, operands);
    accesses.store(first(a), valueOf(b));
    return result;
  }
  switch (instr.op) {
  case Op::Const:
  case Op::Nop: break;
  case Op::Argument: return arguments_[instr.imm];
  case Op::Call: return call(instr, facts_[id].varies);
  case Op::Declare: zero(places_[instr.imm], in_.memories[instr.imm].length); break;
  case Op::Launch: {
    const auto word = std::ranges::find(program_->words, instr.imm,
                                        [](LaunchWord it) { return std::bit_cast<uint32_t>(it); });
    const auto offset = static_cast<uint32_t>(4 * (word - program_->words.begin()));
    out_.get(kWordsAt).access(loadOf(valueTypeOf(instr.type)), offset);
    return {registers_.popUniform(instr.type)};
  }
  case Op::Hardware: {
    const bool isLane = instr.imm == std::to_underlying(Position::Lane);
    const Local local =
        (isLane ? out_.i32(0) : out_.get(positions_[instr.imm])).pop(ValueType::I32);
    return {Register{isLane ? Kind::Linear : Kind::Uniform, kU32, 1, {local}}};
  }
  case Op::Set:
    for (uint32_t k = 0; k < in_[a].type.lanes; ++k)
      registers_.assign(values_[a][k], valueOf(b)[k], facts_[id].varies ? &mask_ : nullptr);
    break;
  case Op::Yield: pushForCall(a); break;
  default:
    if (instr.info().effect == Effect::Subgroup) return acrossLanes(instr);
    for (uint32_t k = 0; k < instr.type.lanes; ++k)
      if (instr.op != Op::Var) result[k] = computeLane(instr, k);
      else
        registers_.assign(result[k] = registers_.declare(instr.type.lane(), facts_[id].varies),
                          valueOf(a)[k]);
  }
  return result;
}

// One lane of an IR vector, for all the gang's threads.
Register Emitter::computeLane(const Instr& instr, uint32_t lane) {
  const Type type = instr.type.lane();
  const Value first = valueOf(instr.args[0]);
  switch (instr.op) {
  case Op::Get: return registers_.copyOf(first[lane]);
  case Op::Extract: return first[instr.imm];
  case Op::Construct: return valueOf(instr.args[lane])[0];
  case Op::Select:
    return registers_.select(first[0], valueOf(instr.args[1])[lane], valueOf(instr.args[2])[lane]);
  case Op::Bitcast:
    if (first[0].type.isWide() == type.isWide()) return registers_.bitcast(type, first[lane]);
    return type.isWide() ? registers_.joined(first[0], first[1], type)
                         : registers_.wordOf(first[0], lane, type);
  default: break;
  }
  std::array operands{first[lane],
                      instr.args[1] != kNoId ? valueOf(instr.args[1])[lane] : Register{}};
  // A lane that does not run may have any divisor, and 0 would trap.
  if ((instr.op == Op::Div || instr.op == Op::Rem) && contains(kIntegers, type) &&
      !operands[1].isUniform()) {
    const Register one{.type = type.isLong() ? kU32 : type, .bits = 1};
    operands[1] = registers_.select(mask_.running(), operands[1],
                                    type.isLong() ? registers_.joined(one, {}, type) : one);
  }
  return registers_.apply(instr.op, type, std::span(operands).first(instr.operandCount()));
}

// As `valueTypesOf` has it.
void Emitter::pushForCall(Id id) {
  for (uint32_t k = 0; k < in_[id].type.lanes; ++k) {
    const Register lane = valueOf(id)[k];
    if (!lane.type.isWide()) registers_.pushVector(lane);
    for (uint32_t i = 0; lane.type.isWide() && i < kGang; ++i) registers_.pushLane(lane, i);
  }
}

Value Emitter::call(const Instr& instr, bool varies) {
  for (const Id operand : instr.operands()) pushForCall(operand);
  registers_.pushVector(varies ? mask_.running() : Register{.type = kBool, .bits = 1});
  out_.op(Code::Call, instr.imm + 1);
  Value result;
  for (uint32_t k = instr.type.lanes; k-- > 0;) {
    result[k] = registers_.declare(instr.type.lane(), true);
    for (size_t i = result[k].heldIn().size(); i-- > 0;) out_.set(result[k].locals[i]);
  }
  return result;
}

Value Emitter::acrossLanes(const Instr& instr) {
  const Value given = valueOf(instr.args[0]);
  Value result;
  if (instr.op == Op::SubgroupBallot) {
    registers_.pushVector(given[0]).get(mask_.vector).op(Code::V128And).op(Code::I32x4Bitmask);
    return {registers_.popUniform(kU32)};
  }
  const Type type = instr.type.lane();
  for (uint32_t k = 0; k < instr.type.lanes; ++k) {
    if (instr.op == Op::SubgroupShuffle) {
      registers_.pushVector(given[k]);
      // From the lane's number to those of its bytes.
      registers_.pushVector(valueOf(instr.args[1])[0]);
      registers_.pushVector({.bits = 0x04040404}).op(Code::I32x4Mul);
      registers_.pushVector({.bits = 0x03020100}).op(Code::I32x4Add).op(Code::Swizzle);
      result[k] = registers_.popPacked(type);
      continue;
    }
    const Op combiner = instr.info().combiner;
    const Register identity{.type = type, .bits = encode(type.scalar, identityOf(combiner, type))};
    Register total = registers_.select(mask_.running(), given[k], identity);
    for (const uint32_t flip : {1, 2}) {
      registers_.pushVector(total);
      registers_.pushVector(total).shuffle({flip, 1 ^ flip, 2 ^ flip, 3 ^ flip});
      total = registers_.apply(combiner, type, std::array{total, registers_.popPacked(type)});
    }
    registers_.pushLane(total, 0);
    result[k] = registers_.popUniform(type);
  }
  return result;
}

} // namespace gridloom::wasm
