#include "ir/print.h"

#include <bit>

namespace gridloom {
namespace {

void printDetail(std::string& out, const Instr& instr) {
  if (instr.op == Op::Position || instr.op == Op::Hardware) {
    append(out, {" ", nameOf(static_cast<Position>(instr.imm))});
  } else if (instr.op == Op::Launch) {
    const auto word = std::bit_cast<LaunchWord>(instr.imm);
    append(out, {" ", nameOf(word.kind), "(", word.parameter, ", ", word.index, ")",
                 suffixOf(word.derived)});
  } else if (instr.accessesMemory() || instr.op == Op::Declare) {
    append(out, {" @", instr.imm});
  } else if (instr.op == Op::Extract || instr.op == Op::Argument || instr.op == Op::Call) {
    append(out, {" #", instr.imm});
  }
}

} // namespace

std::string printIr(const Function& function, std::vector<LineOrigin>* origins) {
  static constexpr std::array kSpaces{"input", "output", "shared", "private", "table"};
  const auto [x, y, z] = function.workgroup;
  std::string out = concat({"workgroup ", x, " ", y, " ", z, "\n"});
  for (size_t i = 0; i < function.memories.size(); ++i) {
    const Memory& memory = function.memories[i];
    append(out,
           {"@", i, " = ", kSpaces[std::to_underlying(memory.space)], " ", nameOf(memory.element)});
    if (!memory.isParameter()) append(out, {"[", memory.length, "]"});
    else if (memory.stride != memory.element.bytes())
      append(out, {" at ", memory.offset, " of ", memory.stride});
    append(out, {" ; ", memory.name, "\n"});
  }

  size_t depth = 0;
  for (Id id = 0; id < function.size(); ++id) {
    const Instr& instr = function[id];
    if (instr.op == Op::Const || instr.op == Op::Nop) continue;
    if (instr.op == Op::Else && instr.imm == id + 1) continue;
    if (instr.op == Op::Else || instr.op == Op::End) --depth;
    if (origins != nullptr) origins->push_back({static_cast<uint32_t>(out.size()), instr.at});
    out.append(2 * depth, ' ');
    if (instr.opensRegion() || instr.op == Op::Else) ++depth;

    if (instr.type != kVoid) append(out, {"%", id, ": ", nameOf(instr.type), " = "});
    if (instr.op == Op::Loop || instr.op == Op::Block) append(out, {"%", id, " = "});
    out += instr.info().shortName();
    printDetail(out, instr);
    for (const Id operand : instr.operands()) {
      const Instr& value = function[operand];
      if (value.op == Op::Const && !value.type.isMatrix())
        append(out, {" ", decode(value.type.scalar, value.imm)});
      else append(out, {" %", operand});
    }
    if (!instr.name().empty()) append(out, {" ; ", instr.name()});
    out += '\n';
  }
  return out;
}

} // namespace gridloom
