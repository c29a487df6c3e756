#include "library/scan/scan.h"

#include <algorithm>
#include <bit>

#include "library/copy/copy.h"
#include "library/gradient/backward.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

constexpr uint32_t kEnoughScanGroups = 2048;
constexpr uint32_t kWorkgroup = 128;
constexpr uint32_t kWordsPerThread = 16;

enum Output : uint8_t { kTotal, kInclusive, kExclusive };

class Scan {
public:
  Scan(Job& job, const Array& x, Lines lines, const Fold& fold)
      : job_(job), x_(x), fold_(fold),
        state_(fold.state != kVoid ? fold.state : accumulatorOf(x.type)),
        items_(std::clamp(kWordsPerThread / wordsOf(state_), 1U,
                          lines.length <= 8 ? 4 : kWordsPerThread)),
        workgroup_(std::clamp(std::bit_floor(job.device().maxSharedBytes / (9 * wordsOf(state_))),
                              1U, workgroupFor(job, lines, kWorkgroup))),
        teams_(lines, items_, workgroup_) {
    teams_.split(job.device().target->isCpu ? kEnoughOnCpu : kEnoughScanGroups);
  }

  void total(const Array& y) {
    if (teams_.chunks == 1) run(kTotal, y, true);
    else Scan(job_, chunkTotals(), chunkLines(), fold_).total(y);
  }

  void write(Output output, const Array& y) {
    if (teams_.chunks == 1) {
      run(output, y, true);
      return;
    }
    const Array carries = allocateChunks();
    // A sum that wraps shows in its elements, so its chunks need no test.
    Fold inner = fold_;
    inner.isHeld &= fold_.callback != nullptr;
    Scan(job_, chunkTotals(), chunkLines(), inner).write(kExclusive, carries);
    run(output, y, true, &carries);
  }

private:
  // In workgroup memory.
  static uint32_t wordsOf(Type type) {
    uint32_t words = 0;
    for (const Part& part : partsOf(type))
      words += std::bit_ceil(part.type.lanes) * (part.type.isWide() ? 2 : 1);
    return std::max(words, 1U);
  }

  Lines chunkLines() const { return {teams_.lines.outer, teams_.chunks, teams_.lines.inner}; }
  Array allocateChunks() {
    return job_.allocate(state_, {teams_.lines.outer, teams_.chunks, teams_.lines.inner});
  }

  Array chunkTotals() {
    Array totals = allocateChunks();
    run(kTotal, totals, false);
    return totals;
  }

  void run(Output output, const Array& y, bool isSeeded, const Array* carries = nullptr) {
    Launch launch(job_, "scan", workgroup_);
    if (carries != nullptr) launch.in("carries", *carries);
    if (fold_.isHeld && (fold_.callback != nullptr || output != kTotal)) launch.holding(y.type);
    teams_.run(launch.fills("y", y)
                   .in("x", x_)
                   .value("identity", state_, fold_.first)
                   .callback(fold_.callback)
                   .type("state", state_)
                   .constant("items", items_)
                   .flag("isTotal", output == kTotal)
                   .flag("isInclusive", output == kInclusive)
                   .flag("narrows", narrows(state_, y.type))
                   .flag("isSum", fold_.callback == nullptr)
                   .flag("isSeeded", isSeeded));
  }

  Job& job_;
  Array x_;
  const Fold& fold_;
  Type state_;
  uint32_t items_;
  uint32_t workgroup_;
  Teams teams_;
};

bool holdsIdentity(Type type, const Fold& fold) {
  for (uint32_t lane = 0; lane < type.lanes && type != type.loaded(); ++lane)
    if (const double value = fold.first[lane];
        decode(type.scalar, encode(type.scalar, value)) != value)
      return false;
  return true;
}

// Settles what the user's function combines, and gives the type of the result.
Type settle(Job& job, const Array& x, Fold& fold) {
  if (x.type.isStruct() || x.type == kBool) {
    job.require(job.call.type() == kVoid || job.call.type() == x.type,
                "type is only for numbers and vectors.");
    return fold.state = x.type;
  }
  Type natural = x.type.loaded();
  // The small type holds every result if it holds those of two elements.
  if (natural != x.type && job.call.type() == kVoid && holdsIdentity(x.type, fold) &&
      Launch(job, "firstCombined").in("x", x).callback(fold.callback).resultType() == x.type)
    natural = x.type;
  const Type type = job.resultType(natural, x.type);
  if (!job.require(!type.isStruct() && type != kBool && type.lanes == x.type.lanes &&
                       (holdsFractions(type.scalar) || !holdsFractions(x.type.scalar)),
                   "type must have the array's lanes, and for floats be a float too."))
    return fold.state = x.type;
  fold.state = type.loaded();
  job.require(holdsFractions(type.scalar) || (lowest(fold.state.scalar) <= lowest(x.type.scalar) &&
                                              highest(fold.state.scalar) >= highest(x.type.scalar)),
              "type cannot hold every element. Pass a wider one, or convert the array with map().");
  fold.isHeld = !holdsFractions(type.scalar) && (natural != x.type || type == fold.state);
  return type;
}

// The call's function and identity. It points into `identity`.
Fold foldOf(const Call& call, std::vector<double>& identity) {
  if (!call.callback) return {};
  identity = call.numbers("identity");
  return {call.callback.get(), Argument(identity.data())};
}

Lines scannedLines(Job& job, const Array& x) {
  if (!job.call.has("axis")) return {1, x.length, 1};
  const uint32_t axis = axisOf(job, x);
  return Lines::along(x.shape, axis, axis + 1);
}

} // namespace

void inferReduce(Job& job) {
  const Array& x = job.call.array("x");
  std::vector<double> identity;
  Fold fold = foldOf(job.call, identity);
  const Shape shape = reducedShape(job, x);
  job.returns(settle(job, x, fold), shape);
}

void planReduce(Job& job) {
  const Array& x = job.call.array("x");
  std::vector<double> identity;
  Fold fold = foldOf(job.call, identity);
  settle(job, x, fold);
  const auto [source, lines] = reducibleOf(job, x);
  Scan(job, source, lines, fold).total(job.result());
}

void scanInto(Job& job, const Array& x, Lines lines, const Fold& fold, bool isExclusive,
              const Array& y) {
  Scan(job, x, lines, fold).write(isExclusive ? kExclusive : kInclusive, y);
}

void inferScan(Job& job) {
  const Array& x = job.call.array("x");
  std::vector<double> identity;
  Fold fold = foldOf(job.call, identity);
  const bool isSum = fold.callback == nullptr;
  if (isSum && !job.requireType(x, kAny, "numbers, or vectors of up to 4", 4)) return;
  scannedLines(job, x);
  const Type type = isSum ? totalOf(job, x.type) : settle(job, x, fold);
  if (!isSum && job.call.flag("exclusive") && !type.isStruct() && !holdsFractions(type.scalar))
    job.require(holdsIdentity(type, fold),
                "the first result is the identity, which type cannot hold. Pass a wider one.");
  job.returns(type, job.call.has("axis") ? x.shape : Shape{x.length});
}

void planScan(Job& job) {
  const Array& x = job.call.array("x");
  const Array y = job.result();
  const Lines lines = scannedLines(job, x);
  std::vector<double> identity;
  Fold fold = foldOf(job.call, identity);
  if (fold.callback != nullptr) {
    settle(job, x, fold);
  } else {
    const Type type = y.type;
    const Type own = accumulatorOf(x.type);
    const bool staysWord = type == own || !mayOverflow(x.type, lines.length, own);
    fold.state = type.isWide() ? type : (staysWord || own.isWide() ? own : own.with(Scalar::I64));
    if (own.isLong() && holdsFractions(type.scalar)) fold.state = type.loaded();
    fold.isHeld = totalMayOverflow(x.type, lines.length, type);
  }
  if (y.length != 0) scanInto(job, inOrder(job, x), lines, fold, job.call.flag("exclusive"), y);
}

// Each element gets the gradients of all the sums that it is in, which is a sum from the far end.
void deriveCumsum(Backward& backward) {
  const Call& call = backward.call;
  const std::array axis{call.has("axis") ? call.number("axis") : 0};
  const Array sums =
      backward.record("cumsum", {{"x", backward.take(flipped(backward.gradient(), axis))},
                                 {"axis", axis[0]},
                                 {"exclusive", call.flag("exclusive") ? 1. : 0.}});
  if (!backward.hasFailed()) backward.give("x", backward.take(flipped(sums, axis)));
}

} // namespace gridloom
