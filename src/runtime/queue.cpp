#include "runtime/queue.h"

#include <algorithm>
#include <cassert>

namespace gridloom {
namespace {

// A task that queues more than this keeps the device busy instead.
constexpr size_t kMaxHeld = 256;
constexpr double kBatchesPerProbe = 4;
// How long a full batch should take, where that has been measured.
constexpr double kBatchMilliseconds = 200;

} // namespace

void Queue::issue(const Command& command) {
  for (const std::shared_ptr<Buffer>& buffer : command.buffers) isDue_ |= buffer->isExposed;
  if (isHolding_ && (held_.size() == kMaxHeld || isDue_ || mode_ != Mode::Plain)) resume();
  const bool isSeeded = command.pipeline && command.pipeline->isSeeded;
  if (isHolding_) held_.push_back(isSeeded ? seeded(command) : command);
  else if (isSeeded) execute(seeded(command));
  else execute(command);
}

// The tuner's trials do not count, since how many there are depends on timings.
Command Queue::seeded(Command command) {
  if (command.draw >= draws_.size()) draws_.resize(command.draw + 1);
  uint64_t& key = draws_[command.draw];
  if (command.draw == 0 || key == 0) {
    if (mode_ != Mode::Trial) ++random_;
    key = mixHash(mixHash(random_, 0), 0);
  }
  const std::vector<LaunchWord>& words = command.pipeline->shader->words;
  for (size_t i = 0; i < words.size(); ++i)
    if (words[i].kind == LaunchWord::Kind::Seed)
      command.words[i] =
          static_cast<uint32_t>(key >> (words[i].derived == LaunchWord::Derived::High ? 32 : 0));
  return command;
}

void Queue::settle() {
  if (!std::exchange(isDue_, false)) return;
  flush();
  device_.catchUp();
}

void Queue::resume() {
  isHolding_ = false;
  for (const Command& command : std::exchange(held_, {})) execute(command);
}

Queue::Mode Queue::setMode(Mode mode) {
  resume();
  flush();
  return std::exchange(mode_, mode);
}

const Provenance& Queue::provenanceOf(Buffer& buffer) const {
  if (buffer.fault) buffer.contents.fault = buffer.fault;
  return faults.update(buffer.contents);
}

double Queue::tally(double work) {
  totalWork_ += work;
  return work;
}

void Queue::clear(Buffer& buffer, uint64_t offset, uint64_t bytes) {
  if (bytes == 0 || buffer.fault) return;
  batch_.prepare(tally(kWorkPerByte * static_cast<double>(bytes)));
  device_.clear(buffer.handle, offset, bytes);
  buffer.contents.add(buffer.lastUse = batch_.number());
}

void Queue::execute(const Command& command) {
  using enum Command::Kind;
  Provenance provenance{command.kind == Dispatch ? command.pipeline->fault : nullptr};
  for (size_t i = 0; i < command.buffers.size(); ++i) {
    Buffer& buffer = *command.buffers[i];
    const uint64_t bytesToClear = std::exchange(buffer.bytesToClear, 0);
    if (command.replaces(i) || command.renews(i)) buffer.contents = {};
    if (!command.replaces(i)) clear(buffer, 0, bytesToClear);
    provenance.add(provenanceOf(buffer));
  }

  if (command.kind == Write || command.kind == Read) {
    const Buffer& buffer = *command.buffers[0];
    if (buffer.lastUse == batch_.number()) flush();
    if (command.kind == Read) batch_.expectIdle();
    device_.transfer(buffer.handle, command.toOffset);
    return;
  }
  if (command.kind == Clear) {
    Buffer& buffer = *command.buffers[0];
    if (buffer.isExposed) clear(buffer, 0, command.bytes);
    else buffer.bytesToClear = command.bytes;
    return;
  }

  if (command.kind == Taint) {
    command.buffers[0]->contents.add(lastTrapping_);
    return;
  }

  if (provenance.fault) {
    if (mode_ != Mode::Trial) faults.note(provenance.fault);
  } else {
    if (command.kind == Dispatch && command.pipeline->shader->traps)
      provenance.traps.add({faults.nextTrap(), faults.nextTrap()});
    encode(command);
    provenance.add(command.buffers.empty() ? batch_.number() : command.buffers[0]->lastUse);
  }
  if (command.kind == Dispatch && command.pipeline->shader->traps) lastTrapping_ = provenance;
  for (size_t i = 0; i < command.buffers.size(); ++i)
    if (command.writes(i)) command.buffers[i]->contents = provenance;
}

void Queue::encode(const Command& command) {
  // A shader that the device rejects voids its whole batch, so its first launch goes alone.
  const bool isDispatch = command.kind == Command::Kind::Dispatch;
  const bool isProbe = command.work.isGuess && mode_ == Mode::Plain &&
                       command.pipeline->batchesSinceProbe >= kBatchesPerProbe;
  const bool goesAlone =
      isDispatch && (shaders_.use(*command.pipeline) || mode_ == Mode::Profile || isProbe);
  if (goesAlone) flush();
  if (isProbe) {
    device_.timeBatch();
    probes_.push_back({batch_.number(), command.pipeline, command.work.operations});
    command.pipeline->batchesSinceProbe = -kEndless; // Until it has been reported.
  }
  if (isDispatch) {
    dispatch(command);
  } else if (command.bytes != 0) {
    batch_.prepare(tally(kWorkPerByte * static_cast<double>(command.bytes)));
    device_.copy(command.buffers[0]->handle, command.fromOffset, command.buffers[1]->handle,
                 command.toOffset, command.bytes);
  }
  if (!isDispatch && command.bytes == 0) return;
  if (mode_ == Mode::Trial) faults.silence(batch_.number());
  for (const std::shared_ptr<Buffer>& buffer : command.buffers) buffer->lastUse = batch_.number();
  if (goesAlone) flush();
}

void Queue::dispatch(const Command& command) {
  Pipeline& pipeline = *command.pipeline;
  const Faults::Meanings& trap = pipeline.shader->traps;
  if (trap) {
    if (trap_ == 0) trap_ = device_.createBuffer(uint64_t{4} * kTrapWords, BufferUse::Storage);
    words_ = command.words;
    const std::vector<LaunchWord>& words = pipeline.shader->words;
    words_[std::ranges::find(words, LaunchWord::Kind::Trap, &LaunchWord::kind) - words.begin()] =
        faults.nextTrap() % kTrapWords;
  }
  double work = tally(command.work.operations);
  // A trial's length has been measured already.
  if (command.work.isGuess && mode_ == Mode::Plain) {
    work = std::min(work * pipeline.correction, kMaxBatchWork);
    pipeline.batchesSinceProbe += std::max(work / kMaxBatchWork, 1. / 256);
  }
  const uint32_t offset = batch_.prepare(work, trap ? words_ : command.words, command.isIndirect);
  std::vector<Timing>& timings = mode_ == Mode::Trial ? trialled : profiled;
  if (mode_ != Mode::Plain && (timings.empty() || timings.back().batch != batch_.number())) {
    device_.timeBatch();
    timings.push_back({batch_.number(), command.label ? *command.label : pipeline.shader->name});
  }

  handles_.clear();
  for (const std::shared_ptr<Buffer>& buffer : command.buffers) handles_.push_back(buffer->handle);
  Handle indirect = 0;
  if (command.isIndirect) {
    indirect = handles_.back();
    handles_.pop_back();
    if (!pipeline.shader->isRaw)
      device_.copy(indirect, 0, kLaunchBuffer, offset, kIndirectWordBytes);
  }
  if (trap) {
    handles_.push_back(batch_.trap = trap_);
    faults.arm(batch_.number(), trap);
  }
  assert(pipeline.handle != 0 && handles_.size() == pipeline.shader->arrays.size());
  device_.dispatch(pipeline.handle,
                   bindGroups_.groupFor(pipeline.layout, handles_, command.boundWords), offset,
                   command.groups, indirect);
}

void Queue::expose(Buffer& buffer) {
  resume();
  clear(buffer, 0, std::exchange(buffer.bytesToClear, 0));
  if (!std::exchange(buffer.isExposed, true) && !buffer.isZeroed)
    clear(buffer, buffer.usedBytes, buffer.capacity - buffer.usedBytes);
  flush();
  device_.catchUp();
}

void Queue::forget(const Buffer& buffer) {
  if (buffer.lastUse == batch_.number()) flush();
  bindGroups_.forget(buffer.handle);
}

void Queue::batchTimed(BatchNumber batch, double begin, double end) {
  if (!probes_.empty() && probes_[0].batch == batch) {
    // Timestamps that are too small, or NaN, leave the guess as it is.
    const double work = (end - begin) / kBatchMilliseconds * kMaxBatchWork;
    probes_[0].pipeline->correction = std::max(1., work / probes_[0].work);
  }
  for (std::vector<Timing>* timings : {&profiled, &trialled}) {
    const auto timing = std::ranges::lower_bound(*timings, batch, {}, &Timing::batch);
    if (timing == timings->end() || timing->batch != batch) continue;
    timing->begin = begin;
    timing->end = end;
    timing->isKnown = true;
  }
}

void Queue::batchFinished(BatchNumber batch, Fault fault) {
  faults.finished(batch, std::move(fault));
  if (probes_.empty() || probes_[0].batch != batch) return;
  probes_[0].pipeline->batchesSinceProbe = 0;
  probes_.erase(probes_.begin());
}

} // namespace gridloom
