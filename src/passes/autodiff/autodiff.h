// Reverse-mode differentiation of kernels, and of the helpers that they pass to g.grad.
//
// The kernel that is differentiated is the *primal*. Its *backward kernel* has the same threads.
// Each computes again what it needs of the primal, and then goes through that in reverse, from the
// gradients of what the arrays hold after the primal to those of what they held before.
//
//   variables.h    keeps in variables the elements that a thread both reads and writes
//   normal_form.h  leaves only branches and loops, with no jumps
//   activity.h     finds the values that have a gradient
//   plan.h         finds what has to be computed again, and how each loop is reversed
//   sweeps.h       emits the code, with the rules in derivatives.js
#pragma once

#include "lang/elaborate.h"
#include "passes/usage.h"

namespace gridloom {

// The parameters of a backward kernel are the primal's, which it only reads, and then gradients.
struct Derivative {
  struct Entry {
    bool isWanted = false;  // The gradient of what the array held before.
    bool isGiven = false;   // That of what it holds after.
    bool isCovered = false; // It has an element for each thread.

    // Each thread has only the element at g.id. Then `after` is an input and `before` an output,
    // both of `gradientTypeOf` its elements. If not, they are one array of f32, with
    // `numbersPerElement` for each element, which changes in place.
    bool isOwn = false;
    // Parameters, or 0.
    uint16_t after = 0;
    uint16_t before = 0;
    uint16_t journal = 0; // Zeros. See journal.js.

    bool operator==(const Entry&) const = default;
  };

  std::vector<Capture> captures; // The primal's.
  std::vector<Entry> entries;    // By its parameters.

  bool operator==(const Derivative&) const = default;
};

// Of an entry. A journal has one, then one for each number, and then any that are spare.
constexpr uint32_t kJournalWords = 4;

// Whether some part of it is a float.
bool hasFloats(Type type);
// Small floats become f32.
Type gradientTypeOf(Type element);
// Of a struct, its words.
uint32_t numbersPerElement(Type element);

// It fills in the rest of each entry from the first three members and the usage.
Result<Kernel> backwardKernel(std::shared_ptr<const Kernel> primal, std::span<const Usage> usage,
                              Derivative derivative);

// Whether `differentiate` has anything to do.
bool takesDerivative(const Kernel& kernel, const Function& function);
// Works out each g.grad. Then, for a backward kernel, turns the code of its primal into its own.
// Code with loops has to be narrowed first.
Result<Function> differentiate(const Kernel& kernel, Function function);

} // namespace gridloom
