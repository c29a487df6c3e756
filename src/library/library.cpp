#include "library/library.h"

#include "library/adamw/adamw.js.h"
#include "library/attention/attention.js.h"
#include "library/attention/slopes.js.h"
#include "library/blocks/fixed.js.h"
#include "library/blocks/held.js.h"
#include "library/blocks/order.js.h"
#include "library/blocks/packing.js.h"
#include "library/blocks/teams.js.h"
#include "library/blocks/tiles.js.h"
#include "library/conv/conv.js.h"
#include "library/conv/pool.js.h"
#include "library/conv/unpool.js.h"
#include "library/copy/copy.js.h"
#include "library/fft/fft.js.h"
#include "library/filter/filter.js.h"
#include "library/gradient/gradient.js.h"
#include "library/histogram/histogram.js.h"
#include "library/indirect/indirect.js.h"
#include "library/join/join.js.h"
#include "library/make/make.js.h"
#include "library/map/map.js.h"
#include "library/matmul/formats.js.h"
#include "library/matmul/matmul.js.h"
#include "library/matmul/panels.js.h"
#include "library/matmul/quantize.js.h"
#include "library/matmul/tensor.js.h"
#include "library/matmul/vectors.js.h"
#include "library/ordered/ordered.js.h"
#include "library/pixels/pixels.js.h"
#include "library/random/random.js.h"
#include "library/reduce/reduce.js.h"
#include "library/rope/rope.js.h"
#include "library/rows/rows.js.h"
#include "library/rows/rules.js.h"
#include "library/sample/sample.js.h"
#include "library/scan/scan.js.h"
#include "library/scatter/scatter.js.h"
#include "library/sort/sort.js.h"
#include "library/take/take.js.h"

namespace gridloom {

EmbeddedModules& libraryModules() {
  using namespace embedded;
  static EmbeddedModules modules{
      kCopy,      kMap,      kTeams,   kOrder,  kReduce, kScan,    kTiles,     kMatmul,
      kTensor,    kQuantize, kRows,    kSort,   kConv,   kFft,     kAttention, kRandom,
      kHistogram, kIndirect, kPixels,  kHeld,   kFixed,  kPacking, kFilter,    kJoin,
      kMake,      kOrdered,  kScatter, kTake,   kPool,   kRope,    kSample,    kFormats,
      kVectors,   kGradient, kAdamw,   kSlopes, kUnpool, kRules,   kPanels};
  return modules;
}

} // namespace gridloom
