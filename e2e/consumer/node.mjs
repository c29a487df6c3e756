// Runs the program on Dawn, with none of WebGPU's globals, and writes outcome.json.
import { writeFileSync } from 'node:fs';
import { checkAll, hello } from './app.mjs';

// It is exported because Dawn crashes if it is collected while a device is in use.
export const dawn = (await import(process.argv[2])).create([]);

const adapter = await dawn.requestAdapter();
if (!adapter) throw new Error('Dawn found no adapter');
const requiredFeatures = adapter.features.has('subgroups') ? ['subgroups'] : [];
const device = await adapter.requestDevice({ requiredFeatures });

const outcome = {
  globals: Object.getOwnPropertyNames(globalThis).filter((name) => name.startsWith('GPU')),
  hello: await hello({ device }),
  ...(await checkAll({ device })),
};
writeFileSync('outcome.json', JSON.stringify(outcome));
device.destroy();
// Dawn would keep the process alive.
process.exit();
