#include "library/matmul/vectors.h"

#include "library/blocks/teams.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr uint32_t kEnoughVectorGroups = 2048;
// A product is one launch, unless it has fewer workgroups than this, and each thread more
// steps.
constexpr uint32_t kMinVectorGroups = 128;
constexpr uint32_t kMaxVectorSteps = 32;
constexpr uint32_t kEnoughVectorThreads = 1 << 16;
constexpr double kMaxNormedWeights = 1 << 26;

// How vectors.js shares out a product.
class VectorProduct {
public:
  VectorProduct(const Job& job, const Product& product)
      : product_(product), isFlipped_(product.size.n < product.size.m && product.b.run == 1),
        large_(isFlipped_ ? product.a : product.b), small_(isFlipped_ ? product.b : product.a),
        lines_(isFlipped_ ? product.size.m : product.size.n),
        lanes_(large_.panel != 0 ? 4 : large_.lanesFor(lines_)), runs_(readsAtOnce()),
        run_(large_.run > 1 ? large_.run : runs_),
        loads_(std::clamp(16 / run_, 1U, large_.run > 1 ? 2U : 4U)),
        panel_(large_.panel != 0 || large_.isDeep ? std::max(large_.panel, 1U) : lines_),
        workgroup_(job.workgroup()), teams_(share(job)) {}

  // Each team repeats the norm, so for a huge matrix a launch of its own is quicker.
  bool takesNorm() const {
    return !isFlipped_ && teams_.chunks == 1 && 1. * lines_ * product_.size.k <= kMaxNormedWeights;
  }

  void run(Job& job) const {
    const MatmulSize& size = product_.size;
    Launch launch(job, "vectorProduct", workgroup_);
    large_.pass(launch, isFlipped_ ? "a" : "b", large_.isDeep ? runs_ : lanes_);
    small_.pass(launch, isFlipped_ ? "b" : "a", runs_);
    if (const Call* norm = product_.norm) {
      launch.real("rootEpsilon", kF32, std::sqrt(norm->number("epsilon")));
      if (norm->has("weight")) launch.in("gains", norm->array("weight").packed(runs_));
    }
    launch.constant("vectors", (isFlipped_ ? size.n : size.m) == 1 ? 1 : kMaxVectors)
        .constant("loads", loads_)
        .constant("run", run_)
        .constant("runs", runs_)
        .value("panel", panel_)
        .value("panels", panels())
        .flag("isRagged", size.k % run_ != 0)
        .flag("isFlipped", isFlipped_);
    product_.fill(job, launch, teams_.chunks, 1, [&] { teams_.run(launch); });
  }

private:
  uint32_t panels() const { return static_cast<uint32_t>(ceilDivide(lines_, panel_)); }

  uint32_t readsAtOnce() const {
    const uint32_t k = product_.size.k;
    const Array* gains = product_.norm != nullptr ? product_.norm->optional("weight") : nullptr;
    const bool isAligned =
        small_.isDeep && small_.isAligned(4, k) && (gains == nullptr || gains->isAligned(4));
    return isAligned && (large_.isDeep ? large_.isAligned(4, k) : large_.run > 1) ? 4 : 1;
  }

  // Also sets the workgroup.
  Teams share(const Job& job) {
    const Lines lines{product_.size.batches * panels(),
                      static_cast<uint32_t>(ceilDivide(product_.size.k, run_)), panel_ / lanes_};
    if (const uint32_t own = workgroupFor(job, lines, 0)) return {lines, loads_, workgroup_ = own};
    uint32_t items = loads_;
    uint32_t across = 32;
    const auto teams = [&] { return Teams(lines, items, workgroup_, across); };
    // Fewer lines to a workgroup make more workgroups, down to reads of 64 bytes.
    while (across * lanes_ * large_.array.type.bytes() > 64 && teams().groups < kMinVectorGroups)
      across /= 2;
    if (2 * teams().groups < kMinVectorGroups && lines.length > kMaxVectorSteps * teams().step) {
      Teams split(lines, items, workgroup_);
      split.split(kEnoughVectorGroups);
      return split;
    }
    // Too few threads leave the memory idle, and too many spend their time on adding up.
    const uint32_t most =
        std::min(job.device().maxThreadsInRow(), job.device().maxSharedBytes / 24);
    while (teams().groups * workgroup_ < kEnoughVectorThreads && 2 * workgroup_ <= most &&
           lines.length > teams().step)
      workgroup_ *= 2;
    while (large_.run > 1 && teams().groups * workgroup_ >= uint64_t{2} * kEnoughVectorThreads &&
           teams().along > 8)
      items *= 2;
    return teams();
  }

  const Product& product_;
  bool isFlipped_;
  const Factor& large_;
  const Factor& small_;
  uint32_t lines_;
  uint32_t lanes_;
  uint32_t runs_;
  uint32_t run_;
  uint32_t loads_;
  uint32_t panel_;
  uint32_t workgroup_;
  Teams teams_;
};

} // namespace

bool vectorsTakeNorm(const Job& job, const Product& product) {
  return VectorProduct(job, product).takesNorm();
}

void multiplyVectors(Job& job, const Product& product) { VectorProduct(job, product).run(job); }

} // namespace gridloom
