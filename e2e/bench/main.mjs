// Gridloom beside its peers: GPU work, compile time and download size. See --help.
import { writeFile } from 'node:fs/promises';
import { cpuKernelsSuite, cpuLibrarySuite } from './cpu/suites.mjs';
import { networksSuite } from './networks/suite.mjs';
import { parseOptions, USAGE } from './options.mjs';
import { programOverheadSuite, programsSuite } from './programs/suites.mjs';
import { formatTable } from './report.mjs';
import { overheadSuite, runtimeSuite, startupSuite } from './runtime/suites.mjs';
import { helloWorldKilobytes } from './size.mjs';
import {
  arraysSuite,
  compileSuite,
  doublesSuite,
  drawnSuite,
  gpuSuite,
  gradientsSuite,
  languageSuite,
  modelsSuite,
  naiveSuite,
} from './suites.mjs';
import { commandSuite, dataSuite, examplesSuite, wideSuite } from './wide/suites.mjs';

function fail(error) {
  console.error(error.message);
  process.exitCode = 1;
}

async function main(options) {
  if (options.help) return console.log(USAGE);
  const record = {};
  for (const [name, suite] of Object.entries({
    gpu: gpuSuite,
    drawn: drawnSuite,
    models: modelsSuite,
    arrays: arraysSuite,
    language: languageSuite,
    doubles: doublesSuite,
    naive: naiveSuite,
    gradients: gradientsSuite,
    wide: wideSuite,
    data: dataSuite,
    examples: examplesSuite,
    networks: networksSuite,
    programs: programsSuite,
    programOverhead: programOverheadSuite,
    cpuKernels: cpuKernelsSuite,
    cpuLibrary: cpuLibrarySuite,
    command: commandSuite,
    runtime: runtimeSuite,
    overhead: overheadSuite,
    startup: startupSuite,
    compile: compileSuite,
  })) {
    // A part that cannot run, say for want of a GPU, leaves the others to do so.
    const table = await suite(options).catch(fail);
    if (!table) continue;
    record[name] = table;
    console.log(`\n${formatTable(table)}`);
    const statuses = table.rows.map(({ results }) => results.gridloom?.status);
    if (statuses.some((status) => status && status !== 'skipped')) process.exitCode = 1;
  }
  if (options.contenders.includes('gridloom') && options.only.test('size')) {
    const kilobytes = await helloWorldKilobytes().catch(fail);
    if (kilobytes) console.log(`\nHello-world, minified and gzipped: ${kilobytes.toFixed(1)} KB`);
    record.size = { kilobytes };
  }
  if (!Object.keys(record).length && !process.exitCode) throw new Error('No row matches --only');
  if (options.json) await writeFile(options.json, `${JSON.stringify(record, null, 2)}\n`);
}

try {
  await main(parseOptions());
} catch (error) {
  fail(error);
}
