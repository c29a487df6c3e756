#include "library/pixels/pixels.h"

#include "library/copy/copy.h"
#include "library/launch.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr Type kPixel{Scalar::U8, 4};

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

Result<void> draw(Library& library, const Array& image) {
  const Shape& shape = image.shape;
  const Type type = image.type;
  const uint32_t channels = shape.rank() == 3 ? shape[2] : type.lanes;
  const bool isFraction = !type.isStruct() && (holdsFractions(type.scalar) || type == kBool);
  if (shape.rank() != (type.isVector() || shape.rank() != 3 ? 2 : 3) || channels > 4 ||
      image.length == 0 || (!isFraction && type.scalar != Scalar::U8))
    return failure(code::kArgument,
                   {"gpu.draw cannot show ", nameOf(type), " ", shape.text(),
                    ". Pass floats, u8 or bools as [height, width], with up to 4 channels as "
                    "lanes or as a third axis."});
  static constexpr Operation kDraw{"gpu.draw"};
  const Call call{&kDraw};
  Job job(library, library.runtime, call);
  const Array rows = job.allocate(kPixel, {shape[0], pitchOf(shape[1])});
  Launch(job, "pixels")
      .in("image", image)
      .out("rows", rows)
      .value("width", shape[1])
      .value("pitch", rows.shape[1])
      .constant("channels", channels)
      .flag("isVector", type.isVector())
      .constant("top", isFraction ? 1 : 255)
      .run();
  return job.finish().and_then([&] { return library.runtime.lend(rows, false); });
}

} // namespace gridloom
