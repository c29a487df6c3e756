#pragma once

#include "library/job.h"

namespace gridloom {

// Calls that together do what the job's does, and that rules can take: each overwrites all of its
// results, and only `map` has a function. Mostly that is the call itself.
std::vector<Call> simplerCalls(Job& job);

} // namespace gridloom
