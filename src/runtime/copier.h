// Moves elements where a plain copy of bytes cannot: in and out of views, and within words.
#pragma once

#include "runtime/stream.h"

namespace gridloom {

// Elements move as integers, which keeps all their bits and needs fewer kernels.
Array asBits(Array array);

class Copier {
public:
  // To the elements of `to` from `first` on.
  Result<void> copy(Stream& stream, const Array& from, const Array& to, uint32_t first = 0,
                    const Label& label = nullptr, Fill fill = Fill::Unknown);
  // To a new array, whose elements are in a row.
  Result<Array> clone(Stream& stream, const Array& from);

private:
  std::vector<std::shared_ptr<Launchable>> kernels_;
};

} // namespace gridloom
