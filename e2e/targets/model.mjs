// Checks that the Metal model finds the faults that it is there for, in WGSL that has them.
//
//   node e2e/targets/model.mjs
import assert from 'node:assert/strict';
import { useWgslc } from '../../scripts/webkit.mjs';
import { Runner } from './native.mjs';

await useWgslc();
const runner = new Runner('safari', [], { math: 'relaxed' });

/**
 * The value of a WGSL expression of `n`, which is 50,000.
 * @param {string} expression
 */
function evaluate(expression) {
  const code = `@group(0) @binding(0) var<storage, read_write> y: array<i32>;
    @compute @workgroup_size(1) fn main() { let n = y[0]; y[0] = ${expression}; }`;
  const y = Int32Array.of(50_000);
  const one = [1, 1, 1];
  runner.run({ code, workgroup: one, groups: one, words: [], buffers: [new Uint8Array(y.buffer)] });
  return y[0];
}

assert.throws(() => evaluate('select(i32(-2147483648), n, n > 0)'), /no matching function/);
assert.throws(() => evaluate('n * n'), /mul_overflow at .*\.metal:\d+/);
assert.throws(() => evaluate('unknown'), /wgslc: .*unknown/s);
assert.equal(evaluate('i32(u32(n) * u32(n))'), Math.imul(50_000, 50_000));
assert.equal(evaluate('n << u32(n)'), 50_000 << 50_000);
runner.close();
console.log('model: it finds a long among ints, an overflow, and invalid WGSL');
