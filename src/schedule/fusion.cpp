#include "schedule/fusion.h"

#include "support/integers.h"

namespace gridloom {
namespace {

// These bound the time that a fused kernel takes to compile. A chain is copied for each number that
// its host loads or stores.
constexpr uint32_t kMaxChainSize = 4000;
constexpr uint32_t kMaxCopiedSize = 16000;
constexpr uint32_t kMaxWords = 1000;
// A step that computes more for each element gains little, and needs all the threads it can get.
constexpr double kMaxArithmetic = 1024;
// The least that it costs a host to compute an element again where it would have loaded it.
constexpr double kWorkOfRepeating = 8;
// In steps, from a prologue to its host. It keeps the search linear.
constexpr uint32_t kMaxDistance = 128;

class Fuser {
public:
  explicit Fuser(const Schedule& schedule)
      : schedule_(schedule), steps_(schedule.steps), count_(static_cast<uint32_t>(steps_.size())),
        lives_(schedule.lifetimes()), uses_(lives_.size()), bytes_(count_ + 2), nodes_(count_) {
    for (uint32_t at = 0; at < count_; ++at) survey(at);
    for (uint32_t buffer = 0; buffer < lives_.size(); ++buffer) {
      if (lives_[buffer].first == kNoId) continue;
      bytes_[lives_[buffer].first] += bytesOf(buffer);
      bytes_[lives_[buffer].last + 1] -= bytesOf(buffer);
    }
    for (uint32_t at = 0; at < count_; ++at) {
      peak_ = std::max(peak_, bytes_[at]);
      bytes_[at + 1] += bytes_[at];
    }

    for (uint32_t at = 0; at < count_; ++at)
      if (nodes_[at].isHost) addEpilogue(at);
    for (uint32_t at = count_; at-- > 0;)
      if (isFree(at)) addToPrologues(at);
    for (uint32_t at = 0; at < count_; ++at)
      if (isFree(at)) addChain(at);
  }

  // What runs in the place of that step, if it is more than the step. A group runs at its last.
  const Group& groupAt(uint32_t at) const { return nodes_[at].group; }
  bool hasMoved(uint32_t at) const { return nodes_[at].hasMoved; }

private:
  struct Use {
    uint32_t step;
    uint32_t operand;
    bool isWrite;
  };
  // A chain of the group at some step.
  struct Home {
    uint32_t at;
    uint32_t chain;
  };
  struct Node {
    bool isElementwise = false;
    bool isHost = false;
    bool hasMoved = false;
    double arithmetic = 0;
    uint32_t runsAt = 0; // Of a host.
    Group group = {};
    std::vector<Home> homes = {}; // The prologues that it is in.
  };

  bool isFree(uint32_t at) const { return nodes_[at].isElementwise && !nodes_[at].hasMoved; }
  bool isTemporary(uint32_t buffer) const {
    return schedule_.buffers[buffer]->kind == Buffer::Kind::Temporary;
  }
  // Only what the schedule itself makes counts.
  int64_t bytesOf(uint32_t buffer) const {
    const Buffer& it = *schedule_.buffers[buffer];
    return isTemporary(buffer) || it.kind == Buffer::Kind::Result
               ? static_cast<int64_t>(it.capacity)
               : 0;
  }
  const Kernel& kernelOf(uint32_t at) const { return steps_[at].launchable->kernel; }

  // Afterwards the step's Cost answers for it.
  const Cost& costOf(uint32_t at, bool& isGuess) {
    const Step& step = steps_[at];
    step.listArguments(arguments_);
    isGuess =
        workOf(step.checked.analysis->cost, arguments_, step.checked.geometry.threads).isGuess;
    return step.checked.analysis->cost;
  }

  void survey(uint32_t at) {
    const Step& step = steps_[at];
    Node& node = nodes_[at];
    node.runsAt = at;
    node.isElementwise =
        step.launchable && step.checked.analysis->isElementwise && !step.checked.isIndirect;
    for (uint32_t i = 0; i < step.operands.size(); ++i) {
      const Usage usage = step.usageOf(i);
      const Step::Operand& operand = step.operands[i];
      if (!usage.isUsed) continue;
      std::vector<Use>& uses = uses_[operand.buffer];
      // Two names for a buffer that is written must be an input that is read in place.
      for (auto use = uses.rbegin(); node.isElementwise && use != uses.rend() && use->step == at;
           ++use) {
        const uint32_t input = usage.isStored ? use->operand : i;
        node.isElementwise = !(usage.isStored || use->isWrite) ||
                             (kernelOf(at).parameters[input].role == Parameter::Role::Input &&
                              step.usageOf(input).isReadFirst);
      }
      uses.push_back({at, i, usage.isStored});
      node.isElementwise &=
          operand.fill != Fill::Once && (!usage.isAtId || operand.array.length >= step.threads());
    }
    node.isHost = step.launchable && kernelOf(at).imports != nullptr && !node.isElementwise;
    if (!node.isElementwise) return;
    bool isGuess = false;
    node.arithmetic = costOf(at, isGuess).arithmetic();
    node.isElementwise = !isGuess && node.arithmetic <= kMaxArithmetic;
  }

  // False if the step's threads could see each other's work on the chain's arrays.
  bool add(Chain& chain, uint32_t at) const {
    const Step& step = steps_[at];
    if (!chain.steps.empty() && (steps_[chain.steps[0]].threads() != step.threads() ||
                                 kernelOf(chain.steps[0]).fastMath != kernelOf(at).fastMath))
      return false;
    chain.steps.insert(std::ranges::lower_bound(chain.steps, at), at);
    chain.size += step.checked.analysis->size;
    chain.words += static_cast<uint32_t>(step.operands.size() + step.numbers.size());
    chain.hasTrap |= step.checked.analysis->hasTrap;
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const Usage usage = step.usageOf(i);
      const Step::Operand& operand = step.operands[i];
      bool isNew = usage.isUsed;
      for (ChainArray& other : chain.arrays) {
        if (!usage.isUsed || other.operand->buffer != operand.buffer) continue;
        const bool isSame = haveSameElements(other.operand->array, operand.array);
        if ((usage.isStored || other.isWritten) &&
            !(isSame && usage.isOnlyAtId && other.isOnlyAtId))
          return false;
        if (!isSame) continue;
        other = {other.operand, other.isWritten || usage.isStored,
                 other.isOnlyAtId && usage.isOnlyAtId};
        isNew = false;
      }
      if (isNew) chain.arrays.push_back({&operand, usage.isStored, usage.isOnlyAtId});
    }
    return true;
  }

  // Whether each of the host's accesses is to a few whole elements of the chain's.
  bool canLink(uint32_t host, uint32_t operand, const ChainArray& kept, uint32_t threads) const {
    const Array& whole = steps_[host].operands[operand].array;
    const Array& own = kept.operand->array;
    const Type type = whole.type;
    if (!kept.isOnlyAtId || !own.isPlain() || !whole.isPlain() || own.length != threads ||
        type.isStruct() || own.type.isStruct() || partLanes(type) != type.lanes ||
        steps_[host].usageOf(operand).isAtomic)
      return false;
    const bool hasLanes = !type.isWide() && type.lane().bytes() == own.type.lane().bytes() &&
                          (own.type.lanes == type.lanes || own.type.lanes == 1);
    return type == own.type || hasLanes;
  }

  bool fitsDevice(const Group& group) const {
    size_t bindings = 0;
    size_t words = 0;
    bool hasTrap = false;
    for (const Chain& chain : group.chains) {
      bindings += chain.arrays.size();
      words += chain.words;
      hasTrap |= chain.hasTrap;
      if (chain.size > kMaxChainSize) return false;
    }
    if (group.host != kNoId) {
      const Step& host = steps_[group.host];
      const Analysis& analysis = *host.checked.analysis;
      bindings += std::ranges::count_if(analysis.usage, &Usage::isUsed) - group.chains.size();
      words += host.operands.size() + host.numbers.size();
      hasTrap |= analysis.hasTrap;
      for (const Chain& chain : group.chains)
        if (chain.size * analysis.cost.numbersNamed(static_cast<uint16_t>(chain.link)) >
                kMaxCopiedSize ||
            kernelOf(chain.steps[0]).fastMath != kernelOf(group.host).fastMath)
          return false;
    }
    return bindings + (hasTrap ? 1 : 0) <= schedule_.runtime.info.maxArrays && words <= kMaxWords;
  }

  // An overflow spoils all that a launch writes. So that has to be the work of a chain's last step,
  // which the others lead up to.
  bool confinesOverflow(const Group& group) const {
    const bool hasTrap = std::ranges::any_of(group.chains, &Chain::hasTrap) ||
                         (group.host != kNoId && steps_[group.host].checked.analysis->hasTrap);
    if (!hasTrap) return true;
    const Chain& chain = group.chains[0];
    const Step& last = steps_[chain.steps.back()];
    return std::ranges::all_of(chain.arrays, [&](const ChainArray& kept) {
      for (size_t i = 0; i < last.operands.size(); ++i)
        if (last.usageOf(i).isStored && last.operands[i].buffer == kept.operand->buffer)
          return true;
      return !kept.isWritten;
    });
  }

  // The buffers that a group keeps in memory. Some may come twice.
  void eachBuffer(const Group& group, FunctionRef<void(uint32_t)> visit) const {
    for (const ChainArray& kept : group.chains[0].arrays) visit(kept.operand->buffer);
    for (size_t i = 0; group.host != kNoId && i < steps_[group.host].operands.size(); ++i)
      if (steps_[group.host].usageOf(i).isUsed && i != group.chains[0].link)
        visit(steps_[group.host].operands[i].buffer);
  }

  // For a group of the steps from `first` to `last`: lets go of the temporaries that nothing else
  // uses, and gives the bytes that are in use while it runs.
  int64_t settle(Group& group, uint32_t first, uint32_t last) const {
    int64_t bytes = bytes_[last];
    std::erase_if(group.chains[0].arrays, [&](const ChainArray& it) {
      const uint32_t buffer = it.operand->buffer;
      const bool isPrivate = isTemporary(buffer) && it.isOnlyAtId &&
                             lives_[buffer].first >= first && lives_[buffer].last <= last;
      if (isPrivate) bytes -= bytesOf(buffer);
      return isPrivate;
    });
    eachBuffer(group, [&](uint32_t buffer) {
      if (lives_[buffer].last < last) bytes += bytesOf(buffer);
    });
    return bytes;
  }

  void commit(Group group, int64_t bytes) {
    const uint32_t last = group.chains[0].steps.back();
    eachBuffer(group,
               [&](uint32_t buffer) { lives_[buffer].last = std::max(lives_[buffer].last, last); });
    bytes_[last] = bytes;
    for (const uint32_t at : group.chains[0].steps) nodes_[at].hasMoved = true;
    if (group.host != kNoId) {
      nodes_[group.host].hasMoved = true;
      nodes_[group.host].runsAt = last;
    }
    nodes_[last].group = std::move(group);
  }

  // The chain may touch one array that its host fills, and nothing else that either writes.
  bool linkToHost(Chain& chain, uint32_t host, uint32_t at) const {
    const std::vector<Step::Operand>& operands = steps_[host].operands;
    for (const ChainArray& kept : chain.arrays)
      for (uint32_t i = 0; i < operands.size(); ++i) {
        const Usage usage = steps_[host].usageOf(i);
        if (!usage.isUsed || operands[i].buffer != kept.operand->buffer ||
            !(usage.isStored || kept.isWritten))
          continue;
        const Array& filled = operands[i].array;
        const uint32_t threads = steps_[at].threads();
        if (operands[i].fill != Fill::Once || (chain.link != kNoId && chain.link != i) ||
            !canLink(host, i, kept, threads) ||
            ceilDivide(threads, filled.type.lanes / kept.operand->array.type.lanes) !=
                filled.length)
          return false;
        chain.link = i;
      }
    return true;
  }

  void addEpilogue(uint32_t host) {
    Group group{host, {{}}};
    Chain& chain = group.chains[0];
    Group best;
    int64_t bestBytes = 0;
    std::vector<uint32_t> derived; // The buffers that hold something of the host's result.
    for (uint32_t at = host + 1; at < count_ && isFree(at); ++at) {
      if (!add(chain, at) || !linkToHost(chain, host, at) || chain.size > kMaxChainSize) break;
      if (chain.link != kNoId && derived.empty())
        derived.push_back(steps_[host].operands[chain.link].buffer);
      const Step& step = steps_[at];
      bool usesResult = false;
      for (size_t i = 0; i < step.operands.size(); ++i)
        usesResult |=
            step.usageOf(i).isUsed && std::ranges::contains(derived, step.operands[i].buffer);
      const int64_t bytes = settle(group, host, at);
      if (!usesResult) continue;
      if (!fitsDevice(group)) break;
      for (size_t i = 0; i < step.operands.size(); ++i)
        if (step.usageOf(i).isStored) derived.push_back(step.operands[i].buffer);
      if (bytes > peak_ || !confinesOverflow(group)) continue;
      best = group;
      bestBytes = bytes;
    }
    if (best.host != kNoId) commit(std::move(best), bestBytes);
  }

  void addChain(uint32_t first) {
    Group group{kNoId, {{}}};
    Group best;
    int64_t bestBytes = 0;
    for (uint32_t at = first; at < count_; ++at) {
      if (!nodes_[at].homes.empty()) continue;
      if (!isFree(at) || !add(group.chains[0], at)) break;
      const int64_t bytes = settle(group, first, at);
      if (!fitsDevice(group) || bytes > peak_) break;
      if (!confinesOverflow(group)) continue;
      best = group;
      bestBytes = bytes;
    }
    if (!best.chains.empty() && best.chains[0].steps.size() > 1) commit(std::move(best), bestBytes);
  }

  // The temporary that is all that the step writes, and that nothing else writes. Otherwise kNoId.
  uint32_t productOf(uint32_t at) const {
    uint32_t product = kNoId;
    for (size_t i = 0; i < steps_[at].operands.size(); ++i) {
      if (!steps_[at].usageOf(i).isStored) continue;
      const uint32_t buffer = steps_[at].operands[i].buffer;
      if (product != kNoId || !isTemporary(buffer) || lives_[buffer].first != at ||
          lives_[buffer].last > at + kMaxDistance || !steps_[at].overwrites(i) ||
          std::ranges::count_if(uses_[buffer], &Use::isWrite) != 1)
        return kNoId;
      product = buffer;
    }
    return product;
  }

  // The groups that would change if the step ran wherever its product is read, by where they run.
  struct Move {
    std::vector<std::pair<uint32_t, Group>> groups;
    std::vector<Home> homes;
    uint32_t last = 0;

    Group& edit(uint32_t at, const Group& present) {
      last = std::max(last, at);
      const auto found = std::ranges::find(groups, at, &std::pair<uint32_t, Group>::first);
      return found != groups.end() ? found->second : groups.emplace_back(at, present).second;
    }
  };

  bool addAt(Move& move, Home home, uint32_t at, uint32_t product) const {
    Group& group = move.edit(home.at, nodes_[home.at].group);
    Chain& chain = group.chains[home.chain];
    if (std::ranges::contains(chain.steps, at)) return true;
    const bool isLinked = !chain.steps.empty();
    if (!add(chain, at)) return false;
    const auto made = std::ranges::find_if(
        chain.arrays, [&](const ChainArray& it) { return it.operand->buffer == product; });
    if (!isLinked && !canLink(group.host, chain.link, *made, steps_[at].threads())) return false;
    chain.arrays.erase(made);
    move.homes.push_back(home);
    return fitsDevice(group) && confinesOverflow(group);
  }

  bool findHomes(Move& move, uint32_t at, uint32_t product) const {
    for (const Use use : uses_[product]) {
      if (use.isWrite) continue;
      const Node& reader = nodes_[use.step];
      std::vector<Home> homes = reader.homes;
      // A user's function may index what it captures out of range.
      if (reader.isHost && !kernelOf(use.step).parameters[use.operand].isCaptured) {
        Group& group = move.edit(reader.runsAt, nodes_[reader.runsAt].group);
        group.host = use.step;
        homes.push_back({reader.runsAt, static_cast<uint32_t>(group.chains.size())});
        group.chains.push_back({.link = use.operand});
      }
      if (homes.empty()) return false;
      for (const Home home : homes)
        if (!addAt(move, home, at, product)) return false;
    }
    return !move.homes.empty();
  }

  // Whether computing the step's elements as often as its hosts load them beats storing them once.
  bool isWorthRepeating(Move& move, uint32_t at) {
    const Step& step = steps_[at];
    double repeats = -1. * step.threads();
    for (const Home home : move.homes) {
      const Group& group = move.edit(home.at, {});
      bool isGuess = false;
      repeats += costOf(group.host, isGuess)
                     .numbersMoved(static_cast<uint16_t>(group.chains[home.chain].link)) *
                 steps_[group.host].threads();
    }
    // It stores one array, and stands for a load of one.
    const auto moreLoads = std::ranges::count_if(step.checked.analysis->usage, &Usage::isUsed) - 2;
    return repeats * (kWorkOfRepeating + nodes_[at].arithmetic +
                      (kWorkOfAccess * static_cast<double>(moreLoads))) <=
           kWorkOfStarting + (2 * kWorkOfAccess * step.threads());
  }

  void addToPrologues(uint32_t at) {
    const uint32_t product = productOf(at);
    Move move;
    if (product == kNoId || !findHomes(move, at, product) || !isWorthRepeating(move, at)) return;

    // Its inputs have to stay as they are, and stay alive, until the last of its hosts has run.
    std::vector<uint32_t> inputs;
    for (size_t i = 0; i < steps_[at].operands.size(); ++i) {
      const uint32_t buffer = steps_[at].operands[i].buffer;
      if (!steps_[at].usageOf(i).isUsed || buffer == product ||
          std::ranges::contains(inputs, buffer))
        continue;
      const std::vector<Use>& uses = uses_[inputs.emplace_back(buffer)];
      for (auto use = std::ranges::upper_bound(uses, at, {}, &Use::step);
           use != uses.end() && use->step <= move.last; ++use)
        if (use->isWrite) return;
    }
    const auto bytesAt = [&](uint32_t later) {
      int64_t bytes = bytes_[later] - bytesOf(product);
      for (const uint32_t input : inputs) bytes += lives_[input].last < later ? bytesOf(input) : 0;
      return bytes;
    };
    for (uint32_t later = at; later <= move.last; ++later)
      if (bytesAt(later) > peak_) return;

    for (uint32_t later = at; later <= move.last; ++later) bytes_[later] = bytesAt(later);
    for (const uint32_t input : inputs)
      lives_[input].last = std::max(lives_[input].last, move.last);
    for (auto& [place, group] : move.groups) nodes_[place].group = std::move(group);
    nodes_[at].homes = std::move(move.homes);
    nodes_[at].hasMoved = true;
  }

  const Schedule& schedule_;
  const std::vector<Step>& steps_;
  uint32_t count_;
  std::vector<Lifetime> lives_;
  std::vector<std::vector<Use>> uses_; // By buffer, in order.
  std::vector<int64_t> bytes_;         // In use at each step.
  int64_t peak_ = 0;
  std::vector<Node> nodes_;
  std::vector<Argument> arguments_;
};

} // namespace

Result<void> fuseSteps(Schedule& schedule, FusedKernels& kernels) {
  const Fuser fuser(schedule);
  std::vector<Step> fused;
  for (uint32_t at = 0; at < schedule.steps.size(); ++at) {
    if (!fuser.groupAt(at).chains.empty()) {
      Result<Step> step = kernels.stepFor(fuser.groupAt(at), schedule);
      if (!step) return Failure(std::move(step.error()));
      fused.push_back(*std::move(step));
    } else if (!fuser.hasMoved(at)) {
      fused.push_back(std::move(schedule.steps[at]));
    }
  }
  schedule.steps = std::move(fused);
  return {};
}

} // namespace gridloom
