#include "targets/wasm/prepare.h"

#include <bit>

#include "ir/rewriter.h"
#include "passes/dead_code.h"
#include "passes/normal_form.h"
#include "support/integers.h"
#include "targets/wasm/assembler.h"

namespace gridloom::wasm {
namespace {

// A call spills every vector that is in use.
constexpr Id kMaxInlined = 96;

Id hardware(Builder& out, Position position) {
  const auto own = [&](Position which) {
    return out.leaf(Op::Hardware, kU32, std::to_underlying(which));
  };
  const auto number = [&](uint64_t value) {
    return out.constant(kU32, static_cast<double>(value));
  };
  const Extent size = out.function.workgroup;
  if (position == Position::SubgroupSize) return number(kGang);
  if (position == Position::Subgroups) return number(ceilDivide(volumeOf(size), kGang));
  if (position < Position::Local || position > Position::LocalZ) return own(position);

  const Id first = out.op(Op::Mul, own(Position::Subgroup), number(kGang));
  const Id lane = own(Position::Lane);
  const Id local = out.op(Op::Add, first, lane);
  if (position == Position::Local) return local;
  // Where rows are whole gangs, the lanes differ only along x.
  const bool isInRow = size[0] % kGang == 0;
  const Id place = isInRow ? first : local;
  if (position == Position::LocalZ)
    return out.op(Op::Div, place, number(uint64_t{size[0]} * size[1]));
  if (position == Position::LocalY)
    return out.op(Op::Rem, out.op(Op::Div, place, number(size[0])), number(size[1]));
  const Id x = out.op(Op::Rem, place, number(size[0]));
  return isInRow ? out.op(Op::Add, x, lane) : x;
}

Id withOpcodes(Builder& out, const Instr& instr, bool isOneGang) {
  const auto [a, b, c, d] = instr.args;
  const Type type = instr.type;
  const Type from = a != kNoId ? out.typeOf(a) : kVoid;
  const bool isWhole = contains(kIntegers, type);
  switch (instr.op) {
  case Op::Hardware: return hardware(out, static_cast<Position>(instr.imm));
  case Op::Barrier:
  case Op::StorageBarrier:
    // One gang runs in step anyway.
    return isOneGang ? kNoId : out.emit(instr);
  case Op::Fence:
  case Op::Halve: return a;
  case Op::Fma: return out.op(Op::Add, out.op(Op::Mul, a, b), c);
  case Op::Neg: return isWhole ? out.op(Op::Sub, out.constant(type, 0), a) : out.emit(instr);
  case Op::Abs: return type.scalar == Scalar::U32 ? a : out.emit(instr);
  case Op::Not:
    if (!isWhole) return out.emit(instr);
    return out.op(Op::Xor, a,
                  out.constant(type, Lanes{UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}));
  case Op::Convert:
    if (from == kBool) return out.op(Op::Select, a, out.constant(type, 1), out.constant(type, 0));
    return type == kBool ? out.op(Op::Not, out.op(Op::Eq, a, out.constant(from, 0)))
                         : out.emit(instr);
  case Op::Div:
  case Op::Rem: {
    // Vectors have no division of integers.
    const double divisor = type.scalar == Scalar::U32 ? out.numberOf(b).value_or(0) : 0;
    if (!std::has_single_bit(static_cast<uint32_t>(divisor))) return out.emit(instr);
    if (instr.op == Op::Rem) return out.op(Op::And, a, out.constant(type, divisor - 1));
    return out.op(Op::Shr, a, out.constant(type, std::countr_zero(static_cast<uint32_t>(divisor))));
  }
  default: return out.emit(instr);
  }
}

// The helpers that it calls have been through this already.
Function expanded(const Function& function, std::span<const Module::Helper> helpers) {
  const bool isOneGang = volumeOf(function.workgroup) <= kGang;
  Builder out(function);
  const Id block = function.has(Op::Return) ? out.op(Op::Block) : kNoId;
  Rewriter(function, out).run([&](Id, Instr& instr) {
    if (instr.op == Op::Return) return out.op(Op::Break, block);
    if (instr.op != Op::Call) return withOpcodes(out, instr, isOneGang);
    const Function& helper = helpers[instr.imm].function;
    if (helper.size() > kMaxInlined || std::ranges::any_of(helper.code, &Instr::accessesMemory))
      return out.emit(instr);
    return inlineCall(out, helper, [&](uint32_t i) { return instr.args[i]; });
  });
  if (block != kNoId) out.op(Op::End);
  return removeDeadCode(std::move(out.function));
}

Function withoutJumps(const Function& function) {
  NormalForm form = normalForm(function, 0, function.size());
  for (Id id = 0; id < form.function.size(); ++id)
    if (form.isInEachRound[id]) form.function.code[id].imm = kInEachRound;
  return removeDeadCode(std::move(form.function));
}

} // namespace

Module prepare(const Module& module) {
  Module result{module.helpers, {}};
  for (Module::Helper& helper : result.helpers)
    helper.function = expanded(helper.function, result.helpers);
  result.main = withoutJumps(expanded(module.main, result.helpers));

  std::vector<bool> isCalled(result.helpers.size());
  const auto noteCalls = [&](const Function& function) {
    for (const Instr& instr : function.code)
      if (instr.op == Op::Call) isCalled[instr.imm] = true;
  };
  noteCalls(result.main);
  for (size_t i = isCalled.size(); i-- > 0;) {
    Function& function = result.helpers[i].function;
    function = isCalled[i] ? withoutJumps(function) : Function{};
    noteCalls(function);
  }
  return result;
}

} // namespace gridloom::wasm
