// Checks, then times, a newcomer's kernels on the CPU, beside the same function in a JavaScript loop.
import { i32, init, kernel } from '../../../dist/index.js';
import floats from '../naive/floats.mjs';
import { seeded } from '../random.mjs';
import { elapsed, timePerCall } from '../timing.mjs';

const sizeOf = ({ name, isLine }) => (isLine ? 2000 : name === 'matmul' ? 300 : 700);

/** Each row has a loop of its own, so that the engine inlines the body. */
const loopOf = (body) =>
  new Function(
    'body',
    `return (args, columns, rows) => {
      for (let y = 0; y < rows; y++)
        for (let x = 0; x < columns; x++) body(args, { x, y, id: y * columns + x });
    }`,
  )(body);

async function onGridloom(row, threads, { x, y: wanted, n }) {
  const gpu = await init({ backend: 'cpu', checks: false, threads });
  const compiled = kernel({ ...row.signature, n: i32 }, row.body);
  const args = { x: gpu.array(x), y: gpu.zeros(row.signature.y.type, x.length), n };
  const batch = async (calls, size = row.isLine ? n : [n, n]) => {
    for (let i = 0; i < calls; i++) gpu.run(compiled, args, { threads: size });
    await gpu.sync();
  };
  const compiling = { ms: await elapsed(() => batch(1, row.isLine ? 1 : [1, 1])) };
  await batch(1);
  const y = await args.y.read();
  const at = y.findIndex((value, i) => !(Math.abs(value - wanted[i]) <= (row.tolerance ?? 2e-3)));
  const detail = `${row.name}: y[${at}] is ${y[at]}, not ${wanted[at]}`;
  const result = at < 0 ? await timePerCall(batch) : { status: 'wrong', detail };
  gpu.destroy();
  return [result, compiling];
}

export default async function measure({ names }, send) {
  for (const row of floats.filter(({ name }) => names.includes(name))) {
    const n = sizeOf(row);
    const rows = row.isLine ? 1 : n;
    const random = seeded(1);
    const x = Float32Array.from({ length: n * rows }, () => 2 * random() - 1);
    const args = { x, y: new Float32Array(x.length), n };
    const loop = loopOf(row.body);
    const javascript = await timePerCall((calls) => {
      for (let i = 0; i < calls; i++) loop(args, n, rows);
    });
    const [gridloom, compiling] = await onGridloom(row, 1, args);
    const [twoThreads] = await onGridloom(row, 2, args);
    await send({ gridloom, 'two threads': twoThreads, compiling, javascript });
  }
}
