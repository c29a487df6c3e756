// CUDA, and HIP as what differs from it.
#include "lower/integers.h"
#include "targets/cpp/flavour.h"

namespace gridloom {
namespace {

constexpr TypeSet kSigned = setOf(Scalar::I32);

// Their math libraries have JavaScript's special values, and its accuracy, for all but a few ops.
constexpr auto kCommonRules = std::to_array<Rule>({
    strict(Op::Min, "min"),
    strict(Op::Max, "max"),
    strict(Op::Pow, "pow"),
    onDoubles(Op::Min, "extremeDouble"),
    onDoubles(Op::Max, "extremeDouble"),
    onDoubles(Op::Round, "roundDouble"),
    onDoubles(Op::Sign, "signDouble"),
    onDoubles(Op::Wrap, "wrapDouble"),
    // Their own may be a step short of a whole number, as for 2 ** 11, and hypot overflows early.
    onDoubles(Op::Pow, "powDouble"),
    onDoubles(Op::Log2, "logDouble"),
    onDoubles(Op::Log10, "logDouble"),
    onDoubles(Op::Cbrt, "cbrtDouble"),
    onDoubles(Op::Hypot, "hypotDouble"),
    {Op::IsNaN, spell("bool(isnan($0))"), kDoubles},
    {Op::IsInf, spell("bool(isinf($0))"), kDoubles},
    {Op::Rhypot, spell("rhypot($*)"), kDoubles},
    {Op::Rhypot, spellPerLane("rhypotf($*)")},
    {Op::Rsqrt, spellPerLane("rsqrtf($0)"), kSingles},
    {Op::Hypot, spellPerLane("hypot($*)")},
    {Op::Cbrt, spellPerLane("cbrt($0)")},
    {Op::Erf, spellPerLane("erf($0)")},
    {Op::Expm1, spellPerLane("expm1($0)")},
    {Op::Log1p, spellPerLane("log1p($0)")},
    {Op::Abs, spellPerLane("__habs($0)"), kHalves},
    {Op::Fma, spellPerLane("__hfma($*)"), kHalves},

    {Op::Clz, spell("$T(__clzll($0))"), kLongs},
    {Op::TrailingZeros, spell("$T(__clzll(__brevll($0)))"), kLongs},
    {Op::Popcount, spell("$T(__popcll($0))"), kLongs},
    {Op::ReverseBits, spell("$T(__brevll($0))"), kLongs},
    {Op::MulHi, spell("__mul64hi($*)"), setOf(Scalar::I64)},
    {Op::MulHi, spell("__umul64hi($*)"), kLongs},
    {Op::Clz, spellPerLane("$T(__clz($0))")},
    {Op::TrailingZeros, spellPerLane("$T(__clz(__brev($0)))")},
    {Op::Popcount, spellPerLane("$T(__popc($0))")},
    {Op::ReverseBits, spellPerLane("$T(__brev($0))")},
    {Op::MulHi, spellPerLane("__mulhi($*)"), kSigned},
    {Op::MulHi, spellPerLane("__umulhi($*)")},

    {Op::AtomicAdd, spell("atomicAdd((float*)&$E, $1)"), kAny, kSingles | setOf(Scalar::Void)},
    {Op::AtomicSub, spell("atomicAdd((float*)&$E, -($1))"), kAny, kSingles},
    {Op::AtomicLoad, spell("atomic_read(&$E)")},
    {Op::AtomicStore, spell("atomic_write(&$E, $1)")},
    {Op::AtomicExchange, spell("atomicExch(&$E, $1)")},
    {Op::AtomicCompareExchange, spell("atomicCAS(&$E, $1, $2)")},
    {Op::AtomicAdd, spell("atomicAdd(&$E, $1)"), kAny, kWords},
    {Op::AtomicSub, spell("atomicSub(&$E, $1)"), kAny, kWords},
    {Op::AtomicMin, spell("atomicMin(&$E, $1)"), kAny, kWords},
    {Op::AtomicMax, spell("atomicMax(&$E, $1)"), kAny, kWords},
    {Op::AtomicAnd, spell("atomicAnd(&$E, $1)")},
    {Op::AtomicOr, spell("atomicOr(&$E, $1)")},
    {Op::AtomicXor, spell("atomicXor(&$E, $1)")},

    {Op::Barrier, spell("__syncthreads()")},
    {Op::StorageBarrier, spell("__syncthreads()")},
    {Op::GroupAny, spell("bool(__syncthreads_or($0))")},
    onSubgroups(Op::SubgroupShuffle, polyfill("shuffleInWarp"), kAny),
    onSubgroups(Op::SubgroupSum, polyfill("reduceInWarp"), kAny),
    onSubgroups(Op::SubgroupProd, polyfill("reduceInWarp"), kAny),
    onSubgroups(Op::SubgroupMin, polyfill("reduceInWarp"), kAny),
    onSubgroups(Op::SubgroupMax, polyfill("reduceInWarp"), kAny),
});

// Predication has brought every lane of the warp to these.
constexpr auto kCudaRules = std::to_array<Rule>({
    // nvcc would fuse the operators.
    {Op::Add, spell("__dadd_rn($*)"), kDoubles},
    {Op::Sub, spell("__dsub_rn($*)"), kDoubles},
    {Op::Mul, spell("__dmul_rn($*)"), kDoubles},
    // The instructions saturate, and give 0 for NaN.
    {Op::Convert, spellPerLane("__float2int_rz($0)"), kSingles, kSigned},
    {Op::Convert, spellPerLane("__float2uint_rz($0)"), kSingles, setOf(Scalar::U32)},
    {Op::Dot4I8, spellPerLane("__dp4a($0, $1, 0)"), kAny, kAny, kPackedDot},
    {Op::Dot4U8, spellPerLane("int(__dp4a(uint($0), uint($1), 0u))"), kAny, kAny, kPackedDot},
    onSubgroups(Op::SubgroupShuffle, spellPerLane("__shfl_sync(~0u, $0, $1)"), kAny),
    onSubgroups(Op::SubgroupBallot, spell("ballot_words(__ballot_sync(~0u, $0))")),
    onSubgroups(Op::SubgroupAll, spell("bool(__all_sync(~0u, $0))")),
    onSubgroups(Op::SubgroupAny, spell("bool(__any_sync(~0u, $0))")),
    {Op::MatrixLoad, spell("matrix_load<$T>(&$E, $1, false, matrix_room, subgroup_lane)")},
    {Op::MatrixLoadColumns, spell("matrix_load<$T>(&$E, $1, true, matrix_room, subgroup_lane)")},
    {Op::MatrixStore, spell("matrix_store($2, &$E, $1, false, matrix_room, subgroup_lane)")},
    {Op::MatrixStoreColumns, spell("matrix_store($2, &$E, $1, true, matrix_room, subgroup_lane)")},
    {Op::MatrixFill, spell("matrix_fill<$T>($0)")},
    {Op::MatrixMultiplyAdd, spell("matrix_multiply_add($*)")},
});

constexpr auto kHipRules = std::to_array<Rule>({
    {Op::Add, spell("unfused_sum($*)"), kDoubles},
    {Op::Sub, spell("unfused_sum($0, -($1))"), kDoubles},
    onSubgroups(Op::SubgroupShuffle, spellPerLane("__shfl($0, $1)"), kAny),
    onSubgroups(Op::SubgroupBallot, spell("ballot_words(__ballot($0))")),
    onSubgroups(Op::SubgroupAll, spell("bool(__all($0))")),
    onSubgroups(Op::SubgroupAny, spell("bool(__any($0))")),
});

constexpr auto kCudaSupport = std::to_array<Snippet>({
    {"half", "#include <cuda_fp16.h>"},
    {"__nv_bfloat16", "#include <cuda_bf16.h>"},
    {"nvcuda", "#include <mma.h>"},
    {"subgroup_size", "constexpr unsigned subgroup_size = 32;"},
});

constexpr auto kHipSupport = std::to_array<Snippet>({
    {"half", "#include <hip/hip_fp16.h>"},
    {"hip_bfloat16", "#include <hip/hip_bfloat16.h>"},
    {"subgroup_size", "#define subgroup_size unsigned(warpSize)"},
    // HIP's __dadd_rn is a plain `+`, which Clang fuses with a product.
    {"unfused_sum", R"(static __device__ double unfused_sum(double a, double b) {
#pragma clang fp contract(off)
  return a + b;
})"},
});

constexpr auto kSupport = std::to_array<Snippet>({
    {"schar", "using schar = signed char;"},
    {"uchar", "using uchar = unsigned char;"},
    {"ushort", "using ushort = unsigned short;"},
    {"uint", "using uint = unsigned int;"},
    {"int64", "using int64 = long long;"},
    {"uint64", "using uint64 = unsigned long long;"},
    {"vec2", R"(template <class T> struct alignas(2 * sizeof(T)) vec2 {
  T x, y;
  vec2() = default;
  __device__ explicit vec2(T a) : x(a), y(a) {}
  __device__ vec2(T a, T b) : x(a), y(b) {}
};)"},
    {"vec3", R"(template <class T> struct vec3 {
  T x, y, z;
  vec3() = default;
  __device__ explicit vec3(T a) : x(a), y(a), z(a) {}
  __device__ vec3(T a, T b, T c) : x(a), y(b), z(c) {}
};)"},
    {"vec4", R"(template <class T> struct alignas(4 * sizeof(T)) vec4 {
  T x, y, z, w;
  vec4() = default;
  __device__ explicit vec4(T a) : x(a), y(a), z(a), w(a) {}
  __device__ vec4(T a, T b, T c, T d) : x(a), y(b), z(c), w(d) {}
};)"},
    {"as_type", R"(template <class To, class From> static __device__ To as_type(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
})"},
    {"atomic_read", R"(template <class T> static __device__ T atomic_read(T* place) {
  return *(volatile T*)place;
})"},
    {"atomic_write", R"(template <class T> static __device__ void atomic_write(T* place, T value) {
  *(volatile T*)place = value;
})"},
    {"try_exchange",
     R"(template <class T> static __device__ vec2<T> try_exchange(T* place, T expected, T wanted) {
  const T old = atomicCAS(place, expected, wanted);
  return vec2<T>(old, T(old == expected));
})"},
    {"ballot_words", R"(static __device__ vec4<uint> ballot_words(uint64 bits) {
  return vec4<uint>(uint(bits), uint(bits >> 32), 0u, 0u);
})"},
    {"matrix",
     R"(template <class Use, class T, int Rows, int Columns, int M, int N, bool IsResult, class Layout>
struct matrix {
  using Number = T;
  static constexpr int rows = Rows, columns = Columns;
  static constexpr bool is_result = IsResult;
  nvcuda::wmma::fragment<Use, M, N, 16, T, Layout> parts;
};)"},
    {"left_matrix", R"(template <int M, int N>
using left_matrix = matrix<nvcuda::wmma::matrix_a, half, M, 16, M, N, false, nvcuda::wmma::row_major>;)"},
    {"right_matrix", R"(template <int M, int N>
using right_matrix = matrix<nvcuda::wmma::matrix_b, half, 16, N, M, N, false, nvcuda::wmma::row_major>;)"},
    {"result_matrix", R"(template <class T, int M, int N>
using result_matrix = matrix<nvcuda::wmma::accumulator, T, M, N, M, N, true, void>;)"},
    {"matrix_fill",
     R"(template <class Matrix> static __device__ Matrix matrix_fill(typename Matrix::Number value) {
  Matrix m;
  nvcuda::wmma::fill_fragment(m.parts, value);
  return m;
})"},
    {"matrix_multiply_add",
     R"(template <class A, class B, class C> static __device__ C matrix_multiply_add(A a, B b, C c) {
  nvcuda::wmma::mma_sync(c.parts, a.parts, b.parts, c.parts);
  return c;
})"},
    {"is_aligned", R"(// WMMA takes only aligned rows. Other matrices pass through workgroup memory.
template <class T> static __device__ bool is_aligned(const T* first, int stride) {
  return uint64(first) % 32 == 0 && stride * sizeof(T) % 16 == 0;
})"},
    {"matrix_load", R"(template <class Matrix, class Element>
static __device__ Matrix matrix_load(const Element* place, int stride, bool by_columns, void* room, uint lane) {
  using T = typename Matrix::Number;
  const T* first = (const T*)place;
  stride *= sizeof(Element) / sizeof(T);
  const bool is_staged = by_columns || !is_aligned(first, stride);
  if (is_staged) {
    const int down = by_columns ? 1 : stride, across = by_columns ? stride : 1;
    for (int i = lane; i < Matrix::rows * Matrix::columns; i += 32)
      ((T*)room)[i] = first[i / Matrix::columns * down + i % Matrix::columns * across];
    __syncwarp();
    first = (T*)room;
    stride = Matrix::columns;
  }
  Matrix m;
  if constexpr (Matrix::is_result)
    nvcuda::wmma::load_matrix_sync(m.parts, first, stride, nvcuda::wmma::mem_row_major);
  else
    nvcuda::wmma::load_matrix_sync(m.parts, first, stride);
  if (is_staged) __syncwarp();
  return m;
})"},
    {"matrix_store", R"(template <class Matrix, class T>
static __device__ void matrix_store(Matrix m, T* first, int stride, bool by_columns, void* room, uint lane) {
  const auto layout = by_columns ? nvcuda::wmma::mem_col_major : nvcuda::wmma::mem_row_major;
  if (is_aligned(first, stride)) return nvcuda::wmma::store_matrix_sync(first, m.parts, stride, layout);
  const int width = by_columns ? Matrix::rows : Matrix::columns;
  nvcuda::wmma::store_matrix_sync((T*)room, m.parts, width, layout);
  __syncwarp();
  for (int i = lane; i < Matrix::rows * Matrix::columns; i += 32)
    first[i / width * stride + i % width] = ((T*)room)[i];
  __syncwarp();
})"},
});

constexpr auto kBuiltins = std::to_array<Snippet>({
    {"local_index", "const uint local_index = $0;"},
    {"subgroup_lane", "const uint subgroup_lane = local_index % subgroup_size;"},
    {"subgroup_id", "const uint subgroup_id = local_index / subgroup_size;"},
    {"subgroup_count", "const uint subgroup_count = ($1u + subgroup_size - 1u) / subgroup_size;"},
    {"matrix_rooms", "__shared__ __align__(32) float matrix_rooms[$2][256];"},
    {"matrix_room", "void* const matrix_room = matrix_rooms[subgroup_id];"},
});

// Every product has a depth of 16 and 256 results, so one matrix tells the whole shape.
std::string matrixName(MatrixType type) {
  using enum MatrixType::Role;
  const uint32_t m = type.role == Right ? 256 / type.columns : type.rows;
  if (type.role != Result)
    return concat({type.role == Left ? "left" : "right", "_matrix<", m, ", ", 256 / m, ">"});
  return concat({"result_matrix<", type.scalar == Scalar::F16 ? "half" : "float", ", ", m, ", ",
                 256 / m, ">"});
}

std::vector<MatrixShape> cudaMatrices() {
  std::vector<MatrixShape> shapes;
  for (const Scalar result : {Scalar::F32, Scalar::F16})
    for (const uint32_t m : {8, 16, 32})
      shapes.push_back(productShape(Scalar::F16, result, m, 256 / m, 16));
  return shapes;
}

const RuleTable& cudaRules() {
  static const RuleTable kTable({emulatedHalves(), kCommonRules, kCudaRules, cppRules()},
                                &cppPrelude());
  return kTable;
}

const RuleTable& hipRules() {
  static const RuleTable kTable({emulatedHalves(), kCommonRules, kHipRules, cppRules()},
                                &cppPrelude());
  return kTable;
}

constexpr Flavour kCudaFlavour{.rules = cudaRules,
                               .heading = "",
                               .support = kSupport,
                               .ownSupport = kCudaSupport,
                               .builtins = kBuiltins,
                               .areBuiltinsParameters = false,
                               .axes = {"threadIdx", "blockIdx", "gridDim"},
                               .scalars = {"void", "bool", "int", "uint", "float", "half", "int64",
                                           "uint64", "double", "schar", "uchar", "short", "ushort",
                                           "__nv_bfloat16"},
                               .longSuffix = "ll",
                               .vector = "vec$1<$0>",
                               .matrix = matrixName,
                               .atomic = "$0",
                               .zeroAtomic = "$0 = $1",
                               .helper = "static __device__ ",
                               .table = "static const ",
                               .shared = "__shared__ __align__(32) ",
                               .barrier = "__syncthreads()",
                               .entry = "extern \"C\" __global__ void __launch_bounds__($1) $0",
                               .array = "$0* __restrict__ $1",
                               .launch = "const Launch launch"};

constexpr Flavour kHipFlavour = [] {
  Flavour hip = kCudaFlavour;
  hip.rules = hipRules;
  hip.heading = "#include <hip/hip_runtime.h>\n";
  hip.ownSupport = kHipSupport;
  hip.scalars.back() = "hip_bfloat16";
  hip.shared = "__shared__ ";
  return hip;
}();

} // namespace

const Target kCuda{
    .name = "cuda",
    .rules = cudaRules,
    .print = [](const Kernel& kernel,
                Program& program) { return printCpp(kCudaFlavour, kernel, program); },
    .smallNumbers = kSmallNumbers,
    .finish = defineIntegers,
    .matrices = cudaMatrices,
    .maxSubgroupSize = 32};

const Target kHip{.name = "hip",
                  .rules = hipRules,
                  .print = [](const Kernel& kernel,
                              Program& program) { return printCpp(kHipFlavour, kernel, program); },
                  .smallNumbers = kSmallNumbers,
                  .finish = defineIntegers,
                  .maxSubgroupSize = 64};

} // namespace gridloom
