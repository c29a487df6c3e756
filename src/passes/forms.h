// Chooses how each Number is computed, from its range and from what its users need.
#pragma once

#include "passes/ranges.h"

namespace gridloom {

// What users need of a Number.
using Needs = uint8_t;
constexpr Needs kNeedsLowBits = 1; // The low 32.
constexpr Needs kNeedsSize = 2;    // Its value, but beyond 2⁵³ only that it is so large.
constexpr Needs kNeedsValue = 4;
constexpr Needs kNeedsSingle = 8; // The nearest f32, or for a fraction one that is near.

// A filter tries the cheap way first, and computes Numbers only if that may be wrong.
enum class Filter : uint8_t {
  None,
  Fractions, // A rounding or comparison of fractions, in f32 unless it is too close to call.
  Wholes,    // Sums and products with no known bound, in words unless they turn out large.
  Index,     // The same, where a bound shows that one which is large in f32 is out of range.
};

class Forms {
public:
  // The function has no vectors of Numbers.
  Forms(const Function& function, Assumptions assumptions);

  std::vector<Facts> facts;

  Needs needsOf(Id id) const { return needs_[id]; }
  // What holds the Number for users that need more than an f32: a word, an i64, an f32 or a Number.
  // Void if nothing has to.
  Type formOf(Id id) const;
  // What the op takes its operands as.
  Type operandsOf(Id id) const;
  // Whether its f32 comes from the same op on those of its operands, and not from its form.
  bool hasOwnSingle(Id id) const;

  // A rounded quotient of whole numbers, which integer division gives.
  bool isQuotient(Id id) const;
  // Such a quotient taken from the fraction that it rounds, which leaves a remainder over the
  // divisor.
  bool isRestOfQuotient(Id id) const;
  // A comparison of a whole number with a quotient: the operand that is the quotient.
  std::optional<size_t> comparedQuotient(Id id) const;
  Filter filterOf(Id id) const { return filters_[id]; }
  // Whether the filter takes the Number as it is, and does not look at how it was computed.
  bool isLeaf(Id id, Filter filter = Filter::Fractions) const;

  // A rough count of the instructions that are dearer than a word's.
  uint32_t cost() const;

private:
  Range rangeOf(Id id) const { return facts[id].result; }
  static Type holderOf(std::initializer_list<Range> ranges, bool onlySize);
  bool takesSize(Id id) const;
  uint32_t stepsOf(Id id, uint32_t most, Filter filter = Filter::Fractions) const;
  bool filtersWholes(Id user) const;
  bool filtersIndex(Id user) const;
  double boundOf(Id user, size_t operand) const;
  bool isRoundingOf(Id id, Id fraction, int depth = 0) const;
  bool cancels(Id id) const;
  bool isCounter(Id variable) const;
  bool isInvariant(Id id, Id variable, int depth = 0) const;

  void need(Id id, Needs needs);
  void needAs(Id id, Type type, bool onlySize = false);
  void needLeaves(Id id, Filter filter);
  void visitUser(Id id);
  void visitNumber(Id id);
  void settle();

  const Function& function_;
  std::vector<Needs> needs_;
  std::vector<Filter> filters_;
  std::vector<Id> nextSet_; // From a Var through its Sets.
  std::vector<Id> pending_;
};

// Whether a remainder is just some low bits of a dividend that is too large for a word.
bool masksLowBits(const Facts& remainder);

// Turns vectors of Numbers into their lanes, each of which has a range and a form of its own.
Function splitNumberVectors(Function function);

} // namespace gridloom
