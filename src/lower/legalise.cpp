#include "lower/legalise.h"

#include <algorithm>
#include <memory>

#include "ir/rewriter.h"
#include "lang/embedded.h"
#include "lower/prelude/atomics.js.h"
#include "lower/prelude/boxed.js.h"
#include "lower/prelude/doubles.js.h"
#include "lower/prelude/elementary.js.h"
#include "lower/prelude/floats.js.h"
#include "lower/prelude/integers.js.h"
#include "lower/prelude/longs.js.h"
#include "lower/prelude/minifloats.js.h"
#include "lower/prelude/threads.js.h"
#include "lower/structure.h"
#include "passes/dead_code.h"
#include "passes/narrow.h"
#include "passes/scalarise.h"
#include "passes/simplify.h"
#include "passes/specials.h"

namespace gridloom {
namespace {

class Legaliser {
public:
  Legaliser(const RuleTable& rules, Conditions conditions, ElaborateOptions options)
      : rules_(rules), conditions_(conditions), options_(options) {}

  Result<Module> run(Function function) {
    const bool isLegal = std::ranges::all_of(function.code, [&](const Instr& instr) {
      return ruleToExpand(function, instr) == nullptr;
    });
    module_.main = isLegal ? std::move(function) : legalised(function);
    if (refusal_) return *std::move(refusal_);
    return std::move(module_);
  }

private:
  // A polyfill at particular types.
  struct Instance {
    const Rule* rule;
    Overload overload;
    uint32_t helper = 0; // If it is pure.
    Function body = {};  // If not.
  };

  Function legalised(const Function& function) {
    return rewrite(function, [&](Builder& out, Id, Instr& instr) { return emit(out, instr); });
  }

  const Rule* ruleToExpand(const Function& function, const Instr& instr) const {
    if (isStructural(instr)) return nullptr;
    const bool isNative = instr.info().effect == Effect::Pure && instr.imm == kNative;
    const Rule* rule =
        rules_.find(function, instr, conditions_ & ~(isNative ? kStrict : 0), masked_);
    if (rule == nullptr || rule->action.kind == Action::Kind::Polyfill) return rule;
    return rule->action.isPerLane && instr.type.isVector() ? rule : nullptr;
  }

  Id emit(Builder& out, const Instr& instr) {
    const Rule* rule = ruleToExpand(out.function, instr);
    if (rule == nullptr) return out.copy(instr);
    const bool isPure = out.function.isPure(instr);
    if (isPure && std::ranges::all_of(instr.operands(), [&](Id id) { return out.isConstant(id); }))
      return out.emit(instr);
    if (instr.type.isVector() && instr.info().effect != Effect::Group &&
        instr.op != Op::SubgroupBallot)
      return perLane(out, instr);

    masked_.push_back(rule);
    Instance* instance = instantiate(*rule, out, instr);
    Id result = kNoId;
    if (instance == nullptr) result = out.emit(instr);
    else if (isPure) result = out.emit({Op::Call, instr.type, instr.args, instance->helper});
    else result = splice(out, *instance, instr);
    masked_.pop_back();
    return result;
  }

  Id perLane(Builder& out, const Instr& instr) {
    std::array<Id, kMaxLanes> lanes{};
    for (uint32_t lane = 0; lane < instr.type.lanes; ++lane)
      lanes[lane] = emit(out, out.laneOf(instr, lane));
    return out.construct(instr.type, lanes);
  }

  Instance* instantiate(const Rule& rule, const Builder& out, const Instr& instr) {
    std::vector<Type> operands;
    for (const Id operand : instr.operands()) operands.push_back(out.typeOf(operand));
    const Type from = operands.empty() ? kVoid : operands[0];
    const Overload overload{instr.op, operands, instr.type,
                            instr.accessesMemory() ? out.function.memories[instr.imm].element
                                                   : kVoid};
    for (const auto& instance : instances_)
      if (instance->rule == &rule && instance->overload == overload) return instance.get();

    static EmbeddedModules prelude{
        embedded::kFloats,  embedded::kIntegers,   embedded::kThreads,
        embedded::kAtomics, embedded::kMinifloats, embedded::kLongs,
        embedded::kBoxed,   embedded::kDoubles,    embedded::kElementary};
    const Node* source = prelude.find(rule.action.text);
    if (source == nullptr && rules_.prelude != nullptr)
      source = rules_.prelude->find(rule.action.text);
    Result<Function> body =
        failure(code::kCompile, {"This target has no ", instr.info().name, " on ", nameOf(from),
                                 ". Convert to another type."});
    if (source != nullptr) body = elaborateCall(*source, overload, options_);
    if (!body) {
      body.error().at = out.at;
      if (!refusal_) refusal_ = Failure(std::move(body.error()));
      return nullptr;
    }

    Instance instance{&rule, overload};
    // In a polyfill for Numbers, they are in their last form already.
    if (!from.isNumber() && !instr.type.isNumber()) body = narrowNumbers(*std::move(body)).function;
    // The others keep their indices in range by themselves.
    instance.body = removeDeadCode(
        scalarise(simplify(*body, {[&](Span) { return out.function.isPure(instr); }})));
    if (out.function.isPure(instr)) {
      Function function = structure(removeDeadCode(legalised(instance.body)));
      instance.helper = static_cast<uint32_t>(module_.helpers.size());
      module_.helpers.push_back({concat({rule.action.text, "_", nameOf(instr.type)}),
                                 std::move(operands), instr.type, std::move(function)});
    }
    return instances_.emplace_back(std::make_unique<Instance>(std::move(instance))).get();
  }

  uint32_t place(Builder& out, const Memory& memory) {
    for (const uint32_t index : scratch_) {
      const Memory& other = out.function.memories[index];
      if (other.name == memory.name && other.element == memory.element) return index;
    }
    const uint32_t index = out.add(memory);
    out.function.memories[index].isScratch = true;
    if (memory.space == Space::Shared) scratch_.push_back(index);
    return index;
  }

  Id splice(Builder& out, const Instance& instance, const Instr& call) {
    std::vector<uint32_t> memories;
    memories.reserve(instance.body.memories.size());
    for (const Memory& memory : instance.body.memories)
      memories.push_back(memory.isParameter() ? call.imm : place(out, memory));

    Id result = kNoId;
    Rewriter(instance.body, out).run([&](Id, Instr& instr) {
      if (instr.op == Op::Argument) return call.args[instr.imm];
      if (instr.op == Op::Yield) return result = instr.args[0];
      if (instr.accessesMemory() || instr.op == Op::Declare) instr.imm = memories[instr.imm];
      return emit(out, instr);
    });
    return result;
  }

  const RuleTable& rules_;
  Conditions conditions_;
  ElaborateOptions options_;
  Module module_;
  std::vector<const Rule*> masked_;
  std::vector<std::unique_ptr<Instance>> instances_;
  std::vector<uint32_t> scratch_; // Workgroup memory, which polyfills share by name and type.
  std::optional<Failure> refusal_;
};

} // namespace

Result<Module> legalise(Function function, const RuleTable& rules, Conditions conditions,
                        ElaborateOptions options) {
  return Legaliser(rules, conditions, options).run(std::move(function));
}

} // namespace gridloom
