#include "lower/rules.h"

#include <algorithm>

namespace gridloom {
namespace {

constexpr TypeSet kSigned = setOf(Scalar::I32);

constexpr auto kEmulatedHalves = std::to_array<Rule>({
    {Op::Add, polyfill("onHalves"), kHalves, kAny, kNoHalves},
    {Op::Sub, polyfill("onHalves"), kHalves, kAny, kNoHalves},
    {Op::Mul, polyfill("onHalves"), kHalves, kAny, kNoHalves},
    {Op::Div, polyfill("onHalves"), kHalves, kAny, kNoHalves},
    {Op::Fma, polyfill("fmaOnHalves"), kHalves, kAny, kNoHalves},
    {Op::Convert, polyfill("toHalf"), kSingles, kHalves, kNoHalves},
});

constexpr Rule onNumbers(Op op, std::string_view name, TypeSet to = kAny) {
  return {op, polyfill(name), kJsNumbers, to};
}

// No target has Numbers of its own, so these come before all other rules.
constexpr auto kNumberRules = std::to_array<Rule>({
    onNumbers(Op::Add, "addNumber"),
    onNumbers(Op::Sub, "subNumber"),
    onNumbers(Op::Mul, "mulNumber"),
    onNumbers(Op::Div, "divNumber"),
    onNumbers(Op::Rem, "remNumber"),
    onNumbers(Op::Neg, "negNumber"),
    onNumbers(Op::Abs, "absNumber"),
    onNumbers(Op::Sign, "signNumber"),
    onNumbers(Op::Min, "extremeNumber"),
    onNumbers(Op::Max, "extremeNumber"),
    onNumbers(Op::Floor, "roundNumber"),
    onNumbers(Op::Ceil, "roundNumber"),
    onNumbers(Op::Trunc, "roundNumber"),
    onNumbers(Op::Round, "roundNumber"),
    onNumbers(Op::Sqrt, "sqrtNumber"),
    onNumbers(Op::Cbrt, "cbrtNumber"),
    onNumbers(Op::Log2, "logNumber"),
    onNumbers(Op::Log10, "logNumber"),
    onNumbers(Op::Pow, "powNumber"),
    onNumbers(Op::Eq, "eqNumber"),
    onNumbers(Op::Lt, "compareNumbers"),
    onNumbers(Op::Le, "compareNumbers"),
    onNumbers(Op::Wrap, "numberToWord", kWords),
    onNumbers(Op::Wrap, "numberToLong"),
    onNumbers(Op::Index, "numberToIndex"),
    onNumbers(Op::Convert, "numberToFloat", kSingles),
    onNumbers(Op::Convert, "numberToDouble", kDoubles),
    {Op::Convert, polyfill("numberOfFloat"), kSingles, kJsNumbers},
    {Op::Convert, polyfill("numberOfDouble"), kDoubles, kJsNumbers},
    {Op::Convert, polyfill("numberOfInteger"), kIntegers, kJsNumbers},
    onSubgroups(Op::SubgroupShuffle, polyfill("shuffleLong"), kJsNumbers),
});

// Every op that takes an f64 needs a row, or the target would spell it on the two words. Only
// Sigmoid has none, since no target spells it.
constexpr auto kEmulatedDoubles = std::to_array<Rule>({
    onDoubles(Op::Add, "addDouble"),
    onDoubles(Op::Sub, "subDouble"),
    onDoubles(Op::Mul, "mulDouble"),
    onDoubles(Op::Div, "divDouble"),
    onDoubles(Op::Rem, "remDouble"),
    onDoubles(Op::Neg, "negDouble"),
    onDoubles(Op::Abs, "absDouble"),
    onDoubles(Op::Sign, "signDouble"),
    onDoubles(Op::Min, "extremeDouble"),
    onDoubles(Op::Max, "extremeDouble"),
    onDoubles(Op::Fma, "fmaDouble"),
    onDoubles(Op::Floor, "roundDouble"),
    onDoubles(Op::Ceil, "roundDouble"),
    onDoubles(Op::Trunc, "roundDouble"),
    onDoubles(Op::Round, "roundDouble"),
    onDoubles(Op::Sqrt, "sqrtDouble"),
    onDoubles(Op::Rsqrt, "rsqrtDouble"),
    onDoubles(Op::Cbrt, "cbrtDouble"),
    onDoubles(Op::Hypot, "hypotDouble"),
    onDoubles(Op::Rhypot, "hypotDouble"),
    onDoubles(Op::Erf, "erfDouble"),
    onDoubles(Op::Pow, "powDouble"),
    onDoubles(Op::Exp, "expDouble"),
    onDoubles(Op::Expm1, "expm1Double"),
    onDoubles(Op::Log, "logDouble"),
    onDoubles(Op::Log2, "logDouble"),
    onDoubles(Op::Log10, "logDouble"),
    onDoubles(Op::Log1p, "log1pDouble"),
    onDoubles(Op::Sin, "sineDouble"),
    onDoubles(Op::Cos, "sineDouble"),
    onDoubles(Op::Tan, "tanDouble"),
    onDoubles(Op::Atan2, "atan2Double"),
    onDoubles(Op::Sinh, "sinhDouble"),
    onDoubles(Op::Cosh, "coshDouble"),
    onDoubles(Op::Tanh, "tanhDouble"),
    onDoubles(Op::Asinh, "asinhDouble"),
    onDoubles(Op::Acosh, "acoshDouble"),
    onDoubles(Op::Atanh, "atanhDouble"),
    onDoubles(Op::Eq, "eqDouble"),
    onDoubles(Op::Lt, "ltDouble"),
    onDoubles(Op::Le, "leDouble"),
    onDoubles(Op::IsNaN, "isNaNDouble"),
    onDoubles(Op::IsInf, "isInfDouble"),
    onDoubles(Op::Wrap, "wrapDouble"),
    onDoubles(Op::Asin, "asin"),
    onDoubles(Op::Acos, "acos"),
    onDoubles(Op::Atan, "atan"),
    onDoubles(Op::Convert, "doubleToFloat", kSingles),
    onDoubles(Op::Convert, "doubleToI32", kSigned),
    onDoubles(Op::Convert, "doubleToU32", kWords),
    onDoubles(Op::Convert, "toSignedLong", setOf(Scalar::I64)),
    onDoubles(Op::Convert, "doubleToU64", kLongs),
    {Op::Convert, polyfill("floatToDouble"), kSingles, kDoubles},
    {Op::Convert, polyfill("integerToDouble"), kIntegers, kDoubles},
});

constexpr auto kStrictRules = std::to_array<Rule>({
    strict(Op::Rem, "remainder"),
    strict(Op::Min, "min"),
    strict(Op::Max, "max"),
    strict(Op::Round, "round"),
    strict(Op::Sign, "sign"),
    strict(Op::Sqrt, "sqrt"),
    strict(Op::Rsqrt, "rsqrt"),
    strict(Op::Pow, "pow"),
    strict(Op::Exp, "exp"),
    strict(Op::Log, "log"),
    strict(Op::Log2, "log2"),
    strict(Op::Sin, "sin"),
    strict(Op::Cos, "cos"),
    strict(Op::Tan, "tan"),
    strict(Op::Asin, "asin"),
    strict(Op::Acos, "acos"),
    strict(Op::Atan, "atan"),
    strict(Op::Atan2, "atan2"),
    strict(Op::Sinh, "sinh"),
    strict(Op::Cosh, "cosh"),
    strict(Op::Tanh, "tanh"),
    strict(Op::Asinh, "asinh"),
    strict(Op::Acosh, "acosh"),
    strict(Op::Atanh, "atanh"),
    onSubgroups(Op::SubgroupShuffle, polyfill("shuffleLong"), kLongs | kDoubles),
    onSubgroups(Op::SubgroupShuffle, polyfill("shuffleWithin")),
    {Op::SubgroupMin, polyfill("extremeFloat"), kSingles, kAny, kSubgroups | kStrict},
    {Op::SubgroupMax, polyfill("extremeFloat"), kSingles, kAny, kSubgroups | kStrict},
});

// For ops that a target has no rule for. An op with no rule at all uses the function of its own
// name in the prelude, or for a subgroup that of its kind.
constexpr auto kShared = std::to_array<Rule>({
    onSubgroups(Op::SubgroupSum, polyfill("reduceByShuffles"), kAny),
    onSubgroups(Op::SubgroupProd, polyfill("reduceByShuffles"), kAny),
    onSubgroups(Op::SubgroupMin, polyfill("reduceByShuffles"), kAny),
    onSubgroups(Op::SubgroupMax, polyfill("reduceByShuffles"), kAny),
    onSubgroups(Op::SubgroupInclusiveSum, polyfill("inclusiveByShuffles"), kAny),
    onSubgroups(Op::SubgroupExclusiveSum, polyfill("exclusiveByShuffles"), kAny),
    onSubgroups(Op::SubgroupInclusiveProd, polyfill("inclusiveByShuffles"), kAny),
    onSubgroups(Op::SubgroupExclusiveProd, polyfill("exclusiveByShuffles"), kAny),
    {Op::GroupInclusiveSum, polyfill("inclusiveOfSubgroups"), kAny, kAny, kSubgroups},
    {Op::GroupExclusiveSum, polyfill("exclusiveOfSubgroups"), kAny, kAny, kSubgroups},
    {Op::Sign, polyfill("signOfInteger"), kWords},
    {Op::MulHi, polyfill("mulHiSigned"), kSigned},
    {Op::AddSat, polyfill("addSatSigned"), kSigned},
    {Op::SubSat, polyfill("subSatSigned"), kSigned},
});

const std::array<Rule, kOpCount>& defaults() {
  static const auto kRules = [] {
    std::array<Rule, kOpCount> rules{};
    for (size_t i = 0; i < kOpCount; ++i) {
      const auto op = static_cast<Op>(i);
      const OpInfo& info = infoOf(op);
      std::string_view name = info.shortName();
      if (info.effect == Effect::Subgroup && info.combiner != Op::Nop && info.accepts != kBools)
        name = info.typing == Typing::Same        ? "reduceInMemory"
               : info.typing == Typing::Inclusive ? "inclusiveInMemory"
                                                  : "exclusiveInMemory";
      rules[i] = {op, polyfill(name)};
    }
    return rules;
  }();
  return kRules;
}

bool fitsTypes(const Rule& rule, const Function& function, const Instr& instr) {
  const Type from = instr.args[0] != kNoId ? function[instr.args[0]].type : kVoid;
  return contains(rule.from, from) && contains(rule.to, instr.type);
}

} // namespace

std::span<const Rule> emulatedHalves() { return kEmulatedHalves; }
std::span<const Rule> emulatedDoubles() { return kEmulatedDoubles; }
std::span<const Rule> strictRules() { return kStrictRules; }

RuleTable::RuleTable(std::initializer_list<std::span<const Rule>> own, EmbeddedModules* prelude)
    : prelude(prelude) {
  const auto add = [&](std::span<const Rule> rules) {
    for (const Rule& rule : rules) byOp_[std::to_underlying(rule.op)].push_back(&rule);
  };
  add(kNumberRules);
  for (const std::span<const Rule> rules : own) add(rules);
  add(kShared);
  add(defaults());
}

void RuleTable::eachSpelling(FunctionRef<void(std::string_view)> visit) const {
  for (const std::vector<const Rule*>& rules : byOp_)
    for (const Rule* rule : rules)
      if (rule->action.kind == Action::Kind::Spell) visit(rule->action.text);
}

const Rule* RuleTable::find(const Function& function, const Instr& instr, Conditions conditions,
                            std::span<const Rule* const> masked) const {
  for (const Rule* rule : byOp_[std::to_underlying(instr.op)])
    if ((rule->needs & ~conditions) == 0 && fitsTypes(*rule, function, instr) &&
        !std::ranges::contains(masked, rule))
      return rule;
  return nullptr;
}

const Rule* RuleTable::spelling(const Function& function, const Instr& instr) const {
  for (const Rule* rule : byOp_[std::to_underlying(instr.op)])
    if (rule->action.kind == Action::Kind::Spell && fitsTypes(*rule, function, instr)) return rule;
  return nullptr;
}

bool isStructural(const Instr& instr) {
  const Effect effect = instr.info().effect;
  return instr.op == Op::Fence || (instr.info().typing == Typing::Given &&
                                   effect != Effect::Group && instr.op != Op::Construct);
}

} // namespace gridloom
