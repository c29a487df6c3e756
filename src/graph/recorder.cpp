#include "graph/recorder.h"

namespace gridloom {

Stream& Recorder::stream() const {
  if (graph_) return *graph_;
  return library_.runtime;
}

Result<void> Recorder::refuseIfRecording(std::string_view what) const {
  if (graph_) return cannotRecord(what);
  return {};
}

Result<void> Recorder::call(Call& call) {
  return makeResults(library_, stream(), call).and_then([&] {
    return graph_ ? graph_->add(call) : plan(library_, library_.runtime, call);
  });
}

Stream& Recorder::streamForUploads() const { return runsOnce_ ? library_.runtime : stream(); }

// An upload goes ahead of the whole graph, so nothing there may have used the array.
Result<void> Recorder::checkUpload(const Array& array) const {
  if (graph_ && runsOnce_ && array.buffer->kind == Buffer::Kind::Real &&
      !graph_->uses.contains(array.buffer.get()))
    return {};
  return refuseIfRecording("An upload");
}

Result<void> Recorder::beginGradient() {
  if (tape_) return gradientOfGradient();
  tape_ = std::make_unique<Tape>(*graph_);
  return {};
}

Result<void> Recorder::begin(bool runsOnce) {
  return refuseIfRecording("A recording").transform([&] {
    graph_ = std::make_unique<Graph>(library_);
    runsOnce_ = runsOnce;
  });
}

Result<void> Recorder::keep(Array& array) {
  if (array.buffer->kind == Buffer::Kind::Input) {
    Result<Array> copy = graph_->copyOf(array);
    if (!copy) return Failure(std::move(copy.error()));
    array = *std::move(copy);
  }
  Buffer& own = *array.buffer;
  if (own.kind == Buffer::Kind::Temporary) {
    // It can be read before the first replay has filled it.
    const Result<Array> zeros =
        library_.runtime.zeros(kU32, {static_cast<uint32_t>(own.usedBytes / 4)});
    if (!zeros) return Failure(zeros.error());
    own.kind = Buffer::Kind::Result;
    own.bound = graph_->results.emplace_back(*zeros).buffer;
  }
  if (own.kind == Buffer::Kind::Result) array.buffer = std::shared_ptr(own.bound);
  return {};
}

std::shared_ptr<Recording> Recorder::end(bool isOptimised) {
  tape_.reset();
  return std::make_shared<Recording>(std::move(graph_), isOptimised ? &kernels_ : nullptr);
}

} // namespace gridloom
