#include "runtime/launch.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"
#include "passes/divide.h"
#include "runtime/numbers.h"
#include "runtime/views.h"
#include "support/integers.h"

namespace gridloom {

Result<void> checkValue(const Parameter& parameter, const Argument& argument) {
  for (size_t k = 0; k < parameter.numbers.size(); ++k)
    if (const Result<void> fits = checkNumber(parameter.numbers[k].type, argument[k]); !fits)
      return failure(code::kArgument, {"'", parameter.name,
                                       parameter.type.isStruct() ? "' has a field of " : "' is ",
                                       fits.error().message});
  return {};
}

Result<void> checkArguments(const Kernel& kernel, std::span<const Argument> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const Array* array = arguments[i].array;
    if (array == nullptr) {
      if (const Result<void> fits = checkValue(parameter, arguments[i]); !fits)
        return Failure(kernel.explain(fits.error()));
    } else if (array->type != parameter.type) {
      return kernel.misuse({"'", parameter.name, "' takes an array of ", nameOf(parameter.type),
                            ", but was given one of ", nameOf(array->type),
                            ". Make it with { type: ", nameOf(parameter.type), " }."});
    } else if (array->isReadOnly && parameter.role == Parameter::Role::Output) {
      return Failure(kernel.explain(readOnly(concat({"'", parameter.name, "'"})).error()));
    }
  }
  return {};
}

Result<void> checkLimits(const Kernel& kernel, const Shader& shader, const DeviceInfo& info) {
  const auto over = [&](double value, const char* what, uint32_t limit, const char* cure) {
    return kernel.misuse({"It needs ", value, what, ", and this device allows ", limit, ". ", cure},
                         code::kLimit);
  };
  const Extent workgroup = shader.workgroup;
  if (volumeOf(workgroup) > info.maxThreads)
    return over(volumeOf(workgroup), " threads in a workgroup", info.maxThreads,
                "Use a smaller workgroup.");
  for (size_t axis = 0; axis < 3; ++axis)
    if (workgroup[axis] > info.maxWorkgroup[axis])
      return over(workgroup[axis], " threads along one axis of a workgroup",
                  info.maxWorkgroup[axis], "Use a smaller workgroup.");
  if (shader.sharedBytes > info.maxSharedBytes)
    return over(shader.sharedBytes, " bytes of workgroup memory", info.maxSharedBytes,
                "Use smaller g.shared arrays. Workgroup ops, and subgroup ops on a device without "
                "them, take some too.");
  if (4 * shader.words.size() > info.maxLaunchBytes)
    return over(4. * static_cast<double>(shader.words.size()), " bytes of launch values",
                info.maxLaunchBytes, "Pass the large ones as input arrays.");
  return {};
}

Result<Geometry> geometryOf(const Kernel& kernel, const LaunchSize& size, Extent workgroup,
                            const DeviceInfo& info) {
  const bool countsGroups = size.unit == LaunchSize::Unit::Groups;
  Geometry geometry{};
  double total = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double count = size.counts[axis];
    if (count < 0 || count != std::trunc(count))
      return kernel.misuse({countsGroups
                                ? "groups"
                                : (size.unit == LaunchSize::Unit::Elements ? "shape" : "threads"),
                            " must be whole numbers from 0 up, not ", count, "."});
    const double threads = countsGroups ? count * workgroup[axis] : count;
    total *= threads;
    if (std::max(threads, total) > kMaxLength)
      return kernel.misuse(
          {"A launch has at most ", kMaxLength, " threads. Give each thread more to do."},
          code::kLimit);
    geometry.threads[axis] = static_cast<uint32_t>(threads);
    geometry.groups[axis] =
        static_cast<uint32_t>(ceilDivide(geometry.threads[axis], workgroup[axis]));
  }

  geometry.dispatched = geometry.groups;
  geometry.grid = gridFor(size.axes, workgroup);
  if (size.isIndirect && geometry.grid == Grid::Box) geometry.grid = Grid::FoldedBox;
  if (std::ranges::max(geometry.groups) > info.maxGroups && total != 0) {
    if (!kernel.wgsl.empty())
      return kernel.misuse({"It needs ", std::ranges::max(geometry.groups),
                            " workgroups along an axis, and this device allows ", info.maxGroups,
                            " for a kernel in WGSL. Launch it along two axes."},
                           code::kLimit);
    const uint32_t groups = volumeOf(geometry.groups);
    const auto rows = static_cast<uint32_t>(ceilDivide(groups, info.maxGroups));
    geometry.dispatched = {static_cast<uint32_t>(ceilDivide(groups, rows)), rows, 1};
    if (geometry.grid == Grid::Box) geometry.grid = Grid::FoldedBox;
  }
  return geometry;
}

Result<void> checkRanks(const Kernel& kernel, const Analysis& analysis,
                        std::span<const Argument> arguments) {
  for (const auto [parameter, rank] : analysis.ranks)
    if (const Shape& shape = arguments[parameter].array->shape; shape.rank() != rank)
      return kernel.misuse({"'", kernel.parameters[parameter].name, "' has shape ", shape.text(),
                            ", but get, set or g.sample uses it with ", rank,
                            rank == 1 ? " axis" : " axes",
                            ". Reshape the array, or give an index for each axis."});
  return {};
}

Result<void> checkWholeGroups(const Kernel& kernel, const Analysis& analysis,
                              const LaunchSize& size, const Geometry& geometry) {
  if (!analysis.isCooperative || size.unit == LaunchSize::Unit::Groups) return {};
  if (size.isIndirect)
    return kernel.misuse(
        {"Its threads cooperate, so it needs whole workgroups. Pass the counts as { groups }."});
  const Extent workgroup = analysis.specialisation.workgroup;
  for (size_t axis = 0; axis < 3; ++axis)
    if (geometry.threads[axis] % workgroup[axis] != 0)
      return kernel.misuse({"Its threads cooperate, so it needs whole workgroups, but ",
                            geometry.threads[axis], " threads is no multiple of ", workgroup[axis],
                            ". Pass { groups: ", geometry.groups[axis],
                            " }: reads out of range give 0, and such writes are dropped."});
  return {};
}

namespace {

// The arrays that decide a launch's size: those that are stored to at g.id. Failing that, for a
// kernel that finds its elements by g.x, g.y and g.z, all that are stored to.
void eachResult(const Analysis& analysis, std::span<const Argument> arguments,
                FunctionRef<void(size_t, const Array&)> visit) {
  const bool storesAtId = std::ranges::any_of(analysis.usage, &Usage::isStoredAtId);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (const Usage& usage = analysis.usage[i];
        storesAtId ? usage.isStoredAtId : analysis.readsAxes && usage.isStored && !usage.isAtomic)
      visit(i, *arguments[i].array);
}

} // namespace

Result<void> checkOrder(const Kernel& kernel, const Analysis& analysis,
                        std::span<const Argument> arguments, const LaunchSize& size) {
  if (size.unit != LaunchSize::Unit::Threads || size.axes == 1 || size.isIndirect ||
      !analysis.readsAxes)
    return {};
  const auto has = [&](const Array& array, bool isReversed) {
    const uint32_t axes =
        size.axes == 3 && size.counts[2] == 1 && array.shape.rank() == 2 ? 2 : size.axes;
    bool matches = array.shape.rank() == axes;
    for (uint32_t axis = 0; matches && axis < axes; ++axis)
      matches = size.counts[axis] == (isReversed ? array.shape.fromEnd(axis) : array.shape[axis]);
    return matches;
  };
  // A transpose may well have a thread for each element of its input.
  const bool suitsAnother = std::ranges::any_of(
      arguments, [&](const Argument& it) { return it.array != nullptr && has(*it.array, true); });
  Result<void> status;
  eachResult(analysis, arguments, [&](size_t i, const Array& array) {
    if (!has(array, false) || has(array, true) || (suitsAnother && !analysis.usage[i].isStoredAtId))
      return;
    status = kernel.misuse(
        {"threads is [x, y, z], with the fastest axis first, but was given the shape of '",
         kernel.parameters[i].name, "', which has it last. Pass { shape: ", array.shape.text(),
         " }, where g.x runs along the last axis. If g.x is meant to run along the first, reverse "
         "that list."});
  });
  return status;
}

Result<LaunchSize> impliedSize(const Kernel& kernel, const Analysis& analysis,
                               std::span<const Argument> arguments) {
  const Array* stored = nullptr;
  bool agree = true;
  eachResult(analysis, arguments, [&](size_t, const Array& array) {
    agree &= stored == nullptr ||
             (analysis.readsAxes ? stored->shape == array.shape : stored->length == array.length);
    stored = &array;
  });
  if (stored == nullptr || !agree)
    return kernel.misuse(
        {"The number of threads is not clear, since ",
         agree ? "no array is stored to at g.id"
               : (analysis.readsAxes ? "the arrays stored to differ in shape"
                                     : "the arrays stored to at g.id differ in length"),
         ". Pass { threads } or { groups } to run", analysis.readsAxes ? ", or { shape }." : "."});
  const Shape& shape = stored->shape;
  if (!analysis.readsAxes || shape.rank() < 2 || stored->length == 0)
    return LaunchSize::threads(stored->length);
  const double area = 1. * shape.fromEnd(0) * shape.fromEnd(1);
  return LaunchSize{LaunchSize::Unit::Elements,
                    std::min(shape.rank(), 3U),
                    {1. * shape.fromEnd(0), 1. * shape.fromEnd(1), stored->length / area}};
}

double valueOf(LaunchWord word, std::span<const Argument> arguments) {
  const Argument& argument = arguments[word.parameter];
  switch (word.kind) {
  case LaunchWord::Kind::Length: return argument.array->length;
  case LaunchWord::Kind::Rank: return argument.array->shape.rank();
  case LaunchWord::Kind::Shape: return argument.array->shape[word.index];
  case LaunchWord::Kind::Offset: return argument.array->offset;
  case LaunchWord::Kind::Size: return argument.array->walk().sizes[word.index];
  case LaunchWord::Kind::Stride: return argument.array->walk().strides[word.index];
  default: return argument[word.index];
  }
}

Work workOf(const Cost& cost, std::span<const Argument> arguments, std::optional<Extent> threads) {
  if (!threads) {
    threads = {1, 1, 1};
    for (const Argument& argument : arguments)
      if (argument.array != nullptr)
        (*threads)[0] = std::max((*threads)[0], argument.array->length);
  }
  return cost.of(*threads, [&](LaunchWord word) -> double {
    if (word.kind == LaunchWord::Kind::Threads) return (*threads)[word.index];
    return word.kind <= LaunchWord::Kind::Shape ? valueOf(word, arguments) : NAN;
  });
}

namespace {

// A word of a launch value, from the number that it is of.
uint32_t scalarWord(const Parameter& parameter, LaunchWord word, double number) {
  using enum LaunchWord::Derived;
  if (word.derived == Single) return encode(Scalar::F32, number);
  if (word.derived > Single) return lanesOf(kNumber, number)[word.derived == Low ? 0 : 1];
  Scalar scalar = parameter.numbers[word.index].type.scalar;
  if (scalar == Scalar::Number) scalar = launchedAs(scalar);
  uint32_t bits = encode(scalar, number);
  if (scalar > Scalar::F32) bits = encode(launchedAs(scalar), decode(scalar, bits));
  return word.derived == No ? bits : deriveWord(word.derived, bits);
}

} // namespace

Result<void> packWords(const Kernel& kernel, const Shader& shader,
                       std::span<const Argument> arguments, const Geometry& geometry,
                       std::vector<uint32_t>& words) {
  words.clear();
  for (const LaunchWord word : shader.words) {
    const auto [kind, index, parameter, derived] = word;
    switch (kind) {
    case LaunchWord::Kind::Threads: words.push_back(geometry.threads[index]); break;
    case LaunchWord::Kind::Groups: words.push_back(geometry.groups[index]); break;
    case LaunchWord::Kind::Elements: words.push_back(geometry.elements); break;
    case LaunchWord::Kind::Trap:
    case LaunchWord::Kind::Seed: words.push_back(0); continue; // The queue chooses these.
    case LaunchWord::Kind::Scalar:
      words.push_back(scalarWord(kernel.parameters[parameter], word, arguments[parameter][index]));
      continue;
    case LaunchWord::Kind::Shape:
      if (const Shape& shape = arguments[parameter].array->shape; index >= shape.rank()) {
        const std::string& name = kernel.parameters[parameter].name;
        return kernel.misuse({"It reads ", name, ".shape[", index, "], but '", name, "' has shape ",
                              shape.text(), ". Reshape the array."});
      }
      [[fallthrough]];
    default: words.push_back(static_cast<uint32_t>(valueOf(word, arguments)));
    }
    if (derived != LaunchWord::Derived::No) words.back() = deriveWord(derived, words.back());
  }
  return {};
}

} // namespace gridloom
