// Prints, for each case, what the kernel gives and what JavaScript does.
import { init } from 'gridloom';
import { CASES } from './cases.js';
import { hostFacts } from './host.js';
import { MISTAKES } from './mistakes.ts';
import { INPUTS } from './ways.js';

async function main() {
  const gpu = await init({ backend: 'cpu' });
  const outcomes = {};
  for (const [name, run] of Object.entries({ ...CASES, ...MISTAKES })) {
    try {
      const [result, f] = await run(gpu, gpu.array(INPUTS));
      outcomes[name] = { got: [...(await result.read())], wanted: INPUTS.map((v) => f(v)) };
    } catch (error) {
      outcomes[name] = { refusal: `${error.name}: ${error.message}` };
    }
  }
  console.log(JSON.stringify({ outcomes, host: hostFacts() }));
}

main();
