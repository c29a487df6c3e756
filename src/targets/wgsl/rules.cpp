// How WGSL gets each op. Ops that are not listed use the shared rules.
#include <algorithm>

#include "targets/wgsl/wgsl.h"

namespace gridloom {
namespace {

using enum Binding;

constexpr TypeSet kSigned = setOf(Scalar::I32);
constexpr TypeSet kUnsigned = setOf(Scalar::U32);
constexpr TypeSet kInWords = kIntegers | kDoubles | kJsNumbers;

// A 64-bit integer is a vec2u, on which only the bitwise ops work as they are.
constexpr Rule onLongs(Op op, std::string_view name) { return {op, polyfill(name), kLongs}; }

constexpr auto kRules = std::to_array<Rule>({
    onLongs(Op::Add, "addLong"),
    onLongs(Op::Sub, "subLong"),
    onLongs(Op::Mul, "mulLong"),
    onLongs(Op::Div, "divLong"),
    onLongs(Op::Rem, "remLong"),
    onLongs(Op::Neg, "negLong"),
    onLongs(Op::Abs, "absLong"),
    onLongs(Op::Sign, "signLong"),
    onLongs(Op::Min, "extremeLong"),
    onLongs(Op::Max, "extremeLong"),
    onLongs(Op::Eq, "eqLong"),
    onLongs(Op::Lt, "ltLong"),
    onLongs(Op::Le, "leLong"),
    onLongs(Op::Shl, "shlLong"),
    onLongs(Op::Shr, "shrLong"),
    onLongs(Op::Clz, "leadingZerosLong"),
    onLongs(Op::TrailingZeros, "trailingZerosLong"),
    onLongs(Op::Popcount, "popcountLong"),
    onLongs(Op::ReverseBits, "reverseBitsLong"),
    onLongs(Op::MulHi, "mulHiLong"),
    onLongs(Op::AddSat, "addSatLong"),
    onLongs(Op::SubSat, "subSatLong"),
    onLongs(Op::Convert, "fromLong"),
    {Op::Convert, polyfill("toSignedLong"), kSingles, setOf(Scalar::I64)},
    {Op::Convert, polyfill("toLong"), kSingles, setOf(Scalar::U64)},

    {Op::Convert, polyfill("toHalf"), kSingles, kHalves, kStrict},

    {Op::Div, polyfill("divide"), kWords},
    {Op::Neg, polyfill("negate"), kUnsigned},
    {Op::Convert, polyfill("toSigned"), kSingles, kSigned},
    {Op::Convert, polyfill("toUnsigned"), kSingles, kUnsigned},
    {Op::Convert, polyfill("fromUnsigned"), kUnsigned, kSingles, kStrict},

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
    {Op::Halve, spell("$T($0)")},
    {Op::UnpackF16, spellPerLane("unpack2x16float(u32($0)).x")},
    {Op::Bitcast, spell("$T($0)"), kInWords, kInWords},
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
    {Op::ReverseBits, spell("reverseBits($*)")},
    {Op::Dot4I8, spellPerLane("dot4I8Packed(u32($0), u32($1))"), kAny, kAny, kPackedDot},
    {Op::Dot4U8, spellPerLane("i32(dot4U8Packed(u32($0), u32($1)))"), kAny, kAny, kPackedDot},

    {Op::AtomicAdd, polyfill("accumulateWithPeers"), kAny, setOf(Scalar::Void), kSubgroups},
    {Op::AtomicAdd, polyfill("accumulateFloat"), kAny, setOf(Scalar::Void)},
    {Op::AtomicAdd, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicSub, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicMin, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicMax, polyfill("atomicOnFloat"), kAny, kSingles},
    {Op::AtomicLoad, spell("atomicLoad(&$E)")},
    {Op::TryExchange, spell("atomicCompareExchangeWeak(&$E, $1, $2)")},
    {Op::AtomicStore, spell("atomicStore(&$E, $1)")},
    {Op::AtomicExchange, spell("atomicExchange(&$E, $1)")},
    {Op::AtomicAdd, spell("atomicAdd(&$E, $1)")},
    {Op::AtomicSub, spell("atomicSub(&$E, $1)")},
    {Op::AtomicMin, spell("atomicMin(&$E, $1)")},
    {Op::AtomicMax, spell("atomicMax(&$E, $1)")},
    {Op::AtomicAnd, spell("atomicAnd(&$E, $1)")},
    {Op::AtomicOr, spell("atomicOr(&$E, $1)")},
    {Op::AtomicXor, spell("atomicXor(&$E, $1)")},

    {Op::MatrixLoad, spell("subgroupMatrixLoad<$T, row_major>(&$M, $0, $1)")},
    {Op::MatrixLoadColumns, spell("subgroupMatrixLoad<$T, col_major>(&$M, $0, $1)")},
    {Op::MatrixStore, spell("subgroupMatrixStore<row_major>(&$M, $0, $2, $1)")},
    {Op::MatrixStoreColumns, spell("subgroupMatrixStore<col_major>(&$M, $0, $2, $1)")},
    {Op::MatrixFill, spell("$T($0)")},
    {Op::MatrixMultiplyAdd, spell("subgroupMatrixMultiplyAccumulate($*)")},

    {Op::Barrier, spell("workgroupBarrier()")},
    {Op::StorageBarrier, spell("storageBarrier()")},
    {Op::UniformLoad, spell("workgroupUniformLoad(&$E)")},
    onSubgroups(Op::SubgroupShuffle, spell("subgroupShuffle($0, u32($1))")),
    onSubgroups(Op::PeersFirst, spell("subgroupBroadcastFirst($0)")),
    onSubgroups(Op::PeersAll, spell("i32(subgroupAll(bool($0)))")),
    onSubgroups(Op::PeersSum, spell("subgroupAdd($0)")),
    onSubgroups(Op::SubgroupBallot, spell("subgroupBallot($0)")),
    onSubgroups(Op::SubgroupAll, spell("subgroupAll($0)")),
    onSubgroups(Op::SubgroupAny, spell("subgroupAny($0)")),
    onSubgroups(Op::SubgroupSum, spell("subgroupAdd($0)")),
    onSubgroups(Op::SubgroupProd, spell("subgroupMul($0)")),
    onSubgroups(Op::SubgroupMin, spell("subgroupMin($0)")),
    onSubgroups(Op::SubgroupMax, spell("subgroupMax($0)")),
    onSubgroups(Op::SubgroupInclusiveSum, spell("subgroupInclusiveAdd($0)")),
    onSubgroups(Op::SubgroupExclusiveSum, spell("subgroupExclusiveAdd($0)")),
    onSubgroups(Op::SubgroupInclusiveProd, spell("subgroupInclusiveMul($0)")),
    onSubgroups(Op::SubgroupExclusiveProd, spell("subgroupExclusiveMul($0)")),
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
    "f16 vec2h vec3h vec4h atomic dot4U8Packed subgroupMatrixLoad subgroupMatrixStore row_major "
    "col_major subgroup_matrix_left subgroup_matrix_right subgroup_matrix_result "
    "i16 u16 i64 u64 f64 vec2 vec3 vec4 ptr function lowest_i32 sampler sampler_comparison handle "
    "inout signed CompileShader ComputeShader DomainShader GeometryShader Hullshader "
    "storage uniform workgroup read read_write launch Launch float_from_bits local_index local_id "
    "workgroup_id workgroup_count subgroup_lane subgroup_id subgroup_size subgroup_count ";

} // namespace

const RuleTable& wgslRules() {
  static const RuleTable kTable({emulatedHalves(), emulatedDoubles(), strictRules(), kRules});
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
  // Some versions of naga reserve the names of all types.
  const bool isMatrix = name.size() == 6 && name.starts_with("mat") && name[4] == 'x';
  const bool isTexture = name.starts_with("texture_") && name.back() > '9';
  return isMatrix || isTexture || std::ranges::contains(kNames[name[0] & 127], name);
}

} // namespace gridloom
