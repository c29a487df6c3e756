// What Metal, CUDA and HIP spell alike. lower/integers.h makes the operators safe.
#include "targets/cpp/flavour.h"
#include "targets/cpp/portable.js.h"

namespace gridloom {
namespace {

using enum Binding;

constexpr TypeSet kWide = kLongs | kDoubles | kJsNumbers;

constexpr auto kRules = std::to_array<Rule>({
    {Op::Convert, polyfill("saturateI32"), kReals, setOf(Scalar::I32)},
    {Op::Convert, polyfill("saturateU32"), kReals, setOf(Scalar::U32)},
    {Op::Convert, polyfill("saturateI64"), kReals, setOf(Scalar::I64)},
    {Op::Convert, polyfill("saturateU64"), kReals, setOf(Scalar::U64)},
    {Op::Sign, polyfill("signLong"), kLongs},
    {Op::AddSat, polyfill("addSatLong"), kLongs},
    {Op::SubSat, polyfill("subSatLong"), kLongs},

    {Op::Add, spellPerLane("$0 + $1", Sum)},
    {Op::Sub, spellPerLane("$0 - $1", Sum)},
    {Op::Mul, spellPerLane("$0 * $1", Product)},
    {Op::Div, spellPerLane("$0 / $1", Product)},
    {Op::Rem, spellPerLane("$0 % $1", Product), kIntegers},
    {Op::Neg, spellPerLane("-$0", Prefix)},
    {Op::Not, spell("!$0", Prefix), kBools},
    {Op::And, spell("$0 && $1", Loose), kBools},
    {Op::Or, spell("$0 || $1", Loose), kBools},
    {Op::Not, spellPerLane("~$0", Prefix)},
    {Op::And, spellPerLane("$0 & $1", Loose)},
    {Op::Or, spellPerLane("$0 | $1", Loose)},
    {Op::Xor, spellPerLane("$0 ^ $1", Loose)},
    {Op::Shl, spellPerLane("$0 << $1", Loose)},
    {Op::Shr, spellPerLane("$0 >> $1", Loose)},
    {Op::Eq, spell("$0 == $1", Comparison)},
    {Op::Lt, spell("$0 < $1", Comparison)},
    {Op::Le, spell("$0 <= $1", Comparison)},
    {Op::Select, spell("$0 ? $1 : $2", Loose)},

    {Op::Construct, spell("$T($*)")},
    {Op::Convert, spellPerLane("$T($0)")},
    {Op::Halve, spellPerLane("$T($0)")},
    {Op::UnpackF16, spellPerLane("float(as_type<half>(ushort($0)))")},
    {Op::Bitcast, spellPerLane("$T($0)"), kWords, kWords},
    {Op::Bitcast, spell("$T($0)"), kLongs | kJsNumbers, kLongs | kJsNumbers},
    {Op::Bitcast, spell("as_type<$T>($0)"), kWide},
    {Op::Bitcast, spellPerLane("as_type<$T>($0)")},

    {Op::Abs, spellPerLane("abs($0)"), kIntegers},
    {Op::Min, spellPerLane("min($*)"), kIntegers},
    {Op::Max, spellPerLane("max($*)"), kIntegers},
    {Op::Abs, spellPerLane("fabs($0)")},
    {Op::Min, spellPerLane("fmin($*)")},
    {Op::Max, spellPerLane("fmax($*)")},
    {Op::Rem, spellPerLane("fmod($*)")},
    {Op::Fma, spellPerLane("fma($*)")},
    {Op::Floor, spellPerLane("floor($0)")},
    {Op::Ceil, spellPerLane("ceil($0)")},
    {Op::Trunc, spellPerLane("trunc($0)")},
    {Op::Sqrt, spellPerLane("sqrt($0)")},
    {Op::Rsqrt, spellPerLane("rsqrt($0)")},
    {Op::Pow, spellPerLane("pow($*)")},
    {Op::Exp, spellPerLane("exp($0)")},
    {Op::Log, spellPerLane("log($0)")},
    {Op::Log2, spellPerLane("log2($0)")},
    {Op::Sin, spellPerLane("sin($0)")},
    {Op::Cos, spellPerLane("cos($0)")},
    {Op::Tan, spellPerLane("tan($0)")},
    {Op::Asin, spellPerLane("asin($0)")},
    {Op::Acos, spellPerLane("acos($0)")},
    {Op::Atan, spellPerLane("atan($0)")},
    {Op::Atan2, spellPerLane("atan2($*)")},
    {Op::Sinh, spellPerLane("sinh($0)")},
    {Op::Cosh, spellPerLane("cosh($0)")},
    {Op::Tanh, spellPerLane("tanh($0)")},
    {Op::Asinh, spellPerLane("asinh($0)")},
    {Op::Acosh, spellPerLane("acosh($0)")},
    {Op::Atanh, spellPerLane("atanh($0)")},

    {Op::AtomicAdd, polyfill("accumulateFloat"), kAny, setOf(Scalar::Void)},
    {Op::AtomicAdd, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicSub, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicMin, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicMax, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::TryExchange, spell("try_exchange(&$E, $1, $2)")},
});

} // namespace

std::span<const Rule> cppRules() { return kRules; }

EmbeddedModules& cppPrelude() {
  static EmbeddedModules modules{embedded::kPortable};
  return modules;
}

} // namespace gridloom
