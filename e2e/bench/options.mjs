import { parseArgs } from 'node:util';
import { COMPILERS, LIBRARIES } from './contenders.mjs';

const NAMES = [...new Set([...LIBRARIES, ...COMPILERS].map(({ name }) => name))];

export const USAGE = `Usage: node e2e/bench/main.mjs [options]

  --browser          run in Chromium ($CHROMIUM, or on PATH) instead of Node on Dawn
  --worker           run in a worker in Chromium
  --swiftshader      run in Chromium on its software adapter, even if there is a GPU
  --quick            small sizes
  --only <regex>     rows to run, by name: matmul MxKxN, sum N, models, arrays, language,
                     doubles, naive, gradients, wide, data, examples, programs, programs llama,
                     programs train, cpu, command, runtime, overhead, startup, compile, size, ...
  --contenders a,b   some of ${NAMES.join(', ')}
  --seed <n>         add shapes drawn at random, in rows named 'drawn ...'
  --limit <seconds>  time allowed to each contender (default 40)
  --profile          also print the time of each of Gridloom's kernels in the networks
  --json <file>      also write the results there
  --help`;

export function parseOptions() {
  const { values } = parseArgs({
    options: {
      browser: { type: 'boolean' },
      worker: { type: 'boolean' },
      swiftshader: { type: 'boolean' },
      quick: { type: 'boolean' },
      only: { type: 'string', default: '' },
      contenders: { type: 'string', default: NAMES.join() },
      seed: { type: 'string' },
      limit: { type: 'string', default: '40' },
      profile: { type: 'boolean' },
      json: { type: 'string' },
      help: { type: 'boolean' },
    },
  });
  const wholeNumber = (name) => {
    if (!/^\d+$/.test(values[name])) throw new Error(`--${name} takes a whole number`);
    return Number(values[name]);
  };
  const contenders = values.contenders.split(',');
  const unknown = contenders.find((name) => !NAMES.includes(name));
  if (unknown !== undefined) throw new Error(`'${unknown}' is not one of ${NAMES.join(', ')}`);
  return {
    ...values,
    browser: values.browser || values.worker || values.swiftshader,
    only: new RegExp(values.only),
    contenders,
    seed: values.seed === undefined ? undefined : wholeNumber('seed'),
    limit: wholeNumber('limit'),
  };
}
