#include "passes/specials.h"

#include <algorithm>
#include <cmath>

#include "ir/rewriter.h"
#include "passes/dead_code.h"

namespace gridloom {
namespace {

constexpr double kInfinityBits = 0x7f800000;
// From here up, a sum of squares has lost nothing to those that were flushed to 0.
constexpr double kLeastSquareBits = 27 << 23;
constexpr uint32_t kMaxSquares = 16;

// Drivers may assume that no float is special, so every test and choice here is on bits.
class Guards {
public:
  explicit Guards(const Function& function) : out_(function) {}

  Function run(const Function& function, FunctionRef<bool(const Instr&)> isGuarded) {
    Rewriter(function, out_).run([&](Id, Instr& instr) {
      if (instr.op == Op::Lt || instr.op == Op::Le) return compare(instr);
      // Devices may regroup sums, which loses the sign of a zero anyway.
      if (instr.op == Op::Add || instr.op == Op::Sub)
        for (Id& operand : instr.args)
          if (hasCostlySign(operand)) operand = withNaN(trees_[operand], trees_[operand].native);
      if (!isGuarded(instr)) return instr.op == Op::Extract ? out_.emit(instr) : out_.copy(instr);
      std::array<Id, kMaxLanes> lanes{};
      for (uint32_t lane = 0; lane < instr.type.lanes; ++lane) {
        const Instr each = out_.laneOf(instr, lane);
        lanes[lane] = instr.op == Op::Hypot ? hypot(each) : extreme(each);
      }
      return out_.construct(instr.type, lanes);
    });
    return std::move(out_.function);
  }

private:
  // What is known of the result of a tree. Its users take the parts that they need, and the rest
  // is dead code.
  struct Tree {
    Op op = Op::Nop; // Min also stands for Max.
    // Of extremes, the device's result. Of hypot, the sum of squares.
    Id native = kNoId;
    Id witness = kNoId; // The sum of the sizes of the leaves that may be NaN.
    Id sign = kNoId;    // A word with the sign of the result, if `native` may be the wrong zero.
    std::array<Id, 2> operands = {}; // Of a hypot.
    uint32_t squares = 1;
  };

  Id word(double value) { return out_.constant(kU32, value); }
  Id bitsOf(Id value) { return out_.bitcast(kU32, value); }
  Id native(Op op, Id a, Id b = kNoId) { return out_.op(op, a, b, kNoId, kNative); }
  Id withoutAbs(Id id) const { return out_[id].op == Op::Abs ? out_[id].args[0] : id; }
  Id isNaN(Id size) {
    if (out_[size].op == Op::Abs) return out_.op(Op::IsNaN, withoutAbs(size));
    const Id hasNaN = out_.op(Op::Lt, word(kInfinityBits), bitsOf(size));
    out_.suggestName(hasNaN, "hasNaN"); // Inlined after `&&`, it would be computed in a branch.
    return hasNaN;
  }
  Id sum(Id a, Id b) { return a == kNoId ? b : b == kNoId || a == b ? a : out_.op(Op::Add, a, b); }
  bool isTree(Id id, Op op) const { return id < trees_.size() && trees_[id].op == op; }

  bool hasCostlySign(Id id) const {
    return isTree(id, Op::Min) && trees_[id].sign != kNoId && !out_.isConstant(trees_[id].sign);
  }

  Id note(Id result, const Tree& tree) {
    trees_.resize(out_.size());
    if (!out_.isConstant(result) && tree.squares < kMaxSquares) trees_[result] = tree;
    return result;
  }

  Tree extremeAt(Id id) {
    if (isTree(id, Op::Min)) return trees_[id];
    const Instr leaf = out_[id];
    const std::optional<double> known = out_.numberOf(id);
    const bool isNumber = known ? !std::isnan(*known)
                                : leaf.op == Op::Convert && out_.typeOf(leaf.args[0]).isInteger();
    return {Op::Nop, id, isNumber ? kNoId : leaf.op == Op::Abs ? id : out_.op(Op::Abs, id)};
  }

  // All ones or all zeros if the sign is known, so that it folds.
  Id signOf(const Tree& tree) {
    if (tree.sign != kNoId) return tree.sign;
    if (const std::optional<double> known = out_.numberOf(tree.native))
      return word(std::signbit(*known) ? UINT32_MAX : 0);
    const bool isSize = out_[tree.native].op == Op::Abs || isTree(tree.native, Op::Hypot);
    return isSize ? word(0) : bitsOf(tree.native);
  }

  Id withNaN(const Tree& tree, Id value) {
    if (tree.witness == kNoId) return out_.bitcast(kF32, value);
    const Id hasNaN = isNaN(tree.witness);
    // Of a choice with a constant NaN, Mesa believes that it knows the sign.
    const Id nan = bitsOf(withoutAbs(tree.witness));
    return out_.bitcast(kF32, out_.op(Op::Select, hasNaN, nan, bitsOf(value)));
  }

  Id extreme(const Instr& instr) {
    if (out_.isConstant(instr.args[0]) && out_.isConstant(instr.args[1])) return out_.emit(instr);
    const Tree a = extremeAt(instr.args[0]);
    const Tree b = extremeAt(instr.args[1]);
    Tree tree{Op::Min, native(instr.op, a.native, b.native), sum(a.witness, b.witness)};
    Id bits = bitsOf(tree.native);
    const auto isNonZero = [&](const Tree& it) {
      return out_.numberOf(it.native).value_or(0) != 0;
    };
    if (a.sign != kNoId || b.sign != kNoId || (!isNonZero(a) && !isNonZero(b))) {
      const Id first = signOf(a);
      tree.sign = out_.op(instr.op == Op::Min ? Op::Or : Op::And, first, signOf(b));
      const Id size = out_.op(Op::And, bits, word(0x7fffffff));
      bits = out_.op(Op::Or, size, out_.op(Op::And, tree.sign, word(0x80000000)));
    }
    return note(withNaN(tree, bits), tree);
  }

  Id compare(Instr instr) {
    if (!isTree(instr.args[0], Op::Min) && !isTree(instr.args[1], Op::Min)) return out_.copy(instr);
    Id witness = kNoId;
    for (size_t i = 0; i < 2; ++i)
      if (isTree(instr.args[i], Op::Min)) {
        const Tree tree = trees_[instr.args[i]];
        instr.args[i] = tree.native;
        witness = sum(witness, tree.witness);
      }
    const Id result = out_.emit(instr);
    return witness == kNoId ? result : out_.op(Op::And, result, out_.op(Op::Not, isNaN(witness)));
  }

  Tree squareAt(Id id) {
    if (isTree(id, Op::Hypot)) return trees_[id];
    const Tree root = isTree(id, Op::Min) ? trees_[id] : Tree{Op::Nop, id};
    return {Op::Nop, out_.op(Op::Mul, root.native, root.native), root.witness};
  }

  Id slowHypot(Id id) {
    if (!isTree(id, Op::Hypot)) return id;
    const auto [a, b] = trees_[id].operands;
    const Id first = slowHypot(a);
    return out_.op(Op::Hypot, first, slowHypot(b));
  }

  Id hypot(const Instr& instr) {
    const auto [a, b, c, d] = instr.args;
    if (out_.isConstant(a) && out_.isConstant(b)) return out_.emit(instr);
    const Tree first = squareAt(a);
    const Tree second = squareAt(b);
    const Id square = out_.op(Op::Add, first.native, second.native);
    const Id witness = sum(first.witness, second.witness);
    const Id result = out_.variable(native(Op::Sqrt, square), {});
    const Id above = out_.op(Op::Sub, bitsOf(square), word(kLeastSquareBits));
    Id isSpecial = out_.op(Op::Le, word(kInfinityBits - kLeastSquareBits), above);
    if (witness != kNoId) isSpecial = out_.op(Op::Or, isSpecial, isNaN(witness));
    out_.when(isSpecial, kVoid, [&] {
      const Id left = slowHypot(a);
      return out_.op(Op::Set, result, out_.op(Op::Hypot, left, slowHypot(b)));
    });
    return note(out_.get(result),
                {Op::Hypot, square, witness, kNoId, {a, b}, first.squares + second.squares});
  }

  Builder out_;
  std::vector<Tree> trees_; // By the new id of the exact result.
};

} // namespace

Function guardSpecialFloats(Function function, bool fastMath) {
  const auto isGuarded = [&](const Instr& instr) {
    return instr.type.scalar == Scalar::F32 &&
           (instr.op == Op::Hypot || (!fastMath && (instr.op == Op::Min || instr.op == Op::Max)));
  };
  if (std::ranges::none_of(function.code, isGuarded)) return function;
  return removeDeadCode(Guards(function).run(function, isGuarded));
}

} // namespace gridloom
