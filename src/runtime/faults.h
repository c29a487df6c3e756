// Ties failures to the data that they spoil. WebGPU reports a failed submit late and otherwise
// leaves the old bytes in place, so each array remembers which batches its contents rest on. In the
// same way it remembers the launches that may trap.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/device.h"

namespace gridloom {

using Fault = std::shared_ptr<const Error>;

// Numbered events whose outcome is still to come. A run may take in some that did not contribute,
// so doubt ends in an error and never in stale data.
struct Run {
  uint32_t first = UINT32_MAX;
  uint32_t last = 0;

  void add(Run other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

// What some data rests on.
struct Provenance {
  Fault fault = nullptr;
  Run batches = {};
  Run traps = {};

  void add(BatchNumber batch) { batches.add({batch, batch}); }
  void add(const Provenance& other);
};

class Faults {
public:
  using Meanings = std::shared_ptr<const std::vector<Error>>; // See Shader::traps.

  // A buffer or pipeline has failed, which explains why batches up to `open` may fail.
  void suspect(Fault cause, BatchNumber open);
  // Batches finish in order.
  void finished(BatchNumber batch, Fault fault);
  // A failure of this batch spoils its results, but is not noted.
  void silence(BatchNumber batch);
  // Keeps the first failure for `gpu.sync`.
  void note(const Fault& fault) { unseen_ = unseen_ ? unseen_ : fault; }
  Fault takeUnseen() { return std::exchange(unseen_, nullptr); }
  // Replaces what has finished by its outcome.
  const Provenance& update(Provenance& provenance) const;

  // The number of the next launch that may trap. Its word is that modulo kTrapWords.
  uint32_t nextTrap() const { return traps_.finished + static_cast<uint32_t>(armed_.size()) + 1; }
  void arm(BatchNumber batch, Meanings meanings) {
    armed_.emplace_back(batch, std::move(meanings));
  }
  // Call before the batch has finished, for each word that it has set.
  void raise(BatchNumber batch, uint32_t word, uint32_t value);

private:
  struct Ledger {
    std::vector<std::pair<uint32_t, Fault>> failed; // In order.
    uint32_t finished = 0;

    void settle(Run& run, Fault& fault) const;
  };

  Ledger batches_;
  Ledger traps_;
  std::vector<std::pair<BatchNumber, Meanings>> armed_;
  std::vector<BatchNumber> silent_; // Until they finish.
  Fault unseen_;
  Fault suspect_;
  BatchNumber suspectUntil_ = 0;
};

} // namespace gridloom
