// A layer's weights of [out, in], in a format of GGUF files. formats.js has their layout.
//
// They are kept in `parts` of whole rows, so that they may be larger than a binding.
#pragma once

#include "library/matmul/product.h"

namespace gridloom {

constexpr const char* kWeightFormats = "q8_0 q4_0 q4_k q5_k q6_k f32 f16 bf16";

struct Weights {
  // Those of a call with the attributes `parts`, `format` and `sizes`.
  explicit Weights(const Call& call);

  uint32_t format;
  uint32_t rows;
  uint32_t depth;
  std::span<const Operand> parts;

  std::string text() const;
  // Gives each part as the columns of a right factor, with its first row and their number.
  void eachPart(FunctionRef<void(const Factor&, uint32_t first, uint32_t count)> visit) const;
};

// Checks what the user has given, and says how many rows go in each part.
Result<uint32_t> rowsInPart(double format, std::span<const double> sizes, double bytes,
                            const DeviceInfo& device);

// Makes one part from its bytes.
void inferQuantized(Job& job);
void planQuantized(Job& job);

// All the rows, or those at the call's `indices`.
void inferDequantize(Job& job);
void planDequantize(Job& job);

} // namespace gridloom
