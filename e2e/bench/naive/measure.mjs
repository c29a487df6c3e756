// Checks, then times, a newcomer's kernels: as they are, with fastMath and unchecked, in plain WGSL
// and in TypeGPU.
import { i32, init, kernel } from '../../../dist/index.js';
import { launcherOf, readBuffer, uploadBuffer } from '../contenders/buffers.mjs';
import { seeded } from '../random.mjs';
import { timePerCall } from '../timing.mjs';
import { ROWS, workgroupOf } from './rows.mjs';

const BATCH_MS = 15;
/** Inputs repeat after so many numbers, which is quicker than drawing them all. */
const PERIOD = 1000003;

const arraysOf = ({ signature }) => Object.entries(signature).filter(([, entry]) => entry.role);

/** The contents of each array, in the order of the signature. */
function dataOf(row, n, random) {
  const given = row.data?.(n, random);
  const items = (row.items ?? 1) * (row.isLine ? n : n * n);
  const made = ({ role, type }) => {
    const values = new Float32Array(items * type.lanes);
    if (role !== 'input') return values;
    for (let i = 0; i < values.length; i++)
      values[i] = i < PERIOD ? 2 * random() - 1 : values[i - PERIOD];
    return values;
  };
  return Object.fromEntries(
    arraysOf(row).map(([name, entry]) => [name, given?.[name] ?? made(entry)]),
  );
}

function withGridloom(gpu, row, data, n, options) {
  const compiled = kernel({ ...row.signature, n: i32 }, row.body, options);
  const args = { n };
  const shape = row.isImage ? [n, n] : undefined;
  for (const [name, { type }] of arraysOf(row)) args[name] = gpu.array(data[name], { type, shape });
  const size = { threads: row.isLine ? n : [n, n] };
  return {
    async batch(calls) {
      for (let i = 0; i < calls; i++) gpu.run(compiled, args, size);
      await gpu.sync();
    },
    read: () => args.y.read(),
  };
}

const shaderOf = (row) => `
  @group(0) @binding(0) var<storage, read> x: array<f32>;
  @group(0) @binding(1) var<storage, read_write> y: array<f32>;
  @group(0) @binding(2) var<uniform> n: i32;
  @compute @workgroup_size(${workgroupOf(row)})
  fn main(@builtin(global_invocation_id) id: vec3u) {
    let column = i32(id.x); let row = i32(id.y);
    if (column >= n || row >= n) { return; }
    ${row.wgsl}
  }`;

function withWgsl({ device }, row, data, n, code) {
  const size = device.createBuffer({
    size: 4,
    usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(size, 0, Int32Array.of(n));
  const buffers = Object.values(data).map((values) => uploadBuffer(device, values));
  const groups = workgroupOf(row).map((threads) => (threads === 1 ? 1 : Math.ceil(n / threads)));
  return {
    batch: launcherOf(device, code, [[...buffers, size]], groups),
    read: () => readBuffer(device, buffers.at(-1), data.y.length),
  };
}

async function firstResult({ batch, read }) {
  await batch(1);
  return read();
}

/** `expected` has the whole of `y`, or some of its indices. */
function judge(y, expected, { name, tolerance = 2e-3, strays = 0 }) {
  const some = expected.length ? undefined : Object.keys(expected);
  let allowed = strays * y.length;
  for (let k = 0; k < (some ?? expected).length; k++) {
    const i = some?.[k] ?? k;
    if (!(Math.abs(y[i] - expected[i]) <= tolerance) && --allowed < 0)
      return { status: 'wrong', detail: `${name}: y[${i}] is ${y[i]}, not ${expected[i]}` };
  }
}

/** `typegpu` has the shader for each name that has one. */
export default async function measure({ names, quick, typegpu }, send) {
  for (const row of ROWS.filter(({ name }) => names.includes(name))) {
    const n = row.sizes[quick ? 1 : 0];
    const random = seeded(1);
    const data = dataOf(row, n, random);
    const gpu = await init();
    const shaders = { wgsl: row.wgsl && shaderOf(row), typegpu: typegpu[row.name] };
    const contenders = [
      ...Object.entries(shaders)
        .filter(([, code]) => code)
        .map(([name, code]) => [name, withWgsl(gpu, row, data, n, code)]),
      ['gridloom', withGridloom(gpu, row, data, n, {})],
      ['fast', withGridloom(gpu, row, data, n, { fastMath: true, unchecked: true })],
    ];
    let expected = row.reference?.(data, n, random);
    const results = {};
    for (const [name, contender] of contenders) {
      const y = await firstResult(contender);
      expected ??= y;
      results[name] =
        judge(y, expected, row) ?? (await timePerCall(contender.batch, undefined, BATCH_MS));
    }
    await send(results);
    gpu.destroy();
  }
}
