#include "runtime/copier.h"

namespace gridloom {

Array asBits(Array array) {
  const uint32_t bytes = array.type.bytes();
  if (bytes == 1 || bytes == 2) array.type = {bytes == 1 ? Scalar::U8 : Scalar::U16};
  else if (bytes % 4 == 0 && bytes <= 16)
    array.type = {Scalar::U32, static_cast<uint8_t>(bytes / 4)};
  else if (array.type.scalar == Scalar::F16 || array.type.scalar == Scalar::BF16)
    array.type.scalar = Scalar::U16;
  return array;
}

Result<void> Copier::copy(Stream& stream, const Array& from, const Array& to, uint32_t first,
                          const Label& label, Fill fill) {
  const Array source = asBits(from);
  const Array target = asBits(to);
  std::array<Argument, 3> all{source, target, first};
  all[1].fill = fill;
  // Without an offset the kernel is element-wise, so it can be vectorised and fused.
  const auto arguments = std::span(all).first(first != 0 ? 3 : 2);
  auto found = std::ranges::find_if(kernels_, [&](const std::shared_ptr<Launchable>& it) {
    const std::vector<Parameter>& parameters = it->kernel.parameters;
    return parameters[0].type == source.type && parameters.size() == arguments.size();
  });
  if (found == kernels_.end()) {
    found = kernels_.insert(found, std::make_shared<Launchable>());
    Kernel& kernel = (*found)->kernel;
    kernel.name = "copy";
    kernel.unchecked = kernel.isRaceFree = true;
    using enum Parameter::Role;
    std::ignore = kernel.addParameter({"from", Input, source.type});
    std::ignore = kernel.addParameter({"to", Output, source.type});
    if (first != 0) std::ignore = kernel.addParameter({"first", Value, kI32});
    kernel.body = *kernel.addFunction(
        "", first != 0 ? "({ from, to, first }, g) => { to[(first + g.id) | 0] = from[g.id]; }"
                       : "({ from, to }, g) => { to[g.id] = from[g.id]; }");
  }
  return stream.launch(*found, arguments, {LaunchSize::threads(from.length), label});
}

Result<Array> Copier::clone(Stream& stream, const Array& from) {
  return stream.allocate(from.type, from.shape).and_then([&](const Array& to) {
    return copy(stream, from, to).transform([&] { return to; });
  });
}

} // namespace gridloom
