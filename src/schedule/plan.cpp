#include "schedule/plan.h"

#include <bit>

#include "support/integers.h"

namespace gridloom {

// It goes backwards, so that a result's buffer is free for all that comes before the result.
void Plan::shareBuffers(Schedule& schedule) {
  const std::vector<Lifetime> lives = schedule.lifetimes();
  std::vector<std::shared_ptr<Buffer>> shared(lives.size());
  std::unordered_map<uint64_t, std::vector<uint32_t>> ended; // By capacity.
  for (size_t at = schedule.steps.size(); at-- > 0;) {
    Step& step = schedule.steps[at];
    std::vector<uint32_t> born;
    for (size_t i = 0; i < step.operands.size(); ++i) {
      auto& [array, index, firstNumber, fill] = step.operands[i];
      if (!step.usageOf(i).isUsed) continue;
      const Buffer& buffer = *schedule.buffers[index];
      if (buffer.kind == Buffer::Kind::Real || buffer.kind == Buffer::Kind::Input) continue;
      if (buffer.kind == Buffer::Kind::Result) shared[index] = buffer.bound;
      if (std::vector<uint32_t>& free = ended[buffer.capacity]; !shared[index] && !free.empty()) {
        shared[index] = shared[free.back()];
        free.pop_back();
      }
      if (!shared[index])
        shared[index] =
            temporaries_.emplace_back(placeholder(Buffer::Kind::Temporary, buffer.capacity));
      array.buffer = shared[index];
      if (lives[index].first != at || std::ranges::contains(born, index)) continue;
      born.push_back(index);
      // A failure of the buffer's last user must not live on in it.
      if (fill == Fill::Unknown) fill = Fill::Renews;
    }
    for (const uint32_t index : born) ended[schedule.buffers[index]->capacity].push_back(index);
  }
}

Result<Plan> Plan::of(Schedule& schedule, Building building) {
  Plan plan;
  plan.shareBuffers(schedule);
  plan.entries_.reserve(schedule.steps.size());
  for (Step& kept : schedule.steps) {
    Entry& entry = plan.entries_.emplace_back(std::move(kept));
    const Step& step = entry.step;
    if (!step.launchable) {
      entry.command = Command::clear(step.operands[0].array.buffer, step.operands[0].array.bytes());
      continue;
    }
    uint32_t commands = 0;
    const auto acquire = [](uint64_t bytes) -> Result<std::shared_ptr<Buffer>> {
      return placeholder(Buffer::Kind::Temporary, roundUp(bytes, 16));
    };
    const auto keep = [&](const Command& command) {
      ++commands;
      if (command.pipeline) entry.command = command;
    };
    step.listArguments(plan.arguments_);
    if (Result<void> status = schedule.runtime.launcher.encode(
            *step.launchable, plan.arguments_, step.checked, step.options, {acquire, keep});
        !status)
      return Failure(std::move(status.error()));
    if (building == Building::AtOnce && entry.command.pipeline)
      schedule.runtime.shaders.begin(*entry.command.pipeline);
    entry.isOneCommand = commands == 1;
    entry.hasVariables = std::ranges::any_of(step.variables, [](uint32_t it) { return it != 0; });
  }
  return plan;
}

Result<void> Plan::runStep(Launcher& launcher, Entry& entry, std::span<const double> variables,
                           const CommandSink& sink) {
  const Step& step = entry.step;
  const auto numberAt = [&](size_t i) {
    return step.variables[i] != 0 ? variables[step.variables[i] - 1] : step.numbers[i];
  };
  bool isAsPlanned = entry.isOneCommand;
  for (size_t i = 0; entry.hasVariables && i < step.numbers.size(); ++i)
    isAsPlanned &= std::bit_cast<uint64_t>(numberAt(i)) == std::bit_cast<uint64_t>(step.numbers[i]);

  if (isAsPlanned) {
    for (const std::shared_ptr<Buffer>& buffer : entry.command.buffers)
      buffers_.push_back(resolved(buffer));
    std::swap(entry.command.buffers, buffers_);
    sink.issue(entry.command);
    std::swap(entry.command.buffers, buffers_);
    buffers_.clear();
    return {};
  }
  changed_.operands = step.operands;
  changed_.numbers.clear();
  for (size_t i = 0; i < step.numbers.size(); ++i) changed_.numbers.push_back(numberAt(i));
  changed_.variables.resize(step.numbers.size());
  for (size_t i = 0; i < step.operands.size(); ++i)
    if (step.usageOf(i).isUsed)
      changed_.operands[i].array.buffer = resolved(step.operands[i].array.buffer);
  changed_.listArguments(arguments_);
  Result<void> status =
      launcher.encode(*step.launchable, arguments_, step.checked, step.options, sink);
  changed_.operands.clear();
  return status;
}

Result<void> Plan::run(Launcher& launcher, std::span<const double> variables,
                       const CommandSink& sink) {
  Result<void> status;
  for (size_t i = 0; status && i < temporaries_.size(); ++i)
    status = sink.acquire(temporaries_[i]->capacity).transform([&](std::shared_ptr<Buffer>&& it) {
      temporaries_[i]->bound = std::move(it);
    });
  for (size_t i = 0; status && i < entries_.size(); ++i)
    status = runStep(launcher, entries_[i], variables, sink);
  // In this order the pool gives each the same buffer next time, whose bind groups exist.
  for (size_t i = temporaries_.size(); i-- > 0;) temporaries_[i]->bound = nullptr;
  return status;
}

std::vector<std::shared_ptr<Pipeline>> Plan::pipelines() const {
  std::vector<std::shared_ptr<Pipeline>> all;
  for (const Entry& entry : entries_)
    if (entry.command.pipeline) all.push_back(entry.command.pipeline);
  return all;
}

} // namespace gridloom
