#include "passes/ranges.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "ir/evaluate.h"

namespace gridloom {
namespace {

constexpr int kMaxRounds = 16;
constexpr int kMaxTightenings = 4;
constexpr int kMaxConditionDepth = 8;
// No thread goes round its loops so often: at a round a nanosecond, it would take five hours.
constexpr double kMaxTrips = 0x1p44;

bool isTracked(Type type) { return contains(kWords | kBools | kJsNumbers, type); }
Range anyOf(Type type) { return type.isNumber() ? Range::anyNumber() : Range::of(type.scalar); }

// The next of a few ends that matter, so that a range which feeds on itself soon stops growing.
double stepAbove(double end, double mostSigned) {
  for (const double step : {0., mostSigned, 0x1p32 - 1, kMaxExact})
    if (end <= step) return step;
  return kEndless;
}

class Analysis {
public:
  Analysis(const Function& function, Assumptions assumptions)
      : function_(function), assumptions_(assumptions), facts_(function.size()),
        now_(function.size()) {}

  std::vector<Facts> run() {
    // Ranges first grow until they hold all that their Vars are given, and overshoot. From then on,
    // each round's values bound the Vars anew, more tightly.
    for (grew_ = true; grew_;) visitAll();
    isSettled_ = true;
    for (int i = 0; i < kMaxTightenings && tighten(); ++i) visitAll();
    for (Id id = 0; id < function_.size(); ++id)
      if (function_[id].op == Op::Var) facts_[id].result = now_[id].range;
    return std::move(facts_);
  }

private:
  // What is known of a value at the instruction being visited.
  struct Known {
    Range range;
    Id below = kNoId; // A value that it is less than.
    int readIn = 0;   // For a Var, the last round that read it.
  };
  // A Number that is what a Var once held, plus so much.
  struct Step {
    Id variable = kNoId;
    Range size = Range::of(0.);
  };
  struct Assignment {
    Id variable;
    Id set;
    Id region; // The innermost.
    Range value;
  };
  struct Region {
    Id opener;
    size_t undoSize;
    bool isInElse = false;
    bool thenJumps = false;
  };
  // For a Var of a bool, and each of false and true: the one arm that can give it that value.
  struct Cause {
    Id opener = kNoId;
    bool isInElse = false;
    Id value = kNoId;
    int count = 0;
  };

  void visitAll() {
    ++round_;
    grew_ = false;
    assignments_.clear();
    for (Id id = 0; id < function_.size(); ++id) visit(id);
    forget(0);
  }

  // A word that has become a Number shares what is known of it.
  Id rootOf(Id id) const {
    const Instr& instr = function_[id];
    const bool isWidened = instr.op == Op::Convert && instr.type.isNumber() &&
                           function_[instr.args[0]].type.isInteger();
    return isWidened ? instr.args[0] : id;
  }
  Range rangeOf(Id id) const { return now_[rootOf(id)].range; }

  void visit(Id id) {
    const Instr& instr = function_[id];
    Facts& facts = facts_[id];
    for (size_t i = 0; i < 2 && instr.args[i] != kNoId; ++i) {
      facts.operands[i] = rangeOf(instr.args[i]);
      facts.below[i] = now_[instr.args[i]].below;
    }

    if (instr.info().effect == Effect::Control) {
      visitControl(id);
    } else if (instr.op == Op::Var) {
      if (!isTracked(instr.type)) return;
      if (round_ == 1) now_[id].range = facts.operands[0];
      // Give up, rather than take quadratic time.
      if (round_ == kMaxRounds) {
        const bool mayBeFraction = now_[id].range.mayBeFraction;
        now_[id].range = anyOf(instr.type);
        now_[id].range.mayBeFraction = mayBeFraction;
      }
      assign(id, id, instr.args[0]);
    } else if (instr.op == Op::Set) {
      if (isTracked(function_[instr.args[0]].type)) assign(instr.args[0], id, instr.args[1]);
    } else {
      if (instr.accessesElement()) facts.isInBounds = isInBounds(instr);
      if (instr.type.scalar == Scalar::F32) now_[id] = {endsOfSingle(instr, facts)};
      if (!isTracked(instr.type)) return;
      const Range range = transfer(instr, facts.operands[0], facts.operands[1]);
      if (instr.type.isNumber()) facts.result = range;
      else if (range.fits(instr.type.scalar)) facts.result = {.lo = range.lo, .hi = range.hi};
      else facts.result = anyOf(instr.type);
      now_[id] = {facts.result};
      if (instr.type.isNumber()) noteStep(id, facts);
    }
  }

  void visitControl(Id id) {
    const Instr& instr = function_[id];
    if (instr.opensRegion()) {
      parents_.resize(function_.size());
      parents_[id] = regions_.empty() ? kNoId : regions_.back().opener;
      regions_.push_back({id, undo_.size()});
    }
    if (instr.op == Op::If) assume(instr.args[0], true);
    if (instr.isJump()) hasJumped_ = true;
    if (instr.op == Op::Else) {
      Region& region = regions_.back();
      region.isInElse = true;
      region.thenJumps = std::exchange(hasJumped_, false);
      forget(region.undoSize);
      assume(function_[region.opener].args[0], false);
    } else if (instr.op == Op::End) {
      const Region region = regions_.back();
      regions_.pop_back();
      forget(region.undoSize);
      // After `if (c) break`, c is false.
      const Instr& opener = function_[instr.imm];
      if (opener.op == Op::If && region.thenJumps != hasJumped_) assume(opener.args[0], hasJumped_);
      hasJumped_ = hasJumped_ && region.thenJumps;
    }
  }

  Range rangeOfLaunch(LaunchWord word) const {
    for (const Precondition& given : assumptions_.preconditions)
      if (std::bit_cast<uint32_t>(given.word) == std::bit_cast<uint32_t>(word))
        return {given.lo, given.hi};
    const bool isSize =
        word.kind != LaunchWord::Kind::Scalar && word.kind != LaunchWord::Kind::Offset &&
        word.kind != LaunchWord::Kind::Stride && word.derived == LaunchWord::Derived::No;
    return isSize ? Range{0, kMaxLength} : Range::anyNumber();
  }

  Range rangeOfPosition(Position position) const {
    const uint32_t index = std::to_underlying(position);
    const bool isLinear = index % 4 == 0 || position >= Position::Lane;
    double size = 1;
    double threads = 1;
    double groups = 1;
    for (uint8_t axis = 0; axis < 3; ++axis) {
      if (!isLinear && axis + 1U != index % 4) continue;
      const double along = rangeOfLaunch(LaunchWord{LaunchWord::Kind::Threads, axis}).hi;
      size *= function_.workgroup[axis];
      threads = std::min<double>(threads * along, kMaxLength);
      groups *= std::ceil(along / function_.workgroup[axis]);
    }
    // Workgroups that are thicker than a launch is may each have only one of its threads.
    groups =
        std::min(groups, isLinear && size != function_.workgroup[0] ? kMaxLength
                                                                    : std::ceil(kMaxLength / size));
    if (position < Position::Local) return {0, threads - 1};
    if (position < Position::Group || position == Position::Subgroup) return {0, size - 1};
    if (position < Position::Groups) return {0, groups - 1};
    if (position < Position::Lane) return {1, groups};
    if (position == Position::Lane) return {0, 127};
    return {1, position == Position::Subgroups ? size : 128};
  }

  Range rangeOfLoad(const Instr& load) const {
    const Memory& memory = function_.memories[load.imm];
    if (memory.space != Space::Table) return anyOf(memory.element);
    Range range{0, 0};
    for (const uint32_t bits : memory.table)
      range = hull(range, Range::of(decode(memory.element.scalar, bits)));
    return range;
  }

  Range rangeOfCast(const Instr& cast, Range a) const {
    const Instr& source = function_[cast.args[0]];
    if (!cast.type.isNumber()) {
      if (!isTracked(source.type) || cast.type.lanes != source.type.lanes) return {};
      if (!source.type.isNumber() || cast.op != Op::Convert) return a;
      if (cast.type == kBool) return {0, 1};
      const Range all = anyOf(cast.type);
      return hull({std::clamp(a.lo, all.lo, all.hi), std::clamp(a.hi, all.lo, all.hi)},
                  a.mayBeNaN ? Range{0, 0} : Range{all.hi, all.lo});
    }
    if (source.op == Op::Construct && cast.op == Op::Bitcast) {
      const Instr& low = function_[source.args[0]];
      const Instr& high = function_[source.args[1]];
      if (low.op == Op::Const && high.op == Op::Const)
        return Range::of(valueOfNumber({low.imm, high.imm}));
    }
    if (source.type.isInteger() && cast.op == Op::Convert) return a;
    if (source.type.isLong() && cast.op == Op::Convert) return Range::of(source.type.scalar);
    Range range = Range::anyNumber();
    if (source.type.scalar == Scalar::F32 && cast.op == Op::Convert)
      range = {a.lo, a.hi, true, true, true};
    range.isSingle = (source.op == Op::Extract ? function_[source.args[0]] : source).rounds();
    range.mayBeFraction = !range.isSingle;
    return range;
  }

  // Just enough to see that a float was clamped, to ends that are launch values or nearly so. It
  // may always be NaN instead. The ends are whole, so they also hold it once it is rounded.
  Range endsOfSingle(const Instr& instr, const Facts& facts) const {
    auto [a, b] = facts.operands;
    if (instr.op == Op::Const) {
      a = Range::of(decode(Scalar::F32, instr.imm));
      if (a.mayBeNaN) return {};
    } else if (instr.op == Op::Construct) {
      for (const Id lane : instr.operands()) a = hull(a, rangeOf(lane));
    } else if (instr.op == Op::Min || instr.op == Op::Max) {
      a = rangeOfNumber(instr.op, a, b);
    } else if (instr.op == Op::Convert || instr.op == Op::Add || instr.op == Op::Sub ||
               instr.op == Op::Mul) {
      // Devices round, and may regroup.
      const Range exact = instr.op == Op::Convert ? a : rangeOfNumber(instr.op, a, b);
      const double most = hull(exact, instr.op == Op::Convert ? a : hull(a, b)).magnitude();
      if (most > 0x1p40) return {};
      a = {exact.lo - (0x1p-10 * most), exact.hi + (0x1p-10 * most)};
    } else if (instr.op != Op::Extract && !instr.rounds()) {
      return {};
    }
    return {std::floor(a.lo), std::ceil(a.hi)};
  }

  Range rangeOverThreads(const Instr& instr, Range a) const {
    const Op combiner = instr.info().combiner;
    if (combiner != Op::Add && combiner != Op::Mul) return a;
    if (!instr.type.isNumber()) return {};
    const double count = std::min(volumeOf(function_.workgroup),
                                  instr.info().effect == Effect::Group ? UINT32_MAX : 128);
    Range range = combiner == Op::Add ? rangeOfNumber(Op::Mul, a, {1, count})
                                      : rangeOfNumber(Op::Pow, a, {1, count});
    if (!range.isExact()) range = {-kEndless, kEndless, true};
    range.mayBeMinusZero = false;
    return hull(range, Range::of(identityOf(combiner, kI32)));
  }

  Range transfer(const Instr& instr, Range a, Range b) {
    switch (instr.op) {
    case Op::Const: return Range::of(decode(instr.type.scalar, instr.imm));
    case Op::Position:
    case Op::Hardware: return rangeOfPosition(static_cast<Position>(instr.imm));
    case Op::Launch: return rangeOfLaunch(std::bit_cast<LaunchWord>(instr.imm));
    case Op::Get: now_[instr.args[0]].readIn = round_; return a;
    case Op::Load: return rangeOfLoad(instr);
    case Op::Extract: return a;
    case Op::Construct:
      for (const Id lane : instr.operands()) a = hull(a, rangeOf(lane));
      return a;
    case Op::Select:
      return hull(rangeIf(instr.args[0], true, instr.args[1]),
                  rangeIf(instr.args[0], false, instr.args[2]));
    default: break;
    }
    const OpInfo& info = instr.info();
    if (info.typing == Typing::Cast) return rangeOfCast(instr, a);
    if (instr.args[0] == kNoId || !isTracked(function_[instr.args[0]].type) ||
        instr.accessesMemory() || info.typing == Typing::Given || info.typing == Typing::Ballot ||
        (info.isCollective() && instr.type == kBool))
      return Range::anyNumber();
    if (info.isCollective()) return rangeOverThreads(instr, a);
    if (instr.args[1] == kNoId) b = a;
    if (instr.type == kBool) return rangeOfTest(instr.op, a, b);
    if (!instr.type.isNumber()) return rangeOfWord(instr.op, a, b);
    if (instr.op != Op::Mul || instr.args[0] != instr.args[1]) return rangeOfNumber(instr.op, a, b);
    const Range size = rangeOfNumber(Op::Abs, a, a);
    return rangeOfNumber(Op::Mul, size, size);
  }

  // Vars

  void assign(Id variable, Id set, Id value) {
    const Type type = function_[variable].type;
    const Range given = rangeOf(value);
    if (type.isNumber())
      assignments_.push_back(
          {variable, set, regions_.empty() ? kNoId : regions_.back().opener, given});
    if (type == kBool && round_ == 1) noteCause(variable, value);

    Range& range = now_[variable].range;
    Range grown = hull(range, given);
    if (isSettled_ || grown == hull(range, range)) return;
    // If the Var was read in this round, the growth may feed on itself, so it jumps ahead.
    if (now_[variable].readIn == round_) {
      grew_ = true;
      const Range limit = anyOf(type);
      if (grown.lo < range.lo)
        grown.lo = grown.lo >= 1 ? 1 : std::max(0 - stepAbove(-grown.lo, 0x1p31), limit.lo);
      if (grown.hi > range.hi) grown.hi = std::min(stepAbove(grown.hi, 0x1p31 - 1), limit.hi);
    }
    range = grown;
  }

  void noteStep(Id id, const Facts& facts) {
    const Instr& instr = function_[id];
    const auto [a, b, c, d] = instr.args;
    steps_.resize(function_.size());
    Step& step = steps_[id] = {};
    if (instr.op == Op::Get) step.variable = a;
    if (instr.op == Op::Select && steps_[b].variable == steps_[c].variable)
      step = {steps_[b].variable, hull(steps_[b].size, steps_[c].size)};
    if (instr.op != Op::Add && instr.op != Op::Sub) return;
    // Of two Vars, the older is more likely to be the sum.
    const size_t own = instr.op == Op::Add && steps_[b].variable < steps_[a].variable ? 1 : 0;
    const Step from = steps_[instr.args[own]];
    const Range size = rangeOfNumber(instr.op, from.size, facts.operands[1 - own]);
    if (size.isExact()) step = {from.variable, size};
  }

  // How much the Set adds, if that is all that it does, and exactly.
  std::optional<Range> stepOf(const Assignment& assignment) const {
    if (assignment.set == assignment.variable) return std::nullopt;
    const Step& step = steps_[function_[assignment.set].args[1]];
    if (step.variable != assignment.variable) return std::nullopt;
    return step.size;
  }

  // A loop ends before a Var that each round moves one way has crossed its range.
  void countTrips(std::span<const Assignment> own, Range range, std::vector<double>& trips) const {
    for (const Assignment& each : own) {
      const Id loop = each.region;
      const std::optional<Range> step = stepOf(each);
      if (!step || !range.isExact() || loop == kNoId || loop < each.variable ||
          function_[loop].op != Op::Loop || step->mayBeZero() || step->lo * step->hi < 0 ||
          std::ranges::count_if(
              own,
              [&](const Assignment& other) {
                return other.set > loop && other.set < function_[loop].imm;
              }) != 1)
        continue;
      const double least = std::min(std::abs(step->lo), std::abs(step->hi));
      if (isReadInRound(function_[each.set].args[1], loop))
        trips[loop] = std::min(trips[loop], std::floor((range.hi - range.lo) / least) + 1);
    }
  }

  // Whether the step starts from what the Var holds in this round of the loop.
  bool isReadInRound(Id step, Id loop) const {
    const Instr& instr = function_[step];
    return (instr.op == Op::Add || instr.op == Op::Sub) && function_[instr.args[0]].op == Op::Get &&
           instr.args[0] > loop && steps_[instr.args[0]].variable == steps_[step].variable;
  }

  // What a Var is given outright, plus all the steps that loops can add to that.
  std::optional<Range> sumOfSteps(std::span<const Assignment> own,
                                  const std::vector<double>& trips) const {
    Range start = own[0].value;
    Range added = Range::of(0.);
    for (const Assignment& each : own) {
      const std::optional<Range> step = stepOf(each);
      double times = 1;
      for (Id region = each.region; region != kNoId && region > each.variable;
           region = parents_[region])
        if (function_[region].op == Op::Loop) times = std::min(times * trips[region], kMaxTrips);
      if (step) added = rangeOfNumber(Op::Add, added, rangeOfNumber(Op::Mul, *step, {0, times}));
      else start = hull(start, each.value);
    }
    const Range sum = hull(start, rangeOfNumber(Op::Add, start, added));
    return sum.isExact() ? std::optional(sum) : std::nullopt;
  }

  // Says whether any Var's range has shrunk.
  bool tighten() {
    if (std::ranges::all_of(assignments_, [&](const Assignment& it) {
          return now_[it.variable].range.magnitude() < 0x1p31 - 1;
        }))
      return false;
    // A heap sort, since `sort` would add 4 KB to the wasm.
    const auto key = [](const Assignment& it) { return uint64_t{it.variable} << 32 | it.set; };
    std::ranges::make_heap(assignments_, {}, key);
    std::ranges::sort_heap(assignments_, {}, key);
    std::vector<std::span<const Assignment>> variables;
    for (size_t first = 0, end = 0; first < assignments_.size(); first = end) {
      while (end < assignments_.size() &&
             assignments_[end].variable == assignments_[first].variable)
        ++end;
      variables.emplace_back(&assignments_[first], end - first);
    }

    bool shrank = false;
    const auto limit = [&](Range& range, Range tighter) {
      tighter.lo = std::max(tighter.lo, range.lo);
      tighter.hi = std::min(tighter.hi, range.hi);
      shrank |=
          tighter.lo != range.lo || tighter.hi != range.hi || tighter.mayBeNaN != range.mayBeNaN;
      range = tighter;
    };
    std::vector<double> trips(function_.size(), kMaxTrips);
    for (const std::span<const Assignment> own : variables) {
      Range given = own[0].value;
      for (const Assignment& each : own) given = hull(given, each.value);
      Range& range = now_[own[0].variable].range;
      limit(range, given);
      countTrips(own, range, trips);
    }
    for (const std::span<const Assignment> own : variables)
      if (const std::optional<Range> sum = sumOfSteps(own, trips))
        limit(now_[own[0].variable].range, *sum);
    return shrank;
  }

  // Conditions

  void noteCause(Id variable, Id value) {
    causes_.resize(function_.size());
    for (const uint32_t truth : {0, 1}) {
      if (function_[value].op == Op::Const && function_[value].imm != truth) continue;
      Cause& cause = causes_[variable][truth];
      const bool isInArm = !regions_.empty() && regions_.back().opener == variable + 1;
      cause = {isInArm ? variable + 1 : kNoId, isInArm && regions_.back().isInElse, value,
               cause.count + 1};
    }
  }

  bool isInBounds(const Instr& access) const {
    const Memory& memory = function_.memories[access.imm];
    const Known& index = now_[access.args[0]];
    if (memory.length != 0) return index.range.within(0, memory.length - 1.);
    if (function_[access.args[0]].is(Position::Thread) && assumptions_.idInBounds) return true;
    const LaunchWord length{LaunchWord::Kind::Length, 0, memory.parameter};
    return index.range.lo >= 0 && index.below != kNoId && function_[index.below].op == Op::Launch &&
           function_[index.below].imm == std::bit_cast<uint32_t>(length);
  }

  Range rangeIf(Id condition, bool truth, Id value) {
    const size_t undoSize = undo_.size();
    assume(condition, truth);
    const Range range = rangeOf(value);
    forget(undoSize);
    return range;
  }

  void assume(Id condition, bool truth, int depth = 0) {
    const Instr& instr = function_[condition];
    auto [a, b, c, d] = instr.args;
    if (depth == kMaxConditionDepth) return;
    if (instr.op == Op::Not) assume(a, !truth, depth + 1);
    if (instr.op == (truth ? Op::And : Op::Or)) {
      assume(a, truth, depth + 1);
      assume(b, truth, depth + 1);
    }
    // `i < n && x[i] > 0` is a branch, whose result is read right after it.
    if (instr.op == Op::Get && function_[a + 1].op == Op::If &&
        function_.endOf(a + 1) + 1 == condition) {
      const Cause cause = causes_[a][truth ? 1 : 0];
      if (cause.count == 1 && cause.opener != kNoId) {
        assume(function_[cause.opener].args[0], !cause.isInElse, depth + 1);
        assume(cause.value, truth, depth + 1);
      }
    }
    if (instr.op == Op::Convert && truth) exclude(rootOf(a), 0);
    if (instr.op != Op::Lt && instr.op != Op::Le && instr.op != Op::Eq) return;
    if (!contains(kWords | kJsNumbers, function_[a].type) || !isComparedExactly(a) ||
        !isComparedExactly(b))
      return;
    a = rootOf(a);
    b = rootOf(b);
    if (instr.op == Op::Eq && !truth) {
      if (const Range other = now_[b].range; other.within(other.lo, other.lo)) exclude(a, other.lo);
      return;
    }
    if (!truth && (now_[a].range.mayBeNaN || now_[b].range.mayBeNaN)) {
      if (now_[a].range.mayBeNaN && now_[b].range.mayBeNaN) return;
      // The one that may be NaN is either that or in order, which says nothing of the other.
      const auto [loose, other] = now_[a].range.mayBeNaN ? std::pair{a, b} : std::pair{b, a};
      const Known before = now_[other];
      const Id below = now_[loose].below;
      order(b, a, instr.op == Op::Le);
      now_[other] = before;
      now_[loose].range.mayBeNaN = true;
      now_[loose].below = below;
      return;
    }
    if (!truth) std::swap(a, b);
    order(a, b, (instr.op == Op::Lt) == truth);
    if (instr.op == Op::Eq) order(b, a, false);
  }

  // See passes/narrow.h.
  bool isComparedExactly(Id id) const {
    const Instr& instr = function_[id];
    const auto isWhole = [&](Id operand) { return !rangeOf(operand).mayBeFraction; };
    return isWhole(id) || ((instr.op == Op::Div || instr.op == Op::Sqrt) &&
                           std::ranges::all_of(instr.operands(), isWhole));
  }

  void exclude(Id id, double value) {
    undo_.emplace_back(id, now_[id]);
    Range& range = now_[id].range;
    if (range.mayBeFraction || range.lo == range.hi || std::abs(value) >= kMaxExact) return;
    if (range.lo == value) ++range.lo;
    else if (range.hi == value) --range.hi;
    range.isNonZero |= value == 0;
    range.mayBeMinusZero &= value != 0;
  }

  // Learns that `less <= more`, or if it `isStrict` that `less < more`.
  void order(Id less, Id more, bool isStrict) {
    Known& low = now_[less];
    Known& high = now_[more];
    // A whole number is a whole step away.
    const auto atMost = [&](double end, const Range& own) {
      if (own.mayBeFraction || std::abs(end) >= kMaxExact) return end;
      return isStrict ? std::ceil(end) - 1 : std::floor(end);
    };
    const double hi = std::min(low.range.hi, atMost(high.range.hi, low.range));
    const double lo = std::max(high.range.lo, -atMost(-low.range.lo, high.range));
    if (less == more || hi < low.range.lo || lo > high.range.hi) return; // It cannot be reached.
    undo_.emplace_back(less, low);
    undo_.emplace_back(more, high);
    low.range.hi = hi;
    high.range.lo = lo;
    low.range.mayBeNaN = high.range.mayBeNaN = false;
    const Instr& limit = function_[more];
    const bool isShifted = (limit.op == Op::Add || limit.op == Op::Sub) &&
                           function_[limit.args[0]].op == Op::Launch &&
                           function_[limit.args[1]].op == Op::Const;
    if (isStrict && (limit.op == Op::Launch || (isShifted && low.below == kNoId))) low.below = more;
    else if (high.below != kNoId) low.below = high.below;
  }

  void forget(size_t undoSize) {
    for (; undo_.size() > undoSize; undo_.pop_back())
      now_[undo_.back().first] = undo_.back().second;
  }

  const Function& function_;
  Assumptions assumptions_;
  std::vector<Facts> facts_;
  std::vector<Known> now_;
  std::vector<std::pair<Id, Known>> undo_;
  std::vector<Region> regions_;
  std::vector<Assignment> assignments_; // To Numbers, in this round.
  // These are by instruction, and empty until one needs them.
  std::vector<Id> parents_;
  std::vector<Step> steps_;
  std::vector<std::array<Cause, 2>> causes_;
  int round_ = 0;
  bool grew_ = true;
  bool isSettled_ = false; // Whether each Var's range is known to hold all its values.
  bool hasJumped_ = false;
};

} // namespace

std::vector<Facts> analyseRanges(const Function& function, Assumptions assumptions) {
  return Analysis(function, assumptions).run();
}

} // namespace gridloom
