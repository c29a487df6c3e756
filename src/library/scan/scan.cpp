#include "library/scan/scan.h"

#include <algorithm>
#include <bit>

#include "library/copy/copy.h"

namespace gridloom {
namespace {

constexpr uint32_t kEnoughScanGroups = 2048;
constexpr uint32_t kWorkgroup = 128;
constexpr uint32_t kWordsPerThread = 16;

// As scan.js numbers them.
enum Output : uint8_t { kTotal, kInclusive, kExclusive, kKept, kKeptAndZeros };

class Scan {
public:
  Scan(Job& job, const Array& x, Lines lines, const Fold& fold, Callback* test = nullptr)
      : job_(job), x_(x), fold_(fold), test_(test),
        state_(test != nullptr ? kI32 : (fold.state != kVoid ? fold.state : accumulatorOf(x.type))),
        items_(std::clamp(kWordsPerThread / wordsOf(state_), 1U,
                          lines.length <= 8 ? 4 : kWordsPerThread)),
        workgroup_(std::clamp(std::bit_floor(job.device().maxSharedBytes / (9 * wordsOf(state_))),
                              1U, kWorkgroup)),
        teams_(lines, items_, workgroup_) {
    teams_.split(kEnoughScanGroups);
  }

  void total(const Array& y) {
    if (teams_.chunks == 1) launch(kTotal, y, true);
    else Scan(job_, chunkTotals(), chunkLines(), fold_).total(y);
  }

  void write(Output output, const Array& y, const Array* count = nullptr) {
    if (teams_.chunks == 1) {
      launch(output, y, true, nullptr, count);
      return;
    }
    const Array carries = allocateChunks();
    // A sum that wraps shows in its elements, so its chunks need no test.
    Fold inner = fold_;
    inner.isHeld &= fold_.callback != nullptr;
    Scan(job_, chunkTotals(), chunkLines(), inner).write(kExclusive, carries);
    launch(output, y, true, &carries, count);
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
    launch(kTotal, totals, false);
    return totals;
  }

  void launch(Output output, const Array& y, bool isSeeded, const Array* carries = nullptr,
              const Array* count = nullptr) {
    Call call(job_, "scan", workgroup_);
    if (carries != nullptr) call.in("carries", *carries);
    if (count != nullptr) call.out("count", *count);
    if (test_ != nullptr) call.values("extent", {x_.shape.fromEnd(0), x_.shape.fromEnd(1)});
    if (fold_.isHeld && (fold_.callback != nullptr || output != kTotal)) call.holding(y.type);
    teams_.launch(call.in("x", x_)
                      .out("y", y)
                      .value("identity", state_, fold_.first)
                      .callback(test_ != nullptr ? test_ : fold_.callback)
                      .type("state", state_)
                      .constant("items", items_)
                      .constant("output", output)
                      .flag("narrows", narrows(state_, y.type))
                      .flag("isTest", test_ != nullptr)
                      .flag("isSum", fold_.callback == nullptr)
                      .flag("isSeeded", isSeeded));
  }

  Job& job_;
  Array x_;
  const Fold& fold_;
  Callback* test_;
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
    job.require(job.wanted == kVoid || job.wanted == x.type,
                "type is only for numbers and vectors.");
    return fold.state = x.type;
  }
  Type natural = x.type.loaded();
  // The small type holds every result if it holds those of two elements.
  if (natural != x.type && job.wanted == kVoid && holdsIdentity(x.type, fold) &&
      Call(job, "firstCombined").in("x", x).callback(fold.callback).resultType() == x.type)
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

} // namespace

Array reduce(Job& job, const Array& x, Fold fold, const Axes& axes) {
  const auto [source, lines, shape] = reducibleOf(job, x, axes);
  Array y = job.result(settle(job, x, fold), shape);
  Scan(job, source, lines, fold).total(y);
  return y;
}

void scanInto(Job& job, const Array& x, Lines lines, const Fold& fold, bool isExclusive,
              const Array& y) {
  Scan(job, x, lines, fold).write(isExclusive ? kExclusive : kInclusive, y);
}

Array scan(Job& job, const Array& x, Fold fold, std::optional<double> axis, bool isExclusive) {
  const bool isSum = fold.callback == nullptr;
  if (isSum && !job.requireType(x, kAny, "numbers, or vectors of up to 4", 4)) return {};
  const uint32_t along = axis ? axisOf(job, x, *axis) : 0;
  const Lines lines = Lines::along(x.shape, along, axis ? along + 1 : kMaxRank);
  const Type type = isSum ? totalOf(job, x.type) : settle(job, x, fold);
  if (isSum) {
    const Type own = accumulatorOf(x.type);
    const bool staysWord = type == own || !mayOverflow(x.type, lines.length, own);
    fold.state = type.isWide() ? type : (staysWord || own.isWide() ? own : own.with(Scalar::I64));
    if (own.isLong() && holdsFractions(type.scalar)) fold.state = type.loaded();
    fold.isHeld = totalMayOverflow(x.type, lines.length, type);
  } else if (isExclusive && !type.isStruct() && !holdsFractions(type.scalar)) {
    job.require(holdsIdentity(type, fold),
                "the first result is the identity, which type cannot hold. Pass a wider one.");
  }
  Array y = job.result(type, axis ? x.shape : Shape{x.length});
  if (y.length != 0) scanInto(job, inOrder(job, x), lines, fold, isExclusive, y);
  return y;
}

void filter(Job& job, const Array& x, Callback& test, bool isPadded) {
  const Array y = job.result(x.type, {x.length});
  const Array* given = job.outs[1];
  job.require(given == nullptr || (given->type == kI32 && given->length == 1),
              "count must be an array of one i32.");
  const Array count = job.result(kI32, {});
  Scan(job, inOrder(job, x), {1, x.length, 1}, {}, &test)
      .write(isPadded ? kKeptAndZeros : kKept, y, &count);
}

} // namespace gridloom
