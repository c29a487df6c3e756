#include "schedule/fused.h"

#include <bit>

#include "passes/fuse.h"
#include "support/integers.h"

namespace gridloom {
namespace {

using Storage = Fusion::Storage;

// Beyond this many, those that no recording holds are released.
constexpr size_t kMaxFusedKernels = 256;

// Of the parts in the order of the program, each once. Where the user gave no label, it is the
// kernel's name.
std::string namesOf(std::vector<const Step*> parts, bool usesLabels) {
  std::vector<std::string_view> names;
  std::string text;
  while (!parts.empty()) {
    const auto first = std::ranges::min_element(parts);
    const Step* part = *first;
    parts.erase(first);
    const Label& label = part->options.label;
    const std::string& name = usesLabels && label ? *label : part->launchable->kernel.name;
    if (std::ranges::contains(names, name)) continue;
    append(text, {names.empty() ? "" : " + ", names.emplace_back(name)});
  }
  return text;
}

// Lines up the parts' arguments in one step, and works out where each array is kept.
class Composer {
public:
  explicit Composer(const Schedule& schedule) : schedule_(schedule) {}

  Step step;
  Fusion fusion;
  std::vector<const Step*> parts;

  void addHost(uint32_t host) {
    add(schedule_.steps[host]);
    fusion.chains.push_back({1});
  }

  void addChain(const Chain& chain) {
    const size_t first = step.operands.size();
    for (const uint32_t member : chain.steps) add(schedule_.steps[member]);
    Fusion::Chain& joined = fusion.chains.emplace_back(static_cast<uint32_t>(parts.size()));
    std::vector<uint16_t> distinct;
    for (size_t i = first; i < step.operands.size(); ++i) {
      const Step::Operand& operand = step.operands[i];
      Fusion::Place& place = fusion.places[i];
      if (!isUsed_[i]) continue;
      const auto same = std::ranges::find_if(distinct, [&](uint16_t it) {
        return haveSameElements(step.operands[it].array, operand.array);
      });
      if (same != distinct.end()) {
        place = fusion.places[*same];
        continue;
      }
      distinct.push_back(place.parameter);
      const bool isBound = std::ranges::any_of(
          chain.arrays, [&](const ChainArray& it) { return it.operand->buffer == operand.buffer; });
      if (!isBound) place.storage = Storage::Registers;
      if (chain.link == kNoId) continue;
      if (step.operands[chain.link].buffer == operand.buffer) {
        joined.own = place.parameter;
        joined.hosts = static_cast<uint16_t>(chain.link);
        fusion.places[chain.link].storage = std::exchange(place.storage, Storage::Registers);
      } else if (isBound && operand.array.isPlain() && schedule_.runtime.info.target->isOptimised) {
        place.storage = Storage::Vectors;
      }
    }
  }

  uint64_t hash() const {
    uint64_t hash = 0;
    for (const Step* part : parts)
      hash = mixHash(hash, std::bit_cast<uintptr_t>(part->checked.analysis.get()));
    for (const auto [endPart, own, hosts] : fusion.chains)
      hash = mixHash(hash, uint64_t{endPart} << 32 | uint32_t{own} << 16 | hosts);
    for (const auto [parameter, storage] : fusion.places)
      hash = mixHash(hash, uint32_t{parameter} << 8 | std::to_underlying(storage));
    return hash;
  }

  Kernel kernel() {
    Kernel kernel;
    kernel.name = namesOf(parts, false);
    kernel.isRaceFree = true;
    if (fusion.chains.size() > 1)
      kernel.workgroup = parts[0]->checked.analysis->specialisation.workgroup;
    for (const Step* part : parts) addTo(kernel, *part);
    kernel.fusion = std::make_shared<const Fusion>(std::move(fusion));
    return kernel;
  }

private:
  void add(const Step& part) {
    parts.push_back(&part);
    for (size_t i = 0; i < part.operands.size(); ++i) {
      fusion.places.push_back({static_cast<uint16_t>(step.operands.size()), Storage::Memory});
      isUsed_.push_back(part.usageOf(i).isUsed);
      step.operands.emplace_back(part.operands[i]).firstNumber +=
          static_cast<uint32_t>(step.numbers.size());
    }
    for (size_t i = 0; i < part.numbers.size(); ++i) {
      step.numbers.push_back(part.numbers[i]);
      step.variables.push_back(part.variables[i]);
    }
  }

  void addTo(Kernel& kernel, const Step& part) {
    const Kernel& own = part.launchable->kernel;
    const Analysis& analysis = *part.checked.analysis;
    kernel.parts.emplace_back(part.launchable, &own);
    kernel.fastMath = own.fastMath;
    kernel.unchecked |= own.unchecked;
    kernel.isRaceFree &= own.isRaceFree;
    fusion.parts.push_back({analysis.specialisation.workgroup, analysis.specialisation.captures,
                            static_cast<uint16_t>(kernel.parameters.size()),
                            static_cast<uint32_t>(kernel.traps.size())});
    if (analysis.hasTrap)
      kernel.traps.insert(kernel.traps.end(), own.traps.begin(), own.traps.end());
    for (size_t i = 0; i < part.operands.size(); ++i) {
      const uint16_t place = fusion.places[kernel.parameters.size()].parameter;
      // The part has settled how it takes its captures.
      kernel.parameters.emplace_back(own.parameters[i]).isCaptured = false;
      if (own.parameters[i].role == Parameter::Role::Output)
        kernel.parameters[place].role = Parameter::Role::Output;
    }
  }

  const Schedule& schedule_;
  std::vector<bool> isUsed_; // By parameter.
};

} // namespace

bool haveSameElements(const Array& a, const Array& b) {
  const auto isOneValue = [](Type type) {
    return !type.isStruct() && !type.isWide() && type.lanes <= kMaxLanes;
  };
  return a.hasElementsOf(b) && (a.type == b.type || (a.type.lanes == b.type.lanes &&
                                                     isOneValue(a.type) && isOneValue(b.type)));
}

Result<Step> FusedKernels::stepFor(const Group& group, const Schedule& schedule) {
  Composer composer(schedule);
  if (group.host != kNoId) composer.addHost(group.host);
  for (const Chain& chain : group.chains) composer.addChain(chain);

  if (entries_.size() >= kMaxFusedKernels)
    std::erase_if(entries_, [](const auto& it) { return it.second.launchable.use_count() == 1; });
  Entry& entry = entries_[composer.hash()];
  if (!entry.launchable) {
    entry.launchable = std::make_shared<Launchable>(composer.kernel());
    for (const Step* part : composer.parts) entry.analyses.push_back(part->checked.analysis);
  }

  Step& step = composer.step;
  step.launchable = entry.launchable;
  step.options.size = LaunchSize::threads(composer.parts[0]->threads());
  step.options.draw = composer.parts[0]->options.draw;
  if (std::ranges::any_of(composer.parts, [](const Step* it) { return !!it->options.label; }))
    step.options.label = std::make_shared<const std::string>(namesOf(composer.parts, true));
  std::vector<Argument> arguments;
  step.listArguments(arguments);
  return schedule.runtime.launcher.check(*step.launchable, arguments, step.options.size)
      .transform([&](Checked&& checked) {
        step.checked = std::move(checked);
        return std::move(step);
      });
}

} // namespace gridloom
