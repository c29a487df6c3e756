#include "library/gradient/backward.h"
#include "library/sort/sort.h"
#include "library/take/take.h"

namespace gridloom {
namespace {

// The gradient of each result goes back to the `places` that it was taken from in its input.
void unsort(Backward& backward, const Array& places, std::initializer_list<const char*> inputs) {
  for (size_t result = 0; const char* name : inputs) {
    const Array& x = backward.call.array(name);
    const uint32_t axis = axisOf(backward, x);
    Array gradient;
    if (backward.wants(name) && backward.hasGradient(result))
      gradient = putBack(backward, backward.gradient(result), places, axis, x.shape[axis]);
    backward.give(name, gradient);
    ++result;
  }
}

Array sortedPlaces(Backward& backward, const char* keys) {
  const Call& call = backward.call;
  return backward.recordAll(operationNamed("argsort"), {{"x", call.array(keys)}}, &call)[0];
}

} // namespace

void deriveSort(Backward& backward) { unsort(backward, sortedPlaces(backward, "x"), {"x"}); }

void deriveSortPairs(Backward& backward) {
  unsort(backward, sortedPlaces(backward, "keys"), {"keys", "values"});
}

void deriveTopk(Backward& backward) { unsort(backward, backward.call.results[1], {"x"}); }

} // namespace gridloom
