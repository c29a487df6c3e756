// What a recorded function did: its calls of the library, which are not planned yet, between its
// own launches. Its arrays and numbers may be inputs, which each replay can replace.
#pragma once

#include "library/operation.h"
#include "schedule/schedule.h"

namespace gridloom {

class Graph final : public Schedule {
public:
  struct Input {
    std::string name;
    Array recorded;
    std::shared_ptr<Buffer> placeholder;
  };
  // A value that replays can replace. Each of its numbers is one variable.
  struct Value {
    Parameter parameter;
    uint32_t first;
    // Otherwise it stands for all the values that launches were given under its name.
    bool isInput;
    bool isAmbiguous = false; // Those differ.
  };
  // What takes the place of its arrays and variables where it is emitted.
  struct Substitution {
    FunctionRef<Result<Array>(const Array&)> arrays;
    std::span<const double> numbers;
    std::span<const uint32_t> variables; // Of the stream that it is emitted to.
    const Graph* outer = nullptr;        // That stream, if it is a graph.
  };
  // A call, or if that has no operation, a step.
  struct Node {
    Call call;
    Step step = {};
  };
  struct Use {
    std::shared_ptr<Buffer> buffer;
    bool isWritten = false;
  };
  struct Position {
    size_t steps;
    size_t calls;
  };

  explicit Graph(Library& library) : Schedule(library.runtime), library(library) {}

  Library& library;
  std::vector<Input> inputs;
  // The memory of the arrays that outlive it, and of those of the recordings that it replays.
  std::vector<Array> results;
  std::vector<Value> values;
  std::vector<double> numbers;        // By variable, as recorded.
  std::vector<uint32_t> drawn;        // The variables that each replay draws at random.
  std::vector<uint32_t> callOperands; // Those that calls take, whose plans depend on their kind.
  uint32_t draws = 0;                 // The last that it uses. See LaunchOptions.
  bool hasGradient = false;
  // For each function that it differentiates, the buffers from outside that. The derivative takes
  // those that are written for different memory from the others, whatever inputs a replay has.
  std::vector<std::vector<Use>> keptApart;
  // The buffers that it names, and whether it writes them.
  std::unordered_map<const Buffer*, bool> uses;

  // Gives the array that stands for it.
  Array addInput(std::string name, const Array& array);
  // Gives its place in `values`.
  uint32_t addValue(Parameter parameter, const Argument& argument, bool isInput);
  // The place in `values` of what launches were given under this name.
  Result<uint32_t> findValue(std::string_view name) const;

  // It has its results.
  Result<void> add(Call call);
  Result<void> launch(const std::shared_ptr<Launchable>& launchable,
                      std::span<const Argument> arguments, const LaunchOptions& options) override;

  // Adds a call that copies the array.
  Result<Array> copyOf(const Array& array, const char* operation = "contiguous");

  Position end() const { return {steps.size(), calls_.size()}; }
  // Takes out all that it has from there on.
  std::vector<Node> cut(Position first);
  Result<void> add(Node node);

  // Sends its launches to the stream, and its calls to `take`.
  Result<void> emit(Stream& stream, FunctionRef<Result<void>(Call)> take,
                    const Substitution& substitution) const;

private:
  Result<Call> substitute(Call call, const Substitution& substitution) const;

  std::vector<std::pair<size_t, Call>> calls_; // Each with the number of steps before it.
};

} // namespace gridloom
