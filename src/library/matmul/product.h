// Batches of matrix products, whatever their operands are read from: the choice of kernel and tile.
#pragma once

#include "library/map/map.h"
#include "library/matmul/tiling.h"

namespace gridloom {

// The rows of a left matrix, or the columns of a right one. See tiles.js.
struct Factor {
  Array array;         // Its Storage.
  bool isDeep = false; // Each line is in a row.
  // These count in elements.
  uint32_t start = 0;
  uint32_t lineStride = 1;
  uint32_t depthStride = 1;
  Shape batchStrides = {};

  // The function of the kernel text that reads it, and what else that needs.
  const char* reader = "stridedLines";
  bool hasVectors = true; // It can be read in vectors, where those are aligned.
  uint32_t run = 1;       // The numbers along a line that its `runAt` decodes, if they are packed.
  uint32_t panel = 0;     // If so many lines lie together, and the last of them are padded.
  Array scales = {};
  Shape values = {};
  Shape constants = {};
  Shape steps = {};            // Of an image: from row to row, and from column to column.
  const char* inner = nullptr; // The reader that a crossed factor had.

  // The last two axes of `x` as lines, which run along the last unless they `areColumns`. The
  // strides of the other axes are left to the caller.
  static Factor of(Job& job, Array& x, bool areColumns);
  // Its transpose, whatever reads it: its lines become places along the depth.
  Factor crossed() const;

  // Whether it can be read so many elements at a time, where its rows in memory have `extent`.
  bool isAligned(uint32_t lanes, uint32_t extent) const;
  // How many of so many lines can be read side by side.
  uint32_t lanesFor(uint32_t lines) const { return !isDeep && isAligned(4, lines) ? 4 : 1; }
  // With `lanes` the array holds vectors, and lines that lie side by side are wide.
  void pass(Launch& launch, const char* name, uint32_t lanes = 1) const;
};

struct Product {
  MatmulSize size;
  Shape batchSizes;
  Factor a;
  Factor b;
  Array c;
  Elementwise epilogue = {};
  uint32_t pixels = 0; // See storeSums in matmul.js.
  // An rmsNorm of a's rows that is yet to be done. See `takesNorm`.
  const Call* norm = nullptr;

  // Has `run` fill c with `lanes` at a time. With several splits it fills a slice for each, and
  // the epilogue follows their sum.
  void fill(Job& job, Launch& launch, uint32_t splits, uint32_t lanes,
            FunctionRef<void()> run) const;
};

// The factors' own type, unless the caller asks for another, or the epilogue brings one in.
Type typeOfProduct(Job& job, Type factors, std::span<const Operand> inputs);

// Runs an epilogue in a launch of its own.
void finishProduct(Job& job, Elementwise epilogue, const Array& sums, const Array& c);

// Whether one launch can normalise the rows of `a` on the way.
bool takesNorm(const Job& job, const Product& product);

void multiply(Job& job, const Product& product);

} // namespace gridloom
