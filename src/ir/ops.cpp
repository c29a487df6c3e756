#include "ir/ops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace gridloom {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

uint32_t word(int64_t a) { return static_cast<uint32_t>(a); }

// Two u32 values can overflow an int64_t.
int64_t product(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

double jsMin(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return kNaN;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

double jsRound(double a) {
  const double below = std::floor(a);
  return std::copysign(a - below >= 0.5 ? below + 1 : below, a);
}

double jsPow(double a, double b) {
  return std::abs(a) == 1 && !std::isfinite(b) ? kNaN : std::pow(a, b);
}

struct None {};

// A row's expression as a plain function, or null where the row says NONE.
template <class Number, class... Operands, class F>
constexpr Number (*meaning(F /*expression*/))(Operands...) {
  if constexpr (std::is_same_v<std::invoke_result_t<F, Operands...>, None>) return nullptr;
  else return [](Operands... operands) { return static_cast<Number>(F{}(operands...)); };
}

#define NONE                                                                                       \
  None {}
#define OP(op, name, operands, typing, accepts, effect, onFloats, onIntegers)                      \
  OpInfo{                                                                                          \
      name,                                                                                        \
      operands,                                                                                    \
      Typing::typing,                                                                              \
      accepts,                                                                                     \
      Effect::effect,                                                                              \
      meaning<double, double, double, double>([]([[maybe_unused]] double a,                        \
                                                 [[maybe_unused]] double b,                        \
                                                 [[maybe_unused]] double c) { return onFloats; }), \
      meaning<int64_t, int64_t, int64_t, int64_t, int64_t>(                                        \
          []([[maybe_unused]] int64_t a, [[maybe_unused]] int64_t b, [[maybe_unused]] int64_t lo,  \
             [[maybe_unused]] int64_t hi) { return onIntegers; })},

constexpr std::array<OpInfo, kOpCount> kOps{
#include "ir/ops.def"
};

#undef OP
#undef NONE

} // namespace

const OpInfo& infoOf(Op op) { return kOps[std::to_underlying(op)]; }

bool isQualified(std::string_view full, std::string_view owner, std::string_view name) {
  return full.size() == owner.size() + 1 + name.size() && full[owner.size()] == '.' &&
         full.ends_with(name) && full.starts_with(owner);
}

std::optional<Op> findBuiltin(std::string_view owner, std::string_view name) {
  for (size_t i = 0; i < kOpCount; ++i)
    if (isQualified(kOps[i].name, owner, name)) return static_cast<Op>(i);
  return std::nullopt;
}

} // namespace gridloom
