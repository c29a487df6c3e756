#include "targets/wasm/opcodes.h"

#include "targets/cpp/portable.js.h"
#include "targets/wasm/natives.js.h"

namespace gridloom::wasm {
namespace {

constexpr TypeSet kSigned = setOf(Scalar::I32);
constexpr TypeSet kUnsigned = setOf(Scalar::U32);
constexpr TypeSet kSignedLong = setOf(Scalar::I64);
constexpr TypeSet kUnsignedLong = setOf(Scalar::U64);

struct Row {
  Op op;
  TypeSet from;
  uint16_t scalar;
  uint8_t simd = 0; // After its prefix.
  TypeSet to = kAny;
};

// As in the specification's index of instructions. Halves are held as f32.
constexpr auto kRows = std::to_array<Row>({
    // clang-format off
    {Op::Add, kWords, 0x6a, 0xae}, {Op::Add, kLongs, 0x7c}, {Op::Add, kFloats, 0x92, 0xe4}, {Op::Add, kDoubles, 0xa0},
    {Op::Sub, kWords, 0x6b, 0xb1}, {Op::Sub, kLongs, 0x7d}, {Op::Sub, kFloats, 0x93, 0xe5}, {Op::Sub, kDoubles, 0xa1},
    {Op::Mul, kWords, 0x6c, 0xb5}, {Op::Mul, kLongs, 0x7e}, {Op::Mul, kFloats, 0x94, 0xe6}, {Op::Mul, kDoubles, 0xa2},
    {Op::Div, kSigned, 0x6d}, {Op::Div, kUnsigned, 0x6e}, {Op::Div, kSignedLong, 0x7f}, {Op::Div, kUnsignedLong, 0x80},
    {Op::Div, kFloats, 0x95, 0xe7}, {Op::Div, kDoubles, 0xa3},
    {Op::Rem, kSigned, 0x6f}, {Op::Rem, kUnsigned, 0x70}, {Op::Rem, kSignedLong, 0x81}, {Op::Rem, kUnsignedLong, 0x82},
    {Op::Neg, kFloats, 0x8c, 0xe1}, {Op::Neg, kDoubles, 0x9a},
    {Op::Abs, kSigned, 0, 0xa0}, {Op::Abs, kFloats, 0x8b, 0xe0}, {Op::Abs, kDoubles, 0x99},
    {Op::Min, kSigned, 0, 0xb6}, {Op::Min, kUnsigned, 0, 0xb7}, {Op::Min, kFloats, 0x96, 0xe8}, {Op::Min, kDoubles, 0xa4},
    {Op::Max, kSigned, 0, 0xb8}, {Op::Max, kUnsigned, 0, 0xb9}, {Op::Max, kFloats, 0x97, 0xe9}, {Op::Max, kDoubles, 0xa5},
    {Op::Floor, kSingles, 0x8e, 0x68}, {Op::Floor, kDoubles, 0x9c},
    {Op::Ceil, kSingles, 0x8d, 0x67}, {Op::Ceil, kDoubles, 0x9b},
    {Op::Trunc, kSingles, 0x8f, 0x69}, {Op::Trunc, kDoubles, 0x9d},
    {Op::Sqrt, kSingles, 0x91, 0xe3}, {Op::Sqrt, kDoubles, 0x9f},

    {Op::And, kWords | kBools, 0x71, 0x4e}, {Op::And, kLongs, 0x83},
    {Op::Or, kWords | kBools, 0x72, 0x50}, {Op::Or, kLongs, 0x84},
    {Op::Xor, kWords, 0x73, 0x51}, {Op::Xor, kLongs, 0x85},
    {Op::Not, kBools, 0x45, 0x4d},
    {Op::Shl, kWords, 0x74, 0xab}, {Op::Shl, kLongs, 0x86},
    {Op::Shr, kSigned, 0x75, 0xac}, {Op::Shr, kUnsigned, 0x76, 0xad}, {Op::Shr, kSignedLong, 0x87}, {Op::Shr, kUnsignedLong, 0x88},
    {Op::Clz, kWords, 0x67}, {Op::Clz, kLongs, 0x79},
    {Op::TrailingZeros, kWords, 0x68}, {Op::TrailingZeros, kLongs, 0x7a},
    {Op::Popcount, kWords, 0x69}, {Op::Popcount, kLongs, 0x7b},

    {Op::Eq, kWords | kBools, 0x46, 0x37}, {Op::Eq, kLongs, 0x51}, {Op::Eq, kFloats, 0x5b, 0x41}, {Op::Eq, kDoubles, 0x61},
    {Op::Lt, kSigned, 0x48, 0x39}, {Op::Lt, kUnsigned, 0x49, 0x3a}, {Op::Lt, kSignedLong, 0x53}, {Op::Lt, kUnsignedLong, 0x54},
    {Op::Lt, kFloats, 0x5d, 0x43}, {Op::Lt, kDoubles, 0x63},
    {Op::Le, kSigned, 0x4c, 0x3d}, {Op::Le, kUnsigned, 0x4d, 0x3e}, {Op::Le, kSignedLong, 0x57}, {Op::Le, kUnsignedLong, 0x58},
    {Op::Le, kFloats, 0x5f, 0x45}, {Op::Le, kDoubles, 0x65},

    {Op::Convert, kSigned, 0xb2, 0xfa, kSingles}, {Op::Convert, kUnsigned, 0xb3, 0xfb, kSingles},
    {Op::Convert, kSignedLong, 0xb4, 0, kSingles}, {Op::Convert, kUnsignedLong, 0xb5, 0, kSingles},
    {Op::Convert, kSigned, 0xb7, 0, kDoubles}, {Op::Convert, kUnsigned, 0xb8, 0, kDoubles},
    {Op::Convert, kSignedLong, 0xb9, 0, kDoubles}, {Op::Convert, kUnsignedLong, 0xba, 0, kDoubles},
    {Op::Convert, kDoubles, 0xb6, 0, kSingles}, {Op::Convert, kFloats, 0xbb, 0, kDoubles},
    {Op::Convert, kFloats, 0xfc00, 0xf8, kSigned}, {Op::Convert, kFloats, 0xfc01, 0xf9, kUnsigned},
    {Op::Convert, kDoubles, 0xfc02, 0, kSigned}, {Op::Convert, kDoubles, 0xfc03, 0, kUnsigned},
    {Op::Convert, kFloats, 0xfc04, 0, kSignedLong}, {Op::Convert, kFloats, 0xfc05, 0, kUnsignedLong},
    {Op::Convert, kDoubles, 0xfc06, 0, kSignedLong}, {Op::Convert, kDoubles, 0xfc07, 0, kUnsignedLong},
    // clang-format on
});

// The op is left for prepare.cpp or the emitter.
constexpr Rule own(Op op, TypeSet from = kAny, TypeSet to = kAny) {
  return {op, spell({}), from, to};
}

constexpr Rule onLongs(Op op, std::string_view name) { return {op, polyfill(name), kLongs}; }

constexpr auto kOwnRules = std::to_array<Rule>({
    own(Op::Neg, kIntegers),
    own(Op::Not, kIntegers),
    own(Op::Abs, kUnsigned),
    own(Op::Fma, kFloats),
    own(Op::Convert, kBools),
    own(Op::Convert, kAny, kBools),
    own(Op::Convert, kHalves, kSingles),
    own(Op::Convert, kSingles, kHalves),
    own(Op::Halve),
    own(Op::Bitcast),
    own(Op::Select),
    own(Op::Construct),
    own(Op::Barrier),
    own(Op::StorageBarrier),
    own(Op::SubgroupAll),
    own(Op::SubgroupAny),
    own(Op::SubgroupBallot),
    own(Op::SubgroupSum, kWords | kSingles),
    own(Op::SubgroupProd, kWords | kSingles),
    own(Op::SubgroupMin, kWords | kSingles),
    own(Op::SubgroupMax, kWords | kSingles),

    onLongs(Op::Abs, "absLong"),
    onLongs(Op::Sign, "signLong"),
    onLongs(Op::Min, "extremeLong"),
    onLongs(Op::Max, "extremeLong"),
    onLongs(Op::ReverseBits, "reverseBitsLong"),
    onLongs(Op::MulHi, "mulHiLong"),
    onLongs(Op::AddSat, "addSatLong"),
    onLongs(Op::SubSat, "subSatLong"),
    {Op::Exp, polyfill("wholeExp"), kSingles},
    {Op::Tanh, polyfill("wholeTanh"), kSingles},
    {Op::Rsqrt, polyfill("quotientOfRoot"), kSingles},
});

// What the shared polyfills ask of a device.
constexpr auto kLastRules = std::to_array<Rule>({
    {Op::Pow, polyfill("powerByExp"), kSingles},
    own(Op::SubgroupShuffle, kBools | kWords | kSingles),
});

} // namespace

Opcodes opcodesOf(Op op, Type from, Type to) {
  for (const Row& row : kRows)
    if (row.op == op && contains(row.from, from) && contains(row.to, to))
      return {Code{row.scalar}, Code{static_cast<uint16_t>(row.simd != 0 ? 0xfd00 | row.simd : 0)}};
  return {};
}

const RuleTable& rules() {
  static const auto kTables = [] {
    std::array<std::vector<Rule>, 2> tables;
    for (const Row& row : kRows) tables[0].push_back(own(row.op, row.from, row.to));
    for (auto op = std::to_underlying(Op::AtomicLoad); Op{op} <= Op::AtomicXor; ++op)
      tables[0].push_back(own(Op{op}));
    // There is no looser maths for fastMath to use.
    for (const Rule& rule : strictRules()) tables[1].emplace_back(rule).needs &= ~kStrict;
    return tables;
  }();
  static EmbeddedModules prelude{embedded::kNatives, embedded::kPortable};
  static const RuleTable kTable(
      {emulatedHalves(), kTables[0], kOwnRules, emulatedDoubles(), kTables[1], kLastRules},
      &prelude);
  return kTable;
}

} // namespace gridloom::wasm
