#include "runtime/arrangement.h"

#include <algorithm>
#include <numeric>

#include "support/integers.h"

namespace gridloom {
namespace {

// The parameters that are in one buffer.
struct Group {
  std::shared_ptr<Buffer> buffer;
  bool isWritten;
  bool mustBeCopied;
  bool canMove = true;
  Array::Reach reach = {UINT64_MAX, 0};
  uint64_t alignment = 16; // Views count their offset in elements.
  std::vector<uint16_t> parameters = {};

  // The part of the buffer that moves, if the group does.
  uint64_t begin() const { return reach.begin / alignment * alignment; }
  uint64_t bytes() const { return roundUp(reach.end, 4) - begin(); }
};

// Groups that have one binding. A lone one may stay in its own buffer.
struct Slab {
  std::vector<std::pair<const Group*, uint64_t>> placed = {};
  uint64_t bytes = 0;

  uint64_t placeFor(const Group& group) const { return roundUp(bytes, group.alignment); }
  void add(const Group& group) {
    placed.emplace_back(&group, placeFor(group));
    bytes = placed.back().second + group.bytes();
  }
};

// Those that are left for parameters.
size_t bindingsFor(const Analysis& analysis, const DeviceInfo& info) {
  return info.maxArrays - (analysis.hasTrap ? 1 : 0) - (analysis.hasLog ? 1 : 0);
}

class Arranger {
public:
  Arranger(const Kernel& kernel, const Analysis& analysis, std::span<const Argument> arguments)
      : kernel_(kernel), usage_(analysis.usage) {
    result_.arguments.assign(arguments.begin(), arguments.end());
    result_.arrays.resize(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i)
      if (arguments[i].array != nullptr)
        result_.arguments[i] = result_.arrays[i] = *arguments[i].array;
  }

  Result<Arrangement> run(size_t bindings, const DeviceInfo& info, const CommandSink& sink) {
    for (size_t i = 0; i < usage_.size(); ++i)
      if (usage_[i].isUsed) addToGroup(static_cast<uint16_t>(i));
    const std::vector<Slab> slabs = fillSlabs(bindings, info.maxArrayBytes);
    if (slabs.size() > bindings)
      return kernel_.misuse({"It needs ", slabs.size() + info.maxArrays - bindings,
                             " arrays, and this device allows ", info.maxArrays,
                             ". These are too large to be copied together, or atomic, or of a WGSL "
                             "kernel. Split the kernel."},
                            code::kLimit);
    for (const Slab& slab : slabs)
      if (Result<void> status = bind(slab, sink); !status)
        return Failure(std::move(status.error()));
    return std::move(result_);
  }

private:
  const Array& arrayOf(uint16_t parameter) const { return result_.arrays[parameter]; }

  bool isInput(uint16_t parameter) const {
    return kernel_.parameters[parameter].role == Parameter::Role::Input;
  }

  void addToGroup(uint16_t parameter) {
    const Array& array = arrayOf(parameter);
    const Usage& usage = usage_[parameter];
    std::vector<uint16_t> writers;
    for (size_t i = 0; i < usage_.size(); ++i)
      if (usage_[i].needsWriting() && result_.arrays[i].buffer == array.buffer)
        writers.push_back(static_cast<uint16_t>(i));
    const bool isInput = this->isInput(parameter);
    if (isInput && writers.size() == 1 && usage.isOnlyAtId && usage.isReadFirst &&
        usage_[writers[0]].isOnlyAtId && array.type == arrayOf(writers[0]).type &&
        array.hasElementsOf(arrayOf(writers[0]))) {
      result_.sharings.push_back({parameter, writers[0], true});
      return;
    }

    const auto isApart = [&](uint16_t writer) {
      return !array.overlaps(arrayOf(writer)) && kernel_.wgsl.empty() &&
             (!usage_[writer].isAtomic || array.type == arrayOf(writer).type);
    };
    // Inputs that are only bound twice need no variant of their own.
    const bool isWritten = !writers.empty() && (!isInput || std::ranges::all_of(writers, isApart));
    auto group = std::ranges::find_if(groups_, [&](const Group& it) {
      return isWritten && it.isWritten && it.buffer == array.buffer;
    });
    if (group == groups_.end())
      group = groups_.insert(group, {array.buffer, isWritten, !isWritten && !writers.empty()});
    group->canMove &= !usage.isAtomic && kernel_.wgsl.empty();
    const auto [begin, end] = array.reach();
    group->reach = {std::min(group->reach.begin, begin), std::max(group->reach.end, end)};
    group->alignment = std::lcm(group->alignment, uint64_t{array.step()});
    // The first is the host, which has to be writable if any is.
    std::vector<uint16_t>& parameters = group->parameters;
    parameters.insert(
        isInput ? parameters.end()
                : std::ranges::find_if(parameters, [&](uint16_t it) { return this->isInput(it); }),
        parameter);
  }

  // Inputs go first, since they need no copy back.
  std::vector<Slab> fillSlabs(size_t bindings, uint64_t maxBytes) const {
    std::vector<const Group*> left;
    left.reserve(groups_.size());
    for (const Group& group : groups_) left.push_back(&group);
    std::vector<Slab> slabs;
    while (!left.empty()) {
      const auto next = std::ranges::min_element(left, {}, [](const Group* it) {
        return std::tuple{!it->canMove, it->isWritten, it->bytes()};
      });
      const Group& group = **next;
      const bool joins = slabs.size() + left.size() > bindings && !slabs.empty() && group.canMove &&
                         slabs.back().placed[0].first->isWritten == group.isWritten &&
                         slabs.back().placeFor(group) + group.bytes() <= maxBytes;
      if (!joins) slabs.emplace_back();
      slabs.back().add(group);
      left.erase(next);
    }
    return slabs;
  }

  Result<void> bind(const Slab& slab, const CommandSink& sink) {
    const Group& first = *slab.placed[0].first;
    const uint16_t host = first.parameters[0];
    const bool moves = slab.placed.size() > 1 || first.mustBeCopied;
    const Result<std::shared_ptr<Buffer>> buffer = moves ? sink.acquire(slab.bytes) : first.buffer;
    if (!buffer) return Failure(buffer.error());
    for (const auto& [group, offset] : slab.placed) {
      const std::string& name = kernel_.parameters[group->parameters[0]].name;
      if (moves && (!group->buffer->canCopyFrom || (group->isWritten && !group->buffer->canCopyTo)))
        return kernel_.misuse(
            {"'", name,
             "' has to be copied for this launch. Make its buffer with COPY_SRC and COPY_DST."});
      using enum Command::Kind;
      if (moves)
        result_.before.push_back({Copy,
                                  {group->buffer, *buffer},
                                  group == &first ? 2U : 0U,
                                  group->bytes(),
                                  group->begin(),
                                  offset});
      if (moves && group->isWritten)
        result_.after.push_back(
            {Copy, {*buffer, group->buffer}, 0, group->bytes(), offset, group->begin()});

      for (const uint16_t parameter : group->parameters) {
        Array& array = result_.arrays[parameter];
        if (parameter != host &&
            (!kernel_.wgsl.empty() || (!group->canMove && array.type != arrayOf(host).type)))
          return kernel_.misuse(
              {"'", name, "' and '", kernel_.parameters[parameter].name,
               "' are writable and in one buffer, which a WGSL kernel cannot have, nor atomics on "
               "different types. Pass two arrays."});
        array.buffer = *buffer;
        if (moves)
          array.offset +=
              static_cast<uint32_t>((offset / array.step()) - (group->begin() / array.step()));
        if (slab.placed.size() == 1 && group->parameters.size() == 1) continue;
        array = array.asView();
        result_.sharings.push_back(
            {parameter, host, false, isInput(parameter) ? parameter : group->parameters[0]});
      }
    }
    return {};
  }

  const Kernel& kernel_;
  const std::vector<Usage>& usage_;
  Arrangement result_;
  std::vector<Group> groups_;
};

} // namespace

bool needsArranging(const Analysis& analysis, std::span<const Argument> arguments,
                    const DeviceInfo& info) {
  const std::vector<Usage>& usage = analysis.usage;
  size_t used = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    used += usage[i].isUsed ? 1 : 0;
    for (size_t k = 0; usage[i].needsWriting() && k < arguments.size(); ++k)
      if (k != i && usage[k].isUsed && arguments[k].array->buffer == arguments[i].array->buffer)
        return true;
  }
  return used > bindingsFor(analysis, info);
}

Result<Arrangement> arrange(const Kernel& kernel, const Analysis& analysis,
                            std::span<const Argument> arguments, const DeviceInfo& info,
                            const CommandSink& sink) {
  return Arranger(kernel, analysis, arguments).run(bindingsFor(analysis, info), info, sink);
}

} // namespace gridloom
