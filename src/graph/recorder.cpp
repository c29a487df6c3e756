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

Result<void> Recorder::begin() {
  return refuseIfRecording("A recording").transform([&] {
    graph_ = std::make_unique<Graph>(library_);
  });
}

Result<void> Recorder::keep(Array& array) {
  if (array.buffer->kind == Buffer::Kind::Input) {
    Result<Array> copy = library_.runtime.copier.clone(*graph_, array);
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
  return std::make_shared<Recording>(std::move(graph_), isOptimised ? &kernels_ : nullptr);
}

} // namespace gridloom
