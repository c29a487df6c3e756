#include "graph/tape.h"

#include "library/gradient/kernels.h"
#include "library/gradient/simpler.h"
#include "runtime/views.h"

namespace gridloom {
namespace {

constexpr Operation kGrad{"grad"};

bool isWhole(const Graph::Node& node, size_t access, const Array& array) {
  return node.call.operation != nullptr ? array.coversBuffer() : node.step.overwrites(access);
}

TypeSet scalarsOf(Type type) {
  TypeSet scalars = 0;
  for (const Part& part : partsOf(type)) scalars |= setOf(part.type.scalar);
  return scalars;
}

// Whether the bytes of one can have their gradients where those of the other do.
bool areAlike(Type a, Type b) { return a.scalar == b.scalar || (scalarsOf(a) & scalarsOf(b)) != 0; }

} // namespace

Failure gradientOfGradient() {
  return failure(code::kArgument,
                 {"A function that is differentiated cannot take a gradient itself. "
                  "Take that one first, or use g.grad in a kernel."});
}

// Those of a step's operands, or of a call's operands and then its results. Numbers are neither
// read nor written.
std::vector<Tape::Access> Tape::accessesOf(Graph::Node& node) {
  std::vector<Access> accesses;
  accesses.reserve(node.call.operands.size());
  for (Operand& operand : node.call.operands)
    accesses.push_back({&operand.array, !!operand.array.buffer, false});
  for (Array& result : node.call.results) accesses.push_back({&result, false, true});
  for (size_t i = 0; i < node.step.operands.size(); ++i) {
    Array& array = node.step.operands[i].array;
    const Usage usage = array.buffer ? node.step.usageOf(i) : Usage{};
    accesses.push_back({&array, usage.isUsed && !node.step.overwrites(i), usage.isStored});
  }
  return accesses;
}

void Tape::trace(const Call& call, FunctionRef<void(Tracer&)> work) {
  if (!status_) return;
  const Call unnamed{&kGrad};
  const auto record = [&](Call next) { return graph_.add(std::move(next)); };
  Tracer tracer(graph_.library, graph_, call.operation != nullptr ? call : unnamed, record);
  work(tracer);
  status_ = tracer.finish();
}

// Also has the graph refuse replays that give some of these buffers the same memory.
void Tape::noteWrites(std::span<Forward> nodes) {
  std::unordered_set<const Buffer*> seen;
  std::vector<Graph::Use> outside;
  for (size_t at = 1; at <= nodes.size(); ++at)
    for (const auto [array, isRead, isWritten] : accessesOf(nodes[at - 1].node)) {
      if (isWritten) lastWriteOf(*array) = at;
      if ((isRead || isWritten) && array->buffer->kind != Buffer::Kind::Temporary &&
          seen.insert(array->buffer.get()).second)
        outside.push_back({array->buffer});
    }
  for (Graph::Use& use : outside) use.isWritten = histories_[use.buffer.get()].lastWrite != 0;
  if (std::ranges::any_of(outside, &Graph::Use::isWritten))
    graph_.keptApart.push_back(std::move(outside));
}

// A function that takes a parameter from around it, and never from its argument, would get zeros.
Result<void> Tape::checkCopiesAreUsed(std::span<Forward> nodes, const Array& value) const {
  std::unordered_set<const Buffer*> used{value.buffer.get()};
  std::unordered_multimap<const Buffer*, const Array*> reads;
  for (Forward& it : nodes.subspan(varied_.size()))
    for (const auto [array, isRead, isWritten] : accessesOf(it.node)) {
      if (isRead || isWritten) used.insert(array->buffer.get());
      if (isRead && !it.node.call.is("stopGradient")) reads.emplace(array->buffer.get(), array);
    }
  const auto originalOf = [&](size_t i) -> const Array& { return nodes[i].node.call.array("x"); };
  for (size_t i = 0; i < varied_.size(); ++i)
    if (used.contains(varied_[i].buffer.get())) reads.erase(originalOf(i).buffer.get());
  for (size_t i = 0; i < varied_.size(); ++i)
    for (auto [read, end] = reads.equal_range(originalOf(i).buffer.get()); read != end; ++read)
      if (read->second->overlaps(originalOf(i)))
        return failure(code::kArgument,
                       {"grad: the function uses a parameter, ", nameOf(varied_[i].type), " ",
                        varied_[i].shape.text(),
                        ", from around it and not from its first argument, so its gradient would "
                        "be zeros. Take it from the argument, in an fn list too, or pass it "
                        "through stopGradient."});
  return {};
}

// Whether it has floats in an active buffer.
bool Tape::isActive(const Array& array) {
  const std::vector<Array>& active = historyOf(array).active;
  for (const Array& other : active)
    if (status_ && !areAlike(other.type, array.type) && other.overlaps(array))
      status_ =
          failure(code::kArgument,
                  {"grad: an array of ", nameOf(other.type), " is viewed as ", nameOf(array.type),
                   ", which a gradient cannot follow. Take that view of stopGradient(x)."});
  return !active.empty() && array.length != 0 && hasFloats(array.type);
}

Result<Array> Tape::vary(const Array& array) {
  if (!hasFloats(array.type))
    return failure(code::kArgument,
                   {"grad: an array of ", nameOf(array.type),
                    " has no gradient. Convert it to floats, or pass it as a later argument."});
  return graph_.copyOf(array, "stopGradient").transform([&](Array&& copy) {
    return varied_.emplace_back(std::move(copy));
  });
}

// The same view of the array that it is a copy of, so that the copy may be dead.
Array Tape::resolved(const Array& array) {
  const Array& source = historyOf(array).source;
  return source.buffer ? retaken(array, source).value_or(array) : array;
}

// An array that holds to the end what this one does once that node has run.
Array Tape::saved(Tracer& tracer, const Array& array, size_t at) {
  if (lastWriteOf(array) <= at) return array;
  auto& copies = historyOf(array).saved;
  for (const auto& [view, copy] : copies)
    if (view.type == array.type && view.shape == array.shape && view.hasElementsOf(array))
      return copy;
  return copies.emplace_back(array, tracer.record("contiguous", {{"x", array}})).second;
}

// The last node is the `endRule`. What the others write is theirs alone.
void Tape::saveForRule(Tracer& tracer, std::span<Graph::Node> nodes, size_t at) {
  std::unordered_set<const Buffer*> own;
  for (Graph::Node& node : nodes.first(nodes.size() - 1))
    for (const auto [array, isRead, isWritten] : accessesOf(node))
      if (isWritten) own.insert(array->buffer.get());
  for (Graph::Node& node : nodes)
    for (const auto [array, isRead, isWritten] : accessesOf(node))
      if (isRead && !own.contains(array->buffer.get()))
        *array = saved(tracer, resolved(*array), at);
}

void Tape::addForward(Graph::Node node, std::vector<Graph::Node> rule, size_t at) {
  node.call.draw = node.step.options.draw = ++graph_.draws;
  const std::vector<Access> accesses = accessesOf(node);
  Entry entry{{}, {}, {}, std::move(rule)};
  bool readsActive = false;
  for (const auto [array, isRead, isWritten] : accesses) {
    entry.originals.push_back(*array);
    entry.isActive.push_back((isRead || isWritten) && isActive(*array) ? 1 : 0);
    readsActive |= isRead && entry.isActive.back() != 0;
    if (isRead && !isWritten) *array = resolved(*array);
  }
  readsActive &= !node.call.is("stopGradient");
  const bool isKept = std::ranges::contains(entry.isActive, 1);
  if (isKept) entry.node = node;
  const std::vector<Access> kept = accessesOf(entry.node);

  trace({}, [&](Tracer& tracer) {
    for (const auto [array, isRead, isWritten] : kept)
      if (isRead) *array = saved(tracer, *array, at - 1);
    if (!entry.rule.empty()) saveForRule(tracer, entry.rule, at - 1);
    // Its rule has been taken out, which leaves a copy.
    if (node.call.is("endRule"))
      tracer.record("contiguous", {{"x", node.call.array("x")}, {"out", node.call.results[0]}});
    else if (!tracer.hasFailed()) tracer.check(graph_.add(node));
    for (size_t i = 0; i < accesses.size(); ++i) {
      if (!accesses[i].isWritten) continue;
      const Array& array = entry.originals[i];
      History& history = historyOf(array);
      history.saved.clear();
      if (isWhole(node, i, array)) history.active.clear();
      // The first nodes make the copies that vary.
      if ((readsActive || at <= varied_.size()) && hasFloats(array.type))
        history.active.push_back(array);
    }
    for (Array& result : entry.node.call.results) result = saved(tracer, result, at);
  });

  if (node.call.is("stopGradient") || node.call.is("endRule"))
    if (const Array &x = node.call.array("x"), &copy = node.call.results[0];
        node.call.out() == nullptr && lastWriteOf(x) < at && lastWriteOf(copy) == at &&
        !x.isReadOnly)
      historyOf(copy).source = x;
  if (!isKept) return;
  for (const Array& array : entry.originals)
    if (array.buffer) shadows_.expect(array);
  entries_.push_back(std::move(entry));
}

void Tape::deriveCall(Tracer& tracer, Entry& entry) {
  const Call& call = entry.node.call;
  const size_t count = call.operands.size();
  std::vector<Array> gradients(call.results.size());
  for (size_t i = 0; i < gradients.size(); ++i)
    gradients[i] = shadows_.take(tracer, entry.originals[count + i]);
  if (std::ranges::none_of(gradients, [](const Array& it) { return !!it.buffer; })) return;
  entry.isActive.resize(count);

  if (!entry.rule.empty()) {
    const Call& end = entry.rule.back().call;
    const Array& given = entry.rule[0].call.results[0];
    tracer.record("contiguous", {{"x", tracer.convert(gradients[0], given.type)}, {"out", given}});
    for (size_t i = 1; i + 1 < entry.rule.size() && !tracer.hasFailed(); ++i)
      tracer.check(graph_.add(entry.rule[i]));
    for (size_t i = 0; i < end["originals"].size(); ++i)
      if (entry.isActive[1 + i] != 0)
        shadows_.add(tracer, entry.originals[1 + i], end["gradients"][i].array);
    // What the function took from around it gets its usual gradient.
    std::ranges::fill(std::span(entry.isActive).subspan(1), 0);
  }

  Backward backward(tracer, std::move(gradients), entry.isActive);
  if (call.operation->derive != nullptr && std::ranges::contains(entry.isActive, 1))
    call.operation->derive(backward);
  backward.require(!std::ranges::contains(backward.isWanted, 1),
                   "it has no derivative here. Give it one with withGradient, or pass its arrays "
                   "through stopGradient.");
  tracer.check(backward.finish());
  for (size_t i = 0; i < count; ++i) shadows_.add(tracer, entry.originals[i], backward.given[i]);
}

void Tape::deriveStep(Tracer& tracer, const Entry& entry) {
  const Step& step = entry.node.step;
  std::vector<Array> after(step.operands.size());
  for (size_t i = 0; i < after.size(); ++i) {
    const Array& array = entry.originals[i];
    if (!array.buffer || !step.usageOf(i).isStored) continue;
    for (size_t other = 0; other < i; ++other)
      if (entry.originals[other].buffer && step.usageOf(other).isStored &&
          entry.originals[other].overlaps(array))
        tracer.check(step.launchable->kernel.misuse(
            {"A gradient cannot follow two writable arrays that overlap. Pass that memory once."}));
    after[i] = shadows_.take(tracer, array);
  }
  if (!step.launchable) return;
  const std::vector<Array> before = launchBackward(tracer, step, after, entry.isActive);
  for (size_t i = 0; i < before.size(); ++i) shadows_.add(tracer, entry.originals[i], before[i]);
}

void Tape::addBackward(Entry& entry) {
  trace(entry.node.call, [&](Tracer& tracer) {
    if (entry.node.call.operation != nullptr) deriveCall(tracer, entry);
    else deriveStep(tracer, entry);
  });
}

Result<void> Tape::differentiate(const Array& value) {
  if (std::exchange(graph_.hasGradient, true)) return gradientOfGradient();
  if (value.length != 1 || !holdsFractions(value.type.scalar) || value.type.isVector())
    return failure(code::kArgument,
                   {"grad: the function must give one float, but gave ", nameOf(value.type), " ",
                    value.shape.text(), ". Reduce that with sum or mean."});
  std::vector<Forward> nodes;
  std::vector<Graph::Node> rule;
  uint32_t depth = 0;
  for (Graph::Node& node : graph_.cut(first_)) {
    depth += (node.call.is("beginRule") ? 1 : 0) - (node.call.is("endRule") ? 1 : 0);
    if (depth != 0 || !rule.empty()) rule.push_back(node);
    if (depth != 0) continue;
    if (node.call.operation == nullptr) nodes.push_back({std::move(node), {}});
    else
      trace(node.call, [&](Tracer& tracer) {
        for (Call& call : simplerCalls(tracer))
          nodes.emplace_back(Graph::Node{std::move(call)}, std::exchange(rule, {}));
      });
  }
  noteWrites(nodes);
  if (status_) status_ = checkCopiesAreUsed(nodes, value);

  for (size_t at = 1; at <= nodes.size(); ++at)
    addForward(std::move(nodes[at - 1].node), std::move(nodes[at - 1].rule), at);
  for (const Array& array : varied_) shadows_.expect(array);
  shadows_.expect(value);
  trace({}, [&](Tracer& tracer) {
    const Array one = tracer.record("full", {{"shape", Shape{1}}, {"value", 1}, {"type", kF32}});
    shadows_.add(tracer, value, one);
  });
  for (; !entries_.empty(); entries_.pop_back()) addBackward(entries_.back());
  return status_;
}

Result<Array> Tape::gradientOf(size_t place) {
  Array gradient;
  trace({}, [&](Tracer& tracer) {
    const Array& array = varied_[place];
    gradient = shadows_.take(tracer, array);
    // A whole array that a rule has made needs no copy, unless it has been given out already.
    if (!gradient.buffer) gradient = tracer.zeros(array.type, array.shape);
    else if (gradient.type != array.type) gradient = tracer.convert(gradient, array.type);
    else if (gradient.isView || gradient.buffer->kind != Buffer::Kind::Temporary ||
             !histories_.try_emplace(gradient.buffer.get()).second)
      gradient = tracer.record("contiguous", {{"x", gradient}});
  });
  return status_.transform([&] { return gradient; });
}

} // namespace gridloom
