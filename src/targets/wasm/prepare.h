// The last passes before the emitter. They leave only ops that have opcodes, and only the control
// flow of passes/normal_form.h, which a gang can follow with one mask.
#pragma once

#include "ir/function.h"

namespace gridloom::wasm {

// The `imm` of a Set without which its loop has no next round.
constexpr uint32_t kInEachRound = 1;

// It also inlines short helpers, and empties those that are no longer called. The only Hardware ops
// that remain are the lane, the subgroup, and those of whole workgroups.
Module prepare(const Module& module);

} // namespace gridloom::wasm
