// Which keys each query sees: the options causal, offset, length, window and mask.
#pragma once

#include "library/launch.h"

namespace gridloom {

// An array of up to four axes, for a kernel that follows its strides. See indexIn in attention.js.
struct Strided {
  Strided(const Job& job, const Array& x);

  Array array; // Its Storage.
  uint32_t start;
  Shape strides; // 0 for an axis that broadcasts.
  bool isWide;   // Its rows can be read in vectors of four.

  void pass(Launch& launch, const char* name, bool inVectors) const;
};

struct Sight {
  // Of a call of attention.
  static void check(Job& job);
  explicit Sight(const Job& job);

  uint32_t queries;
  uint32_t keys;
  bool isCausal;
  uint32_t window = 0;
  // Each is a number, or has one for each batch.
  std::optional<Operand> offset;
  std::optional<Operand> length;
  std::optional<Strided> mask;

  // Whether queries differ in what they see.
  bool isUneven() const { return isCausal || window != 0 || mask; }
  // The most keys that a query can see, whatever the offset and the length.
  uint32_t reach() const;
  // See sightOf in attention.js. This has to outlive the launch.
  void pass(Launch& launch) const;
};

} // namespace gridloom
