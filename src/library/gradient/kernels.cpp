#include "library/gradient/kernels.h"

#include "runtime/views.h"

namespace gridloom {
namespace {

// The primal keeps its backward kernels, and whoever holds one of those keeps the primal.
Result<std::shared_ptr<Launchable>> backwardOf(const Step& step, Derivative derivative) {
  Launchable& primal = *step.launchable;
  const Analysis& analysis = *step.checked.analysis;
  derivative.captures = analysis.specialisation.captures;
  Result<Kernel> kernel = backwardKernel({std::shared_ptr<void>(), &primal.kernel}, analysis.usage,
                                         std::move(derivative));
  if (!kernel) return Failure(std::move(kernel.error()));
  kernel->workgroup = analysis.specialisation.workgroup;
  auto known = std::ranges::find_if(primal.backwards, [&](const auto& it) {
    return *it->kernel.derivative == *kernel->derivative &&
           it->kernel.workgroup == kernel->workgroup;
  });
  if (known == primal.backwards.end())
    known = primal.backwards.insert(known, std::make_unique<Launchable>(*std::move(kernel)));
  return std::shared_ptr<Launchable>(step.launchable, known->get());
}

// The arguments that a backward kernel has beyond its primal's.
class GradientArrays {
public:
  GradientArrays(Tracer& tracer, const Step& step, const Kernel& kernel)
      : tracer_(tracer), step_(step), first_(kernel.derivative->entries.size()) {
    // These stand in until the kernel's analysis has shown which it uses.
    for (const Parameter& parameter : std::span(kernel.parameters).subspan(first_))
      arrays.push_back(tracer.allocate(parameter.type, Shape{0}));
  }

  std::vector<Array> arrays;

  // Gives the one that will have the gradient of what the operand held before.
  Array make(size_t operand, const Derivative::Entry& entry, const Array& given,
             std::span<const Usage> usage) {
    const Array& primal = step_.operands[operand].array;
    const Type type = gradientTypeOf(primal.type);
    const Array after = entry.isGiven ? tracer_.convert(given, type) : Array{};
    const auto start = [&] {
      return entry.isGiven ? tracer_.record("contiguous", {{"x", after}})
                           : tracer_.zeros(type, primal.shape);
    };
    if (entry.isOwn) {
      if (entry.isGiven) at(entry.after) = after;
      if (!entry.isWanted) return {};
      const bool isFilled = !step_.checked.isIndirect && step_.threads() >= primal.length;
      return at(entry.before) = isFilled ? tracer_.allocate(type, primal.shape) : start();
    }
    if (entry.journal != 0 && usage[entry.journal].isUsed)
      at(entry.journal) = journalFor(uint64_t{primal.length} * numbersPerElement(type));
    if (entry.before == 0 || !usage[entry.before].isUsed) return entry.isWanted ? after : Array{};
    const bool isOnlyRead = entry.isGiven && !usage[entry.before].isStored && !after.isView;
    const Array gradient = isOnlyRead ? after : start();
    const Array flat = tracer_.reshape(gradient, Shape{primal.length});
    if (!tracer_.hasFailed()) at(entry.before) = tracer_.take(reinterpreted(flat, kF32));
    return entry.isWanted ? gradient : Array{};
  }

private:
  // It has room for three values of each number, or for more if the array is small.
  Array journalFor(uint64_t numbers) {
    constexpr uint64_t kLeastSpare = 1 << 18;
    const uint64_t most =
        std::min<uint64_t>(tracer_.device().maxArrayBytes / 4, kMaxLength) / kJournalWords;
    const uint64_t entries =
        std::max(1 + numbers, std::min(1 + numbers + std::max(2 * numbers, kLeastSpare), most));
    return tracer_.zeros(
        kI32, Shape{static_cast<uint32_t>(std::min<uint64_t>(entries, kMaxLength)), kJournalWords});
  }

  Array& at(uint16_t parameter) { return arrays[parameter - first_]; }

  Tracer& tracer_;
  const Step& step_;
  size_t first_;
};

// The same threads, whatever the backward kernel stores to.
LaunchSize sizeOf(const Step& step) {
  if (step.checked.isIndirect) return step.options.size;
  const auto [x, y, z] = step.checked.geometry.threads;
  return {LaunchSize::Unit::Elements,
          step.checked.analysis->specialisation.isLinear ? 1U : 3U,
          {1. * x, 1. * y, 1. * z}};
}

} // namespace

std::vector<Array> launchBackward(Tracer& tracer, const Step& step, std::span<const Array> after,
                                  std::span<const uint8_t> isWanted) {
  const size_t count = step.operands.size() - (step.checked.isIndirect ? 1 : 0);
  std::vector<Array> before(count);
  if (tracer.hasFailed() ||
      std::ranges::none_of(after, [](const Array& it) { return !!it.buffer; }))
    return before;
  Derivative derivative;
  for (size_t i = 0; i < count; ++i)
    derivative.entries.push_back(
        {.isWanted = isWanted[i] != 0 && step.usageOf(i).isUsed && !step.overwrites(i),
         .isGiven = !!after[i].buffer,
         .isCovered = step.usageOf(i).isStored && !step.checked.isIndirect &&
                      step.threads() <= step.operands[i].array.length});
  if (std::ranges::none_of(derivative.entries, &Derivative::Entry::isWanted)) return before;
  const Result<std::shared_ptr<Launchable>> backward = backwardOf(step, std::move(derivative));
  if (!backward) {
    tracer.check(Failure(backward.error()));
    return before;
  }

  const Kernel& kernel = (*backward)->kernel;
  GradientArrays gradients(tracer, step, kernel);
  std::vector<Argument> arguments;
  step.listArguments(arguments);
  for (Argument& argument : arguments) argument.fill = Fill::Unknown;
  arguments.insert(arguments.begin() + static_cast<ptrdiff_t>(count), gradients.arrays.begin(),
                   gradients.arrays.end());
  LaunchOptions options = step.options;
  options.size = sizeOf(step);
  const Result<Checked> checked =
      tracer.library.runtime.launcher.check(**backward, arguments, options.size);
  if (!checked) tracer.check(Failure(checked.error()));
  for (size_t i = 0; i < count && !tracer.hasFailed(); ++i)
    if (step.usageOf(i).isUsed && step.operands[i].array.buffer)
      before[i] =
          gradients.make(i, kernel.derivative->entries[i], after[i], checked->analysis->usage);
  if (!tracer.hasFailed()) tracer.check(tracer.stream.launch(*backward, arguments, options));
  return before;
}

} // namespace gridloom
