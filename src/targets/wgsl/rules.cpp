// How WGSL gets each op. Ops that are not listed use the shared rules.
#include <algorithm>

#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

using enum Binding;

constexpr TypeSet kSigned = setOf(Scalar::I32);
constexpr TypeSet kUnsigned = setOf(Scalar::U32);

// JavaScript's meaning on floats, where WGSL's differs or is left open. fastMath skips it.
constexpr Rule strict(Op op, std::string_view name) {
  return {op, polyfill(name), kFloats, kAny, kStrict};
}

constexpr auto kRules = std::to_array<Rule>({
    {Op::Div, polyfill("divide"), kIntegers},
    {Op::Neg, polyfill("negate"), kUnsigned},
    {Op::Convert, polyfill("toSigned"), kFloats, kSigned},
    {Op::Convert, polyfill("toUnsigned"), kFloats, kUnsigned},
    strict(Op::Rem, "remainder"),
    strict(Op::Min, "min"),
    strict(Op::Max, "max"),
    strict(Op::Round, "round"),
    strict(Op::Sign, "sign"),
    strict(Op::Sqrt, "sqrt"),
    strict(Op::Rsqrt, "rsqrt"),
    strict(Op::Pow, "pow"),
    strict(Op::Exp, "exp"),
    strict(Op::Log, "log"),
    strict(Op::Log2, "log2"),
    strict(Op::Sin, "sin"),
    strict(Op::Cos, "cos"),
    strict(Op::Tan, "tan"),
    strict(Op::Asin, "asin"),
    strict(Op::Acos, "acos"),
    strict(Op::Atan, "atan"),
    strict(Op::Atan2, "atan2"),
    strict(Op::Sinh, "sinh"),
    strict(Op::Cosh, "cosh"),
    strict(Op::Tanh, "tanh"),
    strict(Op::Asinh, "asinh"),
    strict(Op::Acosh, "acosh"),
    strict(Op::Atanh, "atanh"),

    {Op::Add, spell("$0 + $1", Sum)},
    {Op::Sub, spell("$0 - $1", Sum)},
    {Op::Mul, spell("$0 * $1", Product)},
    {Op::Div, spell("$0 / $1", Product)},
    {Op::Rem, spell("$0 % $1", Product)},
    {Op::Neg, spell("-$0", Prefix)},
    {Op::Not, spell("!$0", Prefix), kBools},
    {Op::And, spell("$0 && $1", Loose), kBools},
    {Op::Or, spell("$0 || $1", Loose), kBools},
    {Op::Not, spell("~$0", Prefix)},
    {Op::And, spell("$0 & $1", Loose)},
    {Op::Or, spell("$0 | $1", Loose)},
    {Op::Xor, spell("$0 ^ $1", Loose)},
    {Op::Shl, spell("$0 << $1", Loose)},
    {Op::Shr, spell("$0 >> $1", Loose)},
    // There is no `>`, which after a `<` in a list of arguments would close a template.
    {Op::Eq, spell("$0 == $1", Comparison)},
    {Op::Lt, spell("$0 < $1", Comparison)},
    {Op::Le, spell("$0 <= $1", Comparison)},

    {Op::Select, spell("select($2, $1, $0)")},
    {Op::Construct, spell("$T($*)")},
    {Op::Convert, spell("$T($0)")},
    {Op::Bitcast, spell("$T($0)"), kIntegers, kIntegers},
    {Op::Bitcast, spell("bitcast<$T>($0)")},
    {Op::Abs, spell("abs($*)")},
    {Op::Min, spell("min($*)")},
    {Op::Max, spell("max($*)")},
    {Op::Fma, spell("fma($*)")},
    {Op::Floor, spell("floor($*)")},
    {Op::Ceil, spell("ceil($*)")},
    {Op::Trunc, spell("trunc($*)")},
    {Op::Round, spell("round($*)")},
    {Op::Sign, spell("sign($*)"), kFloats | kSigned},
    {Op::Sqrt, spell("sqrt($*)")},
    {Op::Rsqrt, spell("inverseSqrt($*)")},
    {Op::Pow, spell("pow($*)")},
    {Op::Exp, spell("exp($*)")},
    {Op::Log, spell("log($*)")},
    {Op::Log2, spell("log2($*)")},
    {Op::Sin, spell("sin($*)")},
    {Op::Cos, spell("cos($*)")},
    {Op::Tan, spell("tan($*)")},
    {Op::Asin, spell("asin($*)")},
    {Op::Acos, spell("acos($*)")},
    {Op::Atan, spell("atan($*)")},
    {Op::Atan2, spell("atan2($*)")},
    {Op::Sinh, spell("sinh($*)")},
    {Op::Cosh, spell("cosh($*)")},
    {Op::Tanh, spell("tanh($*)")},
    {Op::Asinh, spell("asinh($*)")},
    {Op::Acosh, spell("acosh($*)")},
    {Op::Atanh, spell("atanh($*)")},
    {Op::Clz, spell("countLeadingZeros($*)")},
    {Op::TrailingZeros, spell("countTrailingZeros($*)")},
    {Op::Popcount, spell("countOneBits($*)")},

    {Op::Barrier, spell("workgroupBarrier()")},
    {Op::StorageBarrier, spell("storageBarrier()")},
    {Op::UniformLoad, spell("workgroupUniformLoad(&$E)")},
    {Op::SubgroupSum, spell("subgroupAdd($*)"), kAny, kAny, kSubgroups},
});

// Keywords and reserved words, then the predeclared names that no rule spells as a call.
constexpr std::string_view kReserved =
    "alias break case const const_assert continue continuing default diagnostic discard else "
    "enable false fn for if let loop override requires return struct switch true var while "
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become binding_array cast catch class co_await co_return co_yield coherent column_major "
    "common compile compile_fragment concept const_cast consteval constexpr constinit crate "
    "debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends "
    "extern external fallthrough filter final finally friend from fxgroup get goto groupshared "
    "highp impl implements import inline instanceof interface layout lowp macro macro_rules match "
    "mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this thread_local "
    "throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use "
    "using varying virtual volatile wgsl where with writeonly yield "
    "array bool f32 i32 u32 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u bitcast "
    "storage uniform workgroup read read_write launch Launch float_from_bits local_index local_id "
    "workgroup_id workgroup_count subgroup_lane subgroup_id subgroup_size subgroup_count ";

} // namespace

const RuleTable& wgslRules() {
  static const RuleTable kTable(kRules);
  return kTable;
}

bool isReservedInWgsl(std::string_view name) {
  static const auto kNames = [] {
    std::array<std::vector<std::string_view>, 128> byInitial;
    for (std::string_view rest = kReserved; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1))
      byInitial[rest[0]].push_back(rest.substr(0, rest.find(' ')));
    for (const Rule& rule : kRules)
      if (const std::string_view text = rule.action.text; text.contains('('))
        byInitial[text[0]].push_back(text.substr(0, text.find('(')));
    return byInitial;
  }();
  return std::ranges::contains(kNames[name[0] & 127], name);
}

} // namespace gridloom
