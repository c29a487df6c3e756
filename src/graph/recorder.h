// Sends the user's work to the device, or while a function is recorded, to its graph.
#pragma once

#include "graph/recording.h"
#include "graph/tape.h"

namespace gridloom {

class Recorder {
public:
  explicit Recorder(Library& library) : library_(library) {}

  // Null unless a function is being recorded.
  Graph* graph() const { return graph_.get(); }
  Stream& stream() const;
  // For what only the device can do.
  Result<void> refuseIfRecording(std::string_view what) const;

  // Gives the call its results.
  Result<void> call(Call& call);

  // Where an array that is to be uploaded is made, and whether the upload can be done now.
  Stream& streamForUploads() const;
  Result<void> checkUpload(const Array& array) const;

  // If it `runsOnce`, and at once, the function may upload arrays of its own.
  Result<void> begin(bool runsOnce = false);
  // Gives memory to an array of the graph that is to outlive the function. An input is copied.
  Result<void> keep(Array& array);
  // Unless it `isOptimised`, its launches are those that the function makes when it is not
  // recorded.
  std::shared_ptr<Recording> end(bool isOptimised);

  // Inside a recording. The function to differentiate runs between these two.
  Result<void> beginGradient();
  void endGradient() { tape_.reset(); }
  Tape* tape() const { return tape_.get(); }

private:
  Library& library_;
  std::unique_ptr<Graph> graph_;
  bool runsOnce_ = false;
  std::unique_ptr<Tape> tape_;
  FusedKernels kernels_;
};

} // namespace gridloom
