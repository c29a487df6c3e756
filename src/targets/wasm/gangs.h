// What differs between the lanes of a gang, and where a workgroup's gangs wait for each other.
//
// A workgroup runs one gang after another through each *phase*, which is the code up to the next
// barrier. The branches and loops that hold barriers run once, around those.
#pragma once

#include "ir/function.h"

namespace gridloom::wasm {

struct GangFacts {
  // Of a value, whether it may differ between the lanes that run. Of an If or a Loop, whether they
  // may part there. Of a Set, whether some lanes may have to keep what they have.
  bool varies = false;
  bool isForAll = false; // It is a barrier, or control flow around one.
  Id lastUse = 0;        // After it, no round of any loop needs the value.
};

// Of prepared code.
std::vector<GangFacts> analyseGangs(const Function& function);

// The Break of an If that is a test at the head of a loop, or else kNoId.
Id exitOf(const Function& function, Id branch);

} // namespace gridloom::wasm
