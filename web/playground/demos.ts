// Each demo runs on the GPU, and is compared with plain JavaScript.
import { type Gpu, i32, matmul, sum } from 'gridloom';
import { escapeTime, mandelbrot } from './mandelbrot.js';
import { paint } from './paint.js';

export interface Outcome {
  readonly call: string;
  readonly detail: string;
  readonly isRight: boolean;
}

function randomFloats(length: number): Float32Array {
  return Float32Array.from({ length }, Math.random);
}

export async function drawMandelbrot(gpu: Gpu, canvas: HTMLCanvasElement): Promise<Outcome> {
  const { width, height } = canvas;
  const limit = 100;
  const image = gpu.zeros(i32, [height, width]);
  gpu.run(mandelbrot, { image, width, limit }, { threads: [width, height] });
  const steps = await image.read();
  paint(canvas, steps, limit);

  // On the set's edge, f32 and JavaScript's f64 part ways.
  const same = steps.filter((n, i) => n === escapeTime(i % width, (i / width) | 0, width, limit));
  const share = same.length / steps.length;
  return {
    call: 'gpu.run(mandelbrot, …)',
    detail: `${width} × ${height} pixels, ${(100 * share).toFixed(2)}% as in plain JavaScript`,
    isRight: share > 0.995,
  };
}

export async function multiplyMatrices(gpu: Gpu): Promise<Outcome> {
  const n = 256;
  const [a, b] = [randomFloats(n * n), randomFloats(n * n)];
  const shape = [n, n];
  const product = await matmul(gpu.array(a, { shape }), gpu.array(b, { shape })).read();

  const error = product.reduce((worst, value, i) => {
    const column = i % n;
    const row = a.subarray(i - column, i - column + n);
    const exact = row.reduce((total, x, k) => total + x * (b[k * n + column] as number), 0);
    return Math.max(worst, Math.abs(value / exact - 1));
  }, 0);
  return within('matmul(a, b)', `${n} × ${n} matrices`, error);
}

export async function addUp(gpu: Gpu): Promise<Outcome> {
  const x = randomFloats(1_000_000);
  const [total = Number.NaN] = await sum(gpu.array(x)).read();
  const exact = x.reduce((a, b) => a + b);
  return within('sum(x)', 'A million numbers', Math.abs(total / exact - 1));
}

function within(call: string, what: string, error: number): Outcome {
  const detail = `${what}, within ${error.toExponential(1)} of plain JavaScript`;
  return { call, detail, isRight: error < 1e-5 };
}
