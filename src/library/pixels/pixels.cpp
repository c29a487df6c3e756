#include "library/pixels/pixels.h"

#include <cmath>

#include "library/copy/copy.h"
#include "library/launch.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr Type kPixel{Scalar::U8, 4};

uint32_t channelsOf(const Array& image) {
  return image.shape.rank() == 3 ? image.shape[2] : image.type.lanes;
}

// What stands for full brightness.
uint32_t topOf(Type type) { return holdsFractions(type.scalar) || type == kBool ? 1 : 255; }

} // namespace

uint32_t pitchOf(uint32_t width) { return static_cast<uint32_t>(roundUp(width, 64)); }

void inferFromImage(Job& job) { job.returns(kPixel, shapeOf(job)); }

void planFromImage(Job& job) {
  const Array result = job.result();
  const Shape& shape = result.shape;
  const Array rows = job.allocate(kPixel, {shape[0], pitchOf(shape[1])});
  Array inside = rows.asView();
  inside.shape = shape;
  inside.length = result.length;
  if (!job.hasFailed()) job.check(job.library.runtime.lend(rows, true));
  copy(job, inside, result);
}

void inferDraw(Job& job) {
  const Call& call = job.call;
  const Array& image = call.array("image");
  const Shape& shape = image.shape;
  const Type type = image.type;
  const uint32_t channels = channelsOf(image);
  job.require(!type.isStruct() && shape.rank() == (type.isVector() || shape.rank() != 3 ? 2 : 3) &&
                  channels <= 4 && image.length != 0,
              "it shows numbers as [height, width], with up to 4 channels as lanes or as a third "
              "axis. Reshape the array.");
  job.require(call.has("range") || holdsFractions(type.scalar) || type == kBool ||
                  type.scalar == Scalar::U8,
              "only floats, u8 and bools have a range by default. Pass { range: [low, high] }.");
  if (call.has("range")) {
    const auto [low, high] = std::array{static_cast<float>(call.number("range", 0)),
                                        static_cast<float>(call.number("range", 1))};
    job.require(std::isfinite(high - low) && std::isfinite(1 / (high - low)),
                "the range must be two finite numbers that differ as f32.");
  }
  const Array* colours = call.optional("colours");
  job.require(channels == 1 || (colours == nullptr && !call.has("colormap")),
              "a colormap is for one channel. Leave it out.");
  if (colours != nullptr)
    job.require(colours->shape.rank() == 1 && colours->length != 0 &&
                    (colours->type.lanes == 3 || colours->type.lanes == 4) &&
                    !colours->type.isStruct() &&
                    (contains(kFractions, colours->type) || colours->type.scalar == Scalar::U8),
                "a colormap needs one axis of colours, as vectors of 3 or 4 floats or u8.");
  if (!job.hasFailed()) job.returns(kPixel, {shape[0], pitchOf(shape[1])});
}

void planDraw(Job& job) {
  const Call& call = job.call;
  const Array& image = call.array("image");
  const Array rows = job.result();
  const double top = topOf(image.type);
  const double low = call.has("range") ? call.number("range", 0) : 0;
  const double high = call.has("range") ? call.number("range", 1) : top;
  Launch launch(job, "pixels");
  if (const Array* colours = call.optional("colours"))
    launch.object("table")
        .in("colours", *colours)
        .constant("lanes", colours->type.lanes)
        .constant("top", topOf(colours->type))
        .close();
  if (call.has("colormap"))
    launch.constant("colormap", static_cast<uint32_t>(call.number("colormap")));
  launch.in("image", image)
      .out("rows", rows)
      .value("width", image.shape[1])
      .value("pitch", rows.shape[1])
      .value("low", kF32, low)
      .value("scale", kF32, 1 / (high - low))
      .constant("channels", channelsOf(image))
      .constant("top", topOf(image.type))
      .flag("isVector", image.type.isVector())
      .flag("isPremultiplied", call.flag("isPremultiplied"))
      .flag("isBgra", call.flag("isBgra"))
      .run();
  if (!job.hasFailed()) job.check(job.library.runtime.lend(rows, false));
}

} // namespace gridloom
