// The part of Emitter that runs workgroups, gang by gang and phase by phase. See gangs.h.
#include "passes/usage.h"
#include "support/integers.h"
#include "targets/wasm/emitter.h"

namespace gridloom::wasm {

std::string Emitter::kernel(const Program& program) {
  program_ = &program;
  scratchAt_ = kScratchAt;
  out_.usePool(scratch_.pool, scratchAt_);
  for (Local* local : {&frame_, &frameStep_}) *local = lasting(ValueType::I32);
  for (Local& local : positions_) local = lasting(ValueType::I32);
  positions_[std::to_underlying(Position::GroupsX)] = kGroupsX;
  mask_ = {lasting(ValueType::V128), lasting(ValueType::I32)};
  placeArrays(frame_, [&](uint32_t bytes) {
    return std::exchange(frameBytes_, frameBytes_ + static_cast<uint32_t>(roundUp(bytes, 16)));
  });
  for (uint32_t i = 0; i < places_.size(); ++i) {
    const auto binding =
        std::ranges::find(program.arrays, in_.memories[i].parameter, &ArrayBinding::parameter);
    if (!in_.memories[i].isParameter() || binding == program.arrays.end()) continue;
    out_.get(kArraysAt).access(Code::I32Load,
                               static_cast<uint32_t>(4 * (binding - program.arrays.begin())));
    out_.set(places_[i].base = lasting(ValueType::I32));
  }
  out_.get(kScratchAt).op(Code::GlobalSet, 0);
  out_.get(kScratchAt)
      .i32(0)
      .i32(static_cast<uint32_t>(scratch_.tables.size()))
      .op(Code::MemoryInit, 0)
      .code.byte(0);

  const Label next = out_.open(Code::Loop);
  runGroup();
  out_.get(kFirstGroup)
      .i32(1)
      .op(Code::I32Add)
      .op(Code::LocalTee, kFirstGroup)
      .get(kEndGroup)
      .op(Code::I32LtU);
  out_.jump(Code::BrIf, next);
  out_.close();

  // Only now is the size of a frame known. With one phase, all gangs use the same.
  const bool hasPhases = std::ranges::any_of(facts_, &GangFacts::isForAll);
  const std::string body = std::exchange(out_.code.text, {});
  out_.i32(hasPhases ? frameBytes_ : 0).set(frameStep_).code.text += body;
  scratch_.reserve(
      frameBytes_ *
      (hasPhases ? static_cast<uint32_t>(ceilDivide(volumeOf(in_.workgroup), kGang)) : 1));
  return out_.finish();
}

void Emitter::runGroup() {
  const auto position = [&](Position which) { return positions_[std::to_underlying(which)]; };
  out_.get(kFirstGroup).get(kGroupsX).op(Code::I32RemU).set(position(Position::GroupX));
  out_.get(kFirstGroup)
      .get(kGroupsX)
      .op(Code::I32DivU)
      .op(Code::LocalTee, position(Position::GroupZ));
  out_.get(kGroupsY).op(Code::I32RemU).set(position(Position::GroupY));
  out_.get(position(Position::GroupZ))
      .get(kGroupsY)
      .op(Code::I32DivU)
      .set(position(Position::GroupZ));
  const std::vector<Usage> usage = usageOfMemories(in_);
  for (size_t i = 0; i < usage.size(); ++i)
    if (const Memory& memory = in_.memories[i];
        usage[i].isUsed && memory.space == Space::Shared && !memory.isScratch)
      zero(places_[i], memory.length);
  forAllGangs(0, in_.size());
}

// The conditions here are the same for all threads, and the last gang has left them in its locals.
void Emitter::forAllGangs(Id first, Id last) {
  Id start = first;
  for (Id id = first; id < last; ++id) {
    const Instr& instr = in_[id];
    if (facts_[id].isForAll) {
      phase(start, id);
      if (instr.op == Op::Loop) loop(id, [&] { forAllGangs(id + 1, instr.imm); });
      if (instr.op == Op::Break) out_.jump(Code::Br, exit_);
      if (instr.op == Op::If) {
        registers_.pushLane(valueOf(instr.args[0])[0], 0).open(Code::If);
        forAllGangs(id + 1, instr.imm);
        out_.op(Code::Else);
        forAllGangs(instr.imm + 1, in_.endOf(id));
        out_.close();
      }
      start = (instr.opensRegion() ? in_.endOf(id) : id) + 1;
    }
    if (instr.opensRegion()) id = in_.endOf(id);
  }
  phase(start, last);
}

void Emitter::moveState(Id id, bool isSaved) {
  const bool isNew = slots_[id] == kNoId;
  if (isNew) slots_[id] = frameBytes_;
  uint32_t offset = slots_[id];
  for (const Register& lane : values_[id])
    for (const Local local : lane.heldIn()) {
      const ValueType type = lane.valueType();
      if (isSaved) out_.get(frame_).get(local).access(storeOf(type), offset);
      else out_.get(frame_).access(loadOf(type), offset).set(local);
      offset += type == ValueType::V128 ? 16 : 8;
    }
  if (isNew) frameBytes_ = static_cast<uint32_t>(roundUp(offset, 16));
}

void Emitter::phase(Id first, Id last) {
  const auto code = std::span(in_.code).subspan(first, last - first);
  if (std::ranges::all_of(code, [](const Instr& it) { return it.op == Op::Const; })) return;
  std::vector<Id> restored;
  std::vector<Id> saved;
  for (Id id = first; id < last; ++id) {
    const Instr& instr = in_[id];
    for (const Id operand : instr.operands())
      if (operand < first && in_[operand].op != Op::Const) restored.push_back(operand);
    if (instr.op == Op::Set && instr.args[0] < first) saved.push_back(instr.args[0]);
    if (facts_[id].lastUse >= last && instr.op != Op::Const) saved.push_back(id);
  }
  for (std::vector<Id>* list : {&restored, &saved}) {
    std::ranges::sort(*list);
    list->erase(std::ranges::unique(*list).begin(), list->end());
  }

  const uint32_t threads = volumeOf(in_.workgroup);
  const Local gang = positions_[std::to_underlying(Position::Subgroup)];
  out_.i32(0).set(gang).get(kScratchAt).i32(scratch_.bytes).op(Code::I32Add).set(frame_);
  const Label next = out_.open(Code::Loop);
  out_.moveTo(first);
  Register isThread{.type = kBool, .bits = 1};
  if (threads % kGang != 0) {
    const Local start = out_.get(gang).i32(kGang).op(Code::I32Mul).pop(ValueType::I32);
    isThread = registers_.apply(
        Op::Lt, kBool,
        std::array{Register{Register::Kind::Linear, kU32, 1, {start}}, Register{.bits = threads}});
  }
  mask_.isFull = threads % kGang == 0;
  registers_.pushVector(isThread);
  setMask(mask_);
  for (const Id id : restored) {
    moveState(id, false);
    for (const Register& lane : values_[id])
      for (const Local local : lane.heldIn()) out_.keep(local, last);
  }
  statements(first, last);
  for (const Id id : saved) moveState(id, true);
  out_.get(frame_).get(frameStep_).op(Code::I32Add).set(frame_);
  out_.get(gang).i32(1).op(Code::I32Add).op(Code::LocalTee, gang);
  out_.i32(static_cast<uint32_t>(ceilDivide(threads, kGang)))
      .op(Code::I32LtU)
      .jump(Code::BrIf, next);
  out_.close();
}

} // namespace gridloom::wasm
