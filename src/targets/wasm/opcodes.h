// The ops that WebAssembly has, and the polyfills for the rest.
#pragma once

#include "lower/rules.h"
#include "targets/wasm/assembler.h"

namespace gridloom::wasm {

// One may be missing.
struct Opcodes {
  Code scalar;
  Code simd;
};

// `from` is the type of the first operand.
Opcodes opcodesOf(Op op, Type from, Type to);

const RuleTable& rules();

} // namespace gridloom::wasm
