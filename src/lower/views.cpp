#include "lower/views.h"

#include <algorithm>
#include <bit>

#include "ir/rewriter.h"
#include "ir/strides.h"
#include "passes/divide.h"

namespace gridloom {

void readInPlace(Function& function, std::span<const Sharing> sharings) {
  const auto firstPartOf = [&](uint16_t parameter) {
    return static_cast<uint32_t>(
        std::ranges::find(function.memories, parameter, &Memory::parameter) -
        function.memories.begin());
  };
  for (const auto [parameter, host, isInPlace, alias] : sharings) {
    const uint32_t distance = firstPartOf(host) - firstPartOf(parameter);
    for (Instr& instr : function.code)
      if (isInPlace && instr.op == Op::Load && function.memories[instr.imm].isParameter() &&
          function.memories[instr.imm].parameter == parameter)
        instr.imm += distance;
  }
}

void shareBindings(Function& function, std::span<const Sharing> sharings) {
  for (Memory& memory : function.memories) {
    const auto sharing = std::ranges::find(sharings, memory.parameter, &Sharing::parameter);
    if (!memory.isParameter() || sharing == sharings.end() || sharing->isInPlace) continue;
    memory.parameter = sharing->host;
    memory.isShared = true;
  }
}

void markViews(Function& function, std::span<const View> views) {
  for (Memory& memory : function.memories)
    memory.isView =
        memory.isParameter() && std::ranges::contains(views, memory.parameter, &View::parameter);
}

Function indexViews(const Function& function, std::span<const View> views, bool keepsOutside) {
  const auto viewOf = [&](const Memory& memory) {
    return *std::ranges::find(views, memory.parameter, &View::parameter);
  };
  Function indexed = rewrite(function, [&](Builder& out, Id, Instr& instr) {
    if (!instr.accessesMemory() || !function.memories[instr.imm].isView) return out.emit(instr);
    const View view = viewOf(function.memories[instr.imm]);
    const Id widthBits = out.constant(kU32, std::countr_zero(function.memories[instr.imm].width));
    using enum LaunchWord::Kind;
    const auto word = [&](LaunchWord::Kind kind, uint8_t axis = 0) {
      return out.bitcast(kU32, out.launch(LaunchWord{kind, axis, view.parameter}));
    };
    const Id index = out.op(Op::Shl, out.bitcast(kU32, instr.args[0]), widthBits);
    const Id start = word(Offset);
    // With no strides, the elements are in a row.
    std::array<StridedAxis, kMaxRank> all{
        {{kNoId, view.axes == 0 ? out.constant(kU32, 1) : word(Stride)}}};
    for (uint8_t axis = 1; axis < view.axes; ++axis)
      all[axis] = {word(Size, axis), word(Stride, axis)};
    const std::span axes(all.data(), std::max<size_t>(view.axes, 1));
    const auto divide = [&](Id dividend, size_t axis) {
      return divideByLaunchWord(
          out, dividend, out.launch(LaunchWord{Size, static_cast<uint8_t>(axis), view.parameter}));
    };
    const Id place = out.bitcast(
        kI32, out.op(Op::Shr, stridedOffset(out, start, index, axes, divide), widthBits));
    instr.args[0] = keepsOutside ? out.op(Op::Select, out.op(Op::Lt, index, word(Length)), place,
                                          out.constant(kI32, -1))
                                 : place;
    return out.emit(instr);
  });
  for (Memory& memory : indexed.memories) {
    if (!memory.isView || viewOf(memory).unit == 0) continue;
    memory.stride = viewOf(memory).unit;
    memory.isShared = true;
  }
  return indexed;
}

} // namespace gridloom
