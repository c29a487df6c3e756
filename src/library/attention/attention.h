#pragma once

#include "library/job.h"

namespace gridloom {

struct AttentionOptions {
  // Then query i sees the keys up to offset + i.
  bool isCausal = false;
  std::optional<double> offset = {};
  const Array* offsets = nullptr; // In place of that, one for each batch.
  std::optional<double> scale = {};
};

// softmax(scale × q kᵀ) v, of [batch, heads, length, depth]. Several heads of q may share one of k
// and v.
Array attention(Job& job, Array q, Array k, Array v, const AttentionOptions& options);

} // namespace gridloom
