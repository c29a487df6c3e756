// The CPU without checks. The conformance table runs on it beside every device.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { outputOf } from '../scripts/process.mjs';
import { useEmscripten } from '../scripts/toolchain.mjs';
import { DEVICES, TIME_LIMIT } from './devices.mjs';
import { expect, failure, load, test } from './fixtures.mjs';
import { inProject } from './project.mjs';

test.describe.configure({ mode: 'parallel', timeout: TIME_LIMIT });

/** All of the library runs in Node. Browsers run a part, unless this is set. */
const LIBRARY =
  process.env.GRIDLOOM_CPU_CASES ??
  '(map|sum|cumsum|sort|matmul|softmax|take|fft) repeats|published|^kernel gradients: (tiles|sums over)';

/** Gives what a module prints last, as JSON. */
function inNode(name, code) {
  writeFileSync(inProject(name), code);
  const { stdout, stderr } = spawnSync(process.execPath, [name], {
    cwd: inProject(),
    encoding: 'utf8',
    timeout: TIME_LIMIT,
  });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

const failedOf = ({ cases }) => cases.filter(({ problems }) => problems.length);

test("'auto' is WebGPU where there is any, and otherwise the CPU", async ({ inPage }) => {
  const found = await inPage(async ({ init, sum, list, failuresOf }) => {
    const backends = [(await init({ backend: 'auto' })).backend];
    navigator.gpu.requestAdapter = async () => null;
    backends.push((await init({ backend: 'auto' })).backend);
    delete Navigator.prototype.gpu;
    const gpu = await init({ backend: 'auto' });
    return [
      [...backends, gpu.backend],
      await list(sum(gpu.array([1, 2]))),
      ...(await failuresOf(
        () => gpu.findings(),
        () => init({ backend: 'auto', threads: 0 }),
        () => init({ backend: 'cpu', checks: 'no' }),
        () => init({ backend: 'auto', device: 3 }),
      )),
    ];
  });
  expect(found).toEqual([
    ['webgpu', 'cpu', 'cpu'],
    [3],
    failure('unavailable', /checks/),
    failure('argument', /threads/),
    failure('argument', /checks/),
    failure('argument', /GPUDevice/),
  ]);
});

test('the library in Node', () => {
  const code = `import { runCases } from './library/run.mjs';
    console.log(JSON.stringify(await runCases({ backend: 'cpu', checks: false }, {})));`;
  expect(failedOf(inNode('cpu-library.mjs', code))).toEqual([]);
});

test('the library in Chromium', async ({ page }) => {
  const module = await load(page, '/library/run.mjs');
  const outcome = await module.evaluate(
    ({ runCases }, pattern) => runCases({ backend: 'cpu', checks: false }, { pattern }),
    LIBRARY,
  );
  expect(failedOf(outcome)).toEqual([]);
});

test('the library in Firefox', async () => {
  test.skip(process.platform !== 'linux', 'Firefox is installed only on Linux');
  expect(failedOf(await DEVICES.firefox.run(inProject(), { onCpu: LIBRARY }))).toEqual([]);
});

test('Binaryen finds the modules valid', () => {
  const files = inNode(
    'cpu-modules.mjs',
    `import { writeFileSync } from 'node:fs';
    import { launchOnly } from './conformance/check.mjs';
    import { TABLE } from './conformance/table.mjs';
    import { openCpu } from './consumer/cpu.mjs';
    const files = [];
    const gpus = [await openCpu({ threads: 1 }), await openCpu()];
    WebAssembly.Module = new Proxy(WebAssembly.Module, {
      construct(Module, [bytes]) {
        files.push(\`cpu-module-\${files.length}.wasm\`);
        writeFileSync(files.at(-1), bytes);
        return new Module(bytes);
      },
    });
    for (const [i, name] of Object.keys(TABLE).entries())
      if (i % 5 === 0 && !/^(walk|debug)/.test(name)) await launchOnly(gpus[i % 2], name);
    console.log(JSON.stringify(files));`,
  );
  expect(files.length).toBeGreaterThan(100);
  useEmscripten();
  const binaryen = outputOf('em-config', ['BINARYEN_ROOT']).trim();
  const features = ['simd', 'bulk-memory', 'multivalue', 'nontrapping-float-to-int', 'threads'];
  for (const file of files) {
    const args = [
      '-mvp',
      '--enable-mutable-globals',
      ...features.map((name) => `--enable-${name}`),
    ];
    const { status, stderr } = spawnSync(path.join(binaryen, 'bin', 'wasm-opt'), [
      ...args,
      inProject(file),
    ]);
    expect(status, `${file}: ${stderr}`).toBe(0);
  }
});

const needCores = () => test.skip(availableParallelism() < 2, 'This machine has one core');

test('workers help in Node, and let it end', () => {
  needCores();
  const code = `import { shareLaunches } from './consumer/cpu.mjs';
    console.log(JSON.stringify(await shareLaunches(5000)));`;
  expect(inNode('cpu-workers.mjs', code)).toEqual({ isRight: true, isShared: true });
});

const ISOLATED = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

for (const [name, headers, isShared] of [
  ['help a page that is isolated', ISOLATED, true],
  ['are not needed without headers', {}, false],
  [
    'are not needed if they are forbidden',
    { ...ISOLATED, 'content-security-policy': "worker-src 'none'" },
    false,
  ],
])
  test(`workers ${name}`, async ({ page }) => {
    needCores();
    await page.route('**/consumer/', async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, headers: { ...response.headers(), ...headers } });
    });
    const module = await load(page, '/consumer/cpu.mjs');
    const most = isShared ? 5000 : 10;
    expect(await module.evaluate(({ shareLaunches }, most) => shareLaunches(most), most)).toEqual({
      isRight: true,
      isShared,
    });
  });

test('long work lets the page go on, keeps its order, and ends with destroy', async ({
  inPage,
}) => {
  const found = await inPage(async ({ f32, list, failureOf }) => {
    const { openCpu, slow } = await import('/consumer/cpu.mjs');
    const gpu = await openCpu();
    const y = gpu.zeros(f32, 1 << 20);
    const order = [];
    gpu.run(slow, { y });
    const before = list(y.slice(0, 1));
    const data = Float32Array.of(-1);
    y.slice(0, 1).write(data);
    data[0] = -2;
    setTimeout(() => order.push('timer'));
    const values = [await before, await list(y.slice(0, 1))];
    order.push('read');

    for (let i = 0; i < 1000; i++) gpu.run(slow, { y });
    const reading = y.read();
    setTimeout(() => gpu.destroy());
    return [order, values, await failureOf(() => reading)];
  });
  expect(found).toEqual([['timer', 'read'], [[250], [-1]], failure('disposed', /destroy/)]);
});

test('pictures come in and are drawn, and a profile has its launches', async ({ inPage }) => {
  const [pixels, names] = await inPage(async ({ f32 }) => {
    const { openCpu, slow } = await import('/consumer/cpu.mjs');
    const gpu = await openCpu();
    const image = new ImageData(Uint8ClampedArray.of(10, 20, 30, 255, 200, 100, 0, 255), 2);
    const canvas = new OffscreenCanvas(2, 1);
    const y = gpu.zeros(f32, 1 << 18);
    const profile = await gpu.profile(() => gpu.run(slow, { y }));
    // These wait behind the launch.
    gpu.run(slow, { y });
    gpu.draw(gpu.fromImage(image), canvas);
    return [
      [...canvas.getContext('2d').getImageData(0, 0, 2, 1).data],
      profile.kernels.map(({ milliseconds }) => milliseconds > 0),
    ];
  });
  expect(pixels).toEqual([10, 20, 30, 255, 200, 100, 0, 255]);
  expect(names).toEqual([true]);
});

test('memory that runs out fails only its own array, and comes back', () => {
  const code = `import { f32, sum } from 'gridloom';
    import { openCpu } from './consumer/cpu.mjs';
    const gpu = await openCpu();
    const kept = gpu.array([1, 2]);
    const last = (array) => array.slice(-1).read().then(String, ({ code }) => code);
    const [arrays, found] = [[], []];
    for (let i = 0; i < 4; i++) {
      arrays.push(gpu.zeros(f32, 2 ** 28));
      found.push(await last(arrays[i]));
    }
    await gpu.sync().catch(() => {});
    arrays[0].dispose();
    found.push(await last(gpu.zeros(f32, 2 ** 20)), await last(sum(kept).reshape([1])));
    console.log(JSON.stringify(found));`;
  expect(inNode('cpu-memory.mjs', code)).toEqual(['0', '0', '0', 'out-of-memory', '0', '3']);
});
