// `gridloom/tools`, the command line and the checker, from the installed package.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { expect, load, test } from './fixtures.mjs';

const ESBUILD = path.join(import.meta.dirname, '../node_modules/.bin/esbuild');
const inProject = (file = '') => path.join(process.env.PROJECT_FOLDER, file);
const run = (command, args, input) =>
  spawnSync(command, args, { cwd: inProject(), encoding: 'utf8', input });

const FILE = `const half = (v) => v / 2;
const scale = kernel({ a: f32, x: input(f32), y: output(f32), half }, ({ a, x, y, half }, g) => {
  const größe = a * x[g.id];
  y[g.id] = g.subgroupSum(half(größe));
}, { workgroup: 64 });`;

test('compile gives what a host needs, and where each line came from', async ({ page }) => {
  const tools = await load(page, '/node_modules/gridloom/dist/tools.js');
  const compile = (options) =>
    tools.evaluate(({ compile }, [file, options]) => compile(file, options), [FILE, options]);
  for (const target of ['wgsl', 'msl', 'cuda', 'hip']) {
    const { code, entryPoint, lines, ...rest } = await compile({ target });
    expect(code).toContain(` ${entryPoint}(`);
    expect(rest).toMatchObject({
      workgroup: [64, 1, 1],
      isCooperative: true,
      arrays: [
        { name: 'x', type: 'f32', isWritten: false },
        { name: 'y', type: 'f32', isWritten: true },
      ],
      words: expect.arrayContaining([
        { name: 'a', type: 'f32', kind: 'scalar', index: 0, parameter: 'a' },
        { name: 'y_length', type: 'i32', kind: 'length', index: 0, parameter: 'y' },
      ]),
    });
    const text = code.split('\n').slice(0, -1);
    const origin = (words) => lines[text.findIndex((line) => line.includes(words))];
    expect(lines).toHaveLength(text.length);
    expect([origin('größe ='), origin('y[id] ='), origin('struct')]).toMatchObject([
      { line: 3 },
      { line: 4 },
      null,
    ]);
  }
  expect((await compile({})).code).toContain('subgroupAdd');
  expect((await compile({ features: { subgroups: false } })).code).not.toContain('subgroupAdd');
  await expect(compile({ target: 'glsl' })).rejects.toThrow(/no target 'glsl'/);
});

test('npx gridloom compiles a file or its input, and fails as compilers do', () => {
  const gridloom = (args, input) => run('npx', ['--offline', 'gridloom', ...args], input);
  writeFileSync(inProject('größe.js'), `\ufeff${FILE.replaceAll('\n', '\r\n')}`);
  expect(gridloom(['größe.js', '-t', 'cuda', '-o', 'größe.cu']).status).toBe(0);
  const { code } = JSON.parse(gridloom(['--json', '-t', 'cuda', '-'], FILE).stdout);
  expect(code).toContain('const float größe');
  expect(readFileSync(inProject('größe.cu'), 'utf8')).toBe(code);
  expect(gridloom(['-'], FILE.replace('a * x', 'b * x'))).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^<stdin>:3:17: error: 'b' is not defined/),
  });
  expect(gridloom(['absent.js'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no such file'),
  });
  expect(gridloom(['--target']).status).toBe(2);
});

const ROWS = `const rows = kernel({ width: i32, y: output(i32) }, ({ width, y }, g) => {
  y[g.id] = (g.id * width) % 1009;
});`;

test('a promise of small sizes gives shorter code, in compile and the command', async ({
  page,
}) => {
  const tools = await load(page, '/node_modules/gridloom/dist/tools.js');
  const codeOf = (options) =>
    tools.evaluate(
      async ({ compile }, [file, options]) => (await compile(file, options)).code,
      [ROWS, { target: 'cuda', ...options }],
    );
  const [general, small, large] = await Promise.all(
    [{}, { upTo: 2 ** 15 }, { upTo: 2 ** 20 }].map(codeOf),
  );
  expect([general, small, large].map((code) => /long long/.test(code))).toEqual([
    true,
    false,
    true,
  ]);
  for (const upTo of [0, -1, 1.5, 2 ** 32, '8'])
    await expect(codeOf({ upTo })).rejects.toThrow(/upTo must be a whole number/);

  const gridloom = (upTo) =>
    run('npx', ['--offline', 'gridloom', '-t', 'cuda', '--up-to', upTo, '-'], ROWS);
  expect(gridloom('32768')).toMatchObject({ status: 0, stdout: small });
  for (const upTo of ['0', '8x'])
    expect(gridloom(upTo)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--up-to must be'),
    });
});

test('a file that changes a constant after declaring it is refused', () => {
  const file = `const w = [];
for (let i = 1; i < 4; i++) w.push(i);
export const k = kernel({ y: output(f32), w }, ({ y, w }, g) => { y[g.id] = w.length; });`;
  expect(run('npx', ['--offline', 'gridloom', '-'], file)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^<stdin>:2:\d+: error: .*'w'/),
  });
});

const SHADE = `import { f32, kernel, output } from 'gridloom';
import Light, * as lights from 'SOURCE';
const sun = new Light(3);
export const shade = kernel({ y: output(f32) }, ({ y }) => {
  y[0] = sun.at(lights.FALLOFF[1]);
});`;
const LIGHT = `import { struct, f32 } from 'gridloom';
export const FALLOFF = [1, 14], Lamp = struct({ power: f32 });
export default class Light {
  constructor(power) { this.power = power; }
  at(distance) { return this.power * distance; }
}`;

test('the command follows imports, and its cure works for TypeScript and for packages', () => {
  const write = (file, text) => {
    mkdirSync(path.dirname(inProject(file)), { recursive: true });
    writeFileSync(inProject(file), text);
    return file;
  };
  const gridloom = (args, input) => run('npx', ['--offline', 'gridloom', ...args], input);
  const compiled = { status: 0, stdout: expect.stringContaining('y[0i] = 42f') };
  const shade = (file, source) => write(`scene/${file}`, SHADE.replace('SOURCE', source));

  write('scene/lib/light.js', `\ufeff${LIGHT.replaceAll('\n', '\r\n')}`);
  expect(gridloom([shade('plain.js', './lib/light.js')])).toMatchObject(compiled);
  write('scene/lib/broken.js', LIGHT.replace('* distance', '* distanse'));
  expect(gridloom([shade('broken.js', './lib/broken.js')]).stderr).toMatch(
    /^scene\/lib\/broken.js:5:38: error: 'distanse' is not defined/,
  );

  write('scene/lib/typed.ts', LIGHT.replace('(distance)', '(distance: number): number'));
  write('scene/node_modules/light/index.js', LIGHT);
  for (const [file, cause] of [
    [shade('typed.ts', './lib/light.js'), 'This file is TypeScript'],
    [shade('mixed.js', './lib/typed.js'), 'This file is TypeScript'],
    [shade('bare.js', 'light'), "needs 'light'"],
  ]) {
    const { status, stderr } = gridloom([file]);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(cause) });
    const [, cure] = /npx esbuild (.*) \| npx gridloom -/.exec(stderr);
    const bundle = run(ESBUILD, cure.replace('FILE', file).split(' '));
    expect(gridloom(['-'], bundle.stdout)).toMatchObject(compiled);
  }
});

const RACY = `import { i32, init, kernel, output } from 'gridloom';
const racy = kernel({ y: output(i32) }, ({ y }, g) => {
  y[0] = g.id + y[9];
});
export async function outcome(options) {
  const gpu = await init({ backend: 'cpu', ...options });
  const y = gpu.zeros(i32, 1);
  gpu.run(racy, { y }, { threads: 2 });
  const caught = ({ code, line }) => ({ code, line });
  return [await y.read().then(String, caught), await gpu.findings().catch(caught)];
}`;

const RACE = [
  { code: 'race', line: 2 },
  [
    { kind: 'out-of-range', kernel: 'kernel', line: 2, threads: [0], count: 2 },
    { kind: 'race', line: 2, threads: [1, 0], count: 1 },
  ],
];

test('the checker works in plain Node', () => {
  const print = 'console.log(JSON.stringify([await outcome(), await outcome({ checks: false })]))';
  writeFileSync(inProject('racy-node.mjs'), `${RACY}\n${print}`);
  const { stdout, stderr } = run(process.execPath, ['racy-node.mjs']);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject([RACE, ['1', { code: 'unavailable' }]]);
});

test('a split bundle loads the checker only when it is asked for', async ({ page }) => {
  writeFileSync(inProject('racy.mjs'), RACY);
  const { metafile } = await build({
    absWorkingDir: inProject(),
    entryPoints: ['racy.mjs'],
    outdir: 'split',
    bundle: true,
    splitting: true,
    format: 'esm',
    metafile: true,
  });
  let bytes = 0;
  page.on('request', (request) => {
    bytes += metafile.outputs[new URL(request.url()).pathname.slice(1)]?.bytes ?? 0;
  });
  const app = await load(page, '/split/racy.js');
  const atFirst = bytes;
  expect(await app.evaluate(({ outcome }) => outcome())).toMatchObject(RACE);
  // The second engine is larger than the first.
  expect(bytes - atFirst).toBeGreaterThan(atFirst / 2);
});
