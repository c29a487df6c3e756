#include "runtime/faults.h"

#include <cassert>

namespace gridloom {

void Provenance::add(const Provenance& other) {
  if (!fault && other.fault) fault = other.fault;
  batches.add(other.batches);
  traps.add(other.traps);
}

void Faults::suspect(Fault cause, BatchNumber open) {
  suspect_ = std::move(cause);
  suspectUntil_ = open;
}

void Faults::finished(BatchNumber batch, Fault fault) {
  assert(batch > batches_.finished);
  batches_.finished = batch;
  traps_.finished += static_cast<uint32_t>(
      std::erase_if(armed_, [&](const auto& it) { return it.first <= batch; }));
  const bool isSilent = std::erase(silent_, batch) != 0;
  if (!fault) return;
  batches_.failed.emplace_back(batch, batch <= suspectUntil_ ? suspect_ : std::move(fault));
  if (!isSilent) note(batches_.failed.back().second);
}

void Faults::raise(BatchNumber batch, uint32_t word, uint32_t value) {
  const uint32_t place = (word - traps_.finished - 1) % kTrapWords;
  assert(place < armed_.size() && armed_[place].first == batch);
  const Meanings& meanings = armed_[place].second;
  const std::pair failure{traps_.finished + 1 + place, Fault(meanings, &(*meanings)[value - 1])};
  traps_.failed.insert(std::ranges::upper_bound(traps_.failed, failure.first, {},
                                                &std::pair<uint32_t, Fault>::first),
                       failure);
  if (!std::ranges::contains(silent_, batch)) note(failure.second);
}

void Faults::silence(BatchNumber batch) {
  if (silent_.empty() || silent_.back() != batch) silent_.push_back(batch);
}

void Faults::Ledger::settle(Run& run, Fault& fault) const {
  if (run.first > finished) return;
  const auto failure =
      std::ranges::lower_bound(failed, run.first, {}, &std::pair<uint32_t, Fault>::first);
  if (!fault && failure != failed.end() && failure->first <= run.last) fault = failure->second;
  run = run.last <= finished ? Run{} : Run{finished + 1, run.last};
}

const Provenance& Faults::update(Provenance& provenance) const {
  batches_.settle(provenance.batches, provenance.fault);
  traps_.settle(provenance.traps, provenance.fault);
  return provenance;
}

} // namespace gridloom
