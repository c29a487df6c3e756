// Gives each Number the cheapest form that has JavaScript's answer.
//
// Elaboration leaves arithmetic on integers and literals as ops on Numbers, which are doubles. Here
// a whole one becomes a word, an i64 or an f32 if its range allows that, or if its users need only
// its low bits (see forms.h). A fraction becomes an f32, unless it goes on as an integer. What is
// left stays a Number, which every target emulates.
#pragma once

#include <optional>

#include "passes/ranges.h"
#include "support/function_ref.h"

namespace gridloom {

struct NarrowOptions {
  // With these, a word may be assumed to stay about as small as it is now.
  std::optional<WordValues> values = {};
  // For the checker: whether to watch for lost bits at this place in the text.
  std::optional<FunctionRef<bool(Span)>> isWatched = {};
};

struct Narrowed {
  Function function;
  std::vector<Precondition> preconditions = {}; // The code is right only where all these hold.
};

Narrowed narrowNumbers(Function function, const NarrowOptions& options = {});

} // namespace gridloom
