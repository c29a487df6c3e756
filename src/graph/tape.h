// Reverse-mode differentiation of the last part of a graph.
//
// That part is taken out and added again, with a copy of whatever a later node overwrites. Then
// each node's derivative is added, from the last node to the first. Copies and gradients that turn
// out not to be needed are dead work, which a recording drops.
//
// A buffer is *active* while what it holds depends on an array that varies.
//
// A rule by hand is the nodes between a `beginRule`, whose result stands for the gradient that the
// rule is given, and an `endRule`. They move to where the derivative of `endRule` goes.
#pragma once

#include <unordered_set>

#include "graph/graph.h"
#include "graph/shadows.h"

namespace gridloom {

class Tape {
public:
  // The part begins at the graph's present end.
  explicit Tape(Graph& graph)
      : graph_(graph), first_(graph.end()), hadGradient_(std::exchange(graph.hasGradient, false)) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() { graph_.hasGradient |= hadGradient_; }

  // Gives a copy to use in its place, which tells its uses apart from those of the array itself.
  Result<Array> vary(const Array& array);
  // `value` is one float.
  Result<void> differentiate(const Array& value);
  // A new array, for each that varies in turn.
  Result<Array> gradientOf(size_t place);

private:
  // An operand or a result.
  struct Access {
    Array* array;
    bool isRead;
    bool isWritten;
  };
  struct Forward {
    Graph::Node node;
    std::vector<Graph::Node> rule; // If it is an `endRule`.
  };
  // A node that a gradient may pass through.
  struct Entry {
    Graph::Node node;              // With the arrays that hold what it read and wrote.
    std::vector<Array> originals;  // By access.
    std::vector<uint8_t> isActive; // By access, before the node.
    std::vector<Graph::Node> rule = {};
  };
  struct History {
    size_t lastWrite = 0; // The node, counted from 1.
    Array source = {};    // If it is a copy of this, and neither is written again.
    // Views and their copies, since the last write.
    std::vector<std::pair<Array, Array>> saved = {};
    std::vector<Array> active = {}; // The views whose writes made it active.
  };

  static std::vector<Access> accessesOf(Graph::Node& node);
  History& historyOf(const Array& array) { return histories_[array.buffer.get()]; }
  size_t& lastWriteOf(const Array& array) { return historyOf(array).lastWrite; }
  void noteWrites(std::span<Forward> nodes);
  Result<void> checkCopiesAreUsed(std::span<Forward> nodes, const Array& value) const;
  bool isActive(const Array& array);
  Array resolved(const Array& array);
  Array saved(Tracer& tracer, const Array& array, size_t at);
  void saveForRule(Tracer& tracer, std::span<Graph::Node> nodes, size_t at);
  void addForward(Graph::Node node, std::vector<Graph::Node> rule, size_t at);
  void addBackward(Entry& entry);
  void deriveCall(Tracer& tracer, Entry& entry);
  void deriveStep(Tracer& tracer, const Entry& entry);
  // Runs `work` with a tracer whose errors name the call, unless an earlier one has failed.
  void trace(const Call& call, FunctionRef<void(Tracer&)> work);

  Graph& graph_;
  Graph::Position first_;
  bool hadGradient_;
  std::vector<Array> varied_;
  std::unordered_map<const Buffer*, History> histories_;
  std::vector<Entry> entries_;
  Shadows shadows_;
  Result<void> status_;
};

Failure gradientOfGradient();

} // namespace gridloom
