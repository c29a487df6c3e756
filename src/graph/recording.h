// A finished graph, with a plan for each kind of input that it has been replayed with.
#pragma once

#include "graph/graph.h"
#include "schedule/fused.h"
#include "schedule/plan.h"

namespace gridloom {

class Recording {
public:
  // What one replay replaces.
  struct Replacements {
    std::span<const Array* const> arrays = {}; // By input. Null, or missing, for the recorded one.
    std::span<const double> values = {}; // For each: its place in the graph's, then its numbers.
    // Inside another recording, for each of those numbers: that one's variable, or 0.
    std::span<const uint32_t> variables = {};
  };

  // Without `kernels`, each step stays as it would be if it were run at once.
  Recording(std::unique_ptr<Graph> graph, FusedKernels* kernels)
      : graph_(std::move(graph)), kernels_(kernels) {}

  const Graph& graph() const { return *graph_; }

  // Runs it, or adds it to the `outer` graph.
  Result<void> replay(const Replacements& replacements, Graph* outer = nullptr);
  // Those of a replay with the recorded inputs.
  Result<std::vector<std::shared_ptr<Pipeline>>> pipelines();
  // Sends the stream the launches of such a replay, as they are before they are optimised.
  Result<void> sendTo(Stream& stream);

private:
  struct Planned {
    std::vector<uint64_t> key;
    std::vector<std::shared_ptr<Buffer>> inputs;
    Plan plan;
  };

  Result<void> bindNumbers(const Replacements& replacements);
  Result<void> bindArrays(const Replacements& replacements, Graph* outer = nullptr);
  Result<void> copyResults(Graph* outer);
  Result<void> checkKeptApart(Graph* outer) const;
  bool isQuickerToCopy(size_t input) const;
  Result<void> copyViews();
  Result<Array> boundView(const Array& array, std::span<const Array> inputs) const;
  Result<void> emit(Stream& stream, FunctionRef<Result<void>(Call)> take,
                    std::span<const Array> inputs, bool hasVariables) const;
  Result<Planned*> planned();
  Result<void> run();
  Result<void> appendTo(Graph& outer);

  std::unique_ptr<Graph> graph_;
  FusedKernels* kernels_;
  std::vector<Planned> plans_; // The last used comes last.
  // Of the replay in progress.
  std::vector<Array> arrays_;
  std::vector<double> numbers_;
  std::vector<uint32_t> variables_;
  std::vector<uint64_t> key_;
};

} // namespace gridloom
