#include "library/matmul/weights.h"

#include "library/copy/copy.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kPanelRows = 16;
constexpr uint32_t kNoScale = UINT32_MAX;

struct WeightFormat {
  const char* name;
  uint32_t weights; // In a block.
  uint32_t halves;  // Its size, in 16 bits.
  uint32_t run;     // The weights that are decoded together.
  // Which of its halves is a scale that moves to the end of the row, to leave whole words.
  uint32_t scale = kNoScale;

  uint32_t blockWords(uint32_t depth) const {
    return static_cast<uint32_t>(roundUp(depth, run) / weights * halvesLeft() / 2);
  }
  uint32_t words(uint32_t depth) const {
    return blockWords(depth) + (scale == kNoScale ? 0 : ((depth / weights) + 1) / 2);
  }
  uint32_t halvesLeft() const { return scale == kNoScale ? halves : halves - 1; }
};

// In the order of kWeightFormats.
constexpr std::array<WeightFormat, 8> kLayouts{{{"q8_0", 32, 17, 32, 0},
                                                {"q4_0", 32, 9, 32, 0},
                                                {"q4_k", 256, 72, 32},
                                                {"q5_k", 256, 88, 32},
                                                {"q6_k", 256, 105, 32, 104},
                                                {"f32", 1, 2, 4},
                                                {"f16", 1, 1, 8},
                                                {"bf16", 1, 1, 8}}};

} // namespace

Weights::Weights(const Call& call)
    : format(static_cast<uint32_t>(call.number("format"))),
      rows(static_cast<uint32_t>(call.number("sizes", 0))),
      depth(static_cast<uint32_t>(call.number("sizes", 1))), parts(call["parts"]) {}

std::string Weights::text() const {
  return concat({kLayouts[format].name, " ", Shape{rows, depth}.text()});
}

void Weights::eachPart(FunctionRef<void(const Factor&, uint32_t, uint32_t)> visit) const {
  const WeightFormat& own = kLayouts[format];
  uint32_t first = 0;
  for (const Operand& part : parts) {
    const uint32_t count = std::min(part.array.shape[0] * kPanelRows, rows - first);
    visit({.array = part.array,
           .lineStride = own.words(depth) * kPanelRows,
           .depthStride = kPanelRows,
           .reader = "weightLines",
           .run = own.run,
           .panel = kPanelRows,
           .values = {own.blockWords(depth)},
           .constants = {format}},
          first, count);
    first += count;
  }
}

Result<uint32_t> rowsInPart(double format, std::span<const double> sizes, double bytes,
                            const DeviceInfo& device) {
  if (format < 0)
    return failure(code::kArgument, {"quantized: 'format' must be one of ", kWeightFormats, "."});
  const Result<Shape> shape = Shape::from(sizes);
  if (!shape) return failure(shape.error().code, {"quantized: ", shape.error().message});
  const WeightFormat& own = kLayouts[static_cast<size_t>(format)];
  const auto refuse = [&](const std::string& cause, std::string_view kind = code::kArgument) {
    return failure(kind, {"quantized of ", own.name, " ", shape->text(), ": ", cause});
  };
  if (shape->rank() != 2) return refuse("the shape must be [out, in].");
  const uint32_t depth = (*shape)[1];
  if (depth % own.weights != 0)
    return refuse(concat({"a row must be whole blocks of ", own.weights,
                          " weights. The shape is [out, in], the reverse of a GGUF file's."}));
  if (const double needed = shape->count() / own.weights * own.halves * 2; bytes != needed)
    return refuse(concat({"it takes ", needed, " bytes, but was given ", bytes,
                          ". Check the format and the shape, and that the file is whole."}));
  // The bytes of a part are first an array of halves.
  const uint64_t most = std::min<uint64_t>(device.maxArrayBytes, kMaxLength);
  const uint64_t panels = most / (uint64_t{4} * kPanelRows * std::max(own.words(depth), 1U));
  if (panels == 0) return refuse("its rows are too long for this device.", code::kLimit);
  return static_cast<uint32_t>(panels * kPanelRows);
}

void inferQuantized(Job& job) {
  const Weights weights(job.call);
  job.returns(kU32, {static_cast<uint32_t>(ceilDivide(weights.rows, kPanelRows)),
                     kLayouts[weights.format].words(weights.depth), kPanelRows});
}

void planQuantized(Job& job) {
  const Weights weights(job.call);
  const WeightFormat& format = kLayouts[weights.format];
  const Array part = job.result();
  if (part.length == 0) return;
  Launch(job, "toPanels")
      .in("halves", job.call.array("bytes"))
      .fills("part", part)
      .value("rows", weights.rows)
      .value("words", part.shape[1])
      .value("blocks", weights.depth / format.weights)
      .values("block", {format.halves, format.halvesLeft(), format.scale})
      .run();
}

void inferDequantize(Job& job) {
  const Call& call = job.call;
  const Weights weights(call);
  const Array* indices = call.optional("indices");
  Shape shape = indices != nullptr ? indices->shape : Shape{weights.rows};
  if (indices != nullptr &&
      (call.flag("isTransposed") || (call.has("axis") && call.number("axis") != 0)))
    job.check(failure(code::kArgument, {"take of ", weights.text(),
                                        ": it takes only the rows of weights that are not "
                                        "transposed. For others, use dequantize."}));
  if (!job.require(shape.rank() < kMaxRank, "the result would have more than 8 axes. Merge some.",
                   code::kLimit))
    return;
  shape.push(weights.depth);
  if (call.flag("isTransposed")) shape = {weights.depth, weights.rows};
  const Type type = job.typeAskedFor(kF32);
  job.require(contains(kFractions, type) && !type.isVector(), "type must be f32, f16 or bf16.");
  job.returns(type, shape);
}

void planDequantize(Job& job) {
  const Weights weights(job.call);
  const Array* given = job.call.optional("indices");
  const Array indices = given != nullptr ? apartFromResults(job, *given) : Array{};
  Array y = job.result();
  if (job.call.flag("isTransposed")) y = job.take(transposed(y, {}));
  if (job.hasFailed() || y.length == 0) return;
  if (weights.rows == 0) job.clear(y);
  weights.eachPart([&](const Factor& part, uint32_t first, uint32_t count) {
    if (count == 0) return;
    Launch launch(job, "weightRows");
    part.pass(launch, "part");
    if (indices.buffer) launch.in("indices", indices).namedAfterJob();
    if (count == weights.rows) launch.fills("y", y);
    else launch.out("y", y).value("first", first).value("count", count);
    if (!job.call.has("type")) launch.holding(y.type, "a weight is too large for f16.");
    launch.value("rows", weights.rows)
        .value("depth", weights.depth)
        .run(LaunchSize::threads(y.length));
  });
}

} // namespace gridloom
