#include "graph/producers.h"

namespace gridloom {
namespace {

// It keeps the search linear, and the producer's operands from living much longer.
constexpr size_t kMaxStepsBack = 16;

} // namespace

const Call* Producers::producerOf(const Array& array) const {
  const auto found = planned_.find(array.buffer.get());
  if (found == planned_.end() || array.isView) return nullptr;
  const auto& [call, firstStep, endStep] = found->second;
  const std::vector<Step>& steps = schedule_.steps;
  if (steps.size() - firstStep > kMaxStepsBack) return nullptr;
  for (size_t at = firstStep; at < steps.size(); ++at)
    for (size_t i = 0; i < steps[at].operands.size(); ++i) {
      if (!steps[at].usageOf(i).isStored) continue;
      const std::shared_ptr<Buffer>& written = steps[at].operands[i].array.buffer;
      const auto isWritten = [&](const Operand& it) { return it.array.buffer == written; };
      if ((at >= endStep && written == array.buffer) ||
          std::ranges::any_of(call.operands, isWritten))
        return nullptr;
    }
  return &call;
}

Result<void> Producers::plan(Call call) {
  const size_t firstStep = schedule_.steps.size();
  if (!call.operands.empty()) call.producer = producerOf(call.operands[0].array);
  Result<void> status = gridloom::plan(library_, schedule_, call);
  call.producer = nullptr;
  if (const Buffer* result = call.results[0].buffer.get(); !call.results[0].isView)
    planned_[result] = {std::move(call), firstStep, schedule_.steps.size()};
  return status;
}

} // namespace gridloom
