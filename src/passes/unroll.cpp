#include "passes/unroll.h"

#include <algorithm>
#include <optional>

#include "ir/rewriter.h"

namespace gridloom {
namespace {

constexpr uint32_t kRounds = 4;
constexpr uint32_t kMaxInstructions = 120;
constexpr double kMaxStep = 1 << 16;

// How a value changes from one iteration to the next: not at all, by a fixed step, or otherwise.
enum Evolution : uint8_t { kInvariant, kAffine, kIrregular };

// for (...; counter < bound; counter += step), or the same with <=, and with no other way out.
struct CountingLoop {
  Id loop;
  Id test;
  Id exit; // The If of the test.
  Id counter;
  double step = 0;
  std::vector<Evolution> evolutions = {}; // From `loop` on.
  std::vector<Id> checks = {};            // `index < length` as u32, of an affine index.

  Evolution evolutionOf(Id id) const { return id < loop ? kInvariant : evolutions[id - loop]; }
};

Evolution evolutionOf(const Function& function, const CountingLoop& found, const Instr& instr) {
  // After its step, the counter is a round ahead.
  if (instr.op == Op::Get)
    return instr.args[0] == found.counter && found.step == 0 ? kAffine : kIrregular;
  if (!function.isPure(instr) || instr.accessesMemory()) return kIrregular;
  uint32_t affine = 0;
  for (const Id operand : instr.operands()) {
    if (found.evolutionOf(operand) == kIrregular) return kIrregular;
    affine += found.evolutionOf(operand);
  }
  if (affine == 0) return kInvariant;
  const bool isLinear = instr.op == Op::Add || instr.op == Op::Sub || instr.op == Op::Neg ||
                        instr.op == Op::Bitcast || (instr.op == Op::Mul && affine == 1) ||
                        (instr.op == Op::Shl && found.evolutionOf(instr.args[1]) == kInvariant);
  return isLinear && instr.type.isInteger() && !instr.type.isVector() ? kAffine : kIrregular;
}

// The constant that `set` adds to the counter, or 0.
double stepOf(const Function& function, const CountingLoop& found, const Instr& set) {
  const Instr& sum = function[set.args[1]];
  if (sum.op != Op::Add || function[sum.args[0]].op != Op::Get ||
      found.evolutionOf(sum.args[0]) != kAffine || function[sum.args[1]].op != Op::Const)
    return 0;
  const double step = decode(Scalar::I32, function[sum.args[1]].imm);
  return step > 0 && step <= kMaxStep ? step : 0;
}

std::optional<CountingLoop> recognise(const Function& function, Id loop) {
  const Id end = function.endOf(loop);
  if (end - loop > kMaxInstructions) return std::nullopt;
  Id exit = loop + 1;
  while (function[exit].op == Op::Get || function.isPure(function[exit])) ++exit;
  if (function[exit].op != Op::If || function[exit + 1].op != Op::Else ||
      function[exit + 2].op != Op::Break || function[exit + 2].args[0] != loop ||
      function.endOf(exit) != exit + 3)
    return std::nullopt;
  const Instr& test = function[function[exit].args[0]];
  if ((test.op != Op::Lt && test.op != Op::Le) || test.args[0] < loop) return std::nullopt;
  const Instr& count = function[test.args[0]];
  if (count.op != Op::Get || count.type != kI32 || count.args[0] > loop ||
      function[test.args[1]].type != kI32)
    return std::nullopt;

  CountingLoop found{loop, function[exit].args[0], exit, count.args[0]};
  bool loads = false;
  uint32_t depth = 0;
  for (Id id = loop; id < end; ++id) {
    const Instr& instr = function[id];
    found.evolutions.push_back(evolutionOf(function, found, instr));
    if (id == loop || (id >= exit && id <= exit + 3)) continue;
    depth += (instr.opensRegion() ? 1 : 0) - (instr.op == Op::End ? 1 : 0);
    loads |= instr.op == Op::Load;
    if (instr.op == Op::Loop || instr.op == Op::Return || instr.op == Op::Declare ||
        instr.info().isCollective() || (instr.op == Op::Break && instr.args[0] <= loop))
      return std::nullopt;
    if (instr.isAtomic() && instr.type == kF32) return std::nullopt; // It becomes a loop itself.
    if (instr.op == Op::Set && instr.args[0] == found.counter) {
      if (depth != 0 || found.step != 0) return std::nullopt;
      found.step = stepOf(function, found, instr);
      if (found.step == 0) return std::nullopt;
    }
    if (instr.op == Op::Lt && function[instr.args[0]].type == kU32 &&
        function[instr.args[1]].type == kU32 && found.evolutionOf(instr.args[0]) == kAffine &&
        found.evolutionOf(instr.args[1]) == kInvariant)
      found.checks.push_back(id);
  }
  // Drivers unroll a loop of a known length by themselves.
  const bool isKnown = function[test.args[1]].op == Op::Const &&
                       function[function[found.counter].args[0]].op == Op::Const;
  if (!loads || isKnown || found.step == 0 || found.evolutionOf(test.args[1]) != kInvariant)
    return std::nullopt;
  return found;
}

class Unroller {
public:
  Unroller(const Function& function, const CountingLoop& found, Rewriter& earlier, Builder& out)
      : in_(function), found_(found), earlier_(earlier), out_(out) {}

  void run() {
    const Instr& test = in_[found_.test];
    const Id counter = earlier_[found_.counter];
    const Id first = out_.get(counter);
    const Id bound = valueAt(test.args[1], first);
    const Id distance = out_.bitcast(kU32, out_.op(Op::Sub, bound, first));
    const double reach = (kRounds - 1) * found_.step;
    // Under this bound the counter cannot wrap.
    const Id isLong = both(both(out_.op(Op::Lt, first, bound),
                                out_.op(Op::Le, bound, out_.constant(kI32, kMaxLength))),
                           out_.op(Op::Lt, out_.constant(kU32, reach), distance));
    out_.when(isLong, kVoid, [&] {
      const Id span = out_.op(Op::Sub, distance, out_.constant(kU32, test.op == Op::Lt ? 1 : 0));
      return out_.when(checksHold(first, out_.op(Op::Div, span, out_.constant(kU32, found_.step))),
                       kVoid, [&] {
                         const Id limit = out_.op(Op::Sub, bound, out_.constant(kI32, reach));
                         const Id loop = out_.op(Op::Loop);
                         out_.jumpIf(out_.op(Op::Not, out_.op(test.op, out_.get(counter), limit)),
                                     Op::Break, loop);
                         for (uint32_t round = 0; round < kRounds; ++round) copyRound();
                         return out_.op(Op::End);
                       });
    });
  }

private:
  Id both(Id a, Id b) { return out_.op(Op::And, a, b); }

  // Of a value that is still or moves evenly, in the round with this count.
  Id valueAt(Id id, Id count) {
    if (count != valuesFor_) values_.assign(found_.evolutions.size(), kNoId);
    valuesFor_ = count;
    if (id < found_.loop || in_[id].op == Op::Const) return earlier_[id];
    if (in_[id].op == Op::Get) return count;
    if (values_[id - found_.loop] != kNoId) return values_[id - found_.loop];
    Instr instr = in_[id];
    for (Id& operand : instr.args)
      if (operand != kNoId) operand = valueAt(operand, count);
    return values_[id - found_.loop] = out_.emit(instr);
  }

  // An index that is in range at both ends is so in between, unless it has wrapped on the way.
  Id checksHold(Id first, Id steps) {
    const Id step = out_.constant(kI32, found_.step);
    const Id last = out_.op(Op::Add, first, out_.op(Op::Mul, out_.bitcast(kI32, steps), step));
    const auto size = [&](Id whole) {
      return out_.op(Op::Abs, out_.cast(Op::Convert, Scalar::F32, whole));
    };
    Id holds = out_.constant(kBool, 1);
    for (const Id check : found_.checks) {
      const auto [index, length, c, d] = in_[check].args;
      const Id second = valueAt(index, out_.op(Op::Add, first, step));
      const Id stride = out_.bitcast(kI32, out_.op(Op::Sub, second, valueAt(index, first)));
      const Id travel = out_.op(Op::Mul, size(stride), size(steps));
      holds = both(both(holds, out_.op(Op::Lt, travel, out_.constant(kF32, kMaxLength))),
                   out_.op(Op::Le, valueAt(length, first), out_.constant(kU32, kMaxLength)));
      holds = both(holds, valueAt(check, first));
      holds = both(holds, valueAt(check, last));
    }
    return holds;
  }

  void copyRound() {
    std::vector<Id> copies(found_.evolutions.size(), kNoId);
    for (Id id = found_.loop + 1; id < found_.loop + copies.size(); ++id) {
      Instr instr = in_[id];
      if (instr.op == Op::Const || instr.op == Op::Nop ||
          (id >= found_.exit && id <= found_.exit + 3))
        continue;
      for (Id& operand : instr.args)
        if (operand != kNoId)
          operand = operand < found_.loop || in_[operand].op == Op::Const
                        ? earlier_[operand]
                        : copies[operand - found_.loop];
      copies[id - found_.loop] =
          std::ranges::contains(found_.checks, id) ? out_.constant(kBool, 1) : out_.emit(instr);
    }
  }

  const Function& in_;
  const CountingLoop& found_;
  Rewriter& earlier_;
  Builder& out_;
  Id valuesFor_ = kNoId;
  std::vector<Id> values_;
};

} // namespace

Function unrollLoops(Function function) {
  bool finds = false;
  for (Id id = 0; id < function.size() && !finds; ++id)
    finds = function[id].op == Op::Loop && recognise(function, id);
  if (!finds) return function;
  Builder out(function);
  Rewriter rewriter(function, out);
  rewriter.run([&](Id old, Instr& instr) {
    if (instr.op == Op::Loop)
      if (const std::optional<CountingLoop> found = recognise(function, old))
        Unroller(function, *found, rewriter, out).run();
    return out.emit(instr);
  });
  return std::move(out.function);
}

} // namespace gridloom
