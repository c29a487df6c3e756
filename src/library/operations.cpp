// Every function of the library. web/library has its TypeScript signature.
#include "library/adamw/adamw.h"
#include "library/attention/attention.h"
#include "library/conv/conv.h"
#include "library/conv/pool.h"
#include "library/copy/copy.h"
#include "library/fft/fft.h"
#include "library/filter/filter.h"
#include "library/histogram/histogram.h"
#include "library/join/join.h"
#include "library/make/make.h"
#include "library/matmul/matmul.h"
#include "library/matmul/weights.h"
#include "library/ordered/ordered.h"
#include "library/pixels/pixels.h"
#include "library/random/random.h"
#include "library/rope/rope.h"
#include "library/rows/rows.h"
#include "library/sample/sample.h"
#include "library/scan/scan.h"
#include "library/scatter/scatter.h"
#include "library/sort/sort.h"
#include "library/take/take.h"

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
constexpr Attribute kLastAxis = number("axis", -1);
constexpr Attribute kLastAxes{"axis", Kind::Numbers, -1};
constexpr Attribute kIndices = array("indices");
constexpr Attribute kArrays{"arrays", Kind::Arrays};
constexpr Attribute kIsPadded = flag("isPadded");
constexpr Attribute kKeepDims = flag("keepDims");
constexpr Attribute kShape{"shape", Kind::Numbers};
constexpr Attribute kSeed{"seed", Kind::Seed};
constexpr Attribute kEpilogue{"epilogue", Kind::Function};
constexpr Attribute kInputs{"inputs", Kind::Operands};
constexpr Attribute kEpsilon = number("epsilon", 1e-5);
constexpr Attribute kWindow{"size", Kind::Pair};
constexpr Attribute kStride{"stride", Kind::Pair, 1};
constexpr Attribute kPadding{"padding", Kind::Pair, 0};
constexpr Attribute kDilation{"dilation", Kind::Pair, 1};
// These four pass `Weights`.
constexpr Attribute kParts{"parts", Kind::Arrays};
constexpr Attribute kFormat{"format", Kind::Choice, NAN, kWeightFormats};
constexpr Attribute kSizes{"sizes", Kind::Numbers};
constexpr Attribute kIsTransposed = flag("isTransposed");

// Its results are integers, it takes no arrays, or a gradient through it is refused.
constexpr auto kNoDerivative = nullptr;

constexpr uint8_t as(auto variant) { return std::to_underlying(variant); }

// clang-format off
constexpr Operation kOperations[] = { // NOLINT(modernize-avoid-c-arrays): it keeps the lists alive.
  {"map", inferMap, planMap, deriveMap, {kF, {"operands", Kind::Operands}}, {kType}},
  {"contiguous", inferContiguous, planContiguous, deriveCopy, {kX}},
  {"write", inferWrite, planWrite, kNoDerivative, {kX, number("offset")}},

  {"stopGradient", inferContiguous, planContiguous, deriveStop, {kX}},
  // These two are around the calls of a rule by hand. See graph/tape.h.
  {"beginRule", inferContiguous, planContiguous, kNoDerivative, {kX}},
  {"endRule", inferContiguous, planContiguous, deriveCopy,
   {kX, {"originals", Kind::Arrays}, {"gradients", Kind::Arrays}}},
  {.name = "adamw", .infer = inferAdamw, .plan = planAdamw,
   .arguments = {{"params", Kind::Arrays}, {"grads", Kind::Arrays}, array("state"), {"others", Kind::Arrays}},
   .options = {{"rate", Kind::Operand, 1e-3}, {"betas", Kind::Range}, number("epsilon", 1e-8), number("weightDecay", 0.01)},
   .optionalArguments = 3},

  {"full", inferFull, planFull, kNoDerivative, {kShape, {"value", Kind::Element}}, {kType}},
  {.name = "arange", .infer = inferRamp, .plan = planRamp, .arguments = {number("start"), number("stop")},
   .options = {number("step", 1), kType}, .optionalArguments = 1},
  {"linspace", inferRamp, planRamp, kNoDerivative, {number("start"), number("stop"), number("count")}, {kType}},
  {"eye", inferEye, planEye, kNoDerivative, {number("n")}, {kType}},
  {"fromFunction", inferMap, planMap, deriveMap, {kShape, kF}, {kType}},

  {"concat", inferJoin, planJoin, deriveJoin, {kArrays}, {number("axis", 0)}, {}, as(Joining::Concat)},
  {"stack",  inferJoin, planJoin, deriveJoin, {kArrays}, {number("axis", 0)}, {}, as(Joining::Stack)},
  {"pad", inferPad, planPad, derivePad, {kX, {"widths", Kind::Pairs}, flag("isPerAxis")},
   {{"mode", Kind::Choice, 0, kPadModes}, {"value", Kind::Element}}},
  {"roll", inferRoll, planRoll, deriveRoll, {kX, {"shift", Kind::Numbers}}, {kAxes}},

  {.name = "take", .infer = inferTake, .plan = planTake, .derive = deriveTake,
   .arguments = {kX, kIndices, kParts, kFormat, kSizes, kIsTransposed}, .options = {number("axis")},
   .variant = as(Taking::Whole), .optionalArguments = 4},
  {"takeAlongAxis", inferTake, planTake, deriveTake, {kX, kIndices}, {kLastAxis}, {}, as(Taking::AlongAxis)},
  {"scatterAdd", inferScatterAdd, planScatterAdd, deriveScatterAdd, {array("target"), kIndices, {"values", Kind::Operand}},
   {number("axis", 0)}},
  {"bincount", inferBincount, planBincount, deriveBincount, {array("keys")}, {number("length"), array("weights"), kType}},
  {.name = "filter", .infer = inferFilter, .plan = planFilter, .derive = deriveFilter,
   .arguments = {kX, kIsPadded, kF, array("mask")},
   .results = {"kept", "count"}, .optionalArguments = 2},
  {"nonzero", inferNonzero, planNonzero, kNoDerivative, {kX, kIsPadded}, {}, {"kept", "count"}},
  {"unique", inferUnique, planUnique, kNoDerivative, {kX, kIsPadded}, {}, {"kept", "count"}},

  {"sum",    inferReduction, planReduction, deriveReduction, {kX}, {kAxes, kKeepDims, kType}, {}, as(Reduction::Sum)},
  {"prod",   inferReduction, planReduction, deriveReduction, {kX}, {kAxes, kKeepDims, kType}, {}, as(Reduction::Prod)},
  {"mean",   inferReduction, planReduction, deriveReduction, {kX}, {kAxes, kKeepDims, kType}, {}, as(Reduction::Mean)},
  {"min",    inferReduction, planReduction, deriveReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Min)},
  {"max",    inferReduction, planReduction, deriveReduction, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Max)},
  {"argmin", inferReduction, planReduction, kNoDerivative, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Argmin)},
  {"argmax", inferReduction, planReduction, kNoDerivative, {kX}, {kAxes, kKeepDims}, {}, as(Reduction::Argmax)},
  {"variance", inferVariance, planVariance, deriveVariance, {kX}, {kAxes, kKeepDims, number("ddof", 0), kType}},
  {"reduce", inferReduce, planReduce, kNoDerivative, {kX, kF, kIdentity}, {kAxes, kKeepDims, kType}},
  {"scan",   inferScan, planScan, kNoDerivative, {kX, kF, kIdentity}, {number("axis"), flag("exclusive"), kType}},
  {"cumsum", inferScan, planScan, deriveCumsum, {kX}, {number("axis"), flag("exclusive"), kType}},
  {"histogram", inferHistogram, planHistogram, kNoDerivative, {kX}, {number("bins", 10), {"range", Kind::Range}}},

  {"sort",    inferSort, planSort, deriveSort, {kX}, {kLastAxis, flag("descending")}},
  {"argsort", inferArgsort, planArgsort, kNoDerivative, {kX}, {kLastAxis, flag("descending")}},
  {"sortPairs", inferSortPairs, planSortPairs, deriveSortPairs, {array("keys"), array("values")},
   {kLastAxis, flag("descending")}, {"keys", "values"}},
  {"topk", inferTopk, planTopk, deriveTopk, {kX, number("k")}, {kLastAxis, flag("smallest")}, {"values", "indices"}},
  {"searchsorted", inferSearchsorted, planSearchsorted, kNoDerivative, {array("sorted"), {"values", Kind::Operand}},
   {{"side", Kind::Choice, 0, kSides}}},
  {"quantile", inferQuantile, planQuantile, deriveQuantile, {kX, {"q", Kind::Numbers}, flag("isList")}, {kAxes, kKeepDims}},

  // With `scales`, b has the values of quantised weights.
  {.name = "matmul", .infer = inferMatmul, .plan = planMatmul, .derive = deriveMatmul,
   .arguments = {array("a"), array("b"), kParts, kFormat, kSizes, kIsTransposed,
                 array("scales"), number("bits"), number("block"), number("k")},
   .options = {{"epilogue", Kind::Function}, {"inputs", Kind::Operands}, kType},
   .optionalArguments = 8},
  {.name = "quantized", .infer = inferQuantized, .plan = planQuantized,
   .arguments = {array("bytes"), kFormat, kSizes}, .isRecordable = false},
  {"dequantize", inferDequantize, planDequantize, kNoDerivative, {array("w"), kParts, kFormat, kSizes, kIsTransposed}, {kType}},
  {"quantize", inferQuantize, planQuantize, kNoDerivative, {array("w")}, {number("bits", 8), number("block", 32)},
   {"values", "scales"}},
  {"conv2d", inferConv2d, planConv2d, deriveConv2d, {kX, array("w")},
   {kStride, kPadding, kDilation, number("groups", 1), array("bias"), kEpilogue, kInputs, kType}},
  {"convTranspose2d", inferConvTranspose2d, planConvTranspose2d, deriveConvTranspose2d, {kX, array("w")},
   {kStride, kPadding, {"outputPadding", Kind::Pair, 0}, kDilation, number("groups", 1), array("bias"),
    kEpilogue, kInputs, kType}},
  {"maxPool2d", inferPool2d, planPool2d, derivePool2d, {kX, kWindow}, {{"stride", Kind::Pair}, kPadding}, {}, as(Pooling::Max)},
  {"avgPool2d", inferPool2d, planPool2d, derivePool2d, {kX, kWindow}, {{"stride", Kind::Pair}, kPadding}, {}, as(Pooling::Average)},
  {"attention", inferAttention, planAttention, deriveAttention, {array("q"), array("k"), array("v")},
   {flag("causal"), {"offset", Kind::Operand, 0}, {"length", Kind::Operand}, array("mask"),
    number("window"), number("scale")}},
  {"softmax", inferRows, planSoftmax, deriveSoftmax, {kX}, {kLastAxis}},
  {"logSoftmax", inferRows, planLogSoftmax, deriveLogSoftmax, {kX}, {kLastAxis}},
  {"layerNorm", inferNorm, planLayerNorm, deriveLayerNorm, {kX}, {kLastAxis, array("weight"), array("bias"), kEpsilon}},
  {"rmsNorm", inferNorm, planRmsNorm, deriveRmsNorm, {kX}, {kLastAxis, array("weight"), kEpsilon}},
  {"rope", inferRope, planRope, deriveRope, {kX},
   {{"offset", Kind::Operand, 0}, number("base", 10000), array("frequencies"), flag("interleaved")}},
  {"crossEntropy", inferCrossEntropy, planCrossEntropy, deriveCrossEntropy, {array("logits"), array("labels")},
   {kLastAxis, {"reduction", Kind::Choice, 0, kLossReductions}, number("ignoreIndex", -100)}},
  {"sample", inferSample, planSample, kNoDerivative, {array("logits")},
   {kLastAxis, {"temperature", Kind::Operand, 1}, {"topK", Kind::Operand, INFINITY},
    {"topP", Kind::Operand, 1}, kSeed}},

  {.name = "fft", .infer = inferFft, .plan = planFft, .derive = deriveFft,
   .arguments = {array("re"), array("im")},
   .options = {kLastAxes}, .results = {"re", "im"}, .variant = as(Transform::Forward), .optionalArguments = 1},
  {.name = "ifft", .infer = inferFft, .plan = planFft, .derive = deriveFft,
   .arguments = {array("re"), array("im")},
   .options = {kLastAxes}, .results = {"re", "im"}, .variant = as(Transform::Inverse), .optionalArguments = 1},
  {"rfft", inferFft, planFft, deriveFft, {array("re")}, {kLastAxes}, {"re", "im"}, as(Transform::FromReal)},
  {.name = "irfft", .infer = inferFft, .plan = planFft, .derive = deriveFft,
   .arguments = {array("re"), array("im")},
   .options = {kLastAxes, number("length")}, .variant = as(Transform::ToReal), .optionalArguments = 1},

  {"uniform", inferUniform, planUniform, kNoDerivative, {kShape}, {number("low", 0), number("high", 1), kSeed, kType}},
  {"normal", inferNormal, planNormal, kNoDerivative, {kShape}, {number("mean", 0), number("std", 1), kSeed, kType}},
  {"bernoulli", inferBernoulli, planBernoulli, kNoDerivative, {kShape}, {number("p", 0.5), kSeed, kType}},

  {.name = "gpu.fromImage", .infer = inferFromImage, .plan = planFromImage, .arguments = {kShape},
   .isRecordable = false},
  // `colours` is a colormap of the user's own.
  {.name = "gpu.draw", .infer = inferDraw, .plan = planDraw,
   .arguments = {array("image"), flag("isPremultiplied"), flag("isBgra"), array("colours")},
   .options = {{"range", Kind::Range}, {"colormap", Kind::Choice, NAN, kColormaps}},
   .optionalArguments = 1, .isRecordable = false},
};
// clang-format on

} // namespace

std::span<const Operation> operations() { return kOperations; }

const Operation& operationNamed(std::string_view name) {
  return *std::ranges::find(kOperations, name, &Operation::name);
}

} // namespace gridloom
