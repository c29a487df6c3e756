#pragma once

#include "ir/function.h"
#include "lang/elaborate.h"
#include "lower/rules.h"

namespace gridloom {

// Rewrites the function until the target can spell every op. Whatever a rule emits is legalised in
// turn, with that rule masked, so the polyfill of an op can wrap the native op. Pure polyfills
// become helper functions; those that need the thread's position or an array are inlined.
//
// Polyfills are in the kernel language, under prelude/. `elaborateCall` says what they are given.
Result<Module> legalise(Function function, const RuleTable& rules, Conditions conditions,
                        ElaborateOptions options);

} // namespace gridloom
