// A target is a table of rules. The first rule that matches an op says how the target gets it.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "ir/function.h"
#include "lang/embedded.h"
#include "support/function_ref.h"

namespace gridloom {

// What a rule can depend on besides types: features of the device, and options of the kernel.
using Conditions = uint8_t;
constexpr Conditions kStrict = 1; // Not fastMath.
constexpr Conditions kSubgroups = 2;
constexpr Conditions kNoHalves = 4;
constexpr Conditions kPackedDot = 8;

// How tightly a spelling binds, loosest first.
enum class Binding : uint8_t { Loose, Comparison, Sum, Product, Prefix, Atom };

struct Action {
  enum class Kind : uint8_t {
    Spell,    // Print `text`: $0.. are operands, $* all of them, $T the type, $M the array, $E the
              // element.
    Polyfill, // Use the function `text` of the prelude, per lane unless it is for a whole
              // workgroup.
  };
  Kind kind;
  std::string_view text;
  Binding binding = Binding::Atom;
  bool isPerLane = false; // The spelling takes no vectors.
};

constexpr Action spell(std::string_view text, Binding binding = Binding::Atom) {
  return {Action::Kind::Spell, text, binding};
}
constexpr Action spellPerLane(std::string_view text, Binding binding = Binding::Atom) {
  return {Action::Kind::Spell, text, binding, true};
}
constexpr Action polyfill(std::string_view name) { return {Action::Kind::Polyfill, name}; }

struct Rule {
  Op op;
  Action action;
  TypeSet from = kAny; // The first operand.
  TypeSet to = kAny;   // The result.
  Conditions needs = 0;
};

// JavaScript's meaning on floats, where the target's differs or is left open. fastMath skips it.
constexpr Rule strict(Op op, std::string_view name) {
  return {op, polyfill(name), kSingles, kAny, kStrict};
}

constexpr Rule onDoubles(Op op, std::string_view name, TypeSet to = kAny) {
  return {op, polyfill(name), kDoubles, to};
}

constexpr Rule onSubgroups(Op op, Action action, TypeSet types = kBools | kWords | kSingles) {
  return {op, action, types, kAny, kSubgroups};
}

// For a device without halves. They come before a target's own rules, as the next do.
std::span<const Rule> emulatedHalves();
// For a target without f64, which holds one as it does a u64.
std::span<const Rule> emulatedDoubles();
// For a target whose math is fast and loose, and whose subgroup ops take no 64-bit numbers.
std::span<const Rule> strictRules();

// A target's rules and then the shared ones, by op.
class RuleTable {
public:
  explicit RuleTable(std::initializer_list<std::span<const Rule>> own,
                     EmbeddedModules* prelude = nullptr);

  EmbeddedModules* prelude; // The polyfills that only this target has.

  // Passes over the rules in `masked`.
  const Rule* find(const Function& function, const Instr& instr, Conditions conditions,
                   std::span<const Rule* const> masked = {}) const;
  // The rule that prints an op which has been legalised.
  const Rule* spelling(const Function& function, const Instr& instr) const;
  void eachSpelling(FunctionRef<void(std::string_view)> visit) const;

private:
  std::array<std::vector<const Rule*>, kOpCount> byOp_;
};

// Ops that need no rule on any target.
bool isStructural(const Instr& instr);

} // namespace gridloom
