#include "lower/entry.h"

#include "ir/rewriter.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using enum Position;

class Positions {
public:
  Positions(Builder& out, Entry entry) : out_(out), entry_(entry) {}

  Id operator[](Position position) {
    const Id id = compute(position);
    if (out_[id].op != Op::Launch) out_.suggestName(id, nameOf(position));
    return id;
  }

  // Whether this thread is beyond the launch, or kNoId if none can be.
  Id isExtra() {
    Id extra = out_.constant(kBool, 0);
    const auto orReaches = [&](Id value, Id limit) {
      extra = out_.op(Op::Or, extra, out_.op(Op::Le, limit, value));
    };
    if (entry_.grid == Grid::FoldedBox || (entry_.grid == Grid::Line && entry_.isCooperative))
      orReaches((*this)[Group], (*this)[Groups]);
    const uint8_t axes = entry_.grid == Grid::Line ? 1 : 3;
    // Workgroups that are one thread thick fit a box exactly.
    for (uint8_t axis = 0; axis < axes && !entry_.isCooperative; ++axis)
      if (entry_.grid != Grid::Box || out_.function.workgroup[axis] != 1)
        orReaches((*this)[entry_.grid == Grid::Line ? Thread : along(Thread, axis)], threads(axis));
    return out_.numberOf(extra) ? kNoId : extra;
  }

  // Adds a zero to the bits that no driver can see through: the top bit of a count of threads.
  // It can tell that the count is positive, but not that the next number is.
  Id fence(Id value) {
    const Type type = out_.typeOf(value);
    const Id next = out_.op(Op::Add, out_.bitcast(kU32, threads(0)), out_.constant(kU32, 1));
    const Id zero = out_.bitcast(kI32, out_.op(Op::Shr, next, out_.constant(kU32, 31)));
    // Not every target has ops on vectors of integers.
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < type.lanes; ++lane) {
      const Id bits = out_.bitcast(kI32, type.isVector() ? out_.extract(value, lane) : value);
      lanes[lane] = out_.bitcast(type.lane(), out_.op(Op::Xor, bits, zero));
    }
    return type.isVector() ? out_.construct(type, lanes) : lanes[0];
  }

private:
  Id compute(Position position) {
    const Extent workgroup = out_.function.workgroup;
    const auto axis = static_cast<uint8_t>((std::to_underlying(position) % 4) - 1);
    const bool isLine = entry_.grid == Grid::Line;
    switch (position) {
    case Thread:
      if (isLine) return scaled((*this)[Group], number(workgroup[0]), (*this)[Local]);
      return linear(Thread, threads(0), threads(1));
    case X:
    case Y:
    case Z:
      return scaled((*this)[along(Group, axis)], number(workgroup[axis]),
                    (*this)[along(Local, axis)]);
    case Group:
      if (entry_.grid == Grid::Box) return linear(Group, (*this)[GroupsX], (*this)[GroupsY]);
      return scaled(hardware(GroupY), hardware(GroupsX), hardware(GroupX));
    case GroupX:
    case GroupY:
    case GroupZ: {
      if (entry_.grid == Grid::Box) return hardware(position);
      Id rest = (*this)[Group];
      for (uint32_t i = 0; i < axis; ++i) rest = out_.op(Op::Div, rest, (*this)[along(Groups, i)]);
      return axis == 2 ? rest : out_.op(Op::Rem, rest, (*this)[along(Groups, axis)]);
    }
    case Groups:
      if (isLine) return out_.launch(LaunchWord{LaunchWord::Kind::Groups});
      return out_.op(Op::Mul, out_.op(Op::Mul, (*this)[GroupsX], (*this)[GroupsY]),
                     (*this)[GroupsZ]);
    case GroupsX:
    case GroupsY:
    case GroupsZ: return out_.launch(LaunchWord{LaunchWord::Kind::Groups, axis});
    default: break;
    }
    if (position < Lane || entry_.hasSubgroups) return hardware(position);
    if (position == Lane)
      return out_.op(Op::And, (*this)[Local], number(kEmulatedSubgroupSize - 1));
    if (position == Subgroup)
      return out_.op(Op::Div, (*this)[Local], number(kEmulatedSubgroupSize));
    if (position == SubgroupSize) return number(kEmulatedSubgroupSize);
    return number(static_cast<uint32_t>(ceilDivide(volumeOf(workgroup), kEmulatedSubgroupSize)));
  }

  Id number(uint32_t value) { return out_.constant(kI32, value); }
  Id threads(uint8_t axis) { return out_.launch(LaunchWord{LaunchWord::Kind::Threads, axis}); }
  Id hardware(Position position) {
    return out_.cast(Op::Bitcast, Scalar::I32,
                     out_.leaf(Op::Hardware, kU32, std::to_underlying(position)));
  }
  Id scaled(Id major, Id stride, Id minor) {
    return out_.op(Op::Add, out_.op(Op::Mul, major, stride), minor);
  }
  Id linear(Position position, Id width, Id height) {
    const Id z = (*this)[along(position, 2)];
    const Id row = scaled(z, height, (*this)[along(position, 1)]);
    return scaled(row, width, (*this)[along(position, 0)]);
  }

  Builder& out_;
  Entry entry_;
};

} // namespace

Function bindPositions(const Function& function, Entry entry) {
  Builder out(function);
  Positions positions(out, entry);
  if (const Id extra = positions.isExtra(); extra != kNoId) out.jumpIf(extra, Op::Return);
  Rewriter(function, out).run([&](Id, Instr& instr) {
    if (instr.op == Op::Fence) return positions.fence(instr.args[0]);
    return instr.op == Op::Position ? positions[static_cast<Position>(instr.imm)] : out.copy(instr);
  });
  return std::move(out.function);
}

} // namespace gridloom
