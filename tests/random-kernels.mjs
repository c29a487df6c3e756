// Writes seeded random kernels with the answers that running them as JavaScript gives.
// Usage: node random-kernels.mjs <count> <file>
//
// Each kernel takes five lines: its statements, the launch value k, n, x and the expected y.
import { writeFileSync } from 'node:fs';
import { numbersKernel } from '../e2e/conformance/cases/random/numbers.mjs';

const [count = '', file = ''] = process.argv.slice(2);
const lines = Array.from({ length: Number(count) }, (_, seed) => {
  const { text, k, n, x, y } = numbersKernel(seed);
  return [text, k, n.join(' '), x.join(' '), y.join(' ')].join('\n');
});
writeFileSync(file, `${lines.join('\n')}\n`);
