#include "passes/vectorise.h"

#include <algorithm>

#include "ir/bits.h"
#include "ir/rewriter.h"
#include "passes/usage.h"

namespace gridloom {
namespace {

constexpr uint32_t kMaxCopiedInstructions = 2000;

// A parameter of small scalars that is accessed only at g.id.
struct Stream : Usage {
  bool isStream = false;
  uint32_t firstPart = 0;
  std::vector<Id> lanes = {}; // Their values, or Vars if it is stored to.
};

std::vector<Stream> survey(const Function& function) {
  std::vector<Stream> streams;
  for (const Usage& usage : usageOfMemories(function)) {
    const Memory& memory = function.memories[streams.size()];
    streams.push_back({usage, usage.isOnlyAtId && memory.isParameter() && !memory.isAtomic &&
                                  !memory.isView && !memory.element.isVector() &&
                                  memory.stride == memory.element.bytes() && memory.stride <= 4});
  }
  return streams;
}

// Small floats are kept as their bits, so that elements which are only passed through stay the
// same.
Type rawTypeOf(Type element) {
  if (element.bytes() == 4) return element;
  return {element.bytes() == 1 ? Scalar::U8 : Scalar::U16};
}

void openStream(Builder& out, Stream& stream, Memory part, uint32_t width, Id isLast) {
  const Id thread = out.position(Position::Thread);
  stream.firstPart = static_cast<uint32_t>(out.function.memories.size());
  part.element = rawTypeOf(part.element);
  part.stride *= width;
  part.width = static_cast<uint8_t>(width);
  for (; part.offset < part.stride; part.offset += part.element.bytes()) {
    out.add(part);
    if (stream.isStored)
      stream.lanes.push_back(out.variable(out.constant(part.element.widened(), 0), part.name));
  }
  out.when(stream.isOverwritten ? isLast : out.constant(kBool, 1), kVoid, [&] {
    std::vector<Id> loaded(width);
    for (uint32_t k = 0; k < width; ++k) loaded[k] = out.load(stream.firstPart + k, thread);
    if (!stream.isStored) stream.lanes = loaded;
    else
      for (uint32_t k = 0; k < width; ++k) out.op(Op::Set, stream.lanes[k], loaded[k]);
    return kNoId;
  });
}

Id accessLane(Builder& out, const Stream& stream, uint32_t k, const Instr& access, Scalar scalar) {
  const bool isRaw = Type{scalar}.bytes() == 4;
  if (access.op == Op::Store)
    return out.op(Op::Set, stream.lanes[k],
                  isRaw ? access.args[1] : out.bitcast(kI32, toBits(out, access.args[1], scalar)));
  const Id raw = stream.isStored ? out.get(stream.lanes[k]) : stream.lanes[k];
  return isRaw ? raw : fromBits(out, raw, scalar);
}

} // namespace

uint32_t vectorWidthOf(const Function& function) {
  const std::vector<Stream> streams = survey(function);
  uint32_t widest = 0;
  bool storesSmall = false;
  for (size_t i = 0; i < streams.size(); ++i) {
    const Memory& memory = function.memories[i];
    if (!streams[i].isUsed || memory.parameter == kTrapParameter) continue;
    const bool isOwnOfView = memory.isView && streams[i].isOnlyAtId && !memory.isAtomic;
    if (!streams[i].isStream && !memory.isReadOnly() && !isOwnOfView) return 1;
    if (streams[i].isStream) widest = std::max(widest, memory.stride);
    storesSmall |= streams[i].isStored && memory.stride < 4;
  }
  // Loops and gathers are better off with a thread each, unless that would need atomics.
  bool isPlain = true;
  for (const Instr& instr : function.code) {
    if (instr.info().isCollective() || (instr.op == Op::Position && !instr.is(Position::Thread)))
      return 1;
    isPlain &= instr.op != Op::Loop && (instr.op != Op::Load || streams[instr.imm].isOnlyAtId ||
                                        function[instr.args[0]].op == Op::Const);
  }
  if (widest == 0 || (!isPlain && !storesSmall)) return 1;
  const uint32_t width =
      isPlain && 16 / widest * function.size() <= kMaxCopiedInstructions ? 16 / widest : 4;
  return width * function.size() <= kMaxCopiedInstructions ? width : 1;
}

Function vectorise(const Function& function, uint32_t width) {
  std::vector<Stream> streams = survey(function);
  Builder out(function);
  const Id thread = out.position(Position::Thread);
  const Id first = out.op(Op::Mul, thread, out.constant(kI32, width));
  const auto idOf = [&](uint32_t k) { return out.op(Op::Add, first, out.constant(kI32, k)); };
  const Id count = out.launch(LaunchWord{LaunchWord::Kind::Elements});
  const Id isLast = out.op(Op::Lt, count, idOf(width));
  for (size_t i = 0; i < streams.size(); ++i)
    if (streams[i].isUsed && streams[i].isStream)
      openStream(out, streams[i], function.memories[i], width, isLast);

  for (uint32_t k = 0; k < width; ++k) {
    out.when(k == 0 ? out.constant(kBool, 1) : out.op(Op::Lt, idOf(k), count), kVoid, [&] {
      const Id block = out.op(Op::Block);
      Rewriter(function, out).run([&](Id, Instr& instr) {
        if (instr.op == Op::Position) return idOf(k);
        if (instr.op == Op::Return) return out.op(Op::Break, block);
        if (!instr.accessesMemory() || !streams[instr.imm].isStream) return out.emit(instr);
        return accessLane(out, streams[instr.imm], k, instr,
                          function.memories[instr.imm].element.scalar);
      });
      return out.op(Op::End);
    });
  }

  for (Stream& stream : streams) {
    if (!stream.isStream || !stream.isStored) continue;
    for (Id& lane : stream.lanes) lane = out.get(lane);
    for (uint32_t k = 0; k < width; ++k) out.store(stream.firstPart + k, thread, stream.lanes[k]);
  }
  return std::move(out.function);
}

} // namespace gridloom
