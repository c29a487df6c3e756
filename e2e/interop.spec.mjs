// Gridloom beside the caller's own WebGPU code, and pictures in and out.
import { expect, failure, test } from './fixtures.mjs';

test("the caller's own passes keep their order with launches", async ({ inPage }) => {
  const result = await inPage(async ({ init, plainDevice, f32, double, list }) => {
    const device = await plainDevice();
    const gpu = await init({ device });
    const code = `@group(0) @binding(0) var<storage, read_write> y: array<f32>;
      @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) { y[i] += 1; }`;
    const module = device.createShaderModule({ code });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
    const increment = (buffer) => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      const layout = pipeline.getBindGroupLayout(0);
      const entries = [{ binding: 0, resource: { buffer } }];
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(1);
      pass.end();
      device.queue.submit([encoder.finish()]);
    };

    gpu.array(new Float32Array(64).fill(7)).dispose();
    const x = gpu.zeros(f32, 2);
    gpu.run(double, { x: gpu.array([1, 2]), y: x });
    const { buffer } = x;
    const step = gpu.record(() => gpu.run(double, { x, y: x }));
    increment(buffer);
    gpu.run(double, { x, y: x });
    increment(buffer);
    step.replay();
    const early = list(x);
    increment(buffer);
    x.write([0], 1);
    increment(buffer);
    // What lies after the array is not the 7s of the buffer's last owner.
    const whole = list(gpu.wrap(buffer, f32, 3));
    return [await early, await whole, x.slice(1).byteOffset, x.slice(1).buffer === buffer];
  });
  expect(result).toEqual([[14, 22], [16, 1, 4], 4, true]);
});

test('a wrapped buffer needs only STORAGE, and stays with its owner', async ({ inPage }) => {
  const [results, failures] = await inPage(
    async ({ gpu, f32, u8, double, sum, list, failuresOf }) => {
      const { STORAGE, COPY_DST } = GPUBufferUsage;
      const make = (usage, options) => gpu.device.createBuffer({ size: 20, usage, ...options });
      const buffer = make(STORAGE, { mappedAtCreation: true });
      const whileMapped = await failuresOf(() => gpu.wrap(buffer, f32, 1));
      new Float32Array(buffer.getMappedRange()).set([1, 2, 3, 4, 5]);
      buffer.unmap();
      const x = gpu.wrap(buffer, f32, 3);
      x.write([10], 1);
      gpu.run(double, { x, y: x });
      const total = list(sum(x));
      sum(gpu.array([3, 4]), { out: x.slice(0, 1) });
      x.dispose();
      gpu.wrap(buffer, u8, 13).write([1], 12);
      const results = [await total, await list(gpu.wrap(buffer, f32, 5))];

      const gone = make(STORAGE);
      gone.destroy();
      const failures = await failuresOf(
        () => gpu.wrap(make(COPY_DST), f32, 1),
        () => gpu.wrap(buffer, f32, 6),
        () => gpu.zeros(f32, [2, 2]).transpose().buffer,
        () => gpu.wrap(gone, f32, 1).read(),
      );
      return [results, [...whileMapped, ...failures]];
    },
  );
  expect(results).toEqual([[28], [7, 20, 6, 4 + 2 ** -21, 5]]);
  expect(failures).toEqual([
    failure('argument', /is mapped\. Call unmap/),
    failure('argument', /STORAGE usage/),
    failure('argument', /needs 24 bytes, but the buffer has 20/),
    failure('argument', /not in a row.*contiguous/),
    failure('rejected', /destroyed/),
  ]);
});

test('a kernel in WGSL is launched like any other', async ({ inPage }) => {
  const [results, failures] = await inPage(
    async ({ gpu, wgsl, input, inout, f32, vec, list, failuresOf }) => {
      const signature = { a: f32, x: input(f32), by: vec(f32, 2), y: inout(f32) };
      const code = `struct Values { a: f32, by: vec2f }
        @group(0) @binding(0) var<storage, read> x: array<f32>;
        @group(0) @binding(1) var<storage, read_write> y: array<f32>;
        @group(0) @binding(2) var<uniform> values: Values;
        @compute @workgroup_size(2) fn axpy(@builtin(global_invocation_id) id: vec3u) {
          if (id.x < arrayLength(&y)) { y[id.x] = values.a * x[arrayLength(&x) - 1 - id.x] + values.by.y; }
        }`;
      const mirror = wgsl(signature, code);
      const x = gpu.array([1, 2, 3]);
      const args = { a: 2, x, by: [0, 1], y: x };
      const results = [];
      gpu.run(mirror, args);
      results.push(list(x));
      gpu.record(() => gpu.run(mirror, args, { groups: 1 })).replay({ a: -1 });
      results.push(list(x));
      gpu.run(mirror, args, { groups: gpu.array(Uint32Array.of(2)) });
      results.push(list(x));
      const failures = await failuresOf(
        () => gpu.run(wgsl(signature, code, { workgroup: 64 }), args),
        () => gpu.run(mirror, { ...args, x: x.slice(1) }),
        () => gpu.run(mirror, args, { groups: 65_536 }),
        () => gpu.run(wgsl(signature, `${code} }`, { name: 'mine' }), args) ?? x.read(),
      );
      return [await Promise.all(results), failures];
    },
  );
  expect(results).toEqual([
    [7, 5, 3],
    [-2, -4, 3],
    [7, -7, -3],
  ]);
  expect(failures).toEqual([
    failure('argument', /size of its workgroup is not clear/),
    failure('argument', /For a view, call contiguous/),
    failure('limit', /allows 65535/),
    failure('rejected', /shader of 'mine'/),
  ]);
});

// 3 × 2, so that rows need padding.
const PIXELS = Array.from({ length: 24 }, (_, i) => (i % 4 === 3 ? 255 : 10 * i));

test('images, canvases and video frames come in as pixels', async ({ inPage }) => {
  const [results, failures, leaked] = await inPage(async ({ gpu, list, failuresOf }, pixels) => {
    const data = new ImageData(Uint8ClampedArray.from(pixels), 3);
    const canvas = Object.assign(document.createElement('canvas'), { width: 3, height: 2 });
    canvas.getContext('2d').putImageData(data, 0, 0);
    // Its size on the page is not its own.
    const element = Object.assign(new Image(30, 30), { src: canvas.toDataURL() });
    await element.decode();
    const frame = new VideoFrame(canvas, { timestamp: 0 });
    const video = Object.assign(document.createElement('video'), { muted: true });
    video.srcObject = canvas.captureStream();
    // The stream has a frame for each change.
    const painter = setInterval(() => canvas.getContext('2d').putImageData(data, 0, 0), 20);
    await video.play();
    clearInterval(painter);
    const sources = [data, canvas, element, video, await createImageBitmap(data), frame];
    const arrays = sources.map((source) => gpu.fromImage(source));
    const out = gpu.zeros(arrays[0].type, [3, 2]).transpose();
    arrays.push(gpu.fromImage(frame, { out }));
    frame.close();
    const results = [];
    for (const array of arrays) results.push([`${array.type}`, array.shape, await list(array)]);

    const before = gpu.memory().liveBytes;
    const failures = await failuresOf(
      () => gpu.fromImage(frame),
      () => gpu.fromImage(new Image()),
      () => gpu.fromImage({ width: 1, height: 1 }),
      () => gpu.fromImage(data, { out: arrays[0].slice(1) }),
      () => gpu.fromImage(new ImageData(1 << 16, 1)),
    );
    return [results, failures, gpu.memory().liveBytes - before];
  }, PIXELS);
  expect(results).toEqual(Array(7).fill(['vec(u8, 4)', [2, 3], PIXELS]));
  expect(failures).toEqual([
    failure('argument', /that has loaded|is open/),
    failure('argument', /that has loaded/),
    failure('argument', /browser refused/),
    failure('argument', /but out is/),
    failure('limit', /65536 × 1 is too large/),
  ]);
  expect(leaked).toBe(0);
});

test('draw shows an array, with no readback', async ({ inPage }) => {
  const [shown, maps, failures] = await inPage(
    async ({ gpu, init, wgsl, output, f32, u8, vec, callsOf, failuresOf }, pixels) => {
      const other = await init();
      const maps = callsOf(GPUBuffer.prototype, 'mapAsync');
      const canvas = document.createElement('canvas');
      const show = (owner, data, options) => {
        owner.draw(owner.array(data, options), canvas);
        const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
        context.drawImage(canvas, 0, 0);
        return [...context.getImageData(0, 0, canvas.width, canvas.height).data];
      };
      const shown = [
        show(gpu, pixels, { type: vec(u8, 4), shape: [2, 3] }),
        show(other, [-1, 0.2, 2, Number.NaN], { shape: [1, 4] }),
        show(gpu, [1, 0.2, 0], { shape: [1, 1, 3] }),
        show(gpu, [1, 0.2], { type: vec(f32, 2), shape: [1, 1] }),
      ];

      const taken = new OffscreenCanvas(1, 1);
      taken.getContext('2d');
      const y = gpu.zeros(f32, [1, 1]);
      const broken = wgsl({ y: output(f32) }, '@compute @workgroup_size(1) fn main() { not_wgsl }');
      const failures = await failuresOf(
        () => gpu.draw(y, taken),
        () => gpu.draw(y, {}),
        () => gpu.draw(y.reshape(1), canvas),
        () => gpu.run(broken, { y }) ?? gpu.sync(),
        () => gpu.draw(y, canvas),
      );
      return [shown, maps.length, failures];
    },
    PIXELS,
  );
  expect(shown).toEqual([
    PIXELS,
    [0, 51, 255, 0].flatMap((grey) => [grey, grey, grey, 255]),
    [255, 51, 0, 255],
    [255, 255, 255, 51],
  ]);
  expect(maps).toBe(0);
  expect(failures).toEqual([
    failure('argument', /'webgpu' context, but it has another/),
    failure('argument', /needs a canvas/),
    failure('argument', /gpu.draw of f32 \[1\]: it shows numbers as \[height, width\]/),
    ...Array(2).fill(failure('rejected', /not_wgsl/)),
  ]);
});

test('it works in a worker', async ({ inPage }) => {
  const pixels = await inPage(() => {
    const worker = new Worker('worker.mjs', { type: 'module' });
    const canvas = document.createElement('canvas').transferControlToOffscreen();
    worker.postMessage(canvas, [canvas]);
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = reject;
    });
  });
  expect(pixels).toEqual([0, 0, 0, 255, 51, 51, 51, 255]);
});
