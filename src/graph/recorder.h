// Sends the user's work to the device, or while a function is recorded, to its graph.
#pragma once

#include "graph/recording.h"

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

  Result<void> begin();
  // Gives memory to an array of the graph that is to outlive the function. An input is copied.
  Result<void> keep(Array& array);
  // Unless it `isOptimised`, its launches are those that the function makes when it is not
  // recorded.
  std::shared_ptr<Recording> end(bool isOptimised);

private:
  Library& library_;
  std::unique_ptr<Graph> graph_;
  FusedKernels kernels_;
};

} // namespace gridloom
