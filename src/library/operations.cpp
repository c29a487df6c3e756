// Every function of the library. web/library has its TypeScript signature.
#include "library/attention/attention.h"
#include "library/conv/conv.h"
#include "library/copy/copy.h"
#include "library/fft/fft.h"
#include "library/histogram/histogram.h"
#include "library/matmul/matmul.h"
#include "library/pixels/pixels.h"
#include "library/random/random.h"
#include "library/rows/rows.h"
#include "library/scan/scan.h"
#include "library/sort/sort.h"

namespace gridloom {
namespace {

using Kind = Attribute::Kind;

constexpr Attribute array(const char* name) { return {name, Kind::Array}; }
constexpr Attribute flag(const char* name) { return {name, Kind::Flag}; }
constexpr Attribute number(const char* name, double fallback = NAN) {
  return {name, Kind::Number, fallback};
}

constexpr Attribute kX = array("x");
constexpr Attribute kF{"f", Kind::Function};
constexpr Attribute kIdentity{"identity", Kind::Element};
constexpr Attribute kType{"type", Kind::Type};
constexpr Attribute kAxes{"axis", Kind::Numbers};
constexpr Attribute kKeepDims = flag("keepDims");
constexpr Attribute kShape{"shape", Kind::Numbers};
constexpr Attribute kSeed{"seed", Kind::Seed};

constexpr uint8_t as(auto variant) { return std::to_underlying(variant); }

// clang-format off
constexpr Operation kOperations[] = { // NOLINT(modernize-avoid-c-arrays): it keeps the lists alive.
  {"map", inferMap, planMap, {kF, {"operands", Kind::Operands}}, {kType}},
  {"contiguous", inferContiguous, planContiguous, {kX}},

  {"sum",    inferReduction, planReduction, {kX}, {kAxes, kKeepDims, kType}, {}, as(Reduction::Sum)},
  {"prod",   inferReduction, planReduction, {kX}, {kAxes, kKeepDims, kType}, {}, as(Reduction::Prod)},
  {"mean",   inferReduction, planReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Mean)},
  {"min",    inferReduction, planReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Min)},
  {"max",    inferReduction, planReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Max)},
  {"argmin", inferReduction, planReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Argmin)},
  {"argmax", inferReduction, planReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Argmax)},
  {"reduce", inferReduce, planReduce, {kX, kF, kIdentity}, {kAxes, kKeepDims, kType}},
  {"scan",   inferScan, planScan, {kX, kF, kIdentity}, {number("axis"), flag("exclusive"), kType}},
  {"cumsum", inferScan, planScan, {kX}, {number("axis"), flag("exclusive"), kType}},
  {"filter", inferFilter, planFilter, {kX, kF, flag("isPadded")}, {}, {"kept", "count"}},
  {"histogram", inferHistogram, planHistogram, {kX}, {number("bins", 10), {"range", Kind::Range}}},

  {"sort",    inferSort, planSort, {kX}, {flag("descending")}},
  {"argsort", inferArgsort, planArgsort, {kX}, {flag("descending")}},
  {"sortPairs", inferSortPairs, planSortPairs, {array("keys"), array("values")},
   {flag("descending")}, {"keys", "values"}},
  {"topk", inferTopk, planTopk, {kX, number("k")}, {flag("smallest")}, {"values", "indices"}},

  // With `scales`, b has the values of quantised weights.
  {.name = "matmul", .infer = inferMatmul, .plan = planMatmul,
   .arguments = {array("a"), array("b"), array("scales"), number("bits"), number("block"), number("k")},
   .options = {{"epilogue", Kind::Function}, {"inputs", Kind::Operands}, kType},
   .optionalArguments = 4},
  {"quantize", inferQuantize, planQuantize, {array("w")}, {number("bits", 8), number("block", 32)},
   {"values", "scales"}},
  {"conv2d", inferConv2d, planConv2d, {kX, array("w")},
   {{"stride", Kind::Pair, 1}, {"padding", Kind::Pair, 0}, {"dilation", Kind::Pair, 1},
    number("groups", 1), array("bias"), kType}},
  {"attention", inferAttention, planAttention, {array("q"), array("k"), array("v")},
   {flag("causal"), {"offset", Kind::Operand, 0}, number("scale")}},
  {"softmax", inferRows, planSoftmax, {kX}},
  {"layerNorm", inferLayerNorm, planLayerNorm, {kX},
   {array("weight"), array("bias"), number("epsilon", 1e-5)}},

  {.name = "fft", .infer = inferFft, .plan = planFft, .arguments = {array("re"), array("im")},
   .results = {"re", "im"}, .variant = as(Direction::Forward), .optionalArguments = 1},
  {.name = "ifft", .infer = inferFft, .plan = planFft, .arguments = {array("re"), array("im")},
   .results = {"re", "im"}, .variant = as(Direction::Inverse), .optionalArguments = 1},

  {"uniform", inferUniform, planUniform, {kShape}, {number("low", 0), number("high", 1), kSeed, kType}},
  {"normal", inferNormal, planNormal, {kShape}, {number("mean", 0), number("std", 1), kSeed, kType}},
  {"bernoulli", inferBernoulli, planBernoulli, {kShape}, {number("p", 0.5), kSeed, kType}},

  {.name = "gpu.fromImage", .infer = inferFromImage, .plan = planFromImage, .arguments = {kShape},
   .isRecordable = false},
};
// clang-format on

} // namespace

std::span<const Operation> operations() { return kOperations; }

} // namespace gridloom
