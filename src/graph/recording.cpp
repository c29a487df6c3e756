#include "graph/recording.h"

#include <bit>

#include "graph/producers.h"
#include "library/gradient/backward.h"
#include "runtime/views.h"
#include "schedule/fusion.h"
#include "support/integers.h"

namespace gridloom {
namespace {

constexpr size_t kMaxPlans = 8;

bool haveSameLayout(const Array& a, const Array& b) {
  return a.isView == b.isView && a.offset == b.offset && a.unit == b.unit && a.walk() == b.walk();
}

} // namespace

Result<void> Recording::bindNumbers(const Replacements& replacements) {
  static uint64_t draws = 0;
  numbers_ = graph_->numbers;
  variables_.assign(numbers_.size(), 0);
  for (const uint32_t variable : graph_->drawn) {
    double& word = numbers_[variable - 1];
    word = static_cast<double>(mixHash(mixHash(std::bit_cast<uint64_t>(word), 1), ++draws) >> 32);
    variables_[variable - 1] = Operand::kRandom;
  }
  const auto [arrays, values, variables] = replacements;
  for (size_t next = 0; next < values.size();) {
    const Graph::Value& value = graph_->values[static_cast<size_t>(values[next++])];
    if (Result<void> fits = checkValue(value.parameter, Argument(&values[next])); !fits)
      return failure(code::kArgument, {"replay: ", fits.error().message});
    for (size_t i = 0; i < value.parameter.numbers.size(); ++i, ++next) {
      numbers_[value.first + i] = values[next];
      if (!variables.empty()) variables_[value.first + i] = variables[next];
    }
  }
  return {};
}

// A result must not change under an input. Inputs that overlap there go on overlapping.
Result<void> Recording::copyResults(Graph* outer) {
  for (const Array& words : graph_->results) {
    const auto given = std::ranges::find(arrays_, words.buffer, &Array::buffer);
    if (given == arrays_.end()) continue;
    // A gradient can follow a copy of floats, and not one of their words.
    const Type type = hasFloats(given->type) ? given->type : words.type;
    const Array result = reinterpreted(words, type.isStruct() ? type : type.lane()).value_or(words);
    const Result<Array> copy = outer != nullptr
                                   ? outer->copyOf(result)
                                   : graph_->runtime.copier.clone(graph_->runtime, result);
    if (!copy) return Failure(copy.error());
    for (Array& array : arrays_)
      if (array.buffer == result.buffer) array.buffer = copy->buffer;
  }
  return {};
}

// Than to plan for. So it is with a view that is only read, such as the next rows of a data set.
bool Recording::isQuickerToCopy(size_t input) const {
  const Array& array = arrays_[input];
  const auto writes = [&](const std::shared_ptr<Buffer>& buffer) {
    const auto use = graph_->uses.find(buffer.get());
    return use != graph_->uses.end() && use->second;
  };
  if (!array.isView || haveSameLayout(array, graph_->inputs[input].recorded)) return false;
  for (size_t i = 0; i < arrays_.size(); ++i)
    if (arrays_[i].buffer == array.buffer && writes(graph_->inputs[i].placeholder)) return false;
  return !writes(array.buffer);
}

// Not inside another recording, whose own inputs may come to overlap them.
Result<void> Recording::copyViews() {
  for (size_t i = 0; i < arrays_.size(); ++i) {
    if (!isQuickerToCopy(i)) continue;
    Result<Array> copy = graph_->runtime.copier.clone(graph_->runtime, arrays_[i]);
    if (!copy) return Failure(std::move(copy.error()));
    arrays_[i] = *std::move(copy);
  }
  return {};
}

Result<void> Recording::bindArrays(const Replacements& replacements, Graph* outer) {
  const std::vector<Graph::Input>& inputs = graph_->inputs;
  arrays_.clear();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Array& recorded = inputs[i].recorded;
    const Array* given = i < replacements.arrays.size() ? replacements.arrays[i] : nullptr;
    const Array& array = arrays_.emplace_back(given != nullptr ? *given : recorded);
    if (array.type != recorded.type || array.shape != recorded.shape)
      return failure(code::kArgument,
                     {"replay: '", inputs[i].name, "' was recorded as ", nameOf(recorded.type), " ",
                      recorded.shape.text(), ", but is now ", nameOf(array.type), " ",
                      array.shape.text(), ". Make another recording for that."});
  }
  return copyResults(outer).and_then([&] { return checkKeptApart(outer); });
}

// An outer graph has to check again, with its own inputs.
Result<void> Recording::checkKeptApart(Graph* outer) const {
  for (std::vector<Graph::Use> uses : graph_->keptApart) {
    for (size_t i = 0; i < arrays_.size(); ++i)
      for (Graph::Use& use : uses)
        if (use.buffer == graph_->inputs[i].placeholder) use.buffer = arrays_[i].buffer;
    for (const auto& [buffer, isWritten] : uses)
      if (isWritten && std::ranges::count(uses, buffer, &Graph::Use::buffer) > 1)
        return failure(code::kArgument,
                       {"A function that is differentiated writes to an array, which shares its "
                        "memory with another that it uses, through an input of the recording. "
                        "Pass a copy of one, from contiguous()."});
    if (outer != nullptr) outer->keptApart.push_back(std::move(uses));
  }
  return {};
}

// With that array in place of the input that it is a view of, if it is one.
Result<Array> Recording::boundView(const Array& array, std::span<const Array> inputs) const {
  for (size_t i = 0; array.buffer->kind == Buffer::Kind::Input && i < inputs.size(); ++i)
    if (graph_->inputs[i].placeholder == array.buffer) return retaken(array, inputs[i]);
  return array;
}

Result<void> Recording::emit(Stream& stream, FunctionRef<Result<void>(Call)> take,
                             std::span<const Array> inputs, bool hasVariables) const {
  std::vector<uint32_t> variables(numbers_.size());
  for (uint32_t i = 0; hasVariables && i < variables.size(); ++i) variables[i] = i + 1;
  return graph_->emit(
      stream, take,
      {[&](const Array& array) { return boundView(array, inputs); }, numbers_, variables});
}

// A plan depends on which inputs share a buffer, on where their elements are, and on the kinds of
// number that calls are given.
Result<Recording::Planned*> Recording::planned() {
  key_.clear();
  const auto firstWith = [&](const Array& array) {
    return std::ranges::find(arrays_, array.buffer, &Array::buffer) - arrays_.begin();
  };
  for (const Array& array : arrays_) {
    const Buffer& buffer = *array.buffer;
    key_.push_back(graph_->uses.contains(&buffer) ? std::bit_cast<uintptr_t>(&buffer)
                                                  : firstWith(array));
    key_.push_back(uint64_t{array.offset} << 16 | array.unit << 8 | buffer.capacity % 16 << 4 |
                   (array.isReadOnly ? 8 : 0) | (array.isView ? 4 : 0) |
                   (buffer.canCopyFrom ? 2 : 0) | (buffer.canCopyTo ? 1 : 0));
    for (uint32_t axis = 0; array.isView && axis < array.shape.rank(); ++axis)
      key_.push_back(array.strides[axis]);
  }
  for (const uint32_t variable : graph_->callOperands)
    key_.push_back(holderOf(numbers_[variable - 1] + 0).code());
  if (const auto found = std::ranges::find(plans_, key_, &Planned::key); found != plans_.end()) {
    std::rotate(found, found + 1, plans_.end());
    return &plans_.back();
  }

  // The plan must not keep these arrays alive.
  std::vector<Array> inputs = arrays_;
  std::vector<std::shared_ptr<Buffer>> buffers;
  for (Array& input : inputs) {
    const Buffer& given = *input.buffer;
    if (const size_t first = firstWith(input); first < buffers.size()) {
      input.buffer = buffers[first];
    } else if (!graph_->uses.contains(&given)) {
      input.buffer = placeholder(Buffer::Kind::Input, given.capacity);
      input.buffer->canCopyFrom = given.canCopyFrom;
      input.buffer->canCopyTo = given.canCopyTo;
    }
    buffers.push_back(input.buffer);
  }
  Schedule schedule(graph_->runtime);
  Producers producers(graph_->library, schedule);
  const auto take = [&](Call call) {
    return kernels_ != nullptr ? producers.plan(std::move(call))
                               : plan(graph_->library, schedule, call);
  };
  Result<void> status = emit(schedule, take, inputs, true);
  if (status && kernels_ != nullptr) {
    removeDeadSteps(schedule);
    status = fuseSteps(schedule, *kernels_);
  }
  // One that is not optimised may be a tuner's candidate, which might never run.
  const auto building = kernels_ != nullptr ? Plan::Building::AtOnce : Plan::Building::Later;
  return status.and_then([&] { return Plan::of(schedule, building); }).transform([&](Plan&& plan) {
    if (plans_.size() == kMaxPlans) plans_.erase(plans_.begin());
    return &plans_.emplace_back(key_, std::move(buffers), std::move(plan));
  });
}

Result<void> Recording::run() {
  const Result<Planned*> found = copyViews().and_then([&] { return planned(); });
  if (!found) return Failure(found.error());
  auto& [key, inputs, plan] = **found;
  Runtime& runtime = graph_->runtime;
  for (size_t i = 0; i < inputs.size(); ++i)
    if (inputs[i]->kind == Buffer::Kind::Input) inputs[i]->bound = arrays_[i].buffer;
  runtime.queue.forgetDraws();
  Result<void> status = plan.run(runtime.launcher, numbers_,
                                 {[&](uint64_t bytes) { return runtime.allocator.acquire(bytes); },
                                  [&](const Command& command) { runtime.queue.issue(command); }});
  runtime.queue.settle();
  for (const std::shared_ptr<Buffer>& input : inputs) input->bound = nullptr;
  return status;
}

Result<void> Recording::appendTo(Graph& outer) {
  for (const Array& result : graph_->results)
    if (!std::ranges::contains(outer.results, result.buffer, &Array::buffer))
      outer.results.push_back(result);
  // Each replay has temporaries of its own.
  std::unordered_map<const Buffer*, std::shared_ptr<Buffer>> temporaries;
  const auto substitute = [&](Array array) -> Result<Array> {
    const Buffer& own = *array.buffer;
    if (own.kind == Buffer::Kind::Result) array.buffer = own.bound;
    if (own.kind != Buffer::Kind::Temporary) return boundView(array, arrays_);
    std::shared_ptr<Buffer>& fresh = temporaries[&own];
    if (!fresh) fresh = std::make_shared<Buffer>(own);
    array.buffer = fresh;
    return array;
  };
  const Result<void> status =
      graph_->emit(outer, [&](Call call) { return outer.add(std::move(call)); },
                   {substitute, numbers_, variables_, &outer});
  outer.draws += graph_->draws;
  outer.hasGradient |= graph_->hasGradient;
  return status;
}

Result<void> Recording::replay(const Replacements& replacements, Graph* outer) {
  Result<void> status =
      bindNumbers(replacements).and_then([&] { return bindArrays(replacements, outer); });
  if (status) status = outer != nullptr ? appendTo(*outer) : run();
  arrays_.clear();
  return status;
}

Result<std::vector<std::shared_ptr<Pipeline>>> Recording::pipelines() {
  Result<void> status = bindNumbers({}).and_then([&] { return bindArrays({}); });
  return status.and_then([&] { return planned(); }).transform([](const Planned* it) {
    return it->plan.pipelines();
  });
}

Result<void> Recording::sendTo(Stream& stream) {
  return bindNumbers({}).and_then([&] { return bindArrays({}); }).and_then([&] {
    return emit(
        stream, [&](const Call& call) { return plan(graph_->library, stream, call); }, arrays_,
        false);
  });
}

} // namespace gridloom
