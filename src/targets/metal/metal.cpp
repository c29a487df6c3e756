// The Metal Shading Language. It is compiled with fast math unless the host says otherwise, so its
// floats get the same care as WGSL's.
#include "lower/integers.h"
#include "targets/cpp/flavour.h"

namespace gridloom {
namespace {

using enum Binding;

constexpr auto kRules = std::to_array<Rule>({
    {Op::Add, spell("$0 + $1", Sum), kFloats},
    {Op::Sub, spell("$0 - $1", Sum), kFloats},
    {Op::Mul, spell("$0 * $1", Product), kFloats},
    {Op::Div, spell("$0 / $1", Product), kFloats},
    {Op::Fma, spell("fma($*)")},
    {Op::AddSat, spellPerLane("addsat($*)")},
    {Op::SubSat, spellPerLane("subsat($*)")},
    {Op::MulHi, spellPerLane("mulhi($*)")},
    {Op::Clz, spellPerLane("clz($0)")},
    {Op::TrailingZeros, spellPerLane("ctz($0)")},
    {Op::Popcount, spellPerLane("popcount($0)")},
    {Op::ReverseBits, spellPerLane("reverse_bits($0)")},

    {Op::AtomicLoad, spell("atomic_load_explicit(&$E, memory_order_relaxed)")},
    {Op::AtomicStore, spell("atomic_store_explicit(&$E, $1, memory_order_relaxed)")},
    {Op::AtomicExchange, spell("atomic_exchange_explicit(&$E, $1, memory_order_relaxed)")},
    {Op::AtomicAdd, spell("atomic_fetch_add_explicit(&$E, $1, memory_order_relaxed)"), kAny,
     kWords},
    {Op::AtomicSub, spell("atomic_fetch_sub_explicit(&$E, $1, memory_order_relaxed)"), kAny,
     kWords},
    {Op::AtomicMin, spell("atomic_fetch_min_explicit(&$E, $1, memory_order_relaxed)"), kAny,
     kWords},
    {Op::AtomicMax, spell("atomic_fetch_max_explicit(&$E, $1, memory_order_relaxed)"), kAny,
     kWords},
    {Op::AtomicAnd, spell("atomic_fetch_and_explicit(&$E, $1, memory_order_relaxed)")},
    {Op::AtomicOr, spell("atomic_fetch_or_explicit(&$E, $1, memory_order_relaxed)")},
    {Op::AtomicXor, spell("atomic_fetch_xor_explicit(&$E, $1, memory_order_relaxed)")},

    {Op::MatrixLoad, spell("matrix_load<$T>(&$E, $1, false)")},
    {Op::MatrixLoadColumns, spell("matrix_load<$T>(&$E, $1, true)")},
    {Op::MatrixStore, spell("simdgroup_store($2, &$E, ulong($1), ulong2(0), false)")},
    {Op::MatrixStoreColumns, spell("simdgroup_store($2, &$E, ulong($1), ulong2(0), true)")},
    {Op::MatrixFill, spell("matrix_fill<$T>($0)")},
    {Op::MatrixMultiplyAdd, spell("matrix_multiply_add($*)")},

    {Op::Barrier, spell("threadgroup_barrier(mem_flags::mem_threadgroup)")},
    {Op::StorageBarrier, spell("threadgroup_barrier(mem_flags::mem_device)")},
    onSubgroups(Op::SubgroupShuffle, spellPerLane("simd_shuffle($0, ushort($1))")),
    onSubgroups(Op::SubgroupBallot, spell("ballot_words(simd_vote::vote_t(simd_ballot($0)))")),
    onSubgroups(Op::SubgroupAll, spell("simd_all($0)")),
    onSubgroups(Op::SubgroupAny, spell("simd_any($0)")),
    onSubgroups(Op::SubgroupSum, spellPerLane("simd_sum($0)")),
    onSubgroups(Op::SubgroupProd, spellPerLane("simd_product($0)")),
    onSubgroups(Op::SubgroupMin, spellPerLane("simd_min($0)")),
    onSubgroups(Op::SubgroupMax, spellPerLane("simd_max($0)")),
    onSubgroups(Op::SubgroupInclusiveSum, spellPerLane("simd_prefix_inclusive_sum($0)")),
    onSubgroups(Op::SubgroupExclusiveSum, spellPerLane("simd_prefix_exclusive_sum($0)")),
    onSubgroups(Op::SubgroupInclusiveProd, spellPerLane("simd_prefix_inclusive_product($0)")),
    onSubgroups(Op::SubgroupExclusiveProd, spellPerLane("simd_prefix_exclusive_product($0)")),
});

constexpr auto kSupport = std::to_array<Snippet>({
    {"try_exchange",
     R"(template <class Place, class T> static vec<T, 2> try_exchange(Place place, T expected, T wanted) {
  const bool is_done = atomic_compare_exchange_weak_explicit(
    place, &expected, wanted, memory_order_relaxed, memory_order_relaxed);
  return vec<T, 2>(expected, T(is_done));
})"},
    {"ballot_words", R"(static uint4 ballot_words(ulong bits) {
  return uint4(uint(bits), uint(bits >> 32), 0u, 0u);
})"},
    {"matrix_fill", R"(template <class Matrix, class T> static Matrix matrix_fill(T value) {
  return make_filled_simdgroup_matrix<T, 8, 8>(value);
})"},
    {"matrix_load",
     R"(template <class Matrix, class Place> static Matrix matrix_load(Place first, int stride, bool by_columns) {
  Matrix m;
  simdgroup_load(m, first, ulong(stride), ulong2(0), by_columns);
  return m;
})"},
    {"matrix_multiply_add",
     R"(template <class Matrix> static Matrix matrix_multiply_add(Matrix a, Matrix b, Matrix c) {
  Matrix d;
  simdgroup_multiply_accumulate(d, a, b, c);
  return d;
})"},
});

constexpr auto kBuiltins = std::to_array<Snippet>({
    {"local_index", "uint local_index [[thread_index_in_threadgroup]]"},
    {"local_id", "uint3 local_id [[thread_position_in_threadgroup]]"},
    {"workgroup_id", "uint3 workgroup_id [[threadgroup_position_in_grid]]"},
    {"workgroup_count", "uint3 workgroup_count [[threadgroups_per_grid]]"},
    {"subgroup_lane", "uint subgroup_lane [[thread_index_in_simdgroup]]"},
    {"subgroup_id", "uint subgroup_id [[simdgroup_index_in_threadgroup]]"},
    {"subgroup_size", "uint subgroup_size [[threads_per_simdgroup]]"},
    {"subgroup_count", "uint subgroup_count [[simdgroups_per_threadgroup]]"},
});

const RuleTable& rules() {
  static const RuleTable kTable(
      {emulatedHalves(), emulatedDoubles(), strictRules(), kRules, cppRules()}, &cppPrelude());
  return kTable;
}

constexpr Flavour kFlavour{
    .rules = rules,
    .heading = "#include <metal_stdlib>\nusing namespace metal;\n",
    .support = kSupport,
    .ownSupport = {},
    .builtins = kBuiltins,
    .areBuiltinsParameters = true,
    .axes = {"local_id", "workgroup_id", "workgroup_count"},
    .scalars = {"void", "bool", "int", "uint", "float", "half", "long", "ulong", "ulong", "int8_t",
                "uchar", "short", "ushort", "bfloat"},
    .longSuffix = "l",
    .vector = "$0$1",
    .matrix =
        [](MatrixType type) {
          return concat({"simdgroup_", type.scalar == Scalar::F16 ? "half" : "float", "8x8"});
        },
    .atomic = "atomic_$0",
    .zeroAtomic = "atomic_store_explicit(&$0, $1, memory_order_relaxed)",
    .helper = "static ",
    .table = "const ",
    .shared = "threadgroup ",
    .barrier = "threadgroup_barrier(mem_flags::mem_threadgroup)",
    .entry = "[[max_total_threads_per_threadgroup($1)]]\nkernel void $0",
    .array = "device $0* $1 [[buffer($2)]]",
    .launch = "constant Launch& launch [[buffer($0)]]"};

} // namespace

const Target kMetal{.name = "msl",
                    .rules = rules,
                    .print = [](const Kernel& kernel,
                                Program& program) { return printCpp(kFlavour, kernel, program); },
                    .smallNumbers = kSmallNumbers,
                    .finish = defineIntegers,
                    .unpacksMatrices = false,
                    .matrices =
                        [] {
                          return std::vector{productShape(Scalar::F32, Scalar::F32, 8, 8, 8),
                                             productShape(Scalar::F16, Scalar::F16, 8, 8, 8)};
                        },
                    .maxSubgroupSize = 32};

} // namespace gridloom
